"""The careful way into the kernel: converts what can be converted, and words what is wrong."""

import operator
from typing import Any

import numpy as np

from .. import _core
from ..base import backend
from ..base.arrays import POSE_WIDTH, Float32s, Floats, as_array, as_poses, bad_pose_error
from ..base.errors import PoseError, RetargetError
from ..model.rig import Rig

_MOST_THREADS = 1024


def solve_checked(
    plan: object, source: Rig, target: Rig, values: object, out: Any, threads: Any
) -> Float32s:
    poses = as_poses(values, len(source.names))
    shape = (*poses.shape[:-2], len(target.names), POSE_WIDTH)
    buffer = None if out is None else _checked_out(out, shape, poses)
    threads = _checked_threads(threads)
    try:
        result = _core.solve(
            plan=plan,
            poses=poses,
            out=buffer,
            threads=threads,
            known_apart=True,
            backend=backend.active,
        )
    except _core.Fault as fault:
        _, frame, bone = fault.args
        index = tuple(map(int, np.unravel_index(frame, poses.shape[:-2] or 1)))[: poses.ndim - 2]
        place = (
            f"{index[-1]} of batch item {', '.join(map(str, index[:-1]))}" if index[1:] else frame
        )
        raise bad_pose_error(poses[index][bone], place, source.names[bone]) from None
    return result if out is None else out


def _checked_out(out: object, shape: tuple[int, ...], poses: Floats) -> Float32s:
    remedy = f"Pass np.empty({shape}, np.float32), or leave out= away."
    if not hasattr(out, "__dlpack__"):
        raise PoseError(f"out is a {type(out).__name__}, but must be an array. {remedy}")
    buffer = as_array(out, "out")
    if buffer.shape != shape or buffer.dtype != np.float32:
        raise PoseError(
            f"out has shape {buffer.shape} and dtype {buffer.dtype}, "
            f"but the result is float32 of shape {shape}. {remedy}"
        )
    if not buffer.flags.writeable and np.may_share_memory(buffer, view := np.asarray(out)):
        buffer = view  # older NumPy makes every DLPack view read-only
    if not buffer.flags.writeable:
        raise PoseError(f"out is read-only. {remedy}")
    if buffer.size and any(n > 1 and s == 0 for n, s in zip(shape, buffer.strides, strict=True)):
        raise PoseError(f"out is broadcast, so its elements overlap each other. {remedy}")
    if np.shares_memory(buffer, poses):
        raise PoseError(f"out overlaps the input in memory. {remedy}")
    return buffer


def _checked_threads(threads: Any) -> int | None:
    if threads is None:
        return None
    if not hasattr(threads, "__index__") or isinstance(threads, bool) or threads < 1:
        raise RetargetError(
            f"threads must be a whole number from 1, or None for automatic, not {threads!r}."
        )
    return min(operator.index(threads), _MOST_THREADS)
