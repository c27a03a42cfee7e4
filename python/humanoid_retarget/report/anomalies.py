"""Signs that a motion is not what its file claims: frozen fingers, and wxyz order."""

from itertools import pairwise

import numpy as np

from ..base.arrays import Float64s, Floats
from ..base.frames import sample_frames
from ..base.quaternions import cross, normalize
from ..model.rig import Rig
from ..skeleton.roles import BODY_ROLES, FINGER_ROLES, SIDES, TRUNK

_SAMPLES = 64
_FRAMES_AT_ONCE = 4096
_STILL = 1e-3  # of a quaternion's components: about a tenth of a degree
_BENT_KNEE = 0.3  # the sine of a bend that is more than anatomy
# Degrees. Real motion stays under two thirds of each.
_IMPOSSIBLE_STRAIN = 150.0
_IMPOSSIBLE_TURN = 90.0
_RELIEF = 0.6  # what is left of either when the right order is used


def still_fingers(rig: Rig, poses: Floats) -> list[str]:
    """The sides whose fingers never move, in a clip whose body does."""
    if not _moves(poses, _bones(rig, BODY_ROLES[1:])):
        return []
    hands = {side: [role for role in FINGER_ROLES if role.startswith(side)] for side in SIDES}
    fingers = {side: _bones(rig, tuple(roles)) for side, roles in hands.items()}
    return [side for side, bones in fingers.items() if bones and not _moves(poses, bones)]


def looks_like_wxyz(rig: Rig, poses: Floats) -> bool:
    """Whether the motion is impossible as it is, and possible with each w moved to the end."""
    stored = sample_frames(poses, _SAMPLES)
    reordered = stored[..., [0, 1, 2, 4, 5, 6, 3]]
    for measure, impossible in ((_strain, _IMPOSSIBLE_STRAIN), (_turn, _IMPOSSIBLE_TURN)):
        degrees = measure(rig, stored)
        if degrees > impossible and measure(rig, reordered) < _RELIEF * degrees:
            return True
    return False


class _Joints:
    def __init__(self, rig: Rig, poses: Float64s) -> None:
        self.rig = rig
        self.positions = rig.world(poses[np.isfinite(poses).all(axis=(1, 2))])[..., :3]
        self.left = self.direction("right_upper_leg", "left_upper_leg")

    def direction(self, start: str, end: str) -> Float64s:
        """(frames, 3); zero if either role is unmapped."""
        if not {start, end} <= self.rig.roles.keys():
            return np.zeros((len(self.positions), 3))
        first, second = (self.positions[:, self.rig.index(role)] for role in (start, end))
        return normalize(second - first)

    def knee_cosines(self) -> Float64s:
        """For each bent knee in each frame: 1 if it bends as a person's does, -1 if backward."""
        cosines = []
        for side in SIDES:
            thigh = self.direction(f"{side}_upper_leg", f"{side}_lower_leg")
            shin = self.direction(f"{side}_lower_leg", f"{side}_foot")
            hinges = cross(thigh, shin)
            bent = np.linalg.norm(hinges, axis=-1) > _BENT_KNEE
            cosines.append((normalize(hinges) * self.left).sum(axis=-1)[bent])
        return np.concatenate(cosines)


def _strain(rig: Rig, poses: Float64s) -> float:
    """The twist of the trunk, its worst kink and the knees' turn off their hinges, added up."""
    joints = _Joints(rig, poses)
    spine = [role for role in TRUNK[1:] if role in rig.roles]
    segments = list(map(joints.direction, spine, spine[1:]))
    shoulders = joints.direction("right_upper_arm", "left_upper_arm")
    kinks = [_mean_degrees(*pair) for pair in pairwise(segments)]
    knees = np.degrees(np.arccos(joints.knee_cosines().clip(-1, 1)))
    return _mean_degrees(shoulders, joints.left) + max(kinks, default=0.0) + _mean(knees)


def _mean_degrees(first: Float64s, second: Float64s) -> float:
    sines = np.linalg.norm(cross(first, second), axis=-1)
    return _mean(np.degrees(np.arctan2(sines, (first * second).sum(axis=-1) + 0.0)))


def _turn(rig: Rig, poses: Float64s) -> float:
    """How far the joints are from the reference, on average."""
    bones = _bones(rig, BODY_ROLES[1:])
    cosines = np.abs((normalize(poses[:, bones, 3:]) * rig.reference[bones, 3:]).sum(axis=-1))
    return _mean(np.degrees(2 * np.arccos(cosines[np.isfinite(cosines)].clip(0, 1))))


def _mean(values: Floats) -> float:
    return float(values.mean()) if values.size else 0.0


def _bones(rig: Rig, roles: tuple[str, ...]) -> list[int]:
    return [rig.index(role) for role in roles if role in rig.roles]


def _moves(poses: Floats, bones: list[int]) -> bool:
    first = poses[:1, bones, 3:]
    for start in range(0, len(poses), _FRAMES_AT_ONCE):
        rotations = poses[start : start + _FRAMES_AT_ONCE, bones, 3:]
        change = np.minimum(*(np.abs(rotations - q).max(axis=-1) for q in (first, -first)))
        if (change > _STILL).any():
            return True
    return False
