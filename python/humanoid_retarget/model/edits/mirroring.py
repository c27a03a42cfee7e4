"""Clip.mirror, for any bone axes.

A bone takes its partner's change from the normalised rest, reflected: W'_i = S W_j A_i, with
A_i = N_j^-1 S N_i. Where the partners' parents are partners too, that is a constant linear map of
the partner's local pose. A reflection is minus a half turn, so quaternions can stand for it.
"""

from dataclasses import dataclass

import numpy as np

from ...base import quaternions
from ...base.arrays import POSE_WIDTH, Float64s, Floats, check_pose_values
from ...base.axes import AXES
from ...skeleton.cache import remembered
from ...skeleton.tree import Tree
from ..rig import Rig, body_of, skeleton_of
from .partners import find_partners

MIRRORED_CONTACTS = [2, 3, 0, 1]


@dataclass(frozen=True, eq=False)
class _Mirror:
    source: list[int]  # the bone whose local pose each bone is made from
    matrices: Float64s  # (bones, 7, 7); act on row vectors
    offsets: Float64s  # (bones, 3)
    half_turn: Float64s  # S
    swaps: Float64s  # (bones, 4); A
    misfits: list[tuple[int, int]]  # bones, parents first, and partners that hang differently


def mirrored(rig: Rig, poses: Floats) -> Floats:
    mirror = _plan(rig)
    if not np.isfinite(poses).all():
        check_pose_values(poses, rig.names)
    result = np.empty(poses.shape, poses.dtype)
    matrices = mirror.matrices.astype(poses.dtype)
    for bone, source in enumerate(mirror.source):
        np.matmul(poses[:, source], matrices[bone], out=result[:, bone])
    shifted = np.flatnonzero(mirror.offsets.any(axis=1))
    result[:, shifted, :3] += mirror.offsets[shifted].astype(poses.dtype)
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
    matrices = np.zeros((len(parents), POSE_WIDTH, POSE_WIDTH))
    matrices[:, :3, :3] = -quaternions.rotate(back, np.eye(3))
    matrices[:, 3:, 3:] = quaternions.multiply(
        quaternions.multiply(back, np.eye(4)), swaps[:, None]
    )
    # A bone at rest keeps its sign.
    matrices[:, 3:, 3:] *= _signs(rig.reference[:, 3:], twin, matrices[:, 3:, 3:])[:, None, None]
    matrices[~fits] = np.eye(POSE_WIDTH)

    # Below the hips, each bone keeps its own length, even where its twin's differs.
    own = rig.reference[:, :3]
    offsets = own - np.einsum("bi,bij->bj", own[twin], matrices[:, :3, :3])
    tree = Tree(skeleton_of(rig))
    below_hips = np.isin(bones, tree.subtree(rig.index("hips"))[1:])
    offsets[~(fits & below_hips) | (np.abs(offsets).max(axis=1) < 1e-12 * body.leg_length)] = 0
    misfits = [(bone, twin[bone]) for bone in tree.order if bone in partners and not fits[bone]]
    source = np.where(fits, twin, bones).tolist()
    return _Mirror(source, matrices, offsets, half_turn, swaps, misfits)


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
