"""Decides every fact of a Description, each from the best evidence there is."""

from ..axes import usual_forward
from ..skeleton import Skeleton
from .description import Description, Evidence


def describe(skeleton: Skeleton, evidence: Evidence) -> Description:
    given, stated = evidence.given, evidence.stated
    roles = {**(given.roles or stated.roles or {}), **evidence.amendments}
    up = given.up or stated.up or "+y"
    references = (given.reference, stated.reference, skeleton.rest)
    return Description(
        roles={role: name for role, name in roles.items() if name is not None},
        up=up,
        forward=given.forward or stated.forward or usual_forward(up),
        meters_per_unit=given.meters_per_unit or stated.meters_per_unit or 1.0,
        reference=next(pose for pose in references if pose is not None),
    )
