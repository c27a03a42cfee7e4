"""The nearest poses that a robot's joints allow, for after an edit that knows nothing of them."""

import math

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, Floats
from ..rig import Rig
from .angles import columns_of, poses_of, qpos_of, unwrapped

_MARGIN = 0.999  # of a top speed, against rounding


def obeying(rig: Rig, poses: Floats, fps: float) -> Floats:
    """Within the ranges and the top speeds, and with each follower at its leader's value."""
    qpos = unwrapped(rig, qpos_of(rig, poses))
    return poses_of(rig, legal(rig, qpos, fps)).astype(poses.dtype)


def legal(rig: Rig, qpos: Float64s, fps: float, fastest: float = math.inf) -> Float64s:
    """The same for joint values, in place. `fastest` is a top speed for all joints."""
    columns = columns_of(rig)
    pairs = zip(rig.joints, columns, strict=False)
    for joint, column in sorted(pairs, key=lambda pair: bool(pair[0].follows)):
        if joint.kind == "ball":
            qpos[:, column : column + 4] = _in_cone(qpos[:, column : column + 4], joint.range[1])
            continue
        values = qpos[:, column]
        if joint.follows:
            leader, offset, factor = joint.follows
            values = offset + factor * qpos[:, columns[leader]]
        step = min(_MARGIN * joint.speed, fastest) / fps
        qpos[:, column] = _slowed(np.clip(values, *joint.range), step)
    return qpos


def _in_cone(wxyz: Float64s, widest: float) -> Float64s:
    turn = wxyz * np.copysign(1, wxyz[:, :1])
    half = np.minimum(np.arccos(np.minimum(turn[:, :1], 1)), widest / 2)
    return np.hstack([np.cos(half), quaternions.normalize(turn[:, 1:]) * np.sin(half)])


def _slowed(values: Float64s, step: float) -> Float64s:
    """Midway between the nearest slow curves above and below, so it is neither early nor late."""
    if abs(np.diff(values)).max(initial=0) <= step:
        return values
    return (_slow_below(values, step) - _slow_below(-values, step)) / 2


def _slow_below(values: Float64s, step: float) -> Float64s:
    ramp = step * np.arange(len(values))
    forward = np.minimum.accumulate(values - ramp) + ramp
    return np.asarray(np.minimum.accumulate((forward + ramp)[::-1])[::-1] - ramp)
