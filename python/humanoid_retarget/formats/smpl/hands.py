"""The mean pose of the hands, which parameters with flat_hand_mean=False are relative to."""

import os
from pathlib import Path

import numpy as np

from ...base.arrays import Float64s
from ...base.errors import warn
from ...bodies.smpl import FINGER_OFFSETS
from ...skeleton.relaxed import RELAXED_CURL_DEG
from ..numpy_files import Archive, finite_numbers
from ..options import LoadOptions, limits_of

_KEYS = ("hands_meanl", "hands_meanr")
_WIDTH = 45


def hand_mean(options: LoadOptions, place: object) -> Float64s:
    """(90,) axis-angle numbers, the left hand's first."""
    model = options.get("body_model")
    if isinstance(model, str | os.PathLike) and Path(model).suffix.lower() == ".npz":
        with Archive(Path(model), limits_of(options)) as arrays:
            means = [finite_numbers(arrays[key], model).ravel() for key in _KEYS if key in arrays]
        if [len(mean) for mean in means] == [_WIDTH, _WIDTH]:
            return np.concatenate(means, dtype=np.float64)
    warn(
        "its hands are relative to the model's mean pose (flat_hand_mean=False), for which a "
        "relaxed curl stands in. For exact fingers, pass body_model= an .npz with 'hands_meanl'.",
        place=place,
        keywords=["body_model"],
    )
    left = np.concatenate([_curl(digit) for digit in FINGER_OFFSETS])
    return np.concatenate([left, left * [1, -1, -1]]).ravel()


def _curl(digit: str) -> Float64s:
    """Each joint of a left digit bends toward the palm, which faces down."""
    axes = np.cross(FINGER_OFFSETS[digit][1:], (0, -1, 0))
    angles = np.radians(RELAXED_CURL_DEG[digit])
    return np.asarray(axes * (angles / np.linalg.norm(axes, axis=1))[:, None])
