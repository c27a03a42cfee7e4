"""Whether a clip's last frame continues into its first, and how each lap moves the body.

Game loops end on a copy of their first frame, or on the frame before it. Either kind may travel
and turn, so the hips' place on the floor and their heading are no part of the comparison.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from ..base import quaternions
from ..base.arrays import Float64s, Floats
from ..base.axes import AXES
from ..skeleton.cache import remembered
from .rig import Rig, skeleton_of

FEWEST_FRAMES = 3
_SAME_POSE_RAD = math.radians(1.0)  # in every joint
_SAME_POSE_STEPS = 0.25  # or, in a fast motion, of the largest step beside the seam
_SLIGHT_TURN_RAD = math.radians(15)
_ENDS = [-2, -1, 0, 1]


class Lap(NamedTuple):
    """What takes the world of one lap to that of the next: a turn about up, then a level shift."""

    turn: float
    shift: Float64s


class _Seam(NamedTuple):
    """hr_seam in csrc/edit/seam.h"""

    widest: float
    stride: float
    stops_short: bool


def is_loop(rig: Rig, poses: Floats) -> bool:
    if len(poses) < FEWEST_FRAMES:
        return False
    seam = _seam(rig, poses)
    repeats = seam.widest < max(_SAME_POSE_RAD, _SAME_POSE_STEPS * seam.stride)
    if repeats or not seam.stops_short or "hips" not in rig.roles:
        return repeats or seam.stops_short
    # This is weaker evidence: a walk that ends in step but faces elsewhere is likelier chance.
    return abs(cycle_of(rig, poses)[1].turn) < _SLIGHT_TURN_RAD


def cycle_of(rig: Rig, poses: Floats) -> tuple[int, Lap]:
    """The frames in one lap of a clip that is taken for a loop, and that lap's move."""
    seam = _seam(rig, poses)
    before, last, first, second = rig.world(poses[_ENDS].astype(float))[:, rig.index("hips")]
    up = AXES[rig.up]
    turn = _turn(first, last, up)
    turn += seam.stops_short * (_turn(before, last, up) + _turn(first, second, up)) / 2
    if abs(turn) < min(seam.widest, _SLIGHT_TURN_RAD):  # no more than the joints' own mismatch
        turn = 0.0
    spin = quaternions.from_rotation_vector(turn * up)
    step = (last[:3] - before[:3] + quaternions.rotate(spin, second[:3] - first[:3])) / 2
    lap = lap_between(first[:3], last[:3] + seam.stops_short * step, turn, up)
    return len(poses) - 1 + seam.stops_short, lap


def lap_between(start: Floats, end: Floats, turn: float, up: Float64s) -> Lap:
    shift = end - quaternions.rotate(quaternions.from_rotation_vector(turn * up), start)
    return Lap(turn, shift - (shift @ up) * up)


def _turn(start: Floats, end: Floats, up: Float64s) -> float:
    """The twist about up between two world poses."""
    change = quaternions.multiply(end[3:], quaternions.inverse(start[3:]))
    return math.remainder(2 * math.atan2(change[:3] @ up, change[3]), math.tau)


def _seam(rig: Rig, poses: Floats) -> _Seam:
    return _Seam(*_core.measure_seam(poses=poses, **_seam_arguments(rig)))


@remembered
def _seam_arguments(rig: Rig) -> dict[str, Any]:
    """Hair and props need not loop."""
    mapped = [rig.index(role) for role in rig.roles if role != "hips"]
    return {
        "parents": rig.parents,
        "order": skeleton_of(rig).order,
        "joints": np.array(mapped or range(len(rig.names)), np.int32),
        "hips": rig.index("hips") if "hips" in rig.roles else -1,
        "up": AXES[rig.up].tolist(),
        "meters_per_unit": rig.meters_per_unit,
    }
