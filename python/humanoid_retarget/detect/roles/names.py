"""Maps an unknown rig by the words in its bones' names.

A word alone is ambiguous: a "shoulder" may be the clavicle or the upper arm, and a "leg" the thigh
or the shin. So each limb is the chain of ancestors whose words fit its parts best, in order.
"""

from collections.abc import Mapping, Sequence

from ...skeleton.roles import ARM_PARTS, ARMS, DIGITS, LEG_PARTS, LEGS, SIDES
from ...skeleton.tree import Bones, Tree, both
from ...skeleton.vectors import cosine
from ...skeleton.words import Words
from .trunk import find_hips

# How well a meaning fits each part of a limb.
_FITS: dict[str, dict[str, float]] = {
    "clavicle": {"clavicle": 1.0},
    "scapula": {"clavicle": 0.7},
    "shoulder": {"clavicle": 0.9, "upper_arm": 0.7},
    "arm": {"upper_arm": 0.9, "lower_arm": 0.5},
    "upper_arm": {"upper_arm": 1.0},
    "lower_arm": {"lower_arm": 1.0},
    "wrist": {"hand": 0.95},
    "hand": {"hand": 1.0},
    "hip": {"upper_leg": 0.7},
    "hips": {"upper_leg": 0.3},
    "leg": {"upper_leg": 0.8, "lower_leg": 0.7},
    "upper_leg": {"upper_leg": 1.0},
    "lower_leg": {"lower_leg": 1.0},
    "ankle": {"foot": 1.0},
    "foot": {"foot": 1.0, "toe": 0.5},
    "toe": {"toe": 1.0},
}
_OPTIONAL_PARTS = ("clavicle", "toe")
_OPTIONAL_WEIGHT = 0.3  # so that a lone "shoulder" is the upper arm
_HELPER_WEIGHT = 0.5  # a twist bone or a control serves only where there is no joint
_UNKNOWN_WORD_WEIGHT = 0.93  # of two names that fit, the plainer one wins
_DEFORM_WEIGHT = 1.1  # "DEF-thigh" beats "thigh", which is then a control
_IN_LINE_COSINE = 0.95  # two bones within 18 degrees are one segment
_DOWN_THE_LIMB_COSINE = 0.7  # a hinge within 45 degrees of the limb only twists it
_LOOSE_FIT = 0.9  # a bone outside its limb's hierarchy needs an unambiguous word

_Chain = tuple[float, Bones]


def map_by_names(tree: Tree) -> Bones:
    """Hips, head and limbs, as far as the names tell."""
    bones: Bones = {}
    for side in SIDES:
        fits = {
            bone: _fits(tree.words[bone]) for bone in tree.order if tree.words[bone].side == side
        }
        for parts in (ARM_PARTS, LEG_PARTS):
            limb = _best_chain(tree, fits, parts)
            _add_loose_parts(tree, fits, parts, limb)
            _raise_start(tree, fits, parts, limb)
            _choose_link(tree, fits, parts, limb)
            if limb.keys() >= {"foot", "toe"}:
                limb["toe"] = _ball_or_toe(tree, limb["foot"], limb["toe"])
            if "hand" in limb:
                limb["hand"] = _wrist_or_hand(tree, limb["hand"])
            bones |= {f"{side}_{part}": bone for part, bone in limb.items()}
    if (head := _head(tree, bones)) is not None:
        bones["head"] = head
    if (hips := find_hips(tree, bones)) is not None:
        bones["hips"] = hips
    return bones


def names_every_joint(tree: Tree, bones: Bones) -> bool:
    """False where a limb goes on past its last named joint, or has "leg_1" to "leg_4"."""
    for side in SIDES:
        for *_, middle, end in (ARMS[side], LEGS[side][:3]):
            if middle not in bones:
                continue
            below = tree.children[bones[middle]]
            is_vague = max(_fits(tree.words[bones[middle]]).values()) < 1
            repeats = any(tree.words[child] == tree.words[bones[middle]] for child in below)
            if (below and end not in bones) or (is_vague and repeats):
                return False
    return True


def may_be_optional(words: Words) -> bool:
    """Whether a bone with these words could be a clavicle or a toe."""
    return bool(words.side and _trust(words) and _fits(words).keys() & _OPTIONAL_PARTS)


def _trust(words: Words) -> float:
    """How likely a bone with these words is a joint of the body at all."""
    if words.say("end", "other"):
        return 0.0
    helper = _HELPER_WEIGHT if words.say("helper") else 1.0
    deform = _DEFORM_WEIGHT if words.say("deform") else 1.0
    return helper * deform * _UNKNOWN_WORD_WEIGHT**words.unknown


def _fits(words: Words) -> dict[str, float]:
    if words.say("toe"):
        return _FITS["toe"]
    if words.say(*DIGITS, "finger", "metacarpal"):
        return {}
    for limb in ("arm", "leg"):
        for half in ("upper", "lower"):
            if {limb, half} <= words.meanings:
                return _FITS[f"{half}_{limb}"]
    # In "arm_elbow" the general word only names the limb.
    meanings = sorted(words.meanings.intersection(_FITS))
    meanings = [meaning for meaning in meanings if meaning not in ("arm", "leg")] or meanings
    return {part: fit for meaning in meanings for part, fit in _FITS[meaning].items()}


