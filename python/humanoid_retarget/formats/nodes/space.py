"""The axes and the unit of a new scene."""

from ...base import quaternions
from ...base.arrays import Floats
from ...base.axes import character_frame, turn_roots, usual_forward
from ...model.rig import Rig


def to_y_up(rig: Rig, poses: Floats, meters_per_unit: float = 1.0) -> Floats:
    if rig.up == "+y" and rig.meters_per_unit == meters_per_unit:
        return poses
    turn = quaternions.inverse(character_frame(rig.up, usual_forward(rig.up)))
    converted = poses.copy()
    converted[..., :3] *= rig.meters_per_unit / meters_per_unit
    turn_roots(converted, rig.parents < 0, turn)
    return converted
