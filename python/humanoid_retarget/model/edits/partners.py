"""Pairs each bone with its twin on the other side: by role, then by name, then by place."""

from collections import defaultdict

import numpy as np

from ...base.arrays import Float64s
from ...skeleton.roles import opposite
from ...skeleton.words import words_of_bones
from ..rig import Rig, body_of, skeleton_of

# In leg lengths.
_LARGEST_MISMATCH = 0.1
_ON_THE_MIDLINE = 0.002
_NEIGHBOURS = 32  # to each side, so that the work grows only linearly with the siblings
_SLANT = np.array([1.0, 0.62, 0.38])  # few rigs have a row of bones at right angles to this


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

    children = [*skeleton_of(rig).children, tuple(np.flatnonzero(rig.parents < 0).tolist())]
    for parent in [-1, *skeleton_of(rig).order.tolist()]:
        twin = -1 if parent < 0 else partners.get(parent)
        if twin is not None:
            ours, theirs = ([b for b in children[p] if b not in partners] for p in (parent, twin))
            if ours and theirs:
                _pair_siblings(rig, ours, theirs, places, mirrored, partners)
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


def _near_pairs(
    ours: list[int], theirs: list[int], places: Float64s, mirrored: Float64s
) -> set[tuple[int, int]]:
    """Each of our bones with those of theirs whose mirror images are nearest, along one line."""
    along = mirrored[theirs, 0] @ _SLANT
    found = np.searchsorted(np.sort(along), places[ours, 0] @ _SLANT).tolist()
    listed = np.take(theirs, along.argsort(kind="stable")).tolist()
    return {
        (a, b)
        for a, at in zip(ours, found, strict=True)
        for b in listed[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
    }


def _pair_siblings(
    rig: Rig,
    ours: list[int],
    theirs: list[int],
    places: Float64s,
    mirrored: Float64s,
    partners: dict[int, int],
) -> None:
    words, by_name = words_of_bones(skeleton_of(rig).hierarchy), defaultdict(list)
    for b in theirs:
        by_name[words[b].sideless].append(b)
    named = {
        (a, b) for a in ours for b in by_name[words[a].sideless] if words[a].side != words[b].side
    }
    pairs = list(named | _near_pairs(ours, theirs, places, mirrored))
    firsts, seconds = np.transpose(pairs)
    gaps = np.linalg.norm(places[firsts] - mirrored[seconds], axis=-1).mean(axis=-1).tolist()
    candidates = [
        ((a, b) not in named, a != b or gap >= _ON_THE_MIDLINE, round(gap, 4), a, b)
        for (a, b), gap in zip(pairs, gaps, strict=True)
        if (a, b) in named or gap < _LARGEST_MISMATCH
    ]
    for *_, a, b in sorted(candidates):
        if a not in partners and b not in partners:
            partners[a], partners[b] = b, a
    # What is left on the trunk is its own twin, so that twins below it are still found.
    partners.update({bone: bone for bone in set(ours) & set(theirs) if bone not in partners})
