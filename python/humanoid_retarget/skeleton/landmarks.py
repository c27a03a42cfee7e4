"""What a mapped skeleton is doing in one pose."""

import math

from .tree import Bones, Tree, both
from .vectors import Vector, cosine, minus

_UPRIGHT_COSINE = math.cos(math.radians(50))  # between the trunk and the reversed legs
_STRAIGHT_COSINE = math.cos(math.radians(25))


def trunk_vector(tree: Tree, bones: Bones) -> Vector:
    """From between the thighs to between the shoulders, or else to the neck."""
    arms = (
        both(bones, "upper_arm") or [bones[role] for role in ("neck", "head") if role in bones][:1]
    )
    thighs = both(bones, "upper_leg")
    return minus(tree.middle(arms), tree.middle(thighs)) if arms and thighs else (0.0, 0.0, 0.0)


def is_upright(tree: Tree, bones: Bones) -> bool:
    """Whether the legs lead away from the trunk, whichever way is up."""
    return uprightness(tree, bones) > _UPRIGHT_COSINE and not is_folded(tree, bones)


def uprightness(tree: Tree, bones: Bones) -> float:
    """From 1 for legs in line with the trunk, to -1."""
    legs = _limb_vector(tree, bones, "upper_leg", "lower_leg", "foot")
    return -cosine(trunk_vector(tree, bones), legs)


def is_folded(tree: Tree, bones: Bones) -> bool:
    """Whether this is the zero pose of a bone-aligned rig.

    Its limbs all lie along one line, and not all of them hang away from the head.
    """
    limbs = [
        tree.span(*segment)
        for limb in ("leg", "arm")
        for segment in zip(both(bones, f"upper_{limb}"), both(bones, f"lower_{limb}"), strict=False)
    ]
    trunk = trunk_vector(tree, bones)
    if not limbs or any(abs(cosine(limbs[0], limb)) < _STRAIGHT_COSINE for limb in limbs):
        return False
    return any(cosine(limb, trunk) > _UPRIGHT_COSINE for limb in limbs)


def _limb_vector(tree: Tree, bones: Bones, start: str, middle: str, end: str) -> Vector:
    starts, ends = both(bones, start), both(bones, end) or both(bones, middle)
    return minus(tree.middle(ends), tree.middle(starts)) if starts and ends else (0.0, 0.0, 0.0)
