"""Decides every fact of a Description, each from the best evidence there is."""

import numpy as np

from .. import quaternions
from ..arrays import Float64s, frozen
from ..axes import AXES, character_frame, nearest_axis, usual_forward
from ..skeleton import Skeleton
from .description import Description, Evidence, Provenance

_LANDMARKS = ("left_upper_leg", "right_upper_leg", "left_upper_arm", "right_upper_arm")


def describe(skeleton: Skeleton, evidence: Evidence) -> Description:
    from .assignment import assign_roles

    given, stated = evidence.given, evidence.stated
    found = assign_roles(skeleton, evidence)
    up, forward, unit, reference = "+y", "+z", 1.0, skeleton.rest
    if all(role in found.roles for role in _LANDMARKS):
        bones = [skeleton.index[found.roles[role]] for role in _LANDMARKS]
        joints = skeleton.world(skeleton.rest)[bones, :3]
        up = rest_up = nearest_axis(_trunk(joints))
        facing = nearest_axis(np.cross(joints[0] - joints[1], AXES[up]))
        if evidence.motion is not None and len(evidence.motion):
            sample = evidence.motion[:: len(evidence.motion) // 16 + 1]
            up = nearest_axis(_trunk(skeleton.world(sample)[:, bones, :3].mean(axis=0)))
        up = given.up or stated.up or up
        forward = facing if up == rest_up and facing[1] != up[1] else usual_forward(up)
        unit = 10.0 ** -round(np.log10(np.linalg.norm(_trunk(joints)) + 1e-9))
        if up != rest_up and facing[1] != rest_up[1]:
            back = quaternions.inverse(character_frame(rest_up, facing))
            turn = quaternions.multiply(character_frame(up, forward), back)
            reference, roots = reference.copy(), skeleton.parents < 0
            reference[roots, 3:] = quaternions.multiply(turn, reference[roots, 3:])
    references = (given.reference, stated.reference, frozen(reference))
    return Description(
        roles=found.roles,
        up=given.up or stated.up or up,
        forward=given.forward or stated.forward or forward,
        meters_per_unit=(
            given.meters_per_unit or stated.meters_per_unit or found.hints.meters_per_unit or unit
        ),
        reference=next(pose for pose in references if pose is not None),
        provenance=Provenance(found.family, found.method, reasons=found.reasons),
        traits=found.traits,
    )


def _trunk(joints: Float64s) -> Float64s:
    return np.asarray(joints[2] + joints[3] - joints[0] - joints[1])
