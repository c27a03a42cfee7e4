"""Probes: the points and joints of one rig that the kernel follows."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import quaternions
from ...base.arrays import Float64s, Indices, frozen
from ...model.rig import Rig
from ...model.volumes.flesh import volumes_of
from ...skeleton.cache import remembered
from ...skeleton.roles import BODY_ROLES, ROLES, SIDES, SPINE, TRUNK, toward_hips
from ..figure import FORWARD, LEFT, UP
from ..pairing import figure_of
from .limits import RANGES, STATURE_LEGS

# hr_judged_joint and hr_body_point in csrc/evaluate/motion.h
_JOINT = np.dtype([("bone", "i4", 2), ("frame", "f4", (2, 4)), ("most", "f4", 3)])
_POINT = np.dtype(
    [
        ("bone", "i4"),
        ("group", "i4"),
        ("is_obstacle", "i4"),
        ("offset", "f4", 3),
        ("radius", "f4"),
        ("mass_share", "f4"),
    ]
)


def _both(*parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts for side in SIDES)


MOVING = (*_both("upper_leg", "lower_leg", "foot", "lower_arm", "hand"), "head")
GROUPS = (*_both("foot", "lower_leg", "hand", "lower_arm"), "head", "hips")
FEET, HANDS = GROUPS[:2], GROUPS[4:6]
_GROUP_OF = {
    **{role: GROUPS.index("hips") for role in BODY_ROLES},
    **{role: number for number, role in enumerate(GROUPS)},
    **{toe: number for number, toe in enumerate(_both("toe"))},
}
_MOST_CAPSULES = (_core.MOST_POINTS - len(MOVING) - 6) // 2
_OBSTACLES = (*TRUNK, *_both("upper_leg"))


class Probes:
    """A role that the rig lacks has the nearest toward the hips standing in for it."""

    def __init__(self, rig: Rig) -> None:
        self.figure = figure = figure_of(rig)
        volumes = volumes_of(rig)
        volumes = volumes[volumes["role"] < len(BODY_ROLES)][:_MOST_CAPSULES]
        tops = quaternions.rotate(figure.rotations[volumes["bone"], None], volumes["ends"])[..., 1]
        tops = (tops.max(axis=1) + volumes["radius"]) / figure.leg_length
        stature = (tops + figure.positions[volumes["bone"], 1]).max(initial=0)
        self.unit = figure.leg_length * max(1, float(stature) / STATURE_LEGS)
        self.is_measured = bool(volumes["fitted"].any())
        self.moving = [self._nearest(role) for role in MOVING]
        self.points = _as_rows(np.concatenate([self._landmarks(volumes), self._ends(volumes)]))
        joints = {} if rig.joints else self._joints()
        self.joint_roles = list(joints)
        self.joints = _as_rows(np.array(list(joints.values()), _JOINT))
        self.hands = [side for side, hand in enumerate(HANDS) if hand in figure.bone]

    def _nearest(self, role: str) -> str:
        return next(each for each in (role, *toward_hips(role)) if each in self.figure.bone)

    def _landmarks(self, volumes: NDArray[np.void]) -> NDArray[np.void]:
        figure = self.figure
        bones = [figure.bone[role] for role in self.moving]
        palms = [figure.bone[self._nearest(hand)] for hand in HANDS]
        points = np.zeros(len(bones) + 4 + len(palms), _POINT)
        points["bone"] = [*bones, *figure.foot_bones, *palms]
        points["offset"][len(bones) : -2] = figure.to_soles * figure.leg_length / self.unit
        for side, bone in enumerate(palms):
            if len(ends := volumes["ends"][volumes["bone"] == bone]):
                points["offset"][side - 2] = ends.mean(axis=(0, 1)) / self.unit
        return points

    def _ends(self, volumes: NDArray[np.void]) -> NDArray[np.void]:
        roles = [ROLES[number] for number in volumes["role"].tolist()]
        ends, radii = (volumes[key] / self.unit for key in ("ends", "radius"))
        masses = radii**2 * (np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) + 4 / 3 * radii)
        points = np.zeros((2, len(volumes)), _POINT)
        points["bone"], points["offset"] = volumes["bone"], ends.swapaxes(0, 1)
        points["radius"], points["mass_share"] = radii, masses / (2 * masses.sum() or 1)
        points["group"] = [_GROUP_OF[role] for role in roles]
        points["is_obstacle"] = [role in _OBSTACLES for role in roles]
        return points.T.ravel()

    def _joints(self) -> dict[str, tuple[object, ...]]:
        """By the role that turns, the rows of those that the rig has."""
        bone, chest = self.figure.bone, self._nearest(SPINE[-1])
        joints: dict[str, tuple[object, ...]] = {}
        for above, own, frames, most in _judged_joints():
            parent, role = (chest if each == "chest" else each for each in (above, own))
            if role != parent and role in bone and parent in bone:
                bones = [bone[parent], bone[role]]
                unrest = quaternions.inverse(self.figure.rotations[bones])
                joints[role] = bones, quaternions.multiply(unrest, frames), most
        return joints


@cache
def _judged_joints() -> list[tuple[str, str, Float64s, list[float]]]:
    """Each with its parent, its role, its two frames in character axes, and its range."""
    # The parent, the role, the range, the bone's direction, and where it bends to.
    wanted = [("chest", "head", "head", UP, FORWARD), ("hips", "chest", "chest", UP, FORWARD)]
    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        thigh, shin, upper = (f"{side}_{p}" for p in ("upper_leg", "lower_leg", "upper_arm"))
        wanted += [
            ("hips", thigh, "upper_leg", -UP, FORWARD),
            (thigh, shin, "lower_leg", -UP, -FORWARD),
            (shin, f"{side}_foot", "foot", -UP, FORWARD),
            (upper, f"{side}_lower_arm", "lower_arm", outward, FORWARD),
        ]
    joints = []
    for parent, role, part, along, toward in wanted:
        (least, most), *others = RANGES[part]
        hinge = np.cross(along, toward)
        frame = quaternions.from_matrix(np.stack([along, toward, hinge], axis=-1))
        middle = quaternions.from_rotation_vector(hinge * np.radians(least + most) / 2)
        frames = np.array([quaternions.multiply(middle, frame), frame])
        joints.append((parent, role, frames, [(most - least) / 2, *others]))
    return joints


def _as_rows(table: NDArray[np.void]) -> Indices:
    return frozen(table.view(np.int32).reshape(len(table), table.itemsize // 4))


@remembered
def probes_of(rig: Rig) -> Probes:
    return Probes(rig)
