"""Moves roles from controls and IK targets to the bones that move the mesh."""

import math

from ...skeleton.roles import LEGS
from ...skeleton.tree import Bones, Tree, both
from .checks import is_legal

_SAME_JOINT = 0.02  # in thigh lengths; a control is snapped onto the joint that it drives
_STRAY_WEIGHTS = 0.1  # of the shin's mesh; automatic weights leave this much on an IK target
_OWN_MESH = 0.01  # of the whole mesh; less is a few vertices that were left on the root


def on_the_mesh(tree: Tree, bones: Bones) -> Bones:
    """The same map if the rig has no mesh."""
    thighs, shins = both(bones, "upper_leg"), both(bones, "lower_leg")
    if not (tree.shares and thighs and shins and "hips" in bones):
        return bones
    moved = [*tree.shares, 0.0]  # by each bone, with all below it
    for bone in reversed(tree.order):
        moved[tree.parent[bone]] += moved[bone]
    thigh_length = tree.distance(thighs[0], shins[0])
    found = _with_stand_ins(tree, bones, moved, _SAME_JOINT * thigh_length)
    for _, shin, foot, toe in LEGS.values():
        is_loose = foot in found and not tree.carries(found[shin], found[foot])
        if is_loose and moved[found[foot]] < _STRAY_WEIGHTS * moved[found[shin]]:
            target = found.pop(foot)
            found.pop(toe, None)
            for end in tree.children[found[shin]]:  # it shows the solver where the shin points
                if tree.distance(end, target) < _SAME_JOINT * thigh_length:
                    found[foot] = end
    # Mesh on a bone above the hips would stay behind.
    for bone in tree.path(-1, found["hips"]):
        is_near = math.dist(tree.position[bone], tree.middle(thighs)) < thigh_length
        if is_near and tree.shares[bone] > _OWN_MESH:
            found["hips"] = bone
            break
    return found if is_legal(tree, found) else bones


def _with_stand_ins(tree: Tree, bones: Bones, moved: list[float], near: float) -> Bones:
    """A bone that moves nothing yields to the one at its joint that moves most."""
    found = dict(bones)
    for role, bone in bones.items():
        if not moved[bone]:
            others = (
                other
                for other in tree.order
                if tree.shares[other]
                and tree.distance(bone, other) < near
                and not tree.words[other].say("twist")
                and other not in found.values()
                and is_legal(tree, found | {role: other})
            )
            found[role] = max(others, key=moved.__getitem__, default=bone)
    return found
