"""A robot's stand-in: a human rig with the robot's own lengths, which carries motion to and fro."""

from dataclasses import dataclass

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, check_pose_values
from ...base.errors import hearing
from ...detect.robot.anatomy import Anatomy, anatomy_of
from ...detect.robot.linkage import Linkage
from ...skeleton.cache import remembered
from ...skeleton.roles import SIDES
from ..clip import Clip, contacts_of
from ..rig import Rig, assemble, description_of, label_of, skeleton_of

_BALL = np.array([0.15, 0.0, 0.02])  # of the foot, in legs from the floor under the ankle
_HEAD = np.array([0.0, 0.0, 0.12])  # from the neck


@dataclass(frozen=True, eq=False)
class StandIn:
    rig: Rig  # its bones are named as roles, the hips first, and unturned in its T-pose
    anatomy: Anatomy
    carriers: dict[str, int]  # for each of its bones, the robot's that turns as it does


@remembered
def stand_in_of(robot: Rig) -> StandIn:
    description = description_of(robot)
    assert description.mechanism
    linkage = Linkage(skeleton_of(robot), description.mechanism)
    anatomy = anatomy_of(linkage, description.roles, label_of(robot))
    centres, bones, leg = anatomy.centres, anatomy.bones, anatomy.leg_length
    hips, shoulders = (
        (centres[f"left_{part}"] + centres[f"right_{part}"]) / 2
        for part in ("upper_leg", "upper_arm")
    )
    up = np.array([0, 0, shoulders[2] - hips[2]])
    chest = bones["chest"]
    rows = [  # name, parent, place, carrier
        ("hips", "", hips, bones["hips"]),
        ("spine0", "hips", hips + 0.25 * up, bones["hips"]),
        ("spine1", "spine0", hips + 0.45 * up, chest),
        ("spine2", "spine1", hips + 0.7 * up, chest),
        ("neck", "spine2", hips + 1.1 * up, chest),
        ("head", "neck", hips + 1.1 * up + _HEAD * leg, bones.get("head", chest)),
    ]
    for side in SIDES:
        collar = shoulders + 0.2 * (centres[f"{side}_upper_arm"] - shoulders)
        rows.append((f"{side}_clavicle", "spine2", collar, bones.get(f"{side}_clavicle", chest)))
        for parent, parts in (
            (f"{side}_clavicle", ("upper_arm", "lower_arm", "hand")),
            ("hips", ("upper_leg", "lower_leg", "foot")),
        ):
            roles = [f"{side}_{part}" for part in parts]
            above = [parent, *roles[:-1]]
            rows += [(r, a, centres[r], bones[r]) for r, a in zip(roles, above, strict=True)]
        foot, toe = f"{side}_foot", f"{side}_toe"
        rows.append(
            (toe, foot, centres[foot] * [1, 1, 0] + _BALL * leg, bones.get(toe, bones[foot]))
        )
    names = [row[0] for row in rows]
    parents = [-1, *(names.index(row[1]) for row in rows[1:])]
    rest = np.array([[*row[2], *quaternions.IDENTITY] for row in rows])
    rest[1:, :3] -= rest[parents[1:], :3]
    with hearing():  # a robot's proportions need not be a human's
        rig = Rig(
            names,
            parents,
            rest,
            roles=dict(zip(names, names, strict=True)),
            up="+z",
            forward="+x",
            meters_per_unit=description.meters_per_unit,
            reference=rest,
        )
    rig = assemble(skeleton_of(rig), description_of(rig), label_of(robot))
    return StandIn(rig, anatomy, {row[0]: row[3] for row in rows})


def carried_joints(clip: Clip, placed: slice = slice(None)) -> tuple[Float64s, Float64s]:
    """Where a robot's links carry these joints of its stand-in, and how they turn all of them."""
    stand_in = stand_in_of(clip.rig)
    check_pose_values(clip.poses, clip.rig.names)
    rig, carriers = stand_in.rig, list(stand_in.carriers.values())
    world, t_pose = clip.world()[:, carriers], stand_in.anatomy.world[carriers]
    turns = quaternions.multiply(world[..., 3:], quaternions.inverse(t_pose[:, 3:]))
    offsets = rig.world(rig.rest)[placed, :3] - t_pose[placed, :3]
    return world[:, placed, :3] + quaternions.rotate(turns[:, placed], offsets), turns


def on_stand_in(clip: Clip) -> Clip:
    """A robot's clip as a human's, whose joints lie at the centres of the robot's."""
    rig = stand_in_of(clip.rig).rig
    hips, turns = carried_joints(clip, slice(1))
    poses = np.tile(rig.rest.astype(clip.poses.dtype), (len(clip), 1, 1))
    poses[:, 0, :3], poses[:, 0, 3:] = hips[:, 0], turns[:, 0]
    poses[:, 1:, 3:] = quaternions.multiply(
        quaternions.inverse(turns[:, rig.parents[1:]]), turns[:, 1:]
    )
    return Clip(
        rig, poses, clip.fps, name=clip.name, contacts=contacts_of(clip), looping=clip._looping
    )
