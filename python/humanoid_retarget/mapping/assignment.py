"""Gives a skeleton its roles, from the source of highest authority that has a sound map."""

from dataclasses import dataclass, field, replace

from ..roles import ROLES
from ..skeleton import Skeleton
from .description import Evidence, Traits
from .families import Hints, match_family
from .role_map import amended
from .tree import Tree
from .trunk import spine_path, spine_roles


@dataclass(frozen=True)
class Assignment:
    roles: dict[str, str]  # in the order of ROLES; empty or partial for what is no humanoid
    method: str  # user, file, family, names, topology, or none for what is no humanoid
    reasons: tuple[str, ...] = ()  # sentences for `inspect`
    family: str | None = None  # follows from the names, whoever gave the map; so do the next two
    traits: Traits = field(default_factory=Traits)
    hints: Hints = field(default_factory=Hints)


def assign_roles(skeleton: Skeleton, evidence: Evidence) -> Assignment:
    tree = Tree(skeleton)
    found = Assignment({}, "none")
    if match := match_family(tree):
        family = match.family
        bones = match.bones | spine_roles(spine_path(tree, match.bones) or match.spine)
        roles = {role: tree.names[bones[role]] for role in ROLES if role in bones}
        reason = f"The bones have the names of the {family.name} family."
        found = Assignment(roles, "family", (reason,), family.name, family.traits, family.hints)
    for method, whole in (("user", evidence.given.roles), ("file", evidence.stated.roles)):
        if whole is not None:
            roles = amended(skeleton, {}, whole, evidence.label)
            found = replace(found, roles=roles, method=method, reasons=())
            break
    if evidence.amendments:
        roles = amended(skeleton, found.roles, evidence.amendments, evidence.label)
        found = replace(found, roles=roles, method="user")
    return found
