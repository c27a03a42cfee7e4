"""The 64 roles and how they chain. The core names their parts, and numbers them as ROLES does."""

from .. import _core

SIDES, TRUNK, DIGITS, DIGIT_JOINTS = _core.SIDES, _core.TRUNK, _core.DIGITS, _core.DIGIT_JOINTS
SPINE = TRUNK[1:-2]
ARM_PARTS, LEG_PARTS = _core.LIMB_PARTS[:4], _core.LIMB_PARTS[4:]

LIMB_JOINTS = {"arm": ARM_PARTS[1:], "leg": LEG_PARTS[:3]}  # without the clavicle and the toe
PHALANGES = DIGIT_JOINTS[1:]
ARMS = {side: tuple(f"{side}_{part}" for part in ARM_PARTS) for side in SIDES}
LEGS = {side: tuple(f"{side}_{part}" for part in LEG_PARTS) for side in SIDES}
FINGERS = {
    (side, digit): tuple(f"{side}_{digit}_{joint}" for joint in DIGIT_JOINTS)
    for side in SIDES
    for digit in DIGITS
}
CHAINS = (TRUNK, *ARMS.values(), *LEGS.values(), *FINGERS.values())
CHAIN_OF = {role: chain for chain in CHAINS for role in chain}

BODY_ROLES = (*TRUNK, *ARMS["left"], *LEGS["left"], *ARMS["right"], *LEGS["right"])
FINGER_ROLES = tuple(role for finger in FINGERS.values() for role in finger)
ROLES: tuple[str, ...] = BODY_ROLES + FINGER_ROLES
ROLE_NUMBER = {role: number for number, role in enumerate(ROLES)}


def opposite(role: str) -> str:
    """The same role on the other side; a trunk role is its own opposite."""
    side, _, part = role.partition("_")
    return f"{SIDES[side == 'left']}_{part}" if side in SIDES else role


def toward_hips(role: str) -> tuple[str, ...]:
    """Every role that can carry this one, nearest first."""
    chain, side = CHAIN_OF[role], role.partition("_")[0]
    before = chain[: chain.index(role)][::-1]
    if chain is TRUNK:
        return before
    if chain is LEGS[side]:
        return (*before, "hips")
    arm = () if chain is ARMS[side] else ARMS[side][::-1]
    return (*before, *arm, *SPINE[::-1], "hips")
