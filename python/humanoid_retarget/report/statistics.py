"""Mean, quantile, maximum and worst frame of series."""

import numpy as np

from .. import _core
from ..base import backend
from ..base.arrays import Float64s, Floats

MEAN, QUANTILE, MAXIMUM, WORST_FRAME = _core.MEAN, _core.QUANTILE, _core.MAXIMUM, _core.WORST_FRAME


def summarize(series: Floats, share: float = 0.95) -> Float64s:
    """(..., 4) figures for (..., frames) values; there must be a frame."""
    rows = np.ascontiguousarray(series, np.float32).reshape(-1, series.shape[-1])
    figures = np.empty((len(rows), _core.FIGURES))
    _core.summarize_series(series=rows, share=share, figures=figures, backend=backend.active)
    return figures.reshape(*series.shape[:-1], _core.FIGURES)


def median(values: Floats) -> Floats:
    """Along the first axis. On a few hundred values, np.median takes several times as long."""
    ordered = np.sort(values, axis=0)
    return np.asarray((ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2)


def quantile(values: Floats, share: float) -> float:
    return float(summarize(values, share)[QUANTILE])
