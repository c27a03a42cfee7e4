"""Maps a rig by its hierarchy and geometry: the two pairs of limbs that make the best body."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from ...base import quaternions
from ...skeleton.landmarks import is_upright, trunk_vector
from ...skeleton.roles import ARM_PARTS, LEG_PARTS, LEGS, LIMB_JOINTS, SIDES
from ...skeleton.tree import Bones, Tree, both
from ...skeleton.vectors import cosine
from .head import find_head
from .limbs import Limbs, find_limbs, surprise
from .trunk import find_hips

_MOST_LIMBS = 24  # readings of each kind; every pair of them is tried
_MOST_BODIES = 12  # that get hips and a head, which costs more
_ARM_PER_LEG = (0.65, 0.25)  # the usual ratio, and the spread of its logarithm
_LEG_PER_TRUNK = (1.7, 0.3)  # the same
_SHORTEST_CLAVICLE = 0.3  # of the shoulders' width; a bone nearer to the arm is a helper
_SAME_PLACE = 0.01  # of a clavicle's length
_NARROWEST_SHOULDERS = 0.3  # in arm lengths
_TOE_SHARES = (0.03, 0.6)  # from the ankle, in leg lengths; nearer is a helper, farther a prop
_BALL_SHARE = 0.75  # of what lies beyond it, the ball is at least this far from the ankle
_SURE_LOPSIDEDNESS = 0.12  # in lengths of a limb's longer segment; measured actors stay under it
_MOST_LOPSIDEDNESS = 0.3  # more is a chance pairing
_SURE_TILT = math.sin(math.radians(15))  # of the hips or shoulders against the trunk
_LOOSE_FOOT_SHARES = (0.5, 1.8)  # from the knee, in thigh lengths
_LOOSE_FOOT_COSINE = math.cos(math.radians(20))  # from the line of the shin
_AT_THE_ANKLE = 0.1  # in shin lengths

# Scores of a body, as log odds.
_SIZE = 2.0  # times the logarithm of its size, so that a skirt loses to the legs under it
_IS_UPRIGHT = 2.0  # its legs lead away from its trunk
_HAS_HEAD = 2.0  # read upside down, a body has none
_IS_NARROW = -2.0  # as strands of hair or the halves of a cape are
_HANGS_FROM_CHEST = -3.0  # as simulators build a body; any other rig reads so upside down
_SURE_SCORE = -2.5  # below it a body is unusual
_LEAST_SCORE = -7.0  # below it there is none


@dataclass(frozen=True)
class _Body:
    bones: Bones
    score: float
    size: float

    @property
    def rank(self) -> float:
        return self.score + _SIZE * math.log(self.size)


def map_by_topology(tree: Tree, margin: float) -> list[tuple[Bones, list[str], float]]:
    """The best body, and the first with other elbows or knees that lags by less than `margin`.

    Each comes as its hips, head and limbs, with left and right still arbitrary; what is odd about
    it; and its lag.
    """
    limbs = {
        kind: sorted(found, key=lambda pair: -pair.score - _SIZE * math.log(pair.length))[
            :_MOST_LIMBS
        ]
        for kind, found in find_limbs(tree).items()
    }
    bodies = _ranked(_body(tree, arms, legs) for arms in limbs["arm"] for legs in limbs["leg"])
    bodies = _ranked(_with_trunk(tree, body) for body in bodies[:_MOST_BODIES])
    if not (found := [body for body in bodies if _is_plausible(tree, body)]):
        return []
    best = found[0]
    rivals = [b for b in found if best.rank - b.rank < margin and _middles(b) != _middles(best)]
    return [
        (_with_feet(tree, body.bones), _oddities(tree, body), best.rank - body.rank)
        for body in (best, *rivals[:1])
    ]


def _middles(body: _Body) -> list[set[int]]:
    return [set(both(body.bones, part)) for part in ("lower_arm", "lower_leg")]


def _oddities(tree: Tree, body: _Body) -> list[str]:
    if body.score < _SURE_SCORE or _lopsidedness(tree, body.bones) > _SURE_LOPSIDEDNESS:
        return ["its shape is unusual for a humanoid"]
    if is_upright(tree, body.bones) and _tilt(tree, body.bones) > _SURE_TILT:
        return ["its hips or shoulders are far from level"]
    return []


def _is_plausible(tree: Tree, body: _Body) -> bool:
    """Among hundreds of branches some always pair up, but not as mirror images."""
    return body.score > _LEAST_SCORE and _lopsidedness(tree, body.bones) < _MOST_LOPSIDEDNESS


def _lopsidedness(tree: Tree, bones: Bones) -> float:
    """The largest difference between the sides, of the lengths that no pose changes."""
    differences: list[float] = []
    for parts in LIMB_JOINTS.values():
        chains = list(zip(*filter(None, (both(bones, part) for part in parts)), strict=True))
        fork = tree.fork(chain[0] for chain in chains)
        lead_ins = [tree.length([fork, *tree.path(fork, chain[0])]) for chain in chains]
        segments = [[tree.distance(*pair) for pair in pairwise(chain)] for chain in chains]
        scale = max(*segments[0], *segments[1])
        differences += [
            abs(left - right) / scale for left, right in (lead_ins, *zip(*segments, strict=True))
        ]
    return max(differences)


def _tilt(tree: Tree, bones: Bones) -> float:
    lines = (tree.span(*both(bones, part)) for part in ("upper_arm", "upper_leg"))
    return max(abs(cosine(line, trunk_vector(tree, bones))) for line in lines)


def _ranked(bodies: Iterable[_Body | None]) -> list[_Body]:
    return sorted(filter(None, bodies), key=lambda body: -body.rank)


def _body(tree: Tree, arms: Limbs, legs: Limbs) -> _Body | None:
    starts = [joints[0] for limbs in (arms, legs) for joints in limbs.sides]
    if any(tree.fork([arm, leg]) in starts for arm in starts[:2] for leg in starts[2:]):
        return None
    if arms.fork == legs.fork:
        return None  # no spine parts them, as on a spider or a table
    if not all(
        tree.carries(tree.fork([arm, leg]), legs.fork) for arm in starts[:2] for leg in starts[2:]
    ):
        return None
    bones = {
        f"{side}_{part}": bone
        for limbs, parts in ((arms, ARM_PARTS[1:]), (legs, LEG_PARTS))
        for side, joints in zip(SIDES, limbs.sides, strict=True)
        for part, bone in zip(parts, joints, strict=False)
        if bone is not None
    }
    trunk = trunk_vector(tree, bones)
    if not any(trunk):
        return None
    score = arms.score + legs.score
    if tree.carries(arms.fork, legs.fork):
        if tree.distance(arms.fork, legs.fork) < math.hypot(*trunk) / 2:
            return None
        score += _HANGS_FROM_CHEST
    score -= surprise(arms.length / legs.length, *_ARM_PER_LEG)
    score -= surprise(legs.length / math.hypot(*trunk), *_LEG_PER_TRUNK)
    if is_upright(tree, bones):
        is_narrow = tree.distance(*starts[:2]) < _NARROWEST_SHOULDERS * arms.length
        score += _IS_UPRIGHT + _IS_NARROW * is_narrow
    return _Body(bones, score, legs.length + (arms.length + math.hypot(*trunk)) / 4)


def _with_trunk(tree: Tree, body: _Body) -> _Body | None:
    bones = body.bones | _clavicles(tree, body.bones)
    if (hips := find_hips(tree, bones)) is None:
        return None
    bones["hips"] = hips
    if (head := find_head(tree, bones)) is not None:
        bones["head"] = head
    for side in SIDES:
        thigh, shin, foot, _ = LEGS[side]
        if (
            foot not in bones
            and (loose := _loose_foot(tree, bones, bones[thigh], bones[shin])) is not None
        ):
            bones[foot] = loose
    return _Body(bones, body.score + _HAS_HEAD * (head is not None), body.size)


def _clavicles(tree: Tree, bones: Bones) -> Bones:
    """The first bone of each arm's branch, unless it only connects the chest with the next."""
    arms = [bones[f"{side}_upper_arm"] for side in SIDES]
    chest, shortest = tree.fork(arms), _SHORTEST_CLAVICLE * tree.distance(*arms)
    clavicles = {}
    for side, arm in zip(SIDES, arms, strict=True):
        path = tree.path(chest, arm)[:-1]
        while len(path) > 1:
            same = _SAME_PLACE * tree.distance(path[0], arm)
            leads_up = (
                tree.distance(chest, path[0]) < same and tree.distance(path[1], arm) > shortest
            )
            if not (leads_up or tree.distance(*path[:2]) < same):
                break
            del path[0]
        if path:
            clavicles[f"{side}_clavicle"] = path[0]
    return clavicles


