"""Checks of convert_dataset's arguments: a wrong one is an error now, and not one per file."""

import math
import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple, cast

from ..base.arrays import positive_number
from ..base.axes import axis_name
from ..base.errors import RetargetError, check_choice, hearing, suggest
from ..base.files import PathLike, check_file
from ..detect.roles.role_file import as_role_map
from ..formats.loading import load_rig
from ..formats.options import FILE_KEYWORDS, LoadOptions
from ..formats.robots.motion import names_a_robot, robot_of
from ..model.rig import Rig
from ..report.evaluation import QUALITY_KEYS
from ..retargeting.retargeter import Retargeter, RetargetOptions
from .sources import absolute


class Target(NamedTuple):
    """A rig with the files that it came from, which no output may replace."""

    rig: Rig
    files: tuple[str, ...] = ()


def checked_target(target: Rig | PathLike | Target) -> Target:
    if isinstance(target, Rig):
        return Target(target)
    return target if isinstance(target, Target) else Target(load_rig(target), (absolute(target),))


def checked_options(options: Mapping[str, Any] | None, kind: Any, what: str) -> Any:
    """Keywords of loading or saving, without the Nones and with absolute paths."""
    checked = {name: value for name, value in (options or {}).items() if value is not None}
    for name, value in checked.items():
        check_choice(f"key of {what}", name, kind.__annotations__)
        if name in FILE_KEYWORDS and isinstance(value, str | os.PathLike):
            check_file(Path(value))
            checked[name] = absolute(value)
        elif name in ("up", "forward"):
            checked[name] = axis_name(value, name)
        elif name in ("fps", "meters_per_unit"):
            checked[name] = positive_number(value, name)
        elif name == "reference" and isinstance(value, Integral):
            checked[name] = int(value)
    if "roles" in checked:
        checked["roles"] = dict(as_role_map(checked["roles"]))
    if names_a_robot(loading := cast(LoadOptions, checked)):  # read once, and not for each file
        checked["skeleton"] = robot_of(loading, None)
    return checked


def option_files(*options: Mapping[str, Any]) -> list[str]:
    values = (group.get(name) for group in options for name in FILE_KEYWORDS)
    return [value for value in values if isinstance(value, str)]


def checked_limits(reject: Mapping[str, float] | None, quality: bool) -> dict[str, float]:
    if not reject:
        return {}
    if not isinstance(reject, Mapping):
        raise RetargetError("reject maps a figure to its limit, as in {'foot_slide_cm_s': 1.0}.")
    if not quality:
        raise RetargetError(
            "reject= needs the figures that quality=False switches off.",
            keywords=["reject", "quality"],
        )
    for name, limit in reject.items():
        check_choice("quality figure", name, QUALITY_KEYS)
        if not isinstance(limit, Real) or not 0 <= float(limit) < math.inf:
            raise RetargetError(f"The limit of {name} must be a number from 0 up, not {limit!r}.")
    return {name: float(limit) for name, limit in reject.items()}


def checked_jobs(jobs: int | None) -> int | None:
    if jobs is not None and (not isinstance(jobs, Integral) or jobs < 1):
        raise RetargetError(
            f"jobs must be a whole number above 0, or None for all cores: {jobs!r}."
        )
    return jobs and int(jobs)


def checked_min_frames(frames: int | None) -> int:
    if frames is not None and (not isinstance(frames, Integral) or frames < 0):
        raise RetargetError(f"min_frames must be a whole number from 0 up, not {frames!r}.")
    return int(frames or 0)


def checked_take(clip: object) -> int | str | None:
    if isinstance(clip, Integral):
        return int(clip)
    if clip is None or isinstance(clip, str):
        return clip
    raise RetargetError(f"clip must be a take's index or name, not {clip!r}.")


def checked_retargeting(
    options: Mapping[str, Any], target: Rig, others: Iterable[str]
) -> dict[str, Any]:
    """Also refuses a target that is no humanoid. `others` are the caller's own keywords."""
    for name in options.keys() - RetargetOptions.__annotations__.keys():
        known = [*others, *RetargetOptions.__annotations__]
        raise TypeError(f"Unexpected keyword {name!r}. {suggest(name, known)}")
    with hearing():
        return dict(Retargeter(target, target, **options)._options)
