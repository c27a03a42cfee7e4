"""The roles and the facing that a file states: by VRM 0.x, VRM 1.0 or VRMA, or in our extras."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...skeleton.roles import FINGERS, PHALANGES, ROLES, SIDES, SPINE
from .entry import JsonObject

VRM_0, VRM_1, VRM_ANIMATION = "VRM", "VRMC_vrm", "VRMC_vrm_animation"
SPINE_BONES = ("spine", "chest", "upperChest")
_LIMB_BONES = {
    "Shoulder": "clavicle",
    "UpperArm": "upper_arm",
    "LowerArm": "lower_arm",
    "Hand": "hand",
    "UpperLeg": "upper_leg",
    "LowerLeg": "lower_leg",
    "Foot": "foot",
    "Toes": "toe",
}
_VRM_1_THUMB = ("metacarpal", "proximal", "distal")


@dataclass(frozen=True)
class Humanoid:
    roles: dict[str, int] = field(default_factory=dict)  # to node
    nodes: frozenset[int] = frozenset()  # with the eyes and the jaw, which have no role
    forward: str | None = None


def read_humanoid(root: JsonObject) -> Humanoid:
    if vrm := root.extension(VRM_1, VRM_ANIMATION):
        table = vrm.child("humanoid").child("humanBones")
        nodes = _nodes({name: table.child(name) for name in table.data})
        old_thumbs = any(name.endswith("ThumbIntermediate") for name in nodes)
        return _from_vrm(nodes, PHALANGES if old_thumbs else _VRM_1_THUMB, "+z")
    if vrm := root.extension(VRM_0):
        bones = {bone.text("bone", ""): bone for bone in vrm.child("humanoid").items("humanBones")}
        return _from_vrm(_nodes(bones), PHALANGES, "-z")
    return _from_our_extras(root)


def _nodes(bones: dict[str, JsonObject]) -> dict[str, int]:
    """UniVRM writes node -1 for a bone that the model lacks."""
    return {
        name: bone.index("node", "nodes")
        for name, bone in bones.items()
        if bone.integer("node", -1, least=-1) >= 0
    }


def vrm_roles(spine: Iterable[str], thumb: tuple[str, ...] = _VRM_1_THUMB) -> dict[str, str]:
    """From VRM's bones, the hips first, to roles. `spine` lists the spine bones that there are."""
    roles = {name: name for name in ("hips", "neck", "head")}
    roles.update(zip(spine, SPINE, strict=False))
    for side in SIDES:
        roles.update({side + name: f"{side}_{part}" for name, part in _LIMB_BONES.items()})
    for (side, digit), chain in FINGERS.items():
        finger = side + ("Little" if digit == "pinky" else digit.title())
        joints = thumb if digit == "thumb" else PHALANGES
        roles.update(zip([finger + joint.title() for joint in joints], chain[1:], strict=True))
    return roles


def _from_vrm(nodes: dict[str, int], thumb: tuple[str, ...], forward: str) -> Humanoid:
    roles = vrm_roles((name for name in SPINE_BONES if name in nodes), thumb)
    mapped = {role: nodes[name] for name, role in roles.items() if name in nodes}
    return Humanoid(mapped, frozenset(nodes.values()), forward)


def _from_our_extras(root: JsonObject) -> Humanoid:
    """They sit on the nodes, so they stay right when another tool reorders or renames those."""
    roles: dict[str, int] = {}
    for index, node in enumerate(root.items("nodes")):
        if "extras" in node and (role := node.ours().text("role", "")) in ROLES:
            if role in roles:  # two characters merged into one file
                return Humanoid()
            roles[role] = index
    return Humanoid(roles, frozenset(roles.values()))
