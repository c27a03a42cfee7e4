"""Anatomy: where a mapped robot's joints have their centres, and how it would stand in a T-pose.

A body's origin is no centre: it may lie anywhere on its hinge's axis, or halfway down a thigh.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, frozen
from ...base.axes import AXES, nearest_axis
from ...base.errors import MappingError
from ...base.geometry import carried, local_poses
from ...skeleton.description import Description
from ...skeleton.hierarchy import Skeleton
from ...skeleton.roles import LIMB_JOINTS, SIDES
from .linkage import Linkage

_SPLAYED = math.radians(12)  # a leg that leans out further takes its foot along
_BENT = math.radians(25)
_ANKLE_HEIGHT = 0.07  # of a leg, where the foot has no shape
_NEEDED_PARTS = (*LIMB_JOINTS["leg"], *LIMB_JOINTS["arm"][:2])
NEEDED = tuple(f"{side}_{part}" for side in SIDES for part in _NEEDED_PARTS)


@dataclass(frozen=True, eq=False)
class Anatomy:
    """The T-pose faces +X on the floor of a Z-up world. It need not be within the joints' reach."""

    linkage: Linkage
    bones: dict[str, int]  # by role, and "chest"; a missing hand's is its forearm
    world: Float64s  # (bones, 7) the T-pose
    centres: dict[str, Float64s]  # of the limbs' roles, in the T-pose
    bends: dict[int, tuple[float, float]]  # a knee or elbow: its value when straight; +1 or -1
    leg_length: float


def anatomy_of(linkage: Linkage, roles: dict[str, str], label: str) -> Anatomy:
    if missing := [role for role in NEEDED if role not in roles]:
        raise MappingError(
            f"No body of {label} has the role {', '.join(missing)}, which a robot needs. "
            "Name them with roles=.",
            keywords=["roles"],
        )
    bones = {role: linkage.skeleton.index[name] for role, name in roles.items()}
    bones["hips"] = linkage.fork(bones["left_upper_leg"], bones["right_upper_leg"])
    bones["chest"] = linkage.fork(bones["left_upper_arm"], bones["right_upper_arm"])
    centres: dict[str, Float64s] = {}
    for side in SIDES:
        bones.setdefault(f"{side}_hand", bones[f"{side}_lower_arm"])
        for limb, base in (("leg", "hips"), ("arm", "chest")):
            names = [f"{side}_{part}" for part in LIMB_JOINTS[limb]]
            found = _centres(linkage, [bones[role] for role in (base, *names)], limb, label)
            centres |= dict(zip(names, found, strict=True))
    up = AXES[nearest_axis(_both(centres, "upper_arm") - _both(centres, "foot"))]
    across = centres["left_upper_leg"] - centres["right_upper_leg"]
    left = AXES[nearest_axis(across - up * (across @ up))]
    axes = np.array([np.cross(left, up), left, up])
    world = linkage.world.copy()
    bends: dict[int, tuple[float, float]] = {}
    for side, outward in zip(SIDES, (left, -left), strict=True):
        bends |= _straighten(linkage, world, bones, centres, side, "leg", -up, -axes[0])
        bends |= _straighten(linkage, world, bones, centres, side, "arm", outward, axes[0])
    leg = float(np.linalg.norm(_both(centres, "upper_leg") - _both(centres, "foot")))
    origin = _both(centres, "upper_leg")
    origin = origin + up * (_floor(linkage, world, bones, centres, up, leg) - origin @ up)
    world[:, :3] -= origin
    _turn(world, list(range(len(world))), quaternions.from_matrix(axes), np.zeros(3))
    centres = {role: axes @ (centre - origin) for role, centre in centres.items()}
    return Anatomy(linkage, bones, world, centres, bends, leg)


def with_t_pose(skeleton: Skeleton, description: Description, label: str) -> Description:
    """A robot's description, with the reference that its roles imply."""
    assert description.mechanism
    linkage = Linkage(skeleton, description.mechanism)
    world = anatomy_of(linkage, description.roles, label).world
    return replace(description, reference=frozen(local_poses(world, skeleton.parents)))


def _both(centres: dict[str, Float64s], part: str) -> Float64s:
    return (centres[f"left_{part}"] + centres[f"right_{part}"]) / 2


def _centres(linkage: Linkage, bones: list[int], limb: str, label: str) -> list[Float64s]:
    base, upper, lower, end = bones
    top, middle = linkage.last_three(linkage.between(base, upper)), linkage.between(upper, lower)
    if not top or not middle or not {lower, end} <= set(linkage.below[upper]):
        names = ", ".join(repr(linkage.skeleton.names[bone]) for bone in bones[1:])
        raise MappingError(
            f"In {label}, the bodies {names} make no {limb}: they must follow one another, with a "
            "joint before each of the first two. Correct them with roles=.",
            keywords=["roles"],
        )
    first, wrist = linkage.centre(top), linkage.between(lower, end)
    if linkage.freedom(wrist) > 1 or (wrist and limb == "leg"):
        last = linkage.centre(wrist)
    else:
        last = linkage.world[end, :3] if end != lower and not wrist else linkage.end(end)
    bend = linkage.centre(middle)
    if linkage.freedom(middle) == 1:  # all of the axis is the centre; take what is in line
        axis = linkage.axes[middle[0]]
        if abs(axis @ quaternions.normalize(bend - first)) < math.sin(_BENT):
            bend = bend + axis * (axis @ ((first + last) / 2 - bend))
    return [first, bend, last]


