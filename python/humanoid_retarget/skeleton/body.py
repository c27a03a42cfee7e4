"""Body: the C core's view of a humanoid rig, with its normalised rest and its measures."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from ..base.arrays import POSE_WIDTH, Float64s, Indices
from ..base.axes import AXES
from ..base.errors import MappingError
from .description import Description
from .hierarchy import Skeleton
from .roles import ROLES

# By hr_body_status.
_FAULTS = {
    2: "no bone has the role hips",
    3: "left_upper_leg and right_upper_leg are not both mapped",
    4: "it has no shoulder line: neither two upper arms, two clavicles nor a neck are mapped",
    5: "its shoulders lie on its hips in the reference pose",
    6: "its two upper legs coincide, or lie in line with up, in the reference pose",
    7: "{role} is mapped to {bone!r}, which is an ancestor of the role that should carry it",
}


@dataclass(frozen=True, eq=False)
class Body:
    """csrc/skeleton/body.h explains the fields. Lengths are in the rig's units."""

    handle: object
    rest: Float64s  # (bones, 7) world poses
    carrier: Indices  # (bones,)
    frame: Float64s  # (4,)
    standing_shift: Float64s  # (3,)
    leg_length: float
    standing_height: float


def measure_body(
    skeleton: Skeleton, description: Description, preset: str = "default", label: str = "The rig"
) -> Body:
    roles = description.roles
    bones = [skeleton.index[roles[role]] if role in roles else -1 for role in ROLES]
    handle = _core.create_body(
        skeleton.parents,
        skeleton.order,
        np.ascontiguousarray(description.reference),
        skeleton.tips,
        np.array(bones, np.int32),
        AXES[description.up].tolist(),
        AXES[description.forward].tolist(),
        description.traits.feet_swing_with_legs,
        preset == "classic",
    )
    if isinstance(handle, tuple):
        status, role = handle
        fault = _FAULTS[status].format(role=ROLES[role], bone=roles.get(ROLES[role]))
        raise MappingError(
            f"{label} cannot be retargeted: {fault}. Correct it with roles=, up= or reference=.",
            keywords=["roles", "up", "reference"],
        )
    rest, carrier, frame, shift, leg_length, standing_height = _core.body_facts(handle)
    return Body(
        handle,
        np.frombuffer(rest).reshape(-1, POSE_WIDTH),
        np.frombuffer(carrier, np.int32),
        np.frombuffer(frame),
        np.frombuffer(shift),
        leg_length,
        standing_height,
    )
