"""The .npz files that mjlab and Isaac Lab's AMP train on: every joint's and body's state."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...base import quaternions
from ...base.arrays import Float32s, Float64s
from ...base.errors import warn
from ...base.quaternions import WXYZ, XYZW
from ...model.clip import Clip
from ...model.robots.angles import columns_of
from ...skeleton.mechanism import Joint
from ..numpy_files import write_npz
from ..options import SaveOptions
from .motion import rows_of

_MJLAB_FPS = 50
_MJLAB_BODIES = ("body_pos_w", "body_quat_w", "body_lin_vel_w", "body_ang_vel_w")
_AMP_BODIES = ("positions", "rotations", "linear_velocities", "angular_velocities")


def write_mjlab(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    (clip,) = clips
    _, values, speeds = zip(*_joints(clip), strict=True)
    arrays: dict[str, Any] = {
        "fps": [clip.fps],
        "joint_pos": np.hstack(values, dtype=np.float32),
        "joint_vel": np.hstack(speeds, dtype=np.float32),
    }
    write_npz(path, arrays | dict(zip(_MJLAB_BODIES, _bodies(clip, "wxyz"), strict=True)))
    if round(clip.fps) != _MJLAB_FPS:
        warn(
            f"mjlab plays one frame each control step, usually {_MJLAB_FPS} a second, but this "
            f"clip has {clip.fps:g} fps. To match, use clip.resample(50) or --fps 50.",
            place=path,
        )


def write_amp(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    """A ball joint is three of its degrees of freedom, which hold a rotation vector."""
    (clip,) = clips
    joints, values, speeds = zip(*_joints(clip), strict=True)
    ends = {"hinge": [""], "slide": [""], "ball": ["_x", "_y", "_z"]}
    values = tuple(v if v.shape[1] == 1 else _rotation_vectors(v[:, XYZW]) for v in values)
    bodies = _bodies(clip, options.get("quaternion_order") or "wxyz")
    arrays: dict[str, Any] = {
        "fps": clip.fps,
        "dof_names": [joint.name + end for joint in joints for end in ends[joint.kind]],
        "body_names": clip.rig.names,
        "dof_positions": np.hstack(values, dtype=np.float32),
        "dof_velocities": np.hstack(speeds, dtype=np.float32),
        **{f"body_{key}": array for key, array in zip(_AMP_BODIES, bodies, strict=True)},
    }
    write_npz(path, arrays)


def _joints(clip: Clip) -> Iterator[tuple[Joint, Float64s, Float64s]]:
    """Each with its columns of MuJoCo's qpos and qvel."""
    parts = np.hsplit(rows_of(clip), columns_of(clip.rig)[:-1])[1:]
    for joint, values in zip(clip.rig.joints, parts, strict=True):
        if joint.kind == "ball":
            turns = values[:, XYZW]
            spins = quaternions.rotate(quaternions.inverse(turns), _spins(turns, clip.fps))
            yield joint, values, spins
        else:
            yield joint, values, _speeds(values, clip.fps)


def _bodies(clip: Clip, order: str) -> list[Float32s]:
    """The places and rotations of the bodies' frames, and their rates, all in the world."""
    world = np.asarray(clip.rig.world(clip.poses.astype(np.float64)), np.float64)
    places, turns = world[..., :3], world[..., 3:]
    ordered = turns[..., WXYZ] if order == "wxyz" else turns
    states = places, ordered, _speeds(places, clip.fps), _spins(turns, clip.fps)
    return [state.astype(np.float32) for state in states]


def _speeds(values: Float64s, fps: float) -> Float64s:
    return np.gradient(values, 1 / fps, axis=0) if len(values) > 1 else np.zeros_like(values)


def _spins(turns: Float64s, fps: float) -> Float64s:
    """By central differences, and one-sided ones at the ends, as `_speeds`."""
    frames = np.arange(len(turns))
    before, after = np.maximum(frames - 1, 0), np.minimum(frames + 1, len(turns) - 1)
    steps = _rotation_vectors(
        quaternions.multiply(turns[after], quaternions.inverse(turns[before]))
    )
    return np.asarray((steps.T * fps / np.maximum(after - before, 1)).T)


def _rotation_vectors(turns: Float64s) -> Float64s:
    angles = np.copysign(quaternions.angle(turns), turns[..., 3])
    return quaternions.normalize(turns[..., :3]) * angles[..., None]
