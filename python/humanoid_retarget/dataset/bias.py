"""Compares the source folders of a run, so that one with worse clips stands out."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..base.arrays import Float64s


class _Column(NamedTuple):
    head: str
    negligible: float  # a smaller difference between folders means nothing


_COLUMNS = {
    "findings": _Column("findings", 0.25),
    "skate_cm_s": _Column("skate cm/s", 4.0),
    "jitter_cm": _Column("jitter cm", 0.15),
    "floor_tilt_deg": _Column("tilt deg", 1.5),
    "hand_depth_cm": _Column("hand cm", 2.0),
    "limb_error_mean_deg": _Column("limbs deg", 2.0),
}
_STANDS_OUT = 2.0  # times the median folder's mean, beyond what is negligible
_MOST_SHOWN = 8


class FolderFigures:
    def __init__(self) -> None:
        self._sums: dict[str, Float64s] = {}  # the number of clips, and then each column

    def add(self, source: str, quality: Mapping[str, float]) -> None:
        """A row of an earlier release lacks some figures, and is left out."""
        if quality.keys() >= _COLUMNS.keys():
            sums = self._sums.setdefault(os.path.dirname(source), np.zeros(1 + len(_COLUMNS)))
            sums += [1, *(quality[key] for key in _COLUMNS)]

    def lines(self) -> Iterator[str]:
        if len(self._sums) < 2:
            return
        folders, sums = list(self._sums), np.array(list(self._sums.values()))
        means = sums[:, 1:] / sums[:, :1]
        usual = np.sort(means, axis=0)[(len(means) - 1) // 2]
        excess = means / (_STANDS_OUT * usual + [each.negligible for each in _COLUMNS.values()])
        shared = os.path.commonpath(folders)
        yield "Means by source folder; * marks what stands out:"
        yield "    clips" + "".join(f"{each.head:>11} " for each in _COLUMNS.values()) + " folder"
        for row in np.argsort(-excess.max(axis=1), kind="stable")[:_MOST_SHOWN]:
            cells = (
                f"{mean:11.2f}{' *'[int(over > 1)]}"
                for mean, over in zip(means[row], excess[row], strict=True)
            )
            name = os.path.relpath(folders[row], shared)
            yield f"{sums[row, 0]:9,.0f}{''.join(cells)} {name}"
        if len(folders) > _MOST_SHOWN:
            yield f"  ... and {len(folders) - _MOST_SHOWN:,} more folders, which stand out less"
