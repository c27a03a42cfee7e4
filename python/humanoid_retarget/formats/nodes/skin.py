"""Gathers vertices from a file's meshes into one Skin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Float64s
from ...skeleton.skin import Skin, thinned
from .bones import Bones


class Patch(NamedTuple):
    """Some vertices of one mesh."""

    nodes: NDArray[np.integer]  # (vertices,) the node that moves each most
    points: Float64s  # (vertices, 3), each in the space of its node
    rigid: bool  # the mesh hangs from a node, and has no weights


def skin_of(bones: Bones, patches: Sequence[Patch]) -> Skin | None:
    """A rigid mesh on a bone that also has weights is a hat, a cape or a prop."""
    bone_of = np.full(len(bones.tree.parents), -1)
    bone_of[bones.nodes] = range(len(bones.nodes))
    weighted = np.zeros(len(bones.nodes), np.bool_)
    owners, places = [], []
    with np.errstate(all="ignore"):
        for patch in sorted(patches, key=lambda patch: patch.rigid):
            nodes, points = _on_bone(bones, patch) if patch.rigid else patch[:2]
            found = np.where(nodes >= 0, bone_of[nodes], -1)
            kept = (found >= 0) & ~(weighted[found] & patch.rigid)
            weighted[found[kept]] |= not patch.rigid
            owners.append(found[kept])
            places.append(np.einsum("vab,vb->va", bones.stretch[found[kept]], points[kept]))
    if not sum(map(len, owners)):
        return None
    joints = np.asarray(bones.skeleton.world(bones.skeleton.rest))[np.concatenate(owners), :3]
    size = float(np.linalg.norm(joints.max(axis=0) - joints.min(axis=0)))
    return thinned(np.concatenate(owners), np.concatenate(places), size)


def _on_bone(bones: Bones, patch: Patch) -> tuple[NDArray[np.integer], Float64s]:
    node = above = int(patch.nodes[0])
    while above >= 0 and above not in bones.of_node:
        above = bones.tree.parents[above]
    matrix = bones.tree.world_matrix(node, within=above)
    return np.full(len(patch.nodes), above), patch.points @ matrix[:3, :3].T + matrix[:3, 3]
