"""The whole clip's measures, in real units of the result's body."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Float32s
from .comparison import Comparison
from .findings import own_flips
from .pairing import Pairing
from .travel import Travel


class Total(NamedTuple):
    label: str
    unit: str
    series: Float32s  # (frames,) or (2, frames); times `scale`, it is in `unit`
    scale: float
    counted: Flags | None = None  # the values that count, if not all


def totals(travel: Travel, leg_meters: float, fps: float) -> dict[str, Total]:
    cm, planted = 100 * leg_meters, travel.planted
    slide, jerk = np.maximum(travel.slide, 0), np.maximum(travel.jerks[1] - travel.jerks[0], 0)
    return {
        "foot_slide_cm_s": Total("Added foot slide", "cm/s", slide, cm * fps, planted),
        "floating_cm": Total("Floating", "cm", travel.floating, cm, travel.touching),
        "penetration_cm": Total("Floor penetration", "cm", np.maximum(*travel.penetration), cm),
        "added_jerk_m_s3": Total("Added jerk", "m/s³", jerk, leg_meters * fps**3),
        "drift_cm": Total("Path drift", "cm", travel.drift, cm),
    }


def mean_of(total: Total) -> float:
    """A series is zero wherever it does not count."""
    count = total.series.size if total.counted is None else np.count_nonzero(total.counted)
    return float(total.series.sum()) * total.scale / max(int(count), 1)


def count_flips(pairing: Pairing, compared: Comparison) -> int:
    rows = np.flatnonzero(compared.flip_counts).tolist()
    return sum(int(own_flips(pairing, compared, row).sum()) for row in rows)
