"""Finds the head by geometry: the joint above the shoulders that a neck leads up to."""

import math
from itertools import combinations

from ...skeleton.landmarks import is_upright
from ...skeleton.tree import Bones, Tree, both
from ...skeleton.vectors import Vector, dot, minus, unit

_MOST_BONES = 7  # from the chest to the head
_MOST_CHILDREN = 24  # of one bone; they are compared in pairs
_MOST_CANDIDATES = 200  # the nearest to the chest, so a face rig or hair goes first
_FACE_RIG_BONES = 24  # more than the skin of a throat has
_MIRROR_TOLERANCE = 0.03  # between the lengths of two mirrored bones
_CROWN_RATIO = 1.15  # a last bone this much longer than the one before spans the skull

# Lengths in trunks, from the thighs to the shoulders. Heights are above the shoulders.
_USUAL_HEIGHT = 0.32  # of an adult's head joint
_HEIGHT_SPREAD = 0.2  # wide enough for a cartoon without a neck
_LOWEST = -0.05  # a hunched head
_HIGHEST_NECK = 0.55  # a joint above it is in the skull
_FARTHEST_ASIDE = 0.12  # from the line of the trunk, at the height of the shoulders
_COINCIDENT = 0.01  # two such bones are copies, not mirror images
_SHORTEST_VERTEBRA = 0.04  # a shorter bone only repeats its parent

# Scores, as log odds.
_IS_NAMED = 4.0  # outweighs any one cue of the shape
_HAS_NECK = 0.8  # most heads are not the first bone above the chest
_PER_EXTRA_BONE = -0.15  # and few necks have more than one
_HAS_FACE = 1.2  # two of its children mirror each other
_TIP_SPANS_SKULL = 0.6  # its tip is farther off than its parent
_NECK_GOES_ON = -1.0  # its only child is one more vertebra
_HOLDS_THROAT = -1.5  # what looks like its face is the skin of the neck
_IS_CROWN = -1.2  # a leaf that only marks the top of the skull
_IS_DOUBLE = -2.5  # it lies on its parent, as the root of a face rig does


def find_head(tree: Tree, bones: Bones) -> int | None:
    arms, thighs = both(bones, "upper_arm"), both(bones, "upper_leg")
    if not (arms and thighs):
        return None
    chest = tree.fork(arms)
    # Where the pose is no body, the clavicles may point anywhere, but start in the right place.
    shoulders = tree.middle(arms if is_upright(tree, bones) else both(bones, "clavicle") or arms)
    trunk = minus(shoulders, tree.middle(thighs))
    across = unit(tree.span(*arms))
    if not (size := math.hypot(*trunk)):
        return None
    has_ends = _has_ends(tree, bones)
    scores = {}
    for bone, depth in _candidates(tree, chest, [*arms, *thighs]):
        offset = minus(tree.position[bone], shoulders)
        height = dot(offset, trunk) / size**2
        if (
            height > _LOWEST
            and abs(dot(offset, across)) < _FARTHEST_ASIDE * size + height * size / 2
        ):
            scores[bone] = _score(tree, bone, depth, height, trunk, has_ends)
    return max(scores, key=scores.__getitem__, default=None)


def _has_ends(tree: Tree, bones: Bones) -> bool:
    """One more bone past the toes, or past the hands, shows an exporter that adds one to the head.

    Such a bone is an only child, unlike separate toes and the helpers at an ankle.
    """
    for foot in both(bones, "foot"):
        leaves = [bone for bone in tree.subtree(foot) if not tree.children[bone]]
        if tree.height[foot] > 2 and all(tree.size[tree.parent[leaf]] == 2 for leaf in leaves):
            return True
    return any(tree.size[hand] == 2 for hand in both(bones, "hand"))


def _candidates(tree: Tree, chest: int, limbs: list[int]) -> list[tuple[int, int]]:
    """Bones and their depths. The neck may branch off one bone below the arms."""

    def is_limb(bone: int) -> bool:
        """A head has no mirror image, as a crab's spare leg has."""
        return tree.height[bone] > 2 and any(
            tree.size[other] == tree.size[bone]
            and _mirror(tree, bone, other, tree.reach[bone])
            and math.isclose(tree.reach[bone], tree.reach[other], rel_tol=_MIRROR_TOLERANCE)
            for other in tree.children[tree.parent[bone]][:_MOST_CHILDREN]
        )

    forks = [chest] if chest < 0 else [chest, tree.parent[chest]]
    found = [
        (bone, 1)
        for fork in forks
        for bone in tree.children[fork]
        if not any(tree.carries(bone, limb) for limb in limbs) and not is_limb(bone)
    ]
    for bone, depth in found:
        if depth < _MOST_BONES and len(found) < _MOST_CANDIDATES:
            found.extend((child, depth + 1) for child in tree.children[bone])
    return [pair for pair in found if not tree.words[pair[0]].say("end", "other")]


