"""What the tests of the mappers share."""

import warnings

from humanoid_retarget.detect.roles.assignment import assign_roles
from humanoid_retarget.skeleton.description import Evidence
from humanoid_retarget.skeleton.hierarchy import Skeleton

LIMB_PARTS = ("upper_arm", "lower_arm", "hand", "upper_leg", "lower_leg", "foot")
MAIN_ROLES = ("head", *(f"{side}_{part}" for side in ("left", "right") for part in LIMB_PARTS))


def main_roles(roles):
    """The head, the arms and the legs."""
    return {role: roles.get(role) for role in MAIN_ROLES}


def assigned(names, parents, rest, tips=None, **evidence):
    """The assignment alone, without axes or a reference pose, and the warnings that it gave."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = assign_roles(Skeleton(names, parents, rest, tips), Evidence(**evidence))
    return found, [str(warning.message) for warning in caught]


def assigned_to(body, **evidence):
    return assigned(body.names, body.parents, body.rest(), **evidence)
