"""Calibration frames: a pose at the start of a clip that is there for the software's sake."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ... import _core
from ...base.arrays import Floats
from .figure import Figure
from .neutrality import Posture

# A step is the mean turn of the body's joints from one frame to the next, in degrees.
_LEAST_JUMP = 5.0
_JUMP_OVER_STEP = 6.0
_LONGEST_BLEND_SECONDS = 0.06  # a filter may smear the jump, but no body moves that fast
_BLEND_OVER_STEP = 3.0
_LEAST_BLEND_STEP = 1.0
_LOOKS_PER_SECOND = 10
_LEAST_HOLD_SECONDS, _MOST_HOLD_SECONDS = 0.25, 20.0
_LEAST_LOOSE_SECONDS = 1.0
_LOWERING_SECONDS = 0.5  # for which arms are still loosely out as they leave a T-pose
_STILL_LOOKS, _LARGEST_SWAY = 6, 4.0  # a step from each look to the next


class Splice(NamedTuple):
    """Frames that software has put in front of a recording."""

    held: int = 0  # of one unchanging pose
    blended: int = 0  # from there into the motion


def find_splice(figure: Figure, motion: Floats, first: Posture, fps: float = 0) -> Splice:
    """`first` is the posture of frame 0. Without a rate, only a clean cut is found."""
    longest_blend = int(_LONGEST_BLEND_SECONDS * fps)
    smeared = longest_blend > 1 and first.stands and first.arms_are_out
    if not (smeared or first.is_formal or first.is_folded):
        return Splice()
    held = _count_repeats(motion)
    window = np.array(motion[held - 1 : held + longest_blend + 2], np.float64, order="C")
    jump, *steps = _core.measure_steps(**figure.arrays, poses=window) or (0.0,)
    if jump < _LEAST_JUMP:
        return Splice()
    if not steps or jump > _JUMP_OVER_STEP * steps[0] or (first.is_exact and jump > 2 * max(steps)):
        return Splice(held)
    calm = min(steps)
    if not smeared or jump < _JUMP_OVER_STEP * calm:
        return Splice()
    fast = max(_BLEND_OVER_STEP * calm, _LEAST_BLEND_STEP)
    return Splice(held, next(count for count, step in enumerate(steps) if step <= fast))


def count_acted_frames(figure: Figure, motion: Floats, up: str, fps: float) -> int:
    """How long the actor holds a T-pose at the start; 0 if that is all there is."""
    exact = _count_held(figure, motion, up, fps, lambda posture: posture.is_t_pose)
    loose = _count_held(figure, motion, up, fps, lambda posture: posture.is_loose_t_pose)
    if loose - exact > _LOWERING_SECONDS * fps and _keeps_still(figure, motion[:loose], fps):
        return loose
    return exact if exact >= _LEAST_HOLD_SECONDS * fps else 0


def _count_held(
    figure: Figure, motion: Floats, up: str, fps: float, fits: Callable[[Posture], bool]
) -> int:
    stride = max(round(fps / _LOOKS_PER_SECOND), 1)
    looks = range(0, min(len(motion), round(_MOST_HOLD_SECONDS * fps)), stride)

    def holds(frame: int) -> bool:
        posture = figure.posture(motion[frame], up)
        return posture is not None and fits(posture)

    end = next((frame for frame in looks if not holds(frame)), 0)
    return next((frame for frame in range(max(end - stride, 0), end) if not holds(frame)), end)


def _keeps_still(figure: Figure, held: Floats, fps: float) -> bool:
    """Arms that are loosely out may be part of the motion, unless nothing else happens."""
    if len(held) < _LEAST_LOOSE_SECONDS * fps:
        return False
    frames = np.linspace(0, len(held) - 1 - _LOWERING_SECONDS * fps, _STILL_LOOKS).clip(0)
    poses = np.array(held[frames.astype(int)], np.float64, order="C")
    steps = _core.measure_steps(**figure.arrays, poses=poses)
    return max(steps, default=0) < _LARGEST_SWAY


def _count_repeats(motion: Floats) -> int:
    if motion[:1].tobytes() != motion[1:2].tobytes():
        return 1
    count = 8
    while (same := (motion[:count] == motion[0]).all(axis=(1, 2))).all() and count < len(motion):
        count *= 8
    return int(same.argmin()) or len(motion)
