"""Maps the fingers of one hand: by their names, else by where they start on the palm."""

from collections.abc import Sequence
from itertools import combinations

from ...skeleton.roles import DIGITS, FINGERS
from ...skeleton.tree import Bones, Tree
from ...skeleton.vectors import dot

_PHALANGES = 3
# A first bone lies in the palm if it is this many times longer than its distance from the wrist.
_METACARPAL_RATIO = 1.0  # with four bones, of which the last may be a tip
_SHORT_FINGERS_METACARPAL_RATIO = 2.5  # with three, which are nearly always the phalanges
_THUMB_NEARNESS = 0.92  # of the next digit's distance from the wrist
_FEWER_BONES_WEIGHT = 0.8  # on that distance, as the digit with the fewest bones is the thumb
_PROP_RATIO = 2.5  # of the median chain's length
_MOST_CHAINS = 12  # five digits, and what the hand may hold

Chain = list[int]


def map_fingers(tree: Tree, hand: int, side: str) -> Bones:
    """`hand` carries the fingers. It is the forearm on a rig with no hand joint."""
    chains = finger_chains(tree, hand)
    digits = _named_digits(tree, hand, chains) or _placed_digits(tree, hand, chains)
    bones: Bones = {}
    for digit, chain in digits.items():
        starts_in_palm = _starts_in_palm(tree, hand, digit, chain)
        bones.update(zip(FINGERS[side, digit][not starts_in_palm :], chain, strict=False))
    return bones


def finger_chains(tree: Tree, hand: int) -> list[Chain]:
    """Runs of two or more bones. A bone that carries several runs belongs to none."""
    chains: list[Chain] = []
    pending = _long_children(tree, hand)
    while pending and len(chains) < _MOST_CHAINS:
        chain = [pending.pop(0)]
        while len(branches := _long_children(tree, chain[-1])) < 2:
            if not (children := branches or _joints_under(tree, chain[-1])):
                break
            chain.append(max(children, key=lambda child: tree.distance(chain[-1], child)))
        if len(branches) > 1:
            pending += branches
        elif len(chain) > 1:
            chains.append(chain)
    return chains


def _is_joint(tree: Tree, bone: int) -> bool:
    return not tree.words[bone].say("end", "other")


def _joints_under(tree: Tree, bone: int) -> list[int]:
    return [child for child in tree.children[bone] if _is_joint(tree, child)]


def _long_children(tree: Tree, bone: int) -> list[int]:
    return [child for child in _joints_under(tree, bone) if tree.height[child] > 1]


def _named_digits(tree: Tree, hand: int, chains: Sequence[Chain]) -> dict[str, Chain]:
    """For each digit, the longest line of bones that bear its name."""
    lines: dict[int, dict[str, Chain]] = {hand: {}}
    digits: dict[str, Chain] = {}

    def rank(chain: Chain) -> float:
        return sum(0.1 if tree.words[bone].say("helper") else 1.0 for bone in chain)

    for bone in tree.subtree(hand)[1:]:
        lines[bone] = above = lines[tree.parent[bone]]
        if (digit := tree.words[bone].digit) and _is_joint(tree, bone):
            chain = [*above.get(digit, ()), bone][: 2 * len(FINGERS["left", digit])]
            lines[bone] = above | {digit: chain}
            if rank(chain) > rank(digits.get(digit, [])):
                digits[digit] = chain
    if list(digits) == ["thumb"] and len(chains) > 1:
        return {}  # the other fingers are numbered
    plain = [c for c in chains if tree.words[c[-1]].say("finger") and not tree.words[c[-1]].digit]
    if "index" in digits and len(plain) == 1:
        digits.setdefault("middle", plain[0])  # it stands for the remaining fingers
    return {digit: _trimmed(tree, hand, chain) for digit, chain in digits.items()}


def _trimmed(tree: Tree, hand: int, chain: Chain) -> Chain:
    """Without helpers and bones shared with another digit, and with a palm bone of its own."""
    chain = [bone for bone in chain if not tree.words[bone].say("helper")] or chain
    digit = tree.words[chain[0]].digit
    carried = {tree.words[bone].digit for bone in tree.subtree(chain[0])}
    if len(chain) > 1 and carried - {digit, None}:
        return chain[1:]
    palm = tree.parent[chain[0]]
    is_own = palm != hand and len(_joints_under(tree, palm)) == 1
    return [palm, *chain] if is_own and tree.words[palm].say("metacarpal") else chain


def _without_props(tree: Tree, hand: int, chains: Sequence[Chain]) -> list[Chain]:
    """What the hand holds reaches much farther than its fingers do."""
    lengths = [tree.length([hand, *chain]) for chain in chains]
    longest = _PROP_RATIO * sorted(lengths)[len(lengths) // 2] if lengths else 0.0
    return [chain for chain, length in zip(chains, lengths, strict=True) if length <= longest]


def _placed_digits(tree: Tree, hand: int, chains: Sequence[Chain]) -> dict[str, Chain]:
    """The thumb is nearest to the wrist, and the others follow along the knuckles."""
    chains = _without_props(tree, hand, chains)
    chains = sorted(chains, key=lambda chain: -min(len(chain), _PHALANGES))[: len(DIGITS)]
    if len(chains) < 2:
        named = [c for c in chains if tree.words[c[0]].say("finger")]
        return {"index": named[0]} if named else {}
    shared = min(_PHALANGES, *map(len, chains))

    def remoteness(chain: Chain) -> float:
        if tree.words[chain[-1]].digit == "thumb":
            return 0.0
        fewer = all(len(chain) < len(other) for other in chains if other is not chain)
        distance = sum(tree.distance(hand, bone) for bone in chain[:shared])
        return distance * (_FEWER_BONES_WEIGHT if fewer else 1.0)

    thumb, *others = sorted(chains, key=remoteness)
    if len(chains) < len(DIGITS) and remoteness(thumb) > _THUMB_NEARNESS * remoteness(others[0]):
        return {}  # with no thumb, nothing tells the index from the pinky
    knuckles = {chain[_starts_in_palm(tree, hand, "index", chain)]: chain for chain in others}
    order = list(knuckles)
    if len(order) > 1:
        ends = max(combinations(order, 2), key=lambda pair: tree.distance(*pair))
        across = tree.span(*ends)
        order.sort(key=lambda bone: dot(tree.position[bone], across))
        if tree.distance(thumb[1], order[0]) > tree.distance(thumb[1], order[-1]):
            order.reverse()
    return dict(zip(DIGITS, [thumb, *(knuckles[bone] for bone in order)], strict=False))


def _starts_in_palm(tree: Tree, hand: int, digit: str, chain: Chain) -> bool:
    """A thumb's three joints are its phalanges, and any digit's fourth may be a mere tip."""
    is_named = tree.words[chain[0]].say("metacarpal")
    if digit == "thumb":
        return is_named and len(chain) > _PHALANGES
    if is_named or len(chain) < _PHALANGES:
        return is_named and len(chain) > 1
    ratio = _METACARPAL_RATIO if len(chain) > _PHALANGES else _SHORT_FINGERS_METACARPAL_RATIO
    return tree.distance(chain[0], chain[1]) > ratio * tree.distance(hand, chain[0])
