"""Body: the C core's view of a humanoid rig, with its normalised rest and its measures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from ..base.arrays import POSE_WIDTH, Float64s, Floats, Indices
from ..base.axes import AXES
from ..base.errors import MappingError
from .description import Description
from .followers import hosts_of, seated
from .hierarchy import Skeleton
from .roles import ROLES, SIDES
from .volumes import VOLUME, Volumes

_NO_VOLUMES = np.empty(0, VOLUME)
_FAULTS = {
    "no_hips": "no bone has the role hips",
    "no_upper_leg": "left_upper_leg and right_upper_leg are not both mapped",
    "no_shoulders": "it has no shoulder line: neither two upper arms, two clavicles "
    "nor a neck are mapped",
    "shoulders_on_hips": "its shoulders lie on its hips in the reference pose",
    "hips_along_up": "its two upper legs coincide, or lie in line with up, in the reference pose",
    "role_above_its_limb": "{role} is mapped to {bone!r}, which is an ancestor of the role "
    "that should carry it",
}


@dataclass(frozen=True, eq=False)
class Body:
    """csrc/skeleton/body.h explains the fields. Lengths are in the rig's units."""

    handle: object
    rest: Float64s  # (bones, 7) world poses
    frame: Float64s  # (4,)
    standing_shift: Float64s  # (3,)
    leg_length: float
    pelvis_height: float  # the hips joint above the floor, standing


class Landmarks(NamedTuple):
    """Of a body's normalised rest, in its world. csrc/skeleton/landmarks.h defines them."""

    earlier: Indices  # (roles,) the nearest role toward the chain's start that lies apart, or -1
    later: Indices  # the same toward its end
    extents: Float64s  # (roles, 3) from the joint to its tip, else to the mean of its children
    palms: Float64s  # (sides, 3) from the wrist to the knuckles, or zero


def find_landmarks(body: Body, least_legs: float) -> Landmarks:
    """Joints within `least_legs` of each other count as one."""
    earlier, later = np.empty((2, len(ROLES)), np.int32)
    found = Landmarks(earlier, later, np.empty((len(ROLES), 3)), np.empty((len(SIDES), 3)))
    _core.find_landmarks(body=body.handle, least=least_legs * body.leg_length, **found._asdict())
    return found


def rig_arguments(skeleton: Skeleton, roles: Mapping[str, str], pose: Floats) -> dict[str, Any]:
    """A skeleton with roles, as the core takes it."""
    bones = [skeleton.index[roles[role]] if role in roles else -1 for role in ROLES]
    return {
        "parents": skeleton.parents,
        "order": skeleton.order,
        "reference": np.ascontiguousarray(pose),
        "tips": skeleton.tips,
        "role_bones": np.array(bones, np.int32),
    }


def measure_body(
    skeleton: Skeleton,
    description: Description,
    preset: str = "default",
    label: str = "The rig",
    volumes: Volumes = _NO_VOLUMES,
    bare_hand_turn_deg: Sequence[float] = (0, 0, 0),
) -> Body:
    roles, hosts = description.roles, hosts_of(skeleton, description)
    try:
        handle, rest, frame, shift, *sizes = _core.create_body(
            **rig_arguments(skeleton, roles, seated(skeleton, description.reference, hosts)),
            hosts=hosts,
            volumes=volumes[:, None].view(np.float64),
            up=AXES[description.up].tolist(),
            forward=AXES[description.forward].tolist(),
            preset=preset,
            feet_swing_with_legs=description.traits.feet_swing_with_legs,
            bare_hand_turn=np.radians(bare_hand_turn_deg).tolist(),
        )
    except _core.Fault as error:
        kind, role = error.args
        fault = _FAULTS[kind].format(role=ROLES[role], bone=roles.get(ROLES[role]))
        raise MappingError(
            f"{label} cannot be retargeted: {fault}. Correct it with roles=, up= or reference=.",
            keywords=["roles", "up", "reference"],
        ) from None
    poses = np.frombuffer(rest).reshape(-1, POSE_WIDTH)
    return Body(handle, poses, np.frombuffer(frame), np.frombuffer(shift), *sizes)
