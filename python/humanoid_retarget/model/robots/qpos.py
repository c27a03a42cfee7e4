"""as_qpos and from_qpos: between a robot's clip and MuJoCo's vector of joint values."""

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Float64s, as_array, check_pose_values, settle_signs
from ...base.errors import PoseError, RetargetError
from ..clip import Clip, checked_clip
from ..rig import Rig, checked_rig, label_of
from .angles import columns_of, poses_of, qpos_of


def as_qpos(clip: Clip) -> Float64s:
    """(frames, nq) as MuJoCo orders it with a free root: position, wxyz, then `rig.joints`.

    A ball joint takes four columns, wxyz. What no joint can do is left out.
    """
    checked_clip(clip)
    rig = _robot(clip.rig)
    check_pose_values(clip.poses, rig.names)
    return qpos_of(rig, clip.poses)


def from_qpos(qpos: ArrayLike, rig: Rig, *, fps: float) -> Clip:
    """The clip of a robot's (frames, nq) joint values, ordered as `as_qpos` gives them."""
    values = as_array(qpos, "qpos")
    width = columns_of(_robot(rig))[-1]
    if values.ndim != 2 or values.shape[1] != width or values.dtype.kind not in "fiu":
        raise PoseError(
            f"qpos has shape {values.shape} and dtype {values.dtype}, but {label_of(rig)} needs "
            f"(frames, {width}) numbers: a position, a wxyz rotation, and its {len(rig.joints)} "
            "joints. Check that this is the robot that the motion was made for."
        )
    if not np.isfinite(values).all():
        frame, column = np.argwhere(~np.isfinite(values))[0]
        raise PoseError(
            f"Frame {frame} of qpos is not finite in column {column}. Repair or cut it."
        )
    poses = poses_of(rig, values)
    check_pose_values(poses, rig.names)
    settle_signs(poses)
    return Clip(rig, poses, fps)


def _robot(rig: Rig) -> Rig:
    if not checked_rig(rig).joints:
        raise RetargetError(
            f"{label_of(rig)} is no robot, so it has no joint values. Put the motion onto one "
            'first, as in retarget(clip, "robot.xml").'
        )
    return rig