def _with_feet(tree: Tree, bones: Bones) -> Bones:
    bones = dict(bones)
    for side in SIDES:
        thigh, shin, foot, toe = LEGS[side]
        if foot in bones:
            bones[foot] = _foot_or_stand_in(tree, bones, bones[shin], bones[foot])
            length = tree.length(bones[role] for role in (thigh, shin, foot))
            if (ball := _toe(tree, bones[foot], length)) is not None:
                bones[toe] = ball
    return bones


def _loose_foot(tree: Tree, bones: Bones, thigh: int, shin: int) -> int | None:
    """A bone outside the leg's hierarchy that lies where the shin ends."""
    low, high = (share * tree.distance(thigh, shin) for share in _LOOSE_FOOT_SHARES)
    # Without a tip, the shin lies along the same axis of its own frame as the thigh does.
    onward = tree.tip[shin]
    if not any(onward):
        onward = quaternions.rotate(tree.world[shin, 3:], tree.pose[shin, :3]).tolist()
    free = [
        bone
        for bone in tree.order
        if low < tree.distance(shin, bone) < high
        and cosine(tree.span(shin, bone), onward) > _LOOSE_FOOT_COSINE
        and _is_loose(tree, bones, bone)
    ]
    return max(free, key=lambda bone: cosine(tree.span(shin, bone), onward), default=None)


