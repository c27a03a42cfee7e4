"""A robot's clip as the report measures it: at its joints' centres, and with toes on its soles."""

import numpy as np

from ...base.errors import RetargetError, hearing
from ...base.geometry import local_poses
from ...model.clip import Clip, contacts_of
from ...model.rig import Rig
from ...model.robots.stand_in import carried_joints, stand_in_of
from ...retargeting.cleanup.options import WITHOUT_TRAVEL
from ...retargeting.retargeter import retarget
from ...skeleton.roles import SPINE
from ..intent import stated_preset

_ALWAYS = ("spine2", "left_hand", "right_hand")  # the chest, and the ends of the arms


def as_humans(source: Clip, result: Clip) -> tuple[Clip, Clip]:
    """A robot that was kept on the spot gets its travel back, to show whether its feet slide.

    The source's path will not do for that, since a robot shifts its weight in its own way.
    """
    stays = result.rig.joints and result.info.get("root_motion") in WITHOUT_TRAVEL
    if stays and (travelling := retargeted_again(source, result)) is not None:
        result = result[:]
        result.poses = result.poses.copy()
        result.poses[:, 0, :2] = travelling.poses[:, 0, :2]
        result.info["root_motion"] = "keep"
    return as_human(source), as_human(result)


def retargeted_again(source: Clip, result: Clip) -> Clip | None:
    """What the robot can do at best, which a saved file does not say."""
    try:
        with hearing():
            return retarget(
                source,
                result.rig,
                preset=stated_preset(result),
                hip_scale=result.info.get("hip_scale"),
            )
    except RetargetError:
        return None


def as_human(clip: Clip) -> Clip:
    """On the stand-in, each of whose joints is where a link carries it. Other clips stay."""
    if not clip.rig.joints:
        return clip
    world, rig = np.concatenate(carried_joints(clip), axis=-1), stand_in_of(clip.rig).rig
    poses = local_poses(world, rig.parents).astype(np.float32)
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
