"""Checks a map against the hierarchy, the symmetry and the proportions, whoever proposed it."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from ..errors import MappingError
from ..roles import ARMS, FINGERS, LEGS, SIDES, TRUNK
from .tree import Bones, Tree

if TYPE_CHECKING:
    from ..rig import Rig

REMEDY = "roles={role: bone} or a JSON map (--roles on the command line)"

# Each role's predecessors, nearest first. Arms may hang from any bone of the trunk.
_PREDECESSORS = {
    role: (*chain[:place][::-1], *above)
    for chains, above in (
        ([TRUNK], ()),
        ([*ARMS.values(), *LEGS.values()], ("hips",)),
        *(([finger], (*ARMS[side][::-1], "hips")) for (side, _), finger in FINGERS.items()),
    )
    for chain in chains
    for place, role in enumerate(chain)
}


def require_humanoid(rig: "Rig") -> None:
    """Raise unless the rig's roles are enough for the solver."""
    if missing := missing_for_solver(rig.roles):
        raise MappingError(
            f"{rig._label} is no humanoid: no bone has the role {', '.join(missing)}. "
            f"If it is one, name its bones with {REMEDY}."
        )


def missing_for_solver(roles: Collection[str]) -> list[str]:
    missing = [role for role in ("hips", "left_upper_leg", "right_upper_leg") if role not in roles]
    shoulder_lines = ([f"{side}_{part}" for side in SIDES] for part in ("upper_arm", "clavicle"))
    if "neck" not in roles and not any(set(line) <= set(roles) for line in shoulder_lines):
        missing += [role for side in SIDES if (role := f"{side}_upper_arm") not in roles]
    return missing


def order_faults(tree: Tree, bones: Bones) -> Iterator[str]:
    """A bone outside its limb's hierarchy is legal; one above its own predecessor is not."""
    for role, bone in bones.items():
        for earlier in _PREDECESSORS[role]:
            if earlier in bones and tree.carries(bone, bones[earlier]):
                yield (
                    f"{role} ({tree.names[bone]!r}) is not below "
                    f"{earlier} ({tree.names[bones[earlier]]!r}) but above it"
                )
