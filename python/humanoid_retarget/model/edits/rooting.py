"""A new root bone, above the hips or above all roots. It comes last, so no index changes."""

from dataclasses import replace

import numpy as np

from ...base.arrays import POSE_WIDTH, Flags, Floats
from ...base.geometry import ORIGIN
from ...skeleton.hierarchy import Skeleton, unique_names
from ..origins import BvhChannels
from ..rig import Rig, assemble, description_of, label_of, origin_of

_NAME = "root"
_CHANNELS = ("Xposition", "Yposition", "Zposition", "Zrotation", "Xrotation", "Yrotation")


def rooted(rig: Rig, children: int | Flags) -> Rig:
    parents = np.append(rig.parents, -1)
    parents[:-1][children] = len(rig.names)
    names, tips = unique_names([*rig.names, _NAME]), np.vstack([rig.tips, np.zeros(3)])
    skeleton = Skeleton(names, parents, with_root_pose(rig.rest), tips)
    reference = skeleton.checked_pose(with_root_pose(rig.reference), "reference")
    description = replace(description_of(rig), reference=reference)
    if isinstance(origin := origin_of(rig), BvhChannels):
        origin = BvhChannels((*origin.channels, _CHANNELS))
    return assemble(skeleton, description, label_of(rig), origin)


def with_root_pose(poses: Floats) -> Floats:
    """(..., bones + 1, 7), with the root at the origin."""
    root = np.zeros((*poses.shape[:-2], 1, POSE_WIDTH), poses.dtype)
    root[..., -1] = 1
    return np.concatenate([poses, root], axis=-2)


def has_added_root(rig: Rig) -> bool:
    children = np.flatnonzero(rig.parents == len(rig.names) - 1).tolist()
    carries_hips = "hips" in rig.roles and children == [rig.index("hips")]
    return carries_hips and rig.parents[-1] < 0 and np.array_equal(rig.rest[-1], ORIGIN)


def unrooted(rig: Rig, poses: Floats) -> tuple[Rig, Floats]:
    """Undoes `rooted` for a rig without a skin. The hips take the root's motion back."""
    hips, parents, folded = rig.index("hips"), rig.parents[:-1].copy(), poses[:, :-1].copy()
    parents[hips], folded[:, hips] = -1, rig.world(poses)[:, hips]
    skeleton = Skeleton(rig.names[:-1], parents, rig.rest[:-1], rig.tips[:-1])
    description = replace(description_of(rig), reference=rig.reference[:-1])
    return assemble(skeleton, description, label_of(rig), origin_of(rig)), folded
