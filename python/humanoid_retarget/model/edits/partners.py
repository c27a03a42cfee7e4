"""Pairs each bone with its twin on the other side: by role, then by name, then by place."""

from collections.abc import Callable
from itertools import product

import numpy as np

from ...base.arrays import Float64s
from ...skeleton.roles import opposite
from ...skeleton.words import words_of_bones
from ..rig import Rig, body_of, skeleton_of

# In leg lengths.
_LARGEST_MISMATCH = 0.1
_ON_THE_MIDLINE = 0.002


def find_partners(rig: Rig, left: Float64s) -> dict[int, int]:
    """Symmetric. A bone on the midline is its own partner; one without a twin is left out."""
    partners = {
        rig.index(role): rig.index(opposite(role))
        for role in rig.roles
        if opposite(role) in rig.roles
    }
    _pair_ancestors(rig, partners)
    places = _places(rig)
    mirrored = places - 2 * (places @ left)[..., None] * left

    def mismatch(a: int, b: int) -> float:
        return float(np.linalg.norm(places[a] - mirrored[b], axis=-1).mean())

    children = [*skeleton_of(rig).children, tuple(np.flatnonzero(rig.parents < 0).tolist())]
    for parent in [-1, *skeleton_of(rig).order.tolist()]:
        twin = -1 if parent < 0 else partners.get(parent)
        if twin is not None:
            ours, theirs = ([b for b in children[p] if b not in partners] for p in (parent, twin))
            _pair_siblings(rig, ours, theirs, mismatch, partners)
    return partners


def _pair_ancestors(rig: Rig, partners: dict[int, int]) -> None:
    """Connectors, split limbs and roots lie between the same roles on both sides."""
    parents = rig.parents.tolist()
    for bone, twin in list(partners.items()):
        bone, twin = parents[bone], parents[twin]
        while min(bone, twin) >= 0 and bone not in partners and twin not in partners:
            partners[bone], partners[twin] = twin, bone
            bone, twin = parents[bone], parents[twin]


def _places(rig: Rig) -> Float64s:
    """(bones, 2, 3): each joint and its subtree's centre, which tells coincident joints apart."""
    body = body_of(rig)
    joints = body.rest[:, :3] / body.leg_length
    sums = np.concatenate([joints, np.ones((len(joints), 1))], axis=1)
    for bone in skeleton_of(rig).order[::-1].tolist():
        if rig.parents[bone] >= 0:
            sums[rig.parents[bone]] += sums[bone]
    return np.stack([joints, sums[:, :3] / sums[:, 3:]], axis=1)


def _pair_siblings(
    rig: Rig,
    ours: list[int],
    theirs: list[int],
    mismatch: Callable[[int, int], float],
    partners: dict[int, int],
) -> None:
    words = words_of_bones(skeleton_of(rig).hierarchy)
    candidates = []
    for a, b in product(ours, theirs):
        named = words[a].side != words[b].side and words[a].sideless == words[b].sideless
        gap = mismatch(a, b)
        if named or gap < _LARGEST_MISMATCH:
            central = a == b and gap < _ON_THE_MIDLINE
            candidates.append((not named, not central, round(gap, 4), a, b))
    for *_, a, b in sorted(candidates):
        if a not in partners and b not in partners:
            partners[a], partners[b] = b, a
    # What is left on the trunk is its own twin, so that twins below it are still found.
    partners.update({bone: bone for bone in ours if bone in theirs and bone not in partners})
