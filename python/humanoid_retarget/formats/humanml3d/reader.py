"""Reads the 263 features, and solves the rotations from their positions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Float64s, Floats
from ...base.errors import FormatError, warn
from ...base.limits import Limits, check_limit
from ...bodies.humanml3d import CONTACTS, ENDING_KEY, FPS, WIDTH, bones_of, decode, ending
from ...bodies.positions import Fitting, shape_remedy
from ...model.clip import Clip
from ..contents import Contents
from ..keypoints import contents_of_clip, fitted
from ..numpy_files import finite_numbers
from ..options import LoadOptions, limits_of
from .statistics import statistics_of

_BYTES_PER_FRAME = 4096  # the float64 features, their positions and the poses
_KIT_WIDTH = 251
_LIMBS = [3, 4, 6, 7]  # thighs and shins, among the bones
_LIMB_RANGE_M = (0.15, 0.7)


def contents_of(array: NDArray[Any], path: object, options: LoadOptions) -> Contents:
    limits = limits_of(options)
    array = _frames(array, path, limits)
    mean, std = statistics_of(options, limits) or (0.0, 1.0)
    clip = clip_of_features(array.astype(np.float64) * std + mean, options, path)
    return contents_of_clip(clip, path, options)


def clip_of_features(features: Float64s, options: LoadOptions, place: object) -> Clip:
    """`features` are not normalised, or no longer."""
    positions = decode(features)
    fps, up = options.get("fps") or FPS, options.get("up") or "+y"
    unit, mirrored = options.get("meters_per_unit") or 1.0, bool(options.get("mirrored"))
    how = Fitting(fps, up, unit, mirrored, keep_positions=True, place=place)
    clip = fitted(positions, "smpl", how)
    clip.contacts = features[:, CONTACTS] > 0.5
    if (last_two := ending(features, positions)) is not None:
        clip.info[ENDING_KEY] = last_two.tolist()
    _check_proportions(positions, place, was_normalized=options.get("mean") is not None)
    return clip


def _frames(array: NDArray[Any], path: object, limits: Limits) -> NDArray[Any]:
    """(frames, 263), with at least one frame."""
    if array.shape[:1] == (1,) and array.shape[2:] == (WIDTH,):
        array = array[0]
    if array.shape[1:] != (WIDTH,):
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
    if shape[1:] == (_KIT_WIDTH,):
        return "For KIT-ML, load its new_joints file, or pass its positions to from_positions()."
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
