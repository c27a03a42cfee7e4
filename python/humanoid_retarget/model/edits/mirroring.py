"""Clip.mirror, for any bone axes.

A bone takes its partner's change from the normalised rest, reflected: W'_i = S W_j A_i, with
A_i = N_j^-1 S N_i. Where the partners' parents are partners too, that is a constant linear map of
the partner's local pose. A reflection is minus a half turn, so quaternions can stand for it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import backend, quaternions
from ...base.arrays import Float64s, Floats, check_pose_values
from ...base.axes import AXES
from ...skeleton.cache import remembered
from ...skeleton.tree import Tree
from ..rig import Rig, body_of, skeleton_of
from .partners import find_partners

MIRRORED_CONTACTS = [2, 3, 0, 1]


@dataclass(frozen=True, eq=False)
class _Mirror:
    sources: NDArray[np.int32]  # the bone whose local pose each bone is made from
    maps: Float64s  # (bones, 8, 4), as csrc/edit/mirror.h describes them
    half_turn: Float64s  # S
    swaps: Float64s  # (bones, 4); A
    misfits: list[tuple[int, int]]  # bones, parents first, and partners that hang differently


def mirrored(rig: Rig, poses: Floats) -> Floats:
    mirror = _plan(rig)
    poses = np.require(poses, requirements=["C", "A", "E"])
    result, maps = np.empty_like(poses), mirror.maps.astype(poses.dtype)
    try:
        _core.mirror(
            poses=poses, result=result, maps=maps, sources=mirror.sources, backend=backend.active
        )
    except _core.Fault:
        check_pose_values(poses, rig.names)
    if mirror.misfits:
        _turn_misfits(rig, mirror, poses, result)
    return result


@remembered
def _plan(rig: Rig) -> _Mirror:
    body, left = body_of(rig), np.cross(AXES[rig.up], AXES[rig.forward])
    partners, parents = find_partners(rig, left) | {-1: -1}, rig.parents.tolist()
    bones = range(len(parents))
    twin = [partners.get(bone, bone) for bone in bones]
    fits = np.array([b in partners and partners.get(parents[b]) == parents[twin[b]] for b in bones])

    half_turn, rest = np.append(left, 0.0), body.rest[:, 3:]
    swaps = quaternions.multiply(
        quaternions.inverse(rest[twin]), quaternions.multiply(half_turn, rest)
    )
    back = quaternions.inverse(np.vstack([swaps, half_turn])[parents])[:, None]
    moves = -quaternions.rotate(back, np.eye(3))
    turns = quaternions.multiply(quaternions.multiply(back, np.eye(4)), swaps[:, None])
    # A bone at rest keeps its sign.
    turns *= _signs(rig.reference[:, 3:], twin, turns)[:, None, None]
    moves[~fits], turns[~fits] = np.eye(3), np.eye(4)

    # Below the hips, each bone keeps its own length, even where its twin's differs.
    own = rig.reference[:, :3]
    offsets = own - np.einsum("bi,bij->bj", own[twin], moves)
    tree = Tree(skeleton_of(rig))
    below_hips = np.isin(bones, tree.subtree(rig.index("hips"))[1:])
    offsets[~(fits & below_hips) | (np.abs(offsets).max(axis=1) < 1e-12 * body.leg_length)] = 0
    maps = np.zeros((len(parents), 8, 4))
    maps[:, :3, :3], maps[:, 3:7], maps[:, 7, :3] = moves, turns, offsets
    misfits = [(bone, twin[bone]) for bone in tree.order if bone in partners and not fits[bone]]
    return _Mirror(np.where(fits, twin, bones).astype(np.int32), maps, half_turn, swaps, misfits)


def _signs(reference: Float64s, twin: list[int], matrices: Float64s) -> Float64s:
    """The same for both of a pair, so that mirroring twice gives back the very numbers."""
    agreement = np.einsum("bi,bij,bj->b", reference[twin], matrices, reference)
    return np.where(agreement + agreement[twin] < 0, -1.0, 1.0)


def _turn_misfits(rig: Rig, mirror: _Mirror, poses: Floats, result: Floats) -> None:
    world = rig.world(poses)[..., 3:]
    for bone, twin in mirror.misfits:
        wanted = quaternions.multiply(mirror.half_turn, world[:, twin])
        wanted = quaternions.multiply(wanted, mirror.swaps[bone])
        for ancestor in reversed(skeleton_of(rig).ancestors(bone)):
            wanted = quaternions.multiply(quaternions.inverse(result[:, ancestor, 3:]), wanted)
        result[:, bone, 3:] = quaternions.normalize(wanted)
