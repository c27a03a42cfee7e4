"""Joins a body whose limbs lie loose under one root, as in exports without control bones."""

import math

import numpy as np

from ...base import quaternions
from ...base.geometry import local_poses
from ...skeleton.hierarchy import Skeleton
from ...skeleton.tree import Tree
from ...skeleton.vectors import cosine, dot

_FEWEST_PIECES = 5  # a trunk and four limbs
_MOST_PIECES = 256  # with a face as well
_FEWEST_TRUNK_BONES = 3  # hips, spine and head
_ALONG_BONE = np.array([0.0, 1.0, 0.0])  # in Blender, where such exports come from
_POINTING_COSINE = math.cos(math.radians(15))  # between a clavicle and the way to its arm
_LEVEL_COSINE = 0.5  # between a clavicle and the trunk
_SHORTEST_LIMB = 0.4  # of the trunk, with its head
_LONGEST_CLAVICLE = 0.5  # of the reach of what it points at
_TWIN_TOLERANCE = 0.02  # between the reaches of two mirrored pieces


def grafted(tree: Tree) -> Tree | None:
    """The same pose, with each limb under a clavicle that points at it, or else the trunk."""
    pieces = max((tree.children[bone] for bone in _stem(tree)), key=len)
    if not _FEWEST_PIECES <= len(pieces) <= _MOST_PIECES:
        return None
    if not (single := [piece for piece in pieces if not _has_twin(tree, piece, pieces)]):
        return None
    trunk = [max(single, key=tree.reach.__getitem__)]
    while tree.children[trunk[-1]]:
        trunk.append(tree.longest_first[trunk[-1]][0])
    if len(trunk) < _FEWEST_TRUNK_BONES:
        return None
    up = tree.span(trunk[0], trunk[-1])
    aims = quaternions.rotate(tree.world[:, 3:], _ALONG_BONE).tolist()
    stubs = [p for p in pieces if not tree.children[p] and abs(cosine(aims[p], up)) < _LEVEL_COSINE]
    parents = list(tree.parent)
    for limb in pieces:
        if limb == trunk[0] or tree.reach[limb] < _SHORTEST_LIMB * tree.reach[trunk[0]]:
            continue
        pointing = {
            stub: cosine(tree.span(stub, limb), aims[stub])
            for stub in stubs
            if stub != limb and tree.distance(stub, limb) < _LONGEST_CLAVICLE * tree.reach[limb]
        }
        start = max(pointing, key=pointing.__getitem__, default=limb)
        if pointing.get(start, 0.0) > _POINTING_COSINE:
            parents[limb] = start
        else:
            start = limb
        below = [bone for bone in trunk if dot(tree.span(bone, start), up) > 0]
        parents[start] = (below or trunk[:1])[-1]
    skeleton = Skeleton(tree.names, parents, local_poses(tree.world, parents), tree.skeleton.tips)
    return Tree(skeleton, shares=tree.shares)


def _stem(tree: Tree) -> list[int]:
    """The virtual root, and the bones below it that carry most of the skeleton."""
    return [-1, *(bone for bone in tree.order if 2 * tree.size[bone] > len(tree.names))]


def _has_twin(tree: Tree, piece: int, pieces: tuple[int, ...]) -> bool:
    reach = tree.reach[piece]
    return sum(math.isclose(tree.reach[p], reach, rel_tol=_TWIN_TOLERANCE) for p in pieces) > 1
