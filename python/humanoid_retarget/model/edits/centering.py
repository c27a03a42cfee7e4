"""Clip.centered: one turn about the vertical and one move along the floor."""

import math

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, Floats, check_pose_values
from ...base.axes import AXES
from ..rig import Rig, body_of

_LEVEL_ENOUGH = 0.3  # the hip line's horizontal share; under it, the body lies on its side


def centered(rig: Rig, poses: Floats) -> Floats:
    body_of(rig)
    result = np.array(poses, order="C")
    if len(poses) == 0:
        return result
    check_pose_values(poses[:1], rig.names)
    first = rig.world(poses[0].astype(np.float64)).astype(np.float64)
    up, hips = AXES[rig.up], first[rig.index("hips"), :3]
    turn = quaternions.from_rotation_vector(-_heading(rig, first) * up)
    roots = np.flatnonzero(rig.parents < 0)
    start = hips - (hips @ up) * up
    result[:, roots, :3] = quaternions.rotate(turn, poses[:, roots, :3] - start)
    result[:, roots, 3:] = quaternions.multiply(turn, poses[:, roots, 3:])
    return result


def _heading(rig: Rig, world: Float64s) -> float:
    """The angle from the rig's forward axis to where the pelvis faces."""
    up, forward = AXES[rig.up], AXES[rig.forward]
    across = world[rig.index("left_upper_leg"), :3] - world[rig.index("right_upper_leg"), :3]
    facing = np.cross(quaternions.normalize(across), up)
    if np.linalg.norm(facing) < _LEVEL_ENOUGH:
        hips = rig.index("hips")
        own_forward = quaternions.rotate(quaternions.inverse(body_of(rig).rest[hips, 3:]), forward)
        facing = quaternions.rotate(world[hips, 3:], own_forward)
    return math.atan2(facing @ np.cross(up, forward), facing @ forward)
