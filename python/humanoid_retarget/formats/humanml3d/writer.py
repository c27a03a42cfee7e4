"""Writes the 263 features, or the normalised joints that they are made from."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ...base import quaternions
from ...base.arrays import Float64s, as_array
from ...base.errors import FormatError, warn
from ...base.files import PathLike, replacing
from ...base.limits import Limits
from ...bodies.humanml3d import (
    ENDING_KEY,
    FPS,
    SAME_PLACE_M,
    WIDTH,
    bones_of,
    decode,
    encode,
    has_wide_hips,
    normalized,
    with_lengths,
)
from ...bodies.smpl import BODY_JOINTS, SMPL
from ...model.clip import Clip
from ...model.origins import Shape
from ...model.rig import Rig
from ..contents import NeededRig
from ..numpy_files import finite_numbers, read_npy
from ..options import SaveOptions
from ..smpl import writing
from ..smpl.shape import model_joints
from .statistics import statistics_of


def needed_rig(rig: Rig, options: SaveOptions) -> NeededRig | None:
    """A body model gives only the lengths of the bones, which are applied to the positions."""
    return writing.needed_rig(rig, {}, SMPL)


def timing(path: str) -> tuple[int, float]:
    return len(np.load(path, mmap_mode="r")), FPS


def write_features(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    mean, std = statistics_of(options, Limits()) or (0.0, 1.0)
    _save(path, (features_of(clips[0], options, path) - mean) / std)


def features_of(clip: Clip, options: SaveOptions, path: Path | None = None) -> Float64s:
    positions, frames = _prepared(clip, path, options)
    if has_wide_hips(positions[0]):
        warn(
            "The hips are wider than the shoulders, so the heading of HumanML3D's features points "
            "backward, as in the dataset's own code. Use a body model with usual proportions.",
            place=path,
        )
    return encode(positions)[: frames - 1]


def write_joints(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    positions, frames = _prepared(clips[0], path, options)
    _save(path, positions[:frames])


def _save(path: Path, array: Float64s) -> None:
    with replacing(path) as file:
        np.save(file, array.astype(np.float32))


def _prepared(clip: Clip, path: Path | None, options: SaveOptions) -> tuple[Float64s, int]:
    """The normalised positions, and how many of their frames are the clip's own."""
    body_model = options.get("body_model")
    joints = None if body_model is None else _skeleton_joints(body_model)
    own = _positions(clip, path)
    positions = _with_ending(own, clip)
    if joints is not None:
        positions = with_lengths(positions, np.linalg.norm(bones_of(joints), axis=-1))
    return normalized(positions), len(own)


def _positions(clip: Clip, path: Path | None) -> Float64s:
    """Y-up, in metres, at the dataset's rate."""
    if len(clip) > 1 and clip.fps != FPS:
        clip = clip.resample(FPS)
    if len(clip) < 2:
        raise FormatError(
            f"HumanML3D stores the steps between frames, so it needs at least two frames "
            f"at {FPS:g} fps. Use a longer clip, or another format.",
            place=path,
        )
    world = clip.rig.world(clip.poses.astype(np.float64))
    positions = (
        world[:, writing.joint_bones(clip.rig, BODY_JOINTS, SMPL), :3] * clip.rig.meters_per_unit
    )
    return quaternions.rotate(writing.turn_upright(clip.rig, "+y"), positions)


def _with_ending(positions: Float64s, clip: Clip) -> Float64s:
    """A decoded clip lacks its file's last frame, which had a say in the heading and the floor."""
    ending = np.array(clip.info.get(ENDING_KEY, ()), np.float64)
    if (
        ending.shape != (2, BODY_JOINTS, 3)
        or np.abs(ending[0] - positions[-1]).max() > SAME_PLACE_M
    ):
        return positions
    return np.concatenate([positions, ending[1:]])


def _skeleton_joints(body_model: PathLike | ArrayLike) -> Float64s:
    """Besides a body model, any file of the dataset serves: all share one skeleton."""
    if not isinstance(body_model, str | os.PathLike):
        body_model = as_array(body_model, "body_model")
    elif Path(body_model).suffix.lower() == ".npy":
        body_model = read_npy(Path(body_model), Limits())
    if isinstance(body_model, np.ndarray) and body_model.size:
        if body_model.shape[1:] == (WIDTH,):
            body_model = decode(finite_numbers(body_model[:1], "body_model").astype(np.float64))
        if body_model.ndim == 3:
            body_model = body_model[0]
    return model_joints(body_model, Shape(), Limits())