def _score(
    tree: Tree, bone: int, depth: int, height: float, trunk: Vector, has_ends: bool
) -> float:
    parent, size = tree.parent[bone], math.hypot(*trunk)
    incoming = tree.distance(parent, bone)
    score = -math.log1p(((height - _USUAL_HEIGHT) / _HEIGHT_SPREAD) ** 2)
    score += _HAS_NECK + _PER_EXTRA_BONE * (depth - 2) if depth > 1 else 0.0
    score += _IS_NAMED * tree.words[bone].say("head")
    has_face = _has_face(tree, bone, size)
    score += _HAS_FACE * has_face
    ends_neck = has_face and depth == 2 and len(tree.children[parent]) == 1  # even of no length
    score += _IS_DOUBLE * (incoming < _SHORTEST_VERTEBRA * size and not ends_neck)
    score += _HOLDS_THROAT * (has_face and _holds_throat(tree, bone, size, trunk))
    if depth > 1 and _has_face(tree, parent, size) and tree.size[bone] < tree.size[parent] / 2:
        score -= _HAS_FACE
    is_last = has_ends and tree.height[bone] == 2
    if not is_last and _neck_goes_on(tree, bone, height if depth > 1 else 0.0, size, trunk):
        score += _NECK_GOES_ON
    if depth > 1 and math.hypot(*tree.tip[bone]) > _CROWN_RATIO * incoming:
        score += _TIP_SPANS_SKULL
    if depth > 2 and not tree.children[bone]:
        spans_skull = incoming > _CROWN_RATIO * tree.distance(tree.parent[parent], parent)
        score += _IS_CROWN * ((spans_skull or has_ends) and tree.reach[bone] <= incoming * 1.001)
    return score


def _neck_goes_on(tree: Tree, bone: int, height: float, size: float, trunk: Vector) -> bool:
    """Whether the next bone is one more vertebra, and too short and low to span the skull."""
    if len(tree.children[bone]) != 1:
        return False
    step = tree.span(bone, tree.children[bone][0])
    rise = dot(step, trunk) / size
    longest = _CROWN_RATIO * tree.distance(tree.parent[bone], bone)
    return math.hypot(*step) / 2 < rise < longest and height + rise / size < _HIGHEST_NECK


def _holds_throat(tree: Tree, bone: int, size: float, trunk: Vector) -> bool:
    """Whether a vertebra has a root of skin bones, and the next one a far larger face rig."""
    children = tree.children[bone][:_MOST_CHILDREN]
    roots = [tree.size[child] for child in _doubles(tree, bone, size) if tree.children[child]]
    longest = _CROWN_RATIO * tree.distance(tree.parent[bone], bone)
    return bool(roots) and any(
        tree.size[child] > max(_FACE_RIG_BONES, 2 * max(roots))
        and _SHORTEST_VERTEBRA * size < dot(tree.span(bone, child), trunk) / size < longest
        for child in children
    )


def _doubles(tree: Tree, bone: int, size: float) -> list[int]:
    children = tree.children[bone][:_MOST_CHILDREN]
    return [child for child in children if tree.distance(bone, child) < _SHORTEST_VERTEBRA * size]


def _has_face(tree: Tree, bone: int, size: float) -> bool:
    """Whether two children mirror each other, as eyes, ears and strands of hair do."""
    children = tree.children[bone][:_MOST_CHILDREN]
    doubles = _doubles(tree, bone, size)
    features = [*children, *(feature for double in doubles for feature in tree.children[double])]
    return any(_mirror(tree, *pair, size) for pair in combinations(features[:_MOST_CHILDREN], 2))


def _mirror(tree: Tree, first: int, second: int, size: float) -> bool:
    offsets = [tree.distance(tree.parent[bone], bone) for bone in (first, second)]
    is_apart = tree.distance(first, second) > _COINCIDENT * size
    return is_apart and math.isclose(*offsets, rel_tol=_MIRROR_TOLERANCE)
