"""Whether a clip's last frame continues into its first, and how each lap moves the body.

Game loops end on a copy of their first frame, or on the frame before it. Either kind may travel
and turn, so the hips' place on the floor and their heading are no part of the comparison.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import quaternions
from ..base.arrays import Float64s, Floats
from ..base.axes import AXES
from ..skeleton.cache import remembered
from .rig import Rig

FEWEST_FRAMES = 3
_SAME_POSE_RAD = math.radians(1.0)  # in every joint
_SAME_POSE_STEPS = 0.25  # or, in a fast motion, of the largest step beside the seam
_FAR_APART = math.cos(math.radians(90) / 2)  # no joint turns so far in one frame
_ONE_STEP = (0.5, 1.5)  # the gap of a loop that stops a frame short, in steps
_OFF_COURSE = 0.9  # steps; how far such a gap may stray from the direction of those beside it
_SLIGHT_TURN_RAD = math.radians(15)
_WIDE_GAP = 3  # steps
_ENDS = [-2, -1, 0, 1]


class Lap(NamedTuple):
    """What takes the world of one lap to that of the next: a turn about up, then a level shift."""

    turn: float
    shift: Float64s


class _Seam(NamedTuple):
    widest: float  # the largest angle of any joint between the last frame and the first
    stride: float  # the largest in one frame beside it
    stops_short: bool  # the gap is one more step like those beside it


def is_loop(rig: Rig, poses: Floats) -> bool:
    if len(poses) < FEWEST_FRAMES or _is_plainly_open(rig, poses):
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


@remembered
def _joints(rig: Rig) -> NDArray[np.intp]:
    """Hair and props need not loop."""
    mapped = [rig.index(role) for role in rig.roles if role != "hips"]
    return np.array(mapped or range(len(rig.names)))


def _is_plainly_open(rig: Rig, poses: Floats) -> bool:
    """A quick answer for most clips: the gap is several steps wide."""
    joints = _joints(rig)
    with np.errstate(all="ignore"):
        turns = quaternions.normalize(poses[_ENDS].take(joints, axis=1)[..., 3:])
        cosines = (turns[1:] * turns[:-1]).sum(axis=-1)
    # Each sums the squared sines of the joints' half angles.
    arriving, gap, leaving = (len(joints) - float(step @ step) for step in cosines)
    return gap > _WIDE_GAP**2 * max(arriving, leaving) + len(joints) * _SAME_POSE_RAD**2


def _seam(rig: Rig, poses: Floats) -> _Seam:
    ends = poses[_ENDS].astype(float)
    with np.errstate(all="ignore"):  # bad numbers make no loop, and are named elsewhere
        turns = quaternions.normalize(ends[:, _joints(rig), 3:])
        agreement = (turns * turns[1]).sum(axis=-1, keepdims=True)
        if not (np.isfinite(ends).all() and np.abs(agreement).min() > _FAR_APART):
            return _Seam(math.pi, 0.0, False)
        # Differences of these rows are angles, as long as they are small.
        rows = np.copysign(2, agreement) * turns
        if "hips" in rig.roles:
            rows = np.concatenate([rows, _posture(rig, ends)[:, None]], axis=1)
        arriving, gap, leaving = rows[1:] - rows[:-1]
        # Keyed motion often has a corner at the seam, and then only one side foretells the gap.
        guesses = (arriving, leaving, (arriving + leaving) / 2)
        step = min(guesses, key=lambda guess: np.linalg.norm(gap - guess))
        steps = np.vdot(gap, step) / np.vdot(step, step)
        follows = np.linalg.norm(gap - steps * step) < _OFF_COURSE * np.linalg.norm(step)
        widest, stride = np.linalg.norm([gap, guesses[2]], axis=-1).max(axis=1).tolist()
        return _Seam(widest, stride, bool(follows and _ONE_STEP[0] < steps < _ONE_STEP[1]))


def _posture(rig: Rig, poses: Float64s) -> Float64s:
    """(frames, 4): the vertical as the hips see it, and their height in metres."""
    hips, up = rig.world(poses)[:, rig.index("hips")], AXES[rig.up]
    tilt = quaternions.rotate(quaternions.inverse(hips[:, 3:]), up)
    return np.column_stack([tilt, hips[:, :3] @ up * rig.meters_per_unit])
