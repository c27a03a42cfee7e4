"""A robot's clip as the report measures it: at its joints' centres, and with toes on its soles."""

import numpy as np

from ...base import quaternions
from ...base.arrays import check_pose_values
from ...model.clip import Clip, contacts_of
from ...model.rig import Rig
from ...model.robots.stand_in import stand_in_of
from ...skeleton.roles import SPINE

_ALWAYS = ("spine2", "left_hand", "right_hand")  # the chest, and the ends of the arms


def as_human(clip: Clip) -> Clip:
    """On the stand-in, each of whose joints is where a link carries it. Other clips stay."""
    if not clip.rig.joints:
        return clip
    check_pose_values(clip.poses, clip.rig.names)
    stand_in = stand_in_of(clip.rig)
    rig, carriers = stand_in.rig, list(stand_in.carriers.values())
    world, t_pose = clip.world()[:, carriers], stand_in.anatomy.world[carriers]
    turns = quaternions.multiply(world[..., 3:], quaternions.inverse(t_pose[:, 3:]))
    places = world[..., :3] + quaternions.rotate(turns, rig.world(rig.rest)[:, :3] - t_pose[:, :3])
    above = rig.parents[1:]
    back = quaternions.inverse(turns[:, above])
    places[:, 1:] = quaternions.rotate(back, places[:, 1:] - places[:, above])
    turns[:, 1:] = quaternions.multiply(back, turns[:, 1:])
    poses = np.concatenate([places, turns], axis=-1, dtype=np.float32)
    human = Clip(rig, poses, clip.fps, name=clip.name, contacts=contacts_of(clip))
    human.info, human.looping = clip.info, clip._looping
    return human


def bones_of(rig: Rig) -> dict[str, str]:
    """By role, the bones that the report speaks of. A robot's chest counts as spine2."""
    if not rig.joints:
        return dict(rig.roles)
    carriers = stand_in_of(rig).carriers
    own = [role for role in rig.roles if role not in SPINE and role in carriers]
    bones = {role: rig.names[carriers[role]] for role in _ALWAYS}
    return bones | {role: rig.roles[role] for role in own}
