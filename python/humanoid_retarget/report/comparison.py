"""Runs the kernel on two clips."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..base import backend
from ..base.arrays import Float32s, Indices, check_pose_values
from ..base.errors import PoseError, RetargetError
from ..model.clip import Clip
from .pairing import Pairing

DIRECTION, ROTATION, POSITION, REAL = range(4)
_SAME_RATE = 5e-4  # BVH rounds its frame time, and 29.97 is not 30


class Comparison(NamedTuple):
    """The outputs of hr_comparison in csrc/evaluate/compare.h."""

    errors: Float32s
    tracks: Float32s
    jerks: Float32s
    flips: NDArray[np.uint8]
    flip_counts: Indices


def check_comparable(source: Clip, result: Clip) -> None:
    for what, clip in (("source", source), ("result", result)):
        if not isinstance(clip, Clip):
            raise RetargetError(
                f"The {what} must be a Clip, not {type(clip).__name__}. "
                "Read a file with load(), or wrap an array with Clip(rig, poses, fps)."
            )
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
        raise RetargetError("The clips have no frames, so there is nothing to compare.")


def compare(source: Clip, result: Clip, pairing: Pairing, table: NDArray[np.void]) -> Comparison:
    frames, roles = len(source), len(table)
    out = Comparison(
        np.empty((4, roles, frames), np.float32),
        np.empty((2, 3, 5, frames), np.float32),
        np.empty((2, frames), np.float32),
        np.zeros((roles, frames), np.uint8),
        np.zeros(roles, np.int32),
    )
    theirs, ours = _as_float32(source), _as_float32(result)
    rows = table.view(np.int32).reshape(roles, -1)
    inputs = (theirs, pairing.layouts[0], ours, pairing.layouts[1], rows)
    if not _core.compare_clips(*inputs, pairing.limbs, pairing.limits, *out, backend.active):
        raise _bad_pose(source, result)
    return out


def _as_float32(clip: Clip) -> Float32s:
    if clip.poses.dtype == np.float32 and clip.poses.flags.carray:
        return clip.poses
    with np.errstate(over="ignore"):
        return np.require(clip.poses, np.float32, ["C", "A"])


def _bad_pose(source: Clip, result: Clip) -> PoseError:
    for what, clip in (("source", source), ("result", result)):
        try:
            check_pose_values(_as_float32(clip), clip.rig.names)
        except PoseError as error:
            return PoseError(f"In the {what}: {error}")
    return PoseError(
        "A pose holds numbers too large or too small to compute with. Normalise the rotations, "
        "and check the positions."
    )
