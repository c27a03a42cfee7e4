"""Gathers vertices from a file's meshes into one Skin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Float32s, Floats
from ...skeleton.skin import Skin, thinned
from .bones import Bones


class Patch(NamedTuple):
    """Some vertices of one mesh."""

    nodes: NDArray[np.integer]  # (vertices,) the node that moves each most
    points: Floats  # (3, vertices), each in the space of its node
    rigid: bool  # the mesh hangs from a node, and has no weights


def transformed(matrices: Floats, chosen: NDArray[np.integer], points: Floats) -> Float32s:
    """Each of (3, vertices) by its own of (count, 3, 3 or 4). Rows make this four times as fast."""
    each = np.ascontiguousarray(matrices.T, np.float32).take(chosen, axis=2)
    x, y, z = points.astype(np.float32, copy=False)
    return np.asarray(each[0] * x + each[1] * y + each[2] * z + each[3:].sum(axis=0))


def skin_of(bones: Bones, patches: Sequence[Patch]) -> Skin | None:
    """A rigid mesh on a bone that also has weights is a hat, a cape or a prop."""
    bone_of = np.full(len(bones.tree.parents), -1)
    bone_of[bones.nodes] = range(len(bones.nodes))
    weighted = np.zeros(len(bones.nodes), np.bool_)
    laden = np.zeros_like(weighted)
    owners, places = [], []
    with np.errstate(all="ignore"):
        for patch in sorted(
            filter(lambda patch: len(patch.nodes), patches), key=lambda patch: patch.rigid
        ):
            nodes, points = _on_bone(bones, patch) if patch.rigid else patch[:2]
            found = np.where(nodes >= 0, bone_of[nodes], -1)
            kept = (found >= 0) & ~(weighted[found] & patch.rigid)
            weighted[found[kept]] |= not patch.rigid
            laden[found[(found >= 0) & ~kept]] = True
            owners.append(found[kept])
            places.append(points.compress(kept, axis=1))
    if not sum(map(len, owners)):
        return None
    moving = np.concatenate(owners)
    joints = np.asarray(bones.skeleton.world(bones.skeleton.rest))[np.bincount(moving).nonzero()]
    size = float(np.linalg.norm(np.ptp(joints[:, :3], axis=0)))
    with np.errstate(all="ignore"):
        points = transformed(bones.stretch, moving, np.hstack(places))
    return thinned(moving, points.T, size, tuple(np.flatnonzero(laden).tolist()))


def _on_bone(bones: Bones, patch: Patch) -> tuple[NDArray[np.integer], Floats]:
    node = above = int(patch.nodes[0])
    while above >= 0 and above not in bones.of_node:
        above = bones.tree.parents[above]
    matrix = bones.tree.world_matrix(node, within=above)
    return np.full(len(patch.nodes), above), matrix[:3, :3] @ patch.points + matrix[:3, 3:]
