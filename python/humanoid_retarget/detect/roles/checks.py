"""Checks a map against the hierarchy, the symmetry and the proportions, whoever proposed it."""

import math
from collections.abc import Collection, Iterator

from ...skeleton.landmarks import is_upright, trunk_vector
from ...skeleton.roles import ARMS, FINGERS, LEGS, LIMB_JOINTS, SIDES, TRUNK, opposite
from ...skeleton.tree import Bones, Tree, both
from ...skeleton.vectors import cosine

REMEDY = "roles=, as a dictionary or a JSON file"

# Wide enough for cartoons, as the point is to catch a joint taken for its neighbour.
_SIDE_PER_SIDE = (0.7, 1 / 0.7)
_LOWER_PER_UPPER = (0.45, 2.2)
_ARM_PER_LEG = (0.25, 2.2)
_LEG_PER_TRUNK = (0.4, 5.0)
_CROSSED_COSINE = -0.5  # no spine turns the shoulders 120 degrees from the hips

_CHAINS_AND_CARRIERS = (
    (TRUNK, ()),
    *((limb, ("hips",)) for limb in (*ARMS.values(), *LEGS.values())),
    *((finger, (*ARMS[side][::-1], "hips")) for (side, _), finger in FINGERS.items()),
)
_PREDECESSORS = {
    role: (*chain[:place][::-1], *carriers)
    for chain, carriers in _CHAINS_AND_CARRIERS
    for place, role in enumerate(chain)
}


def missing_for_solver(roles: Collection[str]) -> list[str]:
    missing = [role for role in ("hips", "left_upper_leg", "right_upper_leg") if role not in roles]
    shoulder_lines = ([f"{side}_{part}" for side in SIDES] for part in ("upper_arm", "clavicle"))
    if "neck" not in roles and not any(set(line) <= set(roles) for line in shoulder_lines):
        missing += [role for side in SIDES if (role := f"{side}_upper_arm") not in roles]
    return missing


def missing_limbs(roles: Collection[str]) -> list[str]:
    """A rig may lack hands and feet, but not these."""
    parts = [part for limb in LIMB_JOINTS.values() for part in limb[:2]]
    wanted = ["hips", *(f"{side}_{part}" for part in parts for side in SIDES)]
    return [role for role in wanted if role not in roles]


def order_faults(tree: Tree, bones: Bones) -> Iterator[str]:
    """A bone outside its limb's hierarchy is legal; one above its own predecessor is not."""
    for role, bone in bones.items():
        for earlier in _PREDECESSORS[role]:
            if earlier in bones and tree.carries(bone, bones[earlier]):
                upper, lower = _named(tree, bones, role), _named(tree, bones, earlier)
                yield f"{upper} is above {lower} in the hierarchy"


def is_legal(tree: Tree, bones: Bones) -> bool:
    return len(set(bones.values())) == len(bones) and not any(order_faults(tree, bones))


def crossings(tree: Tree, bones: Bones) -> Iterator[str]:
    """Bones that hang from a limb other than their own."""
    starts = [f"{side}_{limb[0]}" for side in SIDES for limb in LIMB_JOINTS.values()]
    for role, bone in bones.items():
        for start in starts:
            is_own = start == role or start in _PREDECESSORS[role] or role in _PREDECESSORS[start]
            if not is_own and start in bones and tree.carries(bones[start], bone):
                yield f"{_named(tree, bones, role)} hangs from {_named(tree, bones, start)}"
    arms, legs = both(bones, "upper_arm"), both(bones, "upper_leg")
    if (
        arms
        and legs
        and is_upright(tree, bones)
        and cosine(tree.span(*arms), tree.span(*legs)) < _CROSSED_COSINE
    ):
        yield "the left arm is on the side of the right leg"


def doubts_about(tree: Tree, bones: Bones) -> Iterator[str]:
    """What is legal, but unlike a humanoid."""
    if missing := missing_limbs(bones) + ["head"] * ("head" not in bones):
        yield f"no bone has the role {listed(missing)}"
    yield from crossings(tree, bones)
    for role in (f"{side}_{limb[2]}" for side in SIDES for limb in LIMB_JOINTS.values()):
        if role in bones and opposite(role) not in bones:
            yield f"it has a {role} but no {opposite(role)}"
    if not missing_limbs(bones) and any(trunk_vector(tree, bones)):
        yield from _odd_lengths(tree, bones)


def _segments(tree: Tree, bones: Bones, side: str, limb: str) -> list[float]:
    joints = [bones[role] for part in LIMB_JOINTS[limb] if (role := f"{side}_{part}") in bones]
    return [tree.distance(*joints[place : place + 2]) for place in range(len(joints) - 1)]


def limb_length(tree: Tree, bones: Bones, limb: str) -> float:
    segments = _segments(tree, bones, "left", limb)
    return 2 * sum(segments) / len(segments)


def _odd_lengths(tree: Tree, bones: Bones) -> Iterator[str]:
    arm, leg = (limb_length(tree, bones, limb) for limb in LIMB_JOINTS)
    trunk = math.hypot(*trunk_vector(tree, bones))
    ratios = []
    for limb in LIMB_JOINTS:
        left, right = (_segments(tree, bones, side, limb) for side in SIDES)
        for half, first, second in zip(("upper", "lower"), left, right, strict=False):
            ratios.append((f"left {half} {limb}", first, "the right one", second, _SIDE_PER_SIDE))
        if len(left) > 1:
            ratios.append(
                (f"lower {limb}", left[1], f"the upper {limb}", left[0], _LOWER_PER_UPPER)
            )
    ratios += [
        ("arm", arm, "the leg", leg, _ARM_PER_LEG),
        ("leg", leg, "the trunk", trunk, _LEG_PER_TRUNK),
    ]
    for part, length, other, other_length, (low, high) in ratios:
        if not low * other_length <= length <= high * other_length:
            yield f"the {part} is {length:.3g} units long and {other} {other_length:.3g}"


def _named(tree: Tree, bones: Bones, role: str) -> str:
    return f"{role} ({tree.names[bones[role]]!r})"


def listed(roles: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(roles[:-1]), roles[-1])))
