"""Finds the pairs of mirrored branches in a skeleton, and reads each as two arms or two legs.

A reading picks three joints on a branch. Its score is a sum of log odds from lengths and from the
hierarchy, so that it holds in any pose, even the zero pose of a bone-aligned rig.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from ...skeleton.tree import Tree
from ...skeleton.vectors import cosine, rejection
from .fingers import finger_chains

# Bounds on the search, which keep it linear in the size of the skeleton.
_MOST_SIBLINGS = 48  # a skirt's panels, with the legs among them
_MOST_PAIRS = 80  # of mirrored branches; the longest are kept, so hair and fingers go first
_MOST_MATCHED = 40  # bones of a branch: an arm with its helpers, and the start of each finger
_MOST_CHILDREN = 8  # of a bone in a branch: five fingers and some helpers
_DEEPEST_JOINT = 12  # a clavicle, and two segments that are split for twisting
_PARTNERS = 2  # of a branch, as a control chain may look more like it than its mirror image
_READINGS_PER_PAIR = 2  # each with another elbow or knee; the rest of the body decides
_COMPARED_STEPS = 3  # down two branches; below that, props make them differ

_SHORTEST_BRANCH = 0.15  # of the longest one that has a mirror image
_MOST_UNLIKE = 0.55  # of two mirrored branches; loose, as the readings are scored anyway
_COINCIDENT = 0.01  # of a limb's length
_AT_THE_WRIST = 0.12  # of a forearm's length; a palm is longer
_WITH_END = 1.3  # a limb with its hand or foot, in lengths of its two segments
_SPLIT_SHARES = (0.15, 0.75)  # where along a segment a twist bone may lie
_LOOSE_END_SHARES = (0.6, 1.7)  # of one finger's distance from the elbow, for the others
_BALANCE = (0.95, 0.22)  # the usual ratio of the lower segment to the upper, and its log's spread
_SYMMETRY = (1.0, 0.08)  # the same for a segment and its mirror image
_LEG_LEAD_IN = 0.3  # legs start within this share of their length from the fork
_DOUBLED_COSINE = math.cos(math.radians(140))  # no knee or elbow rests bent so far
_TOE_COSINE = math.cos(math.radians(30))  # a foot turns at least this far from its shin

# Scores of any limb, as log odds.
_COVERAGE = 4.0  # times the logarithm of the share of the branch that the two segments take
_IS_SPLIT = -0.35  # most segments are one bone
_PER_INNER_JOINT = -0.2  # and few have more than two
_PER_KINK = -12.0  # in segment lengths; twist bones lie on the line, and real joints do not
_IS_NEAR_AN_END = -1.0  # such an inner bone is more likely the joint itself
_IS_WRIST = 0.2  # a twist bone that lies on the hand's joint
_PER_TRAILING_BONE = -0.4  # past a hand or foot, where a tail or hair would go on
_HAS_NO_END = -1.2  # most limbs have a hand or a foot
_IS_CENTRAL = -3.0  # two limbs do not start in one place, though their connectors may
_DOUBLES_BACK = -2.5  # as a helper does that lies back up the limb
_SKIPS_HAND = -2.5  # the limb would end on a finger
_NAME_AGREES = 1.0  # as "leg_joint_2" does with a leg
_NAME_OBJECTS = -3.0  # it names hair, a tail or the other kind of limb
# Of arms.
_HAS_FINGERS = 1.5  # two or more; few rigs have separate toes
_HAND_MOVES_NOTHING = -1.5  # on a rig with a mesh, such a leaf is only a tip
_LACKS_CLAVICLE = -1.5  # on a rig that affords twist bones
# Of legs.
_SKIPS_THIGH = -1.0  # the bone above is already part of the leg
_PER_LEAD_IN = -4.0  # in leg lengths; arms start far from their fork, and legs do not
_HAS_TOE = 0.4  # something follows the ankle
_TOE_TURNS = 1.0  # a foot leaves the line of its leg, unlike a hand
_OUTREACHES_HEEL = 0.02  # breaks the tie with a heel bone that starts at the ankle too

_LIMB_WORDS = {
    "arm": ("arm", "upper_arm", "lower_arm", "shoulder", "hand", "wrist"),
    "leg": ("leg", "upper_leg", "lower_leg", "foot", "ankle"),
}

_END_WORDS = {"arm": ("hand", "wrist"), "leg": ("foot", "ankle")}

Joints = tuple[int, int, int | None]  # the last is None where the limb has no hand or foot joint


@dataclass(frozen=True)
class Limbs:
    """Two mirrored limbs, of which neither is yet the left one."""

    sides: tuple[Joints, Joints]
    fork: int
    length: float  # of the two segments
    score: float


def find_limbs(tree: Tree) -> dict[str, list[Limbs]]:
    """The plausible readings, as "arm" and as "leg"."""
    found: dict[str, list[Limbs]] = {kind: [] for kind in _LIMB_WORDS}
    for first, second in _mirrored_branches(tree):
        readings = list(_readings(tree, first, _mirror_images(tree, first, second)))
        readings = sorted(readings, key=lambda limbs: -limbs.score)[:_MOST_MATCHED]
        for kind, best in found.items():
            by_middle: dict[int, Limbs] = {}
            for limbs in sorted((_as(kind, tree, r) for r in readings), key=lambda r: -r.score):
                by_middle.setdefault(limbs.sides[0][1], limbs)
            best += list(by_middle.values())[:_READINGS_PER_PAIR]
    return found


def surprise(ratio: float, usual: float, spread: float) -> float:
    """How unusual a ratio of lengths is. It grows slowly, as cartoons are far from usual."""
    return 2 * math.log1p((math.log(max(ratio, 1e-9) / usual) / spread) ** 2 / 4)


def _unlikeness(tree: Tree, first: int, second: int) -> float:
    """By the first few bones, as a prop may lengthen one branch by any amount."""
    steps = list(_first_steps(tree, first, second))
    return sum(abs(a - b) for a, b in steps) / (sum(map(max, steps)) or 1.0)


def _first_steps(tree: Tree, first: int, second: int) -> Iterator[tuple[float, float]]:
    """The offsets down two branches, through the children that agree best."""

    def agreement(pair: tuple[int, int]) -> float:
        offsets = [tree.offset[bone] for bone in pair]
        return 3 * min(offsets) - 2 * max(offsets) + min(tree.reach[bone] for bone in pair)

    for _ in range(_COMPARED_STEPS):
        yield tree.offset[first], tree.offset[second]
        children = [tree.longest_first[bone][:_COMPARED_STEPS] for bone in (first, second)]
        if not all(children):
            yield sum(tree.offset[bones[0]] for bones in children if bones), 0.0
            return
        first, second = max(product(children[0], children[1]), key=agreement)


def _mirrored_branches(tree: Tree) -> list[tuple[int, int]]:
    pairs: dict[tuple[int, int], None] = {}
    for children in tree.children:
        branches = [bone for bone in children if tree.height[bone] > 1 and tree.reach[bone] > 0]
        branches = sorted(branches, key=lambda bone: -tree.reach[bone])[:_MOST_SIBLINGS]
        for bone in branches:
            others = sorted((_unlikeness(tree, bone, b), b) for b in branches if b != bone)
            for unlikeness, other in others[:_PARTNERS]:
                if unlikeness < _MOST_UNLIKE:
                    # The barer branch leads, as the other may carry a prop.
                    first, second = sorted((bone, other), key=lambda b: (tree.size[b], b))
                    pairs[first, second] = None

    def reach(pair: tuple[int, int]) -> float:
        return min(tree.reach[bone] for bone in pair)

    longest = sorted(pairs, key=reach, reverse=True)[:_MOST_PAIRS]
    return [pair for pair in longest if reach(pair) > _SHORTEST_BRANCH * reach(longest[0])]


def _mirror_images(tree: Tree, first: int, second: int) -> dict[int, int]:
    """Pairs the bones of two branches, from the top down. A prop in one hand finds no partner."""
    matched = [(first, second, 1)]
    for bone, image, depth in matched:
        if depth == _DEEPEST_JOINT or len(matched) >= _MOST_MATCHED:
            continue
        children = (tree.longest_first[parent][:_MOST_CHILDREN] for parent in (bone, image))
        options = sorted((_unlikeness(tree, a, b), a, b) for a, b in product(*children))
        taken: set[int] = set()
        for _, child, partner in options:
            if taken.isdisjoint((child, partner)):
                taken.update((child, partner))
                matched.append((child, partner, depth + 1))
    return {bone: image for bone, image, _ in matched}


def _readings(tree: Tree, top: int, image: dict[int, int]) -> Iterator[Limbs]:
    fork = tree.parent[top]
    for end in image:
        path = tree.path(fork, end)
        for start, middle in combinations(range(len(path) - 1), 2):
            if limbs := _reading(tree, image, path, start, middle):
                yield limbs
        # Only a forearm with fingers shows plainly enough where it ends to be split.
        for start in range(len(path) - 1)[0 if tree.children[end] else -1 :]:
            if limbs := _reading_without_end(tree, image, path, start):
                yield limbs


def _reading(
    tree: Tree, image: dict[int, int], path: list[int], start: int, middle: int
) -> Limbs | None:
    joints = path[start], path[middle], path[-1]
    images = image[joints[0]], image[joints[1]], image[joints[2]]
    upper, lower = tree.distance(*joints[:2]), tree.distance(*joints[1:])
    if not (lower / 4 < upper < 4 * lower):
        return None
    length = upper + lower
    score = _start_score(tree, image, path, start, length) - surprise(lower / upper, *_BALANCE)
    score -= surprise(tree.distance(*images[:2]) / upper, *_SYMMETRY)
    score -= surprise(tree.distance(*images[1:]) / lower, *_SYMMETRY)
    score += _segment_score(tree, path[start : middle + 1]) + _segment_score(tree, path[middle:])
    if cosine(tree.span(*joints[:2]), tree.span(*joints[1:])) < _DOUBLED_COSINE:
        score += _DOUBLES_BACK
    if path[-2] != joints[1] and _is_hand(tree, path[-2], joints[2]):
        score += _SKIPS_HAND
    if _is_fan(tree, joints[1], joints[2]):
        score += 2 * _HAS_NO_END
    return Limbs((joints, images), tree.parent[path[0]], length, score)


def _reading_without_end(
    tree: Tree, image: dict[int, int], path: list[int], start: int
) -> Limbs | None:
    """A shin with only a tip or a foot elsewhere, or a forearm that carries the fingers itself."""
    first, middle = path[start], path[-1]
    upper = tree.distance(first, middle)
    children = tree.children[middle]
    has_fan = any(_is_fan(tree, middle, child) for child in children[:_MOST_SIBLINGS])
    if not upper or not (has_fan or (not children and tree.longest_first[first][0] == middle)):
        return None
    lower = max((tree.distance(middle, c) for c in children), default=tree.reach[middle]) or upper
    score = _start_score(tree, image, path, start, upper + lower) + _HAS_NO_END
    score += _segment_score(tree, path[start:]) - surprise(lower / upper, *_BALANCE)
    score -= surprise(tree.distance(image[first], image[middle]) / upper, *_SYMMETRY)
    if not tree.reach[middle]:
        score += _HAS_NO_END
    sides = (first, middle, None), (image[first], image[middle], None)
    return Limbs(sides, tree.parent[path[0]], upper + lower, score)


def _is_fan(tree: Tree, middle: int, end: int) -> bool:
    """Whether `end` is but one of several fingers that start on the forearm."""
    low, high = (share * tree.distance(middle, end) for share in _LOOSE_END_SHARES)
    fingers = [
        child
        for child in tree.children[middle][:_MOST_SIBLINGS]
        if tree.height[child] > 1 and low < tree.distance(middle, child) < high
    ]
    return end in fingers and len(fingers) > 2 and len(finger_chains(tree, end)) < 2


def _start_score(
    tree: Tree, image: dict[int, int], path: list[int], start: int, length: float
) -> float:
    first = path[start]
    below = max(_WITH_END * length, min(tree.reach[first], tree.reach[image[first]]))
    score = _COVERAGE * math.log(_WITH_END * length / (tree.length(path[: start + 1]) + below))
    return score + _IS_CENTRAL * (tree.distance(first, image[first]) < 4 * _COINCIDENT * length)


def _segment_score(tree: Tree, chain: list[int]) -> float:
    """Bones inside a segment must lie along it. One near an end is more likely the joint."""
    start, *inner, end = chain
    line, length = tree.span(start, end), tree.distance(start, end)
    score = _IS_SPLIT if inner else 0.0
    if inner and _is_wrist_twist(tree, inner[-1], length):
        return _segment_score(tree, chain[:-1]) + _IS_WRIST
    for bone in inner:
        kink = math.hypot(*rejection(tree.span(start, bone), line)) / length
        score += _PER_INNER_JOINT + _PER_KINK * kink
        low, high = _SPLIT_SHARES
        score += _IS_NEAR_AN_END * (not low < tree.distance(start, bone) / length < high)
    return score


def _is_wrist_twist(tree: Tree, bone: int, length: float) -> bool:
    """Whether its only child is in about the same place, and carries the fingers."""
    child, *others = tree.children[bone]
    is_double = not others and tree.distance(bone, child) < _AT_THE_WRIST * length
    return is_double and len(tree.children[child]) > 1


def _is_hand(tree: Tree, bone: int, child: int) -> bool:
    """Whether other digits start as far out as this child."""
    far = _SPLIT_SHARES[1] * tree.distance(bone, child)
    others = [other for other in tree.children[bone][:_MOST_SIBLINGS] if other != child]
    return any(tree.distance(bone, other) > far for other in others)


def _as(kind: str, tree: Tree, limbs: Limbs) -> Limbs:
    first, middle, end = limbs.sides[0]
    score = limbs.score + _name_score(kind, tree, first) + _name_score(kind, tree, middle)
    fingers = len(finger_chains(tree, middle if end is None else end))
    if end is not None and fingers < 2:
        trailing = min(tree.height[joints[2]] for joints in limbs.sides if joints[2] is not None)
        score += _PER_TRAILING_BONE * min(max(trailing - 3, 0), _DEEPEST_JOINT)
    if end is not None and tree.words[end].say(*_END_WORDS[kind]):
        score += _NAME_AGREES * (not tree.words[end].digit and not tree.words[end].say("end"))
    if kind == "arm":
        score += _LACKS_CLAVICLE * (
            tree.parent[first] == limbs.fork and tree.parent[middle] != first
        )
        score += _HAS_FINGERS * (fingers > 1)
        if tree.shares and end is not None and tree.shares[middle] and not tree.children[end]:
            score += _HAND_MOVES_NOTHING * (not tree.shares[end])
    else:
        lead_in = tree.distance(limbs.fork, first) / limbs.length
        score += _SKIPS_THIGH * _continues_upward(tree, limbs)
        score += _PER_LEAD_IN * min(max(lead_in - _LEG_LEAD_IN, 0.0), 0.5)
        if end is not None and tree.reach[end] > _COINCIDENT * limbs.length:
            toes = [tree.span(end, child) for child in tree.children[end]] or [tree.tip[end]]
            turns = any(any(t) and cosine(t, tree.span(middle, end)) < _TOE_COSINE for t in toes)
            score += _HAS_TOE + _TOE_TURNS * turns + _OUTREACHES_HEEL * min(tree.height[end], 3)
    return Limbs(limbs.sides, limbs.fork, limbs.length, score)


def _continues_upward(tree: Tree, limbs: Limbs) -> bool:
    """Whether the bone above the thigh is already as far aside, and lies along it."""
    (first, middle, _), (image, *_) = limbs.sides
    above, other = tree.parent[first], tree.parent[image]
    is_aside = tree.distance(above, other) > _SPLIT_SHARES[1] * tree.distance(first, image)
    return is_aside and cosine(tree.span(above, first), tree.span(first, middle)) > _TOE_COSINE


def _name_score(kind: str, tree: Tree, bone: int) -> float:
    """Names such as "leg_joint_2" tell the limb, though not the joint."""
    words = tree.words[bone]
    if words.say("other", "tail", "end"):
        return _NAME_OBJECTS
    if words.say(*_LIMB_WORDS[kind]):
        return _NAME_AGREES * (not words.say("helper"))
    return _NAME_OBJECTS * any(words.say(*others) for others in _LIMB_WORDS.values())
