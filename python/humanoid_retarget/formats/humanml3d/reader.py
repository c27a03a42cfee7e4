"""Reads joints or features, and solves the rotations from the positions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Float64s, Floats
from ...base.errors import FormatError, PoseError, warn
from ...base.limits import Limits, check_limit
from ...bodies.humanml3d import CONTACTS, ENDING_KEY, FPS, WIDTH, bones_of, decode, ending
from ...bodies.positions import fit_clip, shape_remedy
from ...bodies.smpl import BODY_JOINTS
from ...bodies.sticks import SMPL_JOINT_COUNTS, smpl_sticks
from ...model.clip import Clip
from ...model.rig import description_of, skeleton_of
from ..contents import Contents, Motion, Take
from ..options import LoadOptions, limits_of
from ..smpl.shape import finite_numbers
from .statistics import statistics_of

_BYTES_PER_FRAME = 4096  # the float64 features, their positions and the poses
_KIT_SHAPES = ((251,), (21, 3))
_LIMBS = [3, 4, 6, 7]  # thighs and shins, among the bones
_LIMB_RANGE_M = (0.15, 0.7)
_NEAR_FLOOR = 0.25  # thigh lengths


def contents_of(array: NDArray[Any], path: object, options: LoadOptions) -> Contents:
    limits = limits_of(options)
    array, statistics = _frames(array, path, limits), statistics_of(options, limits)
    sticks = smpl_sticks(BODY_JOINTS if array.ndim == 2 else array.shape[1])
    check_limit(limits, "max_bones", len(sticks.names), path)
    if statistics and array.ndim != 2:
        raise FormatError(
            "holds positions, which are never normalised. Drop mean= and std=.",
            place=path,
            keywords=["mean", "std"],
        )
    try:
        if array.ndim == 2:
            mean, std = statistics or (0.0, 1.0)
            clip = clip_of_features(array.astype(np.float64) * std + mean, options, path)
        else:
            clip = _fitted(array, options, None)
    except PoseError as error:
        raise FormatError(str(error), place=path, keywords=error.keywords) from None
    if array.ndim == 3 and options.get("up") is None:
        _check_up(array.astype(np.float64), path)
    take = Take(None, lambda: Motion(clip.poses, clip.fps, clip.contacts, clip.info))
    return Contents(skeleton_of(clip.rig), [take], description=description_of(clip.rig))


def clip_of_features(features: Float64s, options: LoadOptions, place: object) -> Clip:
    """`features` are not normalised, or no longer."""
    positions = decode(features)
    clip = _fitted(positions, options, 1.0)
    clip.contacts = features[:, CONTACTS] > 0.5
    if (last_two := ending(features, positions)) is not None:
        clip.info[ENDING_KEY] = last_two.tolist()
    _check_proportions(positions, place, was_normalized=options.get("mean") is not None)
    return clip


def _fitted(positions: Floats, options: LoadOptions, unit: float | None) -> Clip:
    fps, up = options.get("fps") or FPS, options.get("up") or "+y"
    sticks, unit = smpl_sticks(positions.shape[1]), options.get("meters_per_unit") or unit
    return fit_clip(positions, sticks, fps, up, unit, keep_positions=True)


def _frames(array: NDArray[Any], path: object, limits: Limits) -> NDArray[Any]:
    """(frames, 263) or (frames, joints, 3), with at least one frame."""
    accepted = [(WIDTH,), *((count, 3) for count in SMPL_JOINT_COUNTS)]
    if array.shape[:1] == (1,) and array.shape[2:] in accepted:
        array = array[0]
    if array.shape[1:] not in accepted:
        raise FormatError(
            f"has shape {array.shape}, but HumanML3D is (frames, 22, 3) or "
            f"(frames, {WIDTH}). {_remedy(array.shape)}",
            place=path,
            keywords=["mean", "std"] if array.shape == (WIDTH,) else [],
        )
    if not len(array):
        raise FormatError("has no frames, so it holds no body. Export it again.", place=path)
    check_limit(limits, "max_bytes", len(array) * _BYTES_PER_FRAME, path)
    return finite_numbers(array, path)


def _remedy(shape: tuple[int, ...]) -> str:
    if shape == (WIDTH,):
        return "A Mean.npy or Std.npy goes to mean= or std= when a motion is loaded."
    if WIDTH in shape[:-1]:
        return f"For MDM's (samples, {WIDTH}, 1, frames), save array[i].squeeze().T."
    if shape[-1:] == (WIDTH,):
        return "For a batch, save one sample at a time: array[i]."
    if shape[1:] in _KIT_SHAPES:
        return "KIT-ML has other joints: pass its positions and their roles to from_positions()."
    if len(shape) > 2 and shape[-2:] != (3, 3) and (len(shape) == 4 or shape[1] == 3):
        return shape_remedy(shape)
    return (
        "For other joints use from_positions() with their roles; for rotations, from_rotations()."
    )


def _check_proportions(positions: Floats, place: object, *, was_normalized: bool) -> None:
    lengths = np.linalg.norm(bones_of(positions)[:, _LIMBS], axis=-1)
    if np.mean((_LIMB_RANGE_M[0] < lengths) & (lengths < _LIMB_RANGE_M[1])) < 0.9:
        remedy = "If it is not normalised, drop" if was_normalized else "If it is normalised, pass"
        warn(
            f"decodes to no human body. {remedy} mean= and std=.",
            place=place,
            keywords=["mean", "std"],
        )


def _check_up(positions: Floats, path: object) -> None:
    thigh = np.median(np.linalg.norm(bones_of(positions)[:, _LIMBS], axis=-1))
    _, low_y, low_z = np.abs(np.median(positions.min(axis=1), axis=0))
    if low_z < _NEAR_FLOOR * thigh < low_y and np.median(positions[:, 0, 2]) > 1.5 * thigh:
        warn(
            "is read as Y-up, but seems to stand on a Z-up floor. If so, pass up='+z'.",
            place=path,
            keywords=["up"],
        )
