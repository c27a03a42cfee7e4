"""Filters over time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ... import _core
from ...base import backend
from ...base.arrays import Float32s, Floats


def smooth_rows(
    rows: Float32s, cycles_per_frame: float, order: int, weights: Float32s | None = None
) -> None:
    """Halves that frequency in each column of (frames, columns), in place."""
    stiffness = min((2 * math.sin(math.pi * min(cycles_per_frame, 0.5))) ** (-2 * order), 1e11)
    _core.smooth_rows(
        rows=rows, weights=weights, order=order, stiffness=stiffness, backend=backend.active
    )


def smoothed(
    tracks: Floats, cycles_per_frame: float, order: int, weights: Float32s | None = None
) -> Float32s:
    """Frames of little weight are bridged."""
    rows = np.array(np.atleast_2d(tracks).T, np.float32, order="C")
    weights = None if weights is None else (weights + 1e-4).astype(np.float32)
    smooth_rows(rows, cycles_per_frame, order, weights)
    return np.ascontiguousarray(rows.T).reshape(tracks.shape)


def widened(track: Float32s, radius: int, pick: np.ufunc) -> Float32s:
    """The least or the greatest value within so many frames."""
    radius = min(radius, len(track))
    wide = np.concatenate([track[:1].repeat(radius), track, track[-1:].repeat(radius)])
    covered = 1
    while (more := min(covered, 2 * radius + 1 - covered)) > 0:
        wide, covered = pick(wide[more:], wide[:-more]), covered + more
    return wide


def faded(values: ArrayLike, full: float, none: float) -> Float32s:
    """1 at `full`, 0 at `none`, and linear between."""
    return np.asarray(np.clip((np.asarray(values) - none) * (1 / (full - none)), 0, 1), np.float32)
