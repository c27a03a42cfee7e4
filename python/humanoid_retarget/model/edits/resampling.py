"""Clip.resample: the frame grid here, and the filter in csrc/edit/resample_kernel.c."""

import math

import numpy as np

from ... import _core
from ...base import backend
from ...base.arrays import Flags, Floats, check_pose_values
from ...base.errors import PoseError, RetargetError
from ..rig import Rig

# Files round their frame time, so a last frame that is this share of a step too late still counts.
_LATEST = 0.05
_MOST_NUMBERS = 2**33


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
    result = np.empty((math.floor(steps) + 1, *poses.shape[1:]), poses.dtype)
    try:
        _core.resample(
            source=poses, result=result, step=step, size=_size(rig), backend=backend.active
        )
    except _core.Fault:
        check_pose_values(poses, rig.names)
        raise PoseError(
            "The clip holds numbers too large or small to resample. Check its unit."
        ) from None
    if contacts is not None:
        contacts = contacts[np.floor(np.arange(len(result)) * step + 0.5).astype(np.intp)]
    return result, contacts


def _size(rig: Rig) -> float:
    """About a metre on a human, whatever its unit: the two longest bones below a root."""
    lengths = np.linalg.norm(rig.rest[rig.parents >= 0, :3], axis=1)
    return float(np.sort(lengths)[-2:].sum()) or 1 / rig.meters_per_unit
