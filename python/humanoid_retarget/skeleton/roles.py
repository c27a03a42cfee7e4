"""The 64 roles and how they chain. csrc/skeleton/roles.h numbers them in the same order."""

SIDES = ("left", "right")
SPINE = tuple(f"spine{level}" for level in range(5))
TRUNK = ("hips", *SPINE, "neck", "head")
ARM_PARTS = ("clavicle", "upper_arm", "lower_arm", "hand")
LEG_PARTS = ("upper_leg", "lower_leg", "foot", "toe")
DIGITS = ("thumb", "index", "middle", "ring", "pinky")
DIGIT_JOINTS = ("metacarpal", "proximal", "intermediate", "distal")

ARMS = {side: tuple(f"{side}_{part}" for part in ARM_PARTS) for side in SIDES}
LEGS = {side: tuple(f"{side}_{part}" for part in LEG_PARTS) for side in SIDES}
FINGERS = {
    (side, digit): tuple(f"{side}_{digit}_{joint}" for joint in DIGIT_JOINTS)
    for side in SIDES
    for digit in DIGITS
}
CHAINS = (TRUNK, *ARMS.values(), *LEGS.values(), *FINGERS.values())

BODY_ROLES = (*TRUNK, *ARMS["left"], *LEGS["left"], *ARMS["right"], *LEGS["right"])
FINGER_ROLES = tuple(role for finger in FINGERS.values() for role in finger)
ROLES: tuple[str, ...] = BODY_ROLES + FINGER_ROLES
ROLE_NUMBER = {role: number for number, role in enumerate(ROLES)}


def opposite(role: str) -> str:
    """The same role on the other side; a trunk role is its own opposite."""
    side, _, part = role.partition("_")
    return f"{SIDES[side == 'left']}_{part}" if side in SIDES else role
