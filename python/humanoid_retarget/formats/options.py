"""The keywords of loading and saving, and the input limits."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from ..arrays import positive_number
from ..errors import FormatError, RetargetError
from ..mapping.description import RoleMap
from ..skeleton import Skeleton

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on what a file may ask for, each checked before memory is allocated."""

    max_bones: int = 4096
    max_depth: int = 512
    max_bytes: int = 8 << 30  # of decoded arrays
    max_seconds: float = 120.0  # for the child process that reads an FBX file

    def __post_init__(self) -> None:
        for limit in fields(self):
            positive_number(getattr(self, limit.name), limit.name)


def excess(limits: Limits, name: str, amount: float) -> str | None:
    """What to tell the user, if `amount` is over the field `name` of the limits."""
    if amount <= (limit := getattr(limits, name)):
        return None
    what = {"max_bones": "bones", "max_depth": "levels of hierarchy", "max_bytes": "bytes"}
    return (
        f"needs {amount:,.0f} {what[name]}, over the limit of {limit:,}. "
        f"If the file is sound, raise it with limits=Limits({name}=...) "
        f"or --{name.replace('_', '-')}."
    )


def check_limit(limits: Limits, name: str, amount: float, place: object) -> None:
    """`name` is a field of Limits, and `place` names the file and the spot in it."""
    if problem := excess(limits, name, amount):
        raise FormatError(f"{place}: {problem}")


def check_depth(limits: Limits, skeleton: Skeleton, place: object) -> None:
    parents, depths = skeleton.parents.tolist(), {-1: 0}
    for bone in skeleton.order.tolist():
        depths[bone] = depths[parents[bone]] + 1
    check_limit(limits, "max_depth", max(depths.values()), place)


class SaveOptions(TypedDict, total=False):
    body_model: PathLike | ArrayLike | None  # SMPL family
    mean: PathLike | ArrayLike | None  # HumanML3D
    std: PathLike | ArrayLike | None


class LoadOptions(SaveOptions, total=False):
    roles: RoleMap | PathLike | None
    up: str | None
    forward: str | None
    meters_per_unit: float | None
    fps: float | None
    reference: int | PathLike | ArrayLike | None
    limits: Limits | None
    root_positions: Literal["replace", "add"] | None  # BVH
    joint_positions: Literal["replace", "add"] | None
    skeleton: PathLike | None  # AMC
    encoding: str | None  # BVH, ASF and AMC


def limits_of(options: LoadOptions) -> Limits:
    return options.get("limits") or _DEFAULT_LIMITS


_DEFAULT_LIMITS = Limits()


def as_path(path: object) -> Path:
    if isinstance(path, Path):
        return path
    if not isinstance(path, str | os.PathLike):
        raise RetargetError(f"Expected a file's path, not {type(path).__name__}.")
    return Path(path).expanduser() if os.fspath(path).startswith("~/") else Path(path)
