"""Mean, quantile, maximum and worst frame of series."""

import numpy as np

from .. import _core
from ..base import backend
from ..base.arrays import Float64s, Floats

MEAN, QUANTILE, MAXIMUM, WORST_FRAME = range(4)


def summarize(series: Floats, share: float = 0.95) -> Float64s:
    """(..., 4) figures for (..., frames) values; there must be a frame."""
    rows = np.ascontiguousarray(series, np.float32).reshape(-1, series.shape[-1])
    figures = np.empty((len(rows), 4))
    _core.summarize_series(rows, share, figures, backend.active)
    return figures.reshape(*series.shape[:-1], 4)


def quantile(values: Floats, share: float) -> float:
    return float(summarize(values, share)[QUANTILE])
