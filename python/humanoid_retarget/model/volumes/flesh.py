"""What the rest of the package asks about a rig's volumes."""

import numpy as np

from ...base import quaternions
from ...base.arrays import frozen
from ...detect.roles.assignment import hints_of
from ...skeleton.body import Body, measure_body
from ...skeleton.cache import remembered
from ...skeleton.roles import ROLE_NUMBER, ROLES
from ...skeleton.volumes import VOLUME, Volumes
from ..rig import Rig, description_of, skeleton_of
from ..robots.solids import capsules_of_robot
from .parts import capsules_of
from .statue import Statue

_statue_of = remembered(Statue)


@remembered
def volumes_of(rig: Rig) -> Volumes:
    """Read-only, and by rising role. Raises MappingError for what is no humanoid."""
    if rig.joints and len(solids := capsules_of_robot(rig)[0]):
        return solids
    statue = _statue_of(rig)
    capsules = sorted(capsules_of(statue), key=lambda capsule: ROLE_NUMBER[capsule.role])
    rows = [
        (ends, radius, statue.bone[role], ROLE_NUMBER[role], fitted)
        for role, ends, radius, fitted in capsules
    ]
    volumes = np.array(rows, VOLUME)
    bones, leg = volumes["bone"][:, None], statue.leg_length
    back = quaternions.inverse(statue.rotations[bones])
    volumes["ends"] = quaternions.rotate(back, volumes["ends"] - statue.positions[bones]) * leg
    volumes["radius"] *= leg
    return frozen(volumes)


@remembered
def solid_body_of(rig: Rig) -> Body:
    """`body_of(rig)` with its volumes, which that leaves out because they take time to find."""
    skeleton, turn = skeleton_of(rig), hints_of(skeleton_of(rig)).bare_hand_turn_deg
    return measure_body(
        skeleton, description_of(rig), volumes=volumes_of(rig), bare_hand_turn_deg=turn
    )


def origin_of_volumes(rig: Rig) -> dict[str, object]:
    """JSON-ready. With a skin, "guessed" lists the roles for which it did not serve, and
    "trimmed" those of which some was left out, such as a hat or a cape.
    """
    origin, guessed, trimmed = _origin(rig)
    return {"from": origin, "guessed": guessed.copy(), "trimmed": trimmed.copy()}


@remembered
def _origin(rig: Rig) -> tuple[str, list[str], list[str]]:
    has_shape = description_of(rig).skin is not None or rig.joints
    if not has_shape or not (volumes := volumes_of(rig))["fitted"].any():
        return "proportions", [], []
    guessed = [ROLES[role] for role in np.unique(volumes["role"][volumes["fitted"] == 0])]
    if rig.joints:
        return "shapes", guessed, []
    return "skin", guessed, sorted(_statue_of(rig).trimmed, key=ROLES.index)
