"""Tells an animal from a humanoid, once two arms and two legs have been found on it."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from ...skeleton.landmarks import is_folded, is_upright, trunk_vector
from ...skeleton.tree import Bones, Tree, both
from ...skeleton.vectors import Vector, cosine, minus
from .checks import limb_length, missing_limbs

_FORELEG_COSINE = math.cos(math.radians(45))  # forelegs point the way that the hind legs do
_LEVEL_BACK_COSINE = math.cos(math.radians(35))  # to the floor; a horse's withers are high
_STANDING_COSINE = math.cos(math.radians(50))  # between a leg and the floor that it stands on
_LONG_FORELEG = 0.75  # in hind legs; a person's arm is about 0.65
_SHORT_LEG_WITH_TAIL = 1.1  # in trunks; a person's leg is about 1.7
_SHORT_LEG = 0.9  # the same, where no tail confirms it
_LIKE_A_LEG = 0.6  # a spare limb reaches between this share of a leg and its inverse
_LIMB_BONES = 3  # fewer make a fin or a flap
_TWIN_TOLERANCE = 0.05  # between the reaches of two mirrored limbs
_SPRAWL = 1.2  # the feet's distance in leg lengths; a wide human stance stays under one

_FOUR_LEGS = "it stands on four legs"


def why_an_animal(poses: Sequence[Tree], bones: Bones, method: str) -> str | None:
    """A clause, if it is beyond doubt. A person may crawl, but rarely in the rest pose."""
    tree = poses[0]
    if missing_limbs(bones):
        return None
    if method != "family" and _has_spare_legs(tree, bones):
        return "it has more than four limbs, and is not built like a person"
    if _stands(poses, bones):
        return None
    if method != "family" and tree.pose is tree.skeleton.rest and _is_on_all_fours(tree, bones):
        return _FOUR_LEGS
    walks_so = any(_is_on_all_fours(pose, bones) for pose in poses)
    return _FOUR_LEGS if walks_so and _has_animal_build(tree, bones) else None


def animal_doubts(poses: Sequence[Tree], bones: Bones) -> Iterator[str]:
    tree = poses[0]
    if missing_limbs(bones):
        return
    stands = _stands(poses, bones)
    has_wings_or_paws = tree.words[bones["left_lower_arm"]].say("animal")
    if has_wings_or_paws or (not stands and _has_animal_build(tree, bones)):
        yield "it seems to be no humanoid, as it has the build of an animal"
    elif not stands and _is_on_all_fours(tree, bones):
        yield f"it seems to be no humanoid, as {_FOUR_LEGS}"


def _stands(poses: Sequence[Tree], bones: Bones) -> bool:
    """Hind legs that lean back from a rising trunk pass for upright."""
    return any(is_upright(pose, bones) and not _is_on_all_fours(pose, bones) for pose in poses)


def _has_animal_build(tree: Tree, bones: Bones) -> bool:
    """For a body that is never seen upright."""
    arm, leg = limb_length(tree, bones, "arm"), limb_length(tree, bones, "leg")
    trunk = math.hypot(*trunk_vector(tree, bones))
    if not any(words.say("tail") for words in tree.words):
        return leg < _SHORT_LEG * trunk
    is_stocky = arm > _LONG_FORELEG * leg or leg < _SHORT_LEG_WITH_TAIL * trunk
    return is_stocky or not is_folded(tree, bones)


def _is_on_all_fours(tree: Tree, bones: Bones) -> bool:
    """Whether arms and legs point one way, and end on a floor that runs along the trunk."""
    if is_folded(tree, bones):
        return False
    shoulders, hands = _ends(tree, bones, "upper_arm", "hand")
    thighs, feet = _ends(tree, bones, "upper_leg", "foot")
    legs, floor = minus(feet, thighs), minus(hands, feet)
    return (
        cosine(minus(hands, shoulders), legs) > _FORELEG_COSINE
        and cosine(floor, minus(shoulders, thighs)) > _LEVEL_BACK_COSINE
        and abs(cosine(floor, legs)) < _STANDING_COSINE
    )


def _ends(tree: Tree, bones: Bones, first: str, last: str) -> list[Vector]:
    """The middles of where a pair of limbs starts, and of its farthest joints."""
    starts = both(bones, first)
    tips = [
        max(tree.subtree(end), key=partial(tree.distance, start))
        for start, end in zip(starts, both(bones, last) or starts, strict=True)
    ]
    return [tree.middle(starts), tree.middle(tips)]


def _has_spare_legs(tree: Tree, bones: Bones) -> bool:
    """Skirts and wings are spare limbs too, but on a body with a head that stands over its feet."""
    if is_folded(tree, bones):
        return False
    leg = limb_length(tree, bones, "leg")
    feet = both(bones, "foot") or both(bones, "lower_leg")
    if "head" in bones and is_upright(tree, bones) and tree.distance(*feet) < _SPRAWL * leg:
        return False
    limbs = [*both(bones, "upper_leg"), *both(bones, "upper_arm")]
    trunk = {bone for limb in limbs for bone in tree.path(tree.fork(limbs), limb)[:-1]}
    reach = tree.reach[limbs[0]]
    spare = [
        bone
        for parent in {*trunk, tree.fork(limbs)}
        for bone in tree.children[parent]
        if not any(tree.carries(bone, limb) for limb in limbs)
        and tree.height[bone] >= _LIMB_BONES
        and _LIKE_A_LEG * reach < tree.reach[bone] < reach / _LIKE_A_LEG
        and not tree.words[bone].say("other", "tail", "neck", "head")
    ]
    # Long hair on a neck and a nameless tail are two such branches, but no mirror images.
    return any(
        math.isclose(tree.reach[first], tree.reach[second], rel_tol=_TWIN_TOLERANCE)
        for first, second in pairwise(sorted(spare, key=tree.reach.__getitem__))
    )
