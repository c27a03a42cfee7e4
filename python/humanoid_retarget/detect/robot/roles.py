"""A robot's roles, from its structure: its two longest mirrored pairs of chains are its limbs."""

import math
import re
from itertools import combinations

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.axes import AXES, nearest_axis
from ...base.errors import MappingError
from ...skeleton.roles import ROLES, SIDES, SPINE
from .linkage import Linkage

Chain = list[int]  # links, from the trunk outward
Pair = tuple[Chain, Chain]

_FEWEST_HINGES = 3  # of a limb
_UNEVEN = 0.25  # how much the lengths of a pair may differ, as with a tool on one arm
_LEAST_UPRIGHT = 0.6  # the cosine between the legs and the trunk
_TOE_AHEAD = 0.1  # of a leg, from the ankle
_LEFT = re.compile(r"(?i:left)|(^|[_\W])[lL]([_\W]|$)|^l[a-z]")


def find_roles(linkage: Linkage, label: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """The map, and the sentences that explain it. Raises MappingError for what is no humanoid."""
    legs, arms = _limbs(linkage, label)
    left = _left(linkage, legs, arms)
    pelvis, chest = (linkage.fork(pair[0][0], pair[1][0]) for pair in (legs, arms))
    bones = {"hips": pelvis, **_trunk(linkage, pelvis, chest, [*legs, *arms])}
    for pair, parts_of in ((legs, _leg), (arms, _arm)):
        ordered = sorted(pair, key=lambda chain: -linkage.world[chain[1], :3] @ left)
        for side, chain in zip(SIDES, ordered, strict=True):
            bones |= {f"{side}_{part}": bone for part, bone in parts_of(linkage, chain).items()}
    names = linkage.skeleton.names
    reasons = (
        "The limbs are the two longest mirrored pairs of chains: the legs hang from "
        f"{names[pelvis]!r}, and the arms from {names[chest]!r}.",
        "Each knee and elbow is the hinge with the longest levers on both sides.",
    )
    return {role: names[bones[role]] for role in ROLES if role in bones}, reasons


def _branches(linkage: Linkage, link: int) -> list[int]:
    parents = linkage.skeleton.parents
    moving = (bone for bone in linkage.below[link][1:] if linkage.turning[bone])
    return [bone for bone in moving if linkage.link[parents[bone]] == link]


def _chain(linkage: Linkage, link: int) -> Chain:
    """It ends where it forks evenly, as into fingers, and passes a short side branch."""
    branches = sorted(_branches(linkage, link), key=lambda bone: -len(linkage.below[bone]))
    ends = len(branches) > 1 and len(linkage.below[branches[0]]) < 3 * len(
        linkage.below[branches[1]]
    )
    return [link] if ends or not branches else [link, *_chain(linkage, branches[0])]


def _joints(linkage: Linkage, chain: Chain) -> list[int]:
    return [joint for link in chain for joint in linkage.turning[link]]


def _length(linkage: Linkage, chain: Chain) -> float:
    points = [*linkage.world[chain, :3], linkage.end(chain[-1])]
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _pairs(linkage: Linkage) -> list[Pair]:
    """Longest first. No pair hangs from another, as fingers do."""
    found: list[Pair] = []
    for link in sorted(set(linkage.link)):
        if any(link in linkage.below[chain[0]] for pair in found for chain in pair):
            continue
        chains = [_chain(linkage, branch) for branch in _branches(linkage, link)]
        chains = [c for c in chains if len(c) > 1]
        chains = [c for c in chains if linkage.freedom(_joints(linkage, c)) >= _FEWEST_HINGES]
        lengths = {chain[0]: _length(linkage, chain) + 1e-9 for chain in chains}
        gaps = [
            (abs(math.log(lengths[a[0]] / lengths[b[0]])) + 0.1 * abs(len(a) - len(b)), a, b)
            for a, b in combinations(chains, 2)
        ]
        for gap, a, b in sorted(gaps):
            if gap < _UNEVEN and not any(a in pair or b in pair for pair in found):
                found.append((a, b))
    return sorted(found, key=lambda pair: -_length(linkage, pair[0]))


def _span(linkage: Linkage, pair: Pair) -> tuple[Float64s, Float64s]:
    starts = [linkage.anchors[linkage.turning[chain[0]][0]] for chain in pair]
    return np.mean(starts, axis=0), np.mean([linkage.end(chain[-1]) for chain in pair], axis=0)


def _limbs(linkage: Linkage, label: str) -> tuple[Pair, Pair]:
    """The legs, which lead away from the other pair, and the arms."""
    pairs = _pairs(linkage)[:2]
    if len(pairs) == 2:
        spans = [_span(linkage, pair) for pair in pairs]
        away = [
            quaternions.normalize(end - start) @ quaternions.normalize(start - other)
            for (start, end), (other, _) in (spans, spans[::-1])
        ]
        if max(away) > _LEAST_UPRIGHT:
            return (pairs[0], pairs[1]) if away[0] > away[1] else (pairs[1], pairs[0])
        what = "a quadruped: its four limbs stand across its trunk"
    elif sum(_is_wheel(linkage, bone) for bone in set(linkage.link)) > 1 and (
        not pairs or len(_wheels_apart(linkage, pairs[0])) > 1
    ):
        what = "a wheeled base: it has wheels, and no pair of legs"
    elif pairs:
        what = "half of one: it has two legs or two arms, but not both"
    else:
        what = "an arm or another single chain: it has no mirrored pair of limbs"
    raise MappingError(
        f"{label} is no humanoid, but looks like {what}. A robot needs two legs and two arms. "
        "If it has them, name their bodies with roles=.",
        keywords=["roles"],
    )


def _is_wheel(linkage: Linkage, link: int) -> bool:
    ranges = [linkage.joints[joint].range for joint in linkage.turning[link]]
    return ranges == [(-math.inf, math.inf)] and not _branches(linkage, link)


def _wheels_apart(linkage: Linkage, pair: Pair) -> list[int]:
    limbs = {bone for chain in pair for bone in linkage.below[chain[0]]}
    return [link for link in set(linkage.link) - limbs if _is_wheel(linkage, link)]


def _middle(linkage: Linkage, chain: Chain) -> int:
    """The place in the chain of the knee or the elbow."""
    start = linkage.centre(_joints(linkage, chain)[:2])
    fingers = _branches(linkage, chain[-1])  # long ones would make an elbow of the wrist
    end = linkage.world[fingers, :3].mean(axis=0) if fingers else linkage.end(chain[-1])
    last = linkage.anchors[_joints(linkage, chain)[-1]]  # known, where the end may be a guess

    def levers(place: int) -> float:
        joints = linkage.turning[chain[place]]
        return max(
            min(linkage.lever(j, start), (linkage.lever(j, end) + linkage.lever(j, last)) / 2)
            for j in joints
        )

    return max(range(1, len(chain)), key=levers)


def _left(linkage: Linkage, legs: Pair, arms: Pair) -> Float64s:
    """A vote among the toes, the bend of the knees, the names, and the custom of facing +X."""
    hips, feet = _span(linkage, legs)
    up = AXES[nearest_axis(_span(linkage, arms)[0] - feet)]
    knees = [chain[_middle(linkage, chain)] for chain in legs]
    left = AXES[nearest_axis(linkage.world[knees[0], :3] - linkage.world[knees[1], :3])]
    forward, size = np.cross(left, up), np.linalg.norm(hips - feet)
    foot = _leg(linkage, legs[0]).get("foot", knees[0])
    sole = linkage.points[np.isin(linkage.balls["bone"], linkage.below[foot])]
    ahead = (sole - linkage.world[foot, :3]) @ forward
    votes = 0.6 * forward[0]
    if len(ahead):
        votes += np.clip((ahead.max() + ahead.min()) / (0.05 * size), -1, 1)
    for joint in linkage.turning[knees[0]]:
        bend = np.clip(linkage.joints[joint].range, -math.pi, math.pi).sum()
        votes += np.clip(bend * (linkage.axes[joint] @ left), -1, 1)
    named = [bool(_LEFT.search(linkage.skeleton.names[knee])) for knee in knees]
    return np.asarray(left if votes + 1.2 * (named[0] - named[1]) >= 0 else -left)


def _leading(linkage: Linkage, links: Chain) -> Chain:
    """The links that make a wrist or an ankle."""
    return (
        links
        if linkage.freedom(_joints(linkage, links[:-1])) < 3
        else _leading(linkage, links[:-1])
    )


def _leg(linkage: Linkage, chain: Chain) -> dict[str, int]:
    knee = _middle(linkage, chain)
    parts = {"upper_leg": chain[knee - 1], "lower_leg": chain[knee]}
    if rest := chain[knee + 1 :]:
        ankle, toe = (linkage.anchors[linkage.turning[link][0]] for link in (rest[0], rest[-1]))
        down = quaternions.normalize(ankle - linkage.world[chain[knee], :3])
        aside = np.linalg.norm(np.cross(toe - ankle, down))
        if len(rest) > 1 and aside > _TOE_AHEAD * _length(linkage, chain):
            parts["toe"] = rest.pop()
        parts["foot"] = _leading(linkage, rest)[-1]
    return parts


def _arm(linkage: Linkage, chain: Chain) -> dict[str, int]:
    elbow = _middle(linkage, chain)
    parts = {"upper_arm": chain[elbow - 1], "lower_arm": chain[elbow]}
    shoulder = linkage.joints[linkage.last_three(_joints(linkage, chain[:elbow]))[0]].bone
    if shoulder != chain[0]:
        parts["clavicle"] = chain[chain.index(shoulder) - 1]
    wrist = _leading(linkage, chain[elbow + 1 :])
    if linkage.freedom(_joints(linkage, wrist)) > 1:
        return parts | {"hand": wrist[-1]}
    last = linkage.link[wrist[-1] if wrist else chain[elbow]]
    welded = [b for b in linkage.below[last] if linkage.link[b] == last and b != chain[elbow]]
    welded.reverse()  # of two in one place, the later
    reach = np.linalg.norm(linkage.world[welded, :3] - linkage.world[chain[elbow], :3], axis=1)
    return parts | ({"hand": welded[reach.argmax()]} if welded else {})


def _trunk(linkage: Linkage, pelvis: int, chest: int, limbs: list[Chain]) -> dict[str, int]:
    """A chest that carries the pelvis has no role, since roles lead away from the hips."""
    spine = [bone for bone in linkage.path(pelvis, chest) if linkage.turning[bone]]
    whole = [bone for bone in spine[:-1] if linkage.freedom(linkage.turning[bone]) > 1]
    bones = dict(zip(SPINE, [*whole[: len(SPINE) - 1], *spine[-1:]], strict=False))
    feet = linkage.end(limbs[0][-1])
    height = np.linalg.norm(linkage.world[:, :3] - feet, axis=1)
    starts = [chain[0] for chain in limbs]
    necks = [
        _chain(linkage, branch)
        for branch in _branches(linkage, chest)
        if not set(starts) & set(linkage.below[branch])
        and np.linalg.norm(linkage.end(branch) - feet) > height[starts[2]]
    ]
    if necks:
        neck = max(necks, key=len)
        return bones | {"head": neck[-1]} | ({"neck": neck[0]} if len(neck) > 1 else {})
    names = linkage.skeleton.names
    heads = [b for b in linkage.below[chest][1:] if linkage.link[b] == chest]
    heads = [b for b in heads if "head" in names[b].lower() and height[b] > height[starts[2]]]
    return bones | ({"head": heads[0]} if heads else {})
