"""Runs the kernel on two clips."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import backend
from ..base.arrays import Float32s, Indices, check_pose_values, packed
from ..base.errors import PoseError, RetargetError
from ..base.limits import checked_rate
from ..model.clip import Clip, checked_clip
from .pairing import Pairing, pairing_of

DIRECTION, ROTATION = _core.DIRECTION_ERROR, _core.ROTATION_ERROR
POSITION, REAL = _core.POSITION_ERROR, _core.REAL_ERROR
OUT_OF_RANGE = (
    "A pose holds numbers too large or too small to compute with. Normalise the rotations, "
    "and check the positions."
)
_SAME_RATE = 5e-4  # BVH rounds its frame time, and 29.97 is not 30


class Comparison(NamedTuple):
    """The outputs of hr_comparison in csrc/evaluate/compare.h."""

    errors: Float32s
    tracks: Float32s
    jerks: Float32s
    flips: NDArray[np.uint8]
    flip_counts: Indices


def check_comparable(source: Clip, result: Clip) -> None:
    checked_clip(source, "source")
    checked_clip(result, "result")
    if not math.isclose(source.fps, result.fps, rel_tol=_SAME_RATE):
        raise RetargetError(
            f"The source has a frame rate of {source.fps:g} fps, but the result {result.fps:g} "
            f"fps. They are compared frame by frame: pass source.resample({result.fps:g})."
        )
    if len(source) != len(result):
        raise RetargetError(
            f"The clips differ in length: the source has {len(source)} frames, and the result "
            f"{len(result)}. Cut both to the same frames, as in source[start:stop]."
        )
    if not len(source):
        raise RetargetError(
            "The clips have no frames, so there is nothing to compare. Check the slice."
        )
    checked_rate(source.fps)


def compare(source: Clip, result: Clip, pairing: Pairing, table: NDArray[np.void]) -> Comparison:
    frames, roles = len(source), len(table)
    out = Comparison(
        np.empty((_core.MEASURES, roles, frames), np.float32),
        np.empty((2, 3, _core.TRACKED_POINTS, frames), np.float32),
        np.empty((2, frames), np.float32),
        np.zeros((roles, frames), np.uint8),
        np.zeros(roles, np.int32),
    )
    try:
        _core.compare_clips(
            source_body=pairing.figures[0].body.handle,
            source=source.poses,
            result_body=pairing.figures[1].body.handle,
            result=result.poses,
            roles=table.view(np.int32).reshape(roles, -1),
            limbs=pairing.limbs,
            feet=pairing.feet,
            to_soles=pairing.to_soles,
            **pairing.limits._asdict(),
            **out._asdict(),
            backend=backend.active,
        )
    except _core.Fault:
        raise _bad_pose(source, result) from None
    return out


def degrees_apart(first: Clip, second: Clip, roles: list[str]) -> Float32s:
    """(roles, frames) between the world rotations of two clips on one rig."""
    pairing = pairing_of(second.rig, second.rig, tuple(roles))
    return np.asarray(compare(first, second, pairing, pairing.table).errors[ROTATION])


def _bad_pose(source: Clip, result: Clip) -> PoseError:
    for what, clip in (("source", source), ("result", result)):
        try:
            check_pose_values(packed(clip.poses), clip.rig.names)
        except PoseError as error:
            return PoseError(f"In the {what}: {error}")
    return PoseError(OUT_OF_RANGE)