def _foot_or_stand_in(tree: Tree, bones: Bones, shin: int, foot: int) -> int:
    """A leaf only marks the shin's end, if a loose bone starts there and has an end of its own."""
    if tree.size[shin] != 2:
        return foot
    near = _AT_THE_ANKLE * tree.distance(shin, foot)
    loose = [
        bone
        for bone in tree.order
        if tree.children[bone] and tree.distance(foot, bone) < near and _is_loose(tree, bones, bone)
    ]
    return min(loose, key=lambda bone: tree.distance(foot, bone), default=foot)


def _is_loose(tree: Tree, bones: Bones, bone: int) -> bool:
    is_under_hips = tree.carries(bones["hips"], tree.parent[bone])
    return not is_under_hips and not any(tree.carries(bone, other) for other in bones.values())


def _toe(tree: Tree, foot: int, leg_length: float) -> int | None:
    """The child that leads farthest; past a metatarsal that starts at the ankle, its child."""
    bone, toe = foot, None
    nearest, farthest = (share * leg_length for share in _TOE_SHARES)
    while children := [
        child for child in tree.children[bone] if not tree.words[child].say("end", "other")
    ]:
        bone = max(children, key=lambda child: tree.distance(foot, child) + tree.reach[child])
        distance = tree.distance(foot, bone)
        if nearest < distance < farthest:
            toe = bone
            if distance > _BALL_SHARE * tree.reach[bone]:
                break
    return toe
