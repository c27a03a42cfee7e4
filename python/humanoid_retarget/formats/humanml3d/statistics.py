"""The mean and the deviation that models normalise the features with."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Float64s, as_array
from ...base.errors import FormatError
from ...base.files import PathLike
from ...base.limits import Limits
from ...bodies.humanml3d import WIDTH
from ..numpy_files import finite_numbers, read_npy
from ..options import FeatureOptions


def statistics_of(
    options: FeatureOptions, limits: Limits, width: int = WIDTH
) -> tuple[Float64s, Float64s] | None:
    mean, std = options.get("mean"), options.get("std")
    if mean is None and std is None:
        return None
    if mean is None or std is None:
        raise FormatError(
            "mean= and std= go together. Pass both Mean.npy and Std.npy, or neither.",
            keywords=["mean", "std"],
        )
    deviation = _vector(std, "std", limits, width)
    if not (deviation > 0).all():
        column = deviation.argmin()
        raise FormatError(
            f"std is {deviation[column]:g} in column {column}, but must be positive. "
            "Check that mean= and std= are not swapped.",
            keywords=["mean", "std"],
        )
    return _vector(mean, "mean", limits, width), deviation


def _vector(source: PathLike | ArrayLike, what: str, limits: Limits, width: int) -> Float64s:
    is_path = isinstance(source, str | os.PathLike)
    array = read_npy(Path(source), limits) if is_path else as_array(source, what)  # type: ignore[arg-type]
    if array.squeeze().shape != (width,):
        raise FormatError(
            f"{what} has shape {array.shape}, but must be ({width},). "
            f"Pass the dataset's {what.title()}.npy, or the one that came with the model."
        )
    return finite_numbers(array.squeeze(), what).astype(np.float64)
