"""A robot as the solver sees it: a tree of hinges, and the directions that they should follow.

csrc/robot/robot.h explains the tables.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import quaternions
from ...base.arrays import Float64s
from ...detect.robot.linkage import Linkage
from ...model.rig import Rig, description_of, skeleton_of
from ...model.robots.angles import middle_of
from ...model.robots.qpos import from_qpos
from ...model.robots.stand_in import stand_in_of
from ...skeleton.mechanism import Joint
from ...skeleton.roles import SIDES

Table = NDArray[np.void]

_HINGE = np.dtype("i4, i4, i4, i4, 3f4, 3f4, 3f4, 3f4, f4, f4, f4, " + f"{_core.ROBOT_SEEDS}f4")
_AIM = np.dtype("i4, i4, i4, f4, 3f4, 3f4")
_X, _Y, _Z = np.eye(3)
_TOP_SPEED = 17.0  # radians a second, whatever the maker allows: a third of a right angle at 30 fps
_MARGIN = 0.998  # of a top speed, against rounding
_WIDEST = math.pi - 0.01
# The middle of three hinges in one body often ends in gimbal lock, where a pose hides the others.
_LOCK = 0.02
_READY_BEND = 0.4  # radians; a straight knee cannot tell which way to bend
# Against 1 for the direction of a limb's segment.
_PELVIS, _CHEST, _ROLL, _FOOT, _HAND, _LIGHT = 0.3, 0.3, 0.01, 0.08, 0.015, 0.05
_LIMBS = [f"{side}_{part}" for side in SIDES for part in ("upper_leg", "upper_arm")]
_ARMS = (2, 4)  # as parts, which count from the trunk


class Hinges:
    """Joints that lead to no role, such as fingers, keep still as part of the rest pose."""

    def __init__(self, robot: Rig) -> None:
        self.stand_in = stand_in_of(robot)
        self.anatomy = anatomy = self.stand_in.anatomy
        ends = anatomy.bones.values()
        driven = {j for bone in ends for j in anatomy.linkage.between(0, bone)}
        joints = _leaving_room(robot.joints)
        self.moving = [j for j in sorted(driven) if not joints[j].follows]
        self.rest = _resting(robot, joints, self.moving)
        mechanism = description_of(robot).mechanism
        assert mechanism
        self.linkage = Linkage(skeleton_of(robot).with_rest(self.rest), mechanism)
        self.leg = anatomy.leg_length
        hips = anatomy.bones["hips"]
        offset = self.stand_in.rig.rest[0, :3] - anatomy.world[hips, :3]
        self.origin = self.linkage.world[hips, :3] + self.at_rest(hips, offset)
        self.node = [0] * len(robot.names)  # of each bone
        self.table = self._table(joints)

    def at_rest(self, bone: int, vectors: Float64s) -> Float64s:
        """Directions of the T-pose, as the bone has them in the rest pose."""
        back = quaternions.inverse(self.anatomy.world[bone, 3:])
        return quaternions.rotate(quaternions.multiply(self.linkage.world[bone, 3:], back), vectors)

    def in_legs(self, points: Float64s) -> Float64s:
        return np.asarray((points - self.origin) / self.leg)

    def _table(self, joints: list[Joint]) -> Table:
        linkage, bones = self.linkage, self.anatomy.bones
        limbs = [
            linkage.between(bones["hips" if "leg" in role else "chest"], bones[role])
            for role in _LIMBS
        ]
        parts = {limb[0]: 1 + part for part, limb in enumerate(limbs)}
        swings = {linkage.last_three(limb)[0] for limb in limbs}
        rows: list[Any] = [(0, 0, 0, -1, *np.zeros((), _HINGE).item()[4:])]
        for bone, parent in enumerate(linkage.skeleton.parents.tolist()):
            self.node[bone] = self.node[max(parent, 0)]
            for number in [j for j in linkage.turning[bone] if j in self.moving]:
                for joint in _as_hinges(joints[number]):
                    part = parts.get(number, rows[self.node[bone]][1])
                    axis = quaternions.rotate(linkage.world[bone, 3:], joint.axis)
                    line = axis, self.in_legs(linkage.anchors[number]), joint.axis, joint.anchor
                    freedom = self._freedom(number, joint, number in swings)
                    chest = self.node[bones["chest"]] if part in _ARMS else -1
                    rows.append((self.node[bone], part, bone, chest, *line, *freedom))
                    self.node[bone] = len(rows) - 1
        return np.array(rows, _HINGE)

    def _freedom(self, number: int, joint: Joint, swings: bool) -> tuple[Any, ...]:
        """Its bounds, its speed and its seeds. A limb's first hinge is tried far to both sides."""
        reach = middle_of(joint) + np.array([-_WIDEST, _WIDEST])
        low, high = np.clip(reach, *joint.range) - joint.rest
        if self.linkage.turning[joint.bone][1:-1] == [number] and high - low > 4 * _LOCK:
            low, high = low + _LOCK, high - _LOCK
        seeds = np.array([0, *[(low + high) / 2] * 3])
        if swings:
            seeds[2:] += np.array([-0.35, 0.35]) * (high - low)
        if number in self.anatomy.bends and self.linkage.joints[number].kind == "hinge":
            straight, sign = self.anatomy.bends[number]
            seeds[:] = straight - joint.rest + sign * _READY_BEND * np.array([1, 3, 2, 2])
            if high - low > 1.9 * math.pi and self._rolls(joint.bone):  # so it need not bend back
                ends = straight - joint.rest + sign * np.array([-_READY_BEND / 2, math.pi])
                low, high = np.clip(np.sort(ends), low, high)
        return low, high, _MARGIN * min(joint.speed, _TOP_SPEED), np.clip(seeds, low, high)

    def _rolls(self, lower: int) -> bool:
        """Whether the limb above a knee or an elbow can turn about its own length."""
        trunk = self.anatomy.bones["chest"]
        return self.linkage.freedom(self.linkage.between(trunk, lower)) > 3

    def aims(self) -> Table:
        bones, centres, linkage = self.anatomy.bones, self.anatomy.centres, self.linkage
        carriers = self.stand_in.carriers
        wanted = [("hips", _PELVIS, 0, [_Y, _Z]), ("spine2", _CHEST, 0, [_Y, _Z])]

        def moves(role: str, above: str) -> bool:
            return self.node[carriers[role]] != self.node[carriers[above]]

        if moves("head", "spine2"):
            wanted.append(("head", _LIGHT, 0, [_X, _Z]))
        for number, side in enumerate(SIDES):
            heel, toe = 1 << 2 * number, 2 << 2 * number
            for limb, end, across in (("leg", "foot", _Y), ("arm", "hand", _Z)):
                upper, lower, last = (
                    f"{side}_{p}" for p in (f"upper_{limb}", f"lower_{limb}", end)
                )
                wanted.append((upper, 1.0, 0, [centres[lower] - centres[upper]]))
                wanted.append((upper, _ROLL, 0, [across]))
                wanted.append((lower, 1.0, 0, [centres[last] - centres[lower]]))
                if linkage.freedom(linkage.between(bones[upper], bones[lower])) > 1:
                    wanted.append((lower, _ROLL, 0, [across]))
            wanted.append((f"{side}_foot", _FOOT, heel | toe, [_X, _Y]))
            for part, above, weight, contacts, ways in (
                ("toe", f"{side}_foot", _LIGHT, toe, [_X, _Y]),
                ("clavicle", "spine2", _LIGHT, 0, [_X, _Y]),
                ("hand", f"{side}_lower_arm", _HAND, 0, [_Y, _Z]),
            ):
                if moves(f"{side}_{part}", above):
                    wanted.append((f"{side}_{part}", weight, contacts, ways))
        rows = [
            (
                self.node[bone],
                self.stand_in.rig.index(role),
                on,
                weight,
                self.at_rest(bone, way),
                way,
            )
            for role, weight, on, ways in wanted
            for bone in [carriers[role]]
            for way in quaternions.normalize(ways)
        ]
        return np.array(rows, _AIM)


