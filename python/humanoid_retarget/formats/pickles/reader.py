"""Finds the motions in pickled data. Each person or sample is a take."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...base.errors import FormatError
from ..contents import Contents, Motion, NoMotionError, Take
from ..humanml3d import mdm
from ..options import LoadOptions, limits_of
from ..poselib import poselib_motions
from ..records import Found, Record, summary
from ..robots.gmr import gmr_motions
from ..smpl import people
from .arrays import Arrays
from .files import read_pickle
from .stream import Budget

_DEEPEST = 3  # how far under unknown keys a motion is looked for


class _Layout(NamedTuple):
    marks: frozenset[str]  # it has at least one of these keys
    motions: Callable[[Record, LoadOptions], list[Found]]  # none, if the record is something else


_LAYOUTS = (
    _Layout(people.MARKS, people.smpl_motions),
    _Layout(frozenset({"motion"}), mdm.mdm_motions),
    _Layout(frozenset({"skeleton_tree"}), poselib_motions),
    _Layout(frozenset({"dof_pos"}), gmr_motions),
)
_MARKS = frozenset().union(*(layout.marks for layout in _LAYOUTS))


def read(path: Path, options: LoadOptions) -> Contents:
    data = read_pickle(path, limits_of(options), _MARKS)
    as_array = Arrays(Budget(limits_of(options), path))
    found = list(_search(data, lambda values: Record(values, as_array, path), options, set()))
    if not found:
        raise _no_motion(data, path)
    first = found[0].read()

    def motion(of: Found) -> Motion:
        contents = first if of is found[0] else of.read()
        if contents.skeleton.names != first.skeleton.names:
            raise FormatError(
                f"{of.name!r} has other joints than {found[0].name!r}. Save each to its own file.",
                place=path,
            )
        return contents.takes[0].read()

    return replace(first, takes=[Take(each.name, partial(motion, each)) for each in found])


def _search(
    data: Any,
    record_of: Callable[[Mapping[str, Any]], Record],
    options: LoadOptions,
    seen: set[int],
    keys: tuple[str, ...] = (),
) -> Iterator[Found]:
    if not isinstance(data, dict | list) or id(data) in seen:
        return
    seen.add(id(data))
    values = data if isinstance(data, dict) else {str(n): item for n, item in enumerate(data)}
    for layout in _LAYOUTS:
        if found := layout.motions(record_of(values), options):
            for name, read in found:
                yield Found("/".join(filter(None, (*keys, name))) or None, read)
            return
    for key, value in values.items() if len(keys) < _DEEPEST else ():
        yield from _search(value, record_of, options, seen, (*keys, key))


def _no_motion(data: Any, path: Path) -> NoMotionError:
    remedy = (
        "Load it yourself if you trust it, and pass its arrays on: "
        "from_smpl({'poses': ..., 'trans': ...}, fps=30), or from_positions(joints, ...)."
    )
    if isinstance(data, np.ndarray):
        remedy = f"Save it with numpy.save. Or: {remedy}"
    return NoMotionError(
        f"this pickle holds no motion in a known layout, but {summary(data)}. {remedy}",
        place=path,
        keywords=["fps"],
    )