def _best_chain(tree: Tree, fits: Mapping[int, dict[str, float]], parts: Sequence[str]) -> Bones:
    """Of equal chains the one that starts highest, which is right for limbs split in two."""
    nothing: _Chain = (0.0, {})
    # For each bone, the best chain at or above it that uses only the first n parts.
    best = {-1: [nothing] * (len(parts) + 1)}
    for bone in tree.order:
        best[bone] = above = best[tree.parent[bone]]
        if fit := fits.get(bone):
            best[bone] = chains = [nothing]
            for place, part in enumerate(parts):
                weight = _OPTIONAL_WEIGHT if part in _OPTIONAL_PARTS else 1.0
                gain = fit.get(part, 0.0) * weight * _trust(tree.words[bone])
                options = [above[place + 1], chains[-1]]
                if gain:
                    options.append((above[place][0] + gain, above[place][1] | {part: bone}))
                chains.append(max(options, key=lambda chain: chain[0]))

    def rank(chain: _Chain) -> tuple[float, int]:
        return round(chain[0], 6), sum(tree.size[bone] for bone in chain[1].values())

    return dict(max((chains[-1] for chains in best.values()), key=rank)[1])


def _add_loose_parts(
    tree: Tree,
    fits: Mapping[int, dict[str, float]],
    parts: Sequence[str],
    limb: Bones,
) -> None:
    """Such as a foot that hangs from the root, to be posed by IK."""
    for part in parts:
        loose = [
            bone
            for bone, fit in fits.items()
            if part not in limb
            and fit.get(part, 0.0) >= _LOOSE_FIT
            and _trust(tree.words[bone]) > _HELPER_WEIGHT * _DEFORM_WEIGHT
            and not any(tree.carries(bone, other) for other in limb.values())
        ]
        if loose:
            limb[part] = max(loose, key=lambda bone: (_trust(tree.words[bone]), tree.size[bone]))


def _raise_start(
    tree: Tree, fits: Mapping[int, dict[str, float]], parts: Sequence[str], limb: Bones
) -> None:
    """In "clavicle, shoulder, bicep, elbow" the arm starts at the shoulder, if lengths agree."""
    start, middle, end = (part for part in parts if part not in _OPTIONAL_PARTS)
    if not limb.keys() >= {start, middle, end}:
        return
    first, elbow = limb[start], limb[middle]
    above = tree.parent[first]
    top = tree.parent[above] if above >= 0 else -1
    if start not in fits.get(above, ()) or (
        "clavicle" in parts and "clavicle" not in fits.get(top, ())
    ):
        return
    lower = tree.distance(elbow, limb[end])
    is_nearer = (
        abs(tree.distance(above, elbow) - lower) < abs(tree.distance(first, elbow) - lower) / 2
    )
    is_split = tree.words[above].meanings == tree.words[first].meanings
    if (is_nearer or is_split) and cosine(
        tree.span(above, first), tree.span(first, elbow)
    ) > _IN_LINE_COSINE:
        limb[start] = above
        if limb.get("clavicle") == above:
            limb["clavicle"] = top


def _choose_link(
    tree: Tree, fits: Mapping[int, dict[str, float]], parts: Sequence[str], limb: Bones
) -> None:
    """A robot's hip or shoulder is a run of hinges. It ends where the next lies down the limb."""
    start, middle, _ = (part for part in parts if part not in _OPTIONAL_PARTS)
    if start in limb and middle in limb and tree.words[limb[start]].say("hinge"):
        for link in tree.path(-1, limb[middle])[:-1]:
            onward = cosine(tree.span(tree.parent[link], link), tree.span(link, limb[middle]))
            if start in fits.get(link, ()) and onward < _DOWN_THE_LIMB_COSINE:
                limb[start] = link
        if limb.get("clavicle") == limb[start]:
            del limb["clavicle"]


def _ball_or_toe(tree: Tree, foot: int, toe: int) -> int:
    """In "ankle, foot, toe" the foot may be the ball, and the toe only the tip."""
    ball = tree.parent[toe]
    is_between = bool(tree.path(foot, ball)) and not tree.children[toe]
    return ball if is_between and tree.distance(foot, ball) > tree.distance(ball, toe) else toe


def _wrist_or_hand(tree: Tree, hand: int) -> int:
    """Trackers put a "hand" in the palm, as a leaf or beside the thumb, past the real joint."""
    wrist = tree.parent[hand]
    if wrist < 0 or not tree.words[wrist].say("wrist") or tree.words[wrist].say("helper"):
        return hand
    beside_thumb = any(tree.words[child].digit for child in tree.children[wrist])
    is_leaf = all(tree.words[child].say("end") for child in tree.children[hand])
    return wrist if beside_thumb or is_leaf else hand


def _head(tree: Tree, bones: Bones) -> int | None:
    arms = both(bones, "upper_arm")
    chest = tree.fork(arms) if arms else -1
    heads = [
        bone
        for bone in tree.order
        if tree.words[bone].say("head")
        and tree.words[bone].side is None
        and _trust(tree.words[bone])
        and not any(tree.carries(bone, other) for other in bones.values())
    ]

    def rank(bone: int) -> tuple[bool, bool, float]:
        return tree.carries(chest, bone), not tree.words[bone].say("neck"), _trust(tree.words[bone])

    return max(heads, key=rank, default=None)