def _as_hinges(joint: Joint) -> list[Joint]:
    if joint.kind == "hinge":
        return [joint]
    widest = joint.range[1]
    return [replace(joint, axis=tuple(axis), range=(-widest, widest)) for axis in (_Y, _X, _Z)]


def _leaving_room(joints: tuple[Joint, ...]) -> list[Joint]:
    """Each leader keeps to the range and the speed that its followers allow."""
    narrowed = list(joints)
    for joint in joints:
        if joint.follows and joint.follows[2]:
            number, offset, factor = joint.follows
            leader = narrowed[number]
            allowed = np.sort((np.array(joint.range) - offset) / factor)
            narrowed[number] = replace(
                leader,
                range=(max(allowed[0], leader.range[0]), min(allowed[1], leader.range[1])),
                speed=min(leader.speed, joint.speed / abs(factor)),
            )
    return narrowed


def _resting(robot: Rig, joints: list[Joint], moving: list[int]) -> Float64s:
    """The rest pose, with the joints that keep still brought into their ranges."""
    values = [float(np.clip(joint.rest, *joint.range)) for joint in joints]
    qpos = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]
    for number, joint in enumerate(joints):
        if joint.follows:
            leader, offset, factor = joint.follows
            values[number] = float(np.clip(offset + factor * values[leader], *joint.range))
        value = joint.rest if number in moving else values[number]
        qpos += [1.0, 0.0, 0.0, 0.0] if joint.kind == "ball" else [value]
    rest = np.array(from_qpos([qpos], robot, fps=1).poses[0], np.float64)
    rest[0] = robot.rest[0]
    return rest