def _turn(world: Float64s, bones: list[int], rotation: Float64s, pivot: Float64s) -> None:
    world[bones, :3] = pivot + quaternions.rotate(rotation, world[bones, :3] - pivot)
    world[bones, 3:] = quaternions.multiply(rotation, world[bones, 3:])


def _frame(along: Float64s, axis: Float64s) -> Float64s:
    along = quaternions.normalize(along)
    third = quaternions.normalize(np.cross(along, axis))
    return np.array([along, np.cross(third, along), third])


def _bend(
    linkage: Linkage, joints: list[int], upper: Float64s, lower: Float64s, toward: Float64s
) -> tuple[int, Float64s, float, float]:
    """The joint that bends a limb, its axis, the turn that straightens it, and the bend's sign."""
    natural = np.cross(quaternions.normalize(upper), toward)

    def fitness(joint: int) -> float:
        low, high = linkage.joints[joint].range
        lever = np.linalg.norm(np.cross(linkage.axes[joint], quaternions.normalize(lower)))
        return float(lever * min(high - low, 2) + abs(linkage.axes[joint] @ natural))

    number = max(joints, key=fitness)
    joint = linkage.joints[number]
    axis = quaternions.normalize(natural) if joint.kind == "ball" else linkage.axes[number]
    flat = lower - axis * (axis @ lower)
    straight = math.atan2(axis @ np.cross(lower, upper), flat @ upper)
    room = np.clip(np.subtract(joint.range, joint.rest + straight), -math.pi, math.pi).sum()
    if joint.kind == "hinge" and abs(room) > _BENT:
        return number, axis, straight, np.sign(room)
    if abs(straight) > _BENT:
        return number, axis, straight, -np.sign(straight)
    # An elbow that bends sideways has no natural sense; it then lifts the hand.
    sense = axis @ natural + 0.1 * np.cross(axis, quaternions.normalize(upper))[2]
    return number, axis, straight, math.copysign(1, sense)


def _straighten(
    linkage: Linkage,
    world: Float64s,
    bones: dict[str, int],
    centres: dict[str, Float64s],
    side: str,
    limb: str,
    along: Float64s,
    toward: Float64s,
) -> dict[int, tuple[float, float]]:
    """Lay a limb `along` a direction, so that it bends `toward` another."""
    roles = [f"{side}_{part}" for part in LIMB_JOINTS[limb]]
    upper, lower, end = (bones[role] for role in roles)
    first, middle, last = (centres[role] for role in roles)
    joints = linkage.between(upper, lower)
    joint, axis, straight, sign = _bend(linkage, joints, middle - first, last - middle, toward)
    unbend = quaternions.from_rotation_vector(axis * straight)
    _turn(world, linkage.below[lower], unbend, middle)
    straightened = middle + quaternions.rotate(unbend, last - middle)
    matrix = _frame(along, np.cross(along, toward)).T @ _frame(middle - first, axis * sign)
    top = linkage.last_three(linkage.between(bones["hips" if limb == "leg" else "chest"], upper))
    _turn(world, linkage.below[linkage.joints[top[0]].bone], quaternions.from_matrix(matrix), first)
    centres[roles[1]] = first + matrix @ (middle - first)
    centres[roles[2]] = first + matrix @ (straightened - first)
    if limb == "leg":  # the sole stays as flat as it was
        lean = (last - first) - toward * (toward @ (last - first))
        splayed = quaternions.normalize(lean) @ along < math.cos(_SPLAYED)
        level = quaternions.swing(lean, along) if splayed else quaternions.IDENTITY
        foot = linkage.below[end]
        world[foot] = linkage.world[foot]
        world[foot, :3] += centres[roles[2]] - last
        _turn(world, foot, level, centres[roles[2]])
    return {joint: (linkage.joints[joint].rest + straight, float(sign))}


def _floor(
    linkage: Linkage,
    world: Float64s,
    bones: dict[str, int],
    centres: dict[str, Float64s],
    up: Float64s,
    leg: float,
) -> float:
    feet = [bone for side in SIDES for bone in linkage.below[bones[f"{side}_foot"]]]
    balls = linkage.balls[np.isin(linkage.balls["bone"], feet)]
    if not len(balls):
        return float(_both(centres, "foot") @ up - _ANKLE_HEIGHT * leg)
    points = carried(world[balls["bone"]], balls["place"])
    return float((points @ up - balls["radius"]).min())
