"""Clip.resample: the frame grid here, and the filter in csrc/edit/resample_kernel.c."""

import math

import numpy as np

from ... import _core
from ...base import backend
from ...base.arrays import POSE_WIDTH, Flags, Floats, check_pose_values
from ...base.errors import PoseError, RetargetError
from ...base.quaternions import WXYZ, XYZW
from ..rig import Rig
from ..robots.angles import columns_of, poses_of, qpos_of, unwrapped
from ..robots.obeying import legal

# Files round their frame time, so a last frame that is this share of a step too late still counts.
_LATEST = 0.05
_MOST_NUMBERS = 2**33
_NO_CUT = 2**-10  # joint values pass the filter as lengths, too small to be taken for a teleport


def resampled(
    rig: Rig, poses: Floats, contacts: Flags | None, old_fps: float, fps: float
) -> tuple[Floats, Flags | None]:
    if fps == old_fps or len(poses) < 2:
        return poses.copy(), None if contacts is None else contacts.copy()
    step = old_fps / fps
    steps = (len(poses) - 1 + _LATEST * min(step, 1)) * fps / old_fps
    if steps * poses[0].size > _MOST_NUMBERS or step == math.inf:
        raise RetargetError(
            f"Resampling {len(poses)} frames from {old_fps:g} to {fps:g} fps would give "
            f"{steps:.3g} frames. Check both rates."
        )
    frames = math.floor(steps) + 1
    if contacts is not None:
        contacts = contacts[np.floor(np.arange(frames) * step + 0.5).astype(np.intp)]
    if rig.joints:
        return _by_joint(rig, poses, frames, old_fps, fps), contacts
    return _filtered(rig, poses, frames, step), contacts


def _by_joint(rig: Rig, poses: Floats, frames: int, old_fps: float, fps: float) -> Floats:
    """Between two poses, several hinges in one body would not take the short way in their angles.

    No joint overshoots the values that it had, or the speed that the fastest had.
    """
    check_pose_values(poses, rig.names)
    old, starts = unwrapped(rig, qpos_of(rig, poses)), np.array(columns_of(rig)[:-1])
    is_ball = np.array([joint.kind == "ball" for joint in rig.joints])
    single, turns = starts[~is_ball], np.r_[3, starts[is_ball]][:, None] + np.arange(4)
    # As bones: the root and the balls, and then one for each other joint.
    packed = np.zeros((len(old), len(turns) + len(single), POSE_WIDTH))
    packed[:, 0, :3], packed[..., -1] = old[:, :3], 1
    packed[:, : len(turns), 3:] = old[:, turns[:, XYZW]]
    packed[:, len(turns) :, 0] = old[:, single] * _NO_CUT
    packed = _filtered(rig, packed, frames, old_fps / fps).astype(np.float64, copy=False)
    new, old = np.empty((frames, old.shape[1])), old[:, single]
    new[:, :3], new[:, turns] = packed[:, 0, :3], packed[:, : len(turns), 3:][..., WXYZ]
    new[:, single] = np.clip(packed[:, len(turns) :, 0] / _NO_CUT, old.min(axis=0), old.max(axis=0))
    fastest = abs(np.diff(old, axis=0)).max(initial=0) * old_fps
    return poses_of(rig, legal(rig, new, fps, fastest)).astype(poses.dtype)


def _filtered(rig: Rig, poses: Floats, frames: int, step: float) -> Floats:
    result = np.empty((frames, *poses.shape[1:]), poses.dtype)
    try:
        _core.resample(
            source=poses, result=result, step=step, size=_size(rig), backend=backend.active
        )
    except _core.Fault:
        check_pose_values(poses, rig.names)
        raise PoseError(
            "The clip holds numbers too large or small to resample. Check its unit."
        ) from None
    return result


def _size(rig: Rig) -> float:
    """About a metre on a human, whatever its unit: the two longest bones below a root."""
    lengths = np.linalg.norm(rig.rest[rig.parents >= 0, :3], axis=1)
    return float(np.sort(lengths)[-2:].sum()) or 1 / rig.meters_per_unit
