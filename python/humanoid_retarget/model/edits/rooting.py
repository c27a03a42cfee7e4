"""A root bone for a rig whose hips have none above them. It comes last, so no index changes."""

from dataclasses import replace

import numpy as np

from ...base.arrays import POSE_WIDTH, Floats, frozen
from ...skeleton.hierarchy import Skeleton, unique_names
from ..origins import BvhChannels
from ..rig import Rig, assemble, description_of, label_of, origin_of

_NAME = "root"
_CHANNELS = ("Xposition", "Yposition", "Zposition", "Zrotation", "Xrotation", "Yrotation")


def rooted(rig: Rig) -> Rig:
    parents = np.append(rig.parents, -1)
    parents[rig.index("hips")] = len(rig.names)
    names, tips = unique_names([*rig.names, _NAME]), np.vstack([rig.tips, np.zeros(3)])
    skeleton = Skeleton(names, parents, with_root_pose(rig.rest), tips)
    description = replace(description_of(rig), reference=frozen(with_root_pose(rig.reference)))
    if isinstance(origin := origin_of(rig), BvhChannels):
        origin = BvhChannels((*origin.channels, _CHANNELS))
    return assemble(skeleton, description, label_of(rig), origin)


def with_root_pose(poses: Floats) -> Floats:
    """(..., bones + 1, 7), with the root at the origin."""
    root = np.zeros((*poses.shape[:-2], 1, POSE_WIDTH), poses.dtype)
    root[..., -1] = 1
    return np.concatenate([poses, root], axis=-2)
