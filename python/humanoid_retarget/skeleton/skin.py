"""Skin: a small, even sample of a character's surface."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Float64s, Indices

MOST_POINTS = 4096
_CELLS = 64  # along the character; a cell keeps one vertex, so that detail counts for nothing
_STEPS = 256  # of a cell, to which a point is rounded
_LARGEST = np.iinfo(np.int16).max


@dataclass(frozen=True)
class Skin:
    """Compares by value."""

    step: float  # in the rig's units
    packed: bytes  # `rows`

    @property
    def rows(self) -> NDArray[np.int16]:
        """(points, 4): a bone, and a place in steps."""
        return np.frombuffer(self.packed, "<i2").reshape(-1, 4)

    @property
    def bones(self) -> Indices:
        """(points,): the bone that moves each point most."""
        return self.rows[:, 0].astype(np.int32)

    @property
    def points(self) -> Float64s:
        """(points, 3), each in the frame of its bone."""
        return self.rows[:, 1:].astype(np.float64) * self.step

    def shares(self, bone_count: int) -> Float64s:
        """(bones,): about how much of the surface each bone moves most. They add up to one."""
        return np.bincount(self.bones, minlength=bone_count) / len(self.rows)


def thinned(bones: NDArray[np.integer], points: Float64s, size: float) -> Skin | None:
    """From vertices in the frames of their `bones`, on a character about `size` long."""
    step = float(np.float32(size / (_CELLS * _STEPS)))
    with np.errstate(all="ignore"):
        rows = np.column_stack([bones, np.rint(points / step)])
    rows = rows[(np.abs(rows) <= _LARGEST).all(axis=1)].astype("<i2")
    if not len(rows):
        return None
    rows = rows[np.argsort(-_from_middles(rows), kind="stable")]
    cells = rows // np.array([1, _STEPS, _STEPS, _STEPS], "<i2")
    kept = np.unique(cells.view("<i8"), return_index=True)[1]
    if len(kept) > MOST_POINTS:
        kept = kept[np.linspace(0, len(kept) - 1, MOST_POINTS).astype(int)]
    return Skin(step, rows[kept].tobytes())


def _from_middles(rows: NDArray[np.int16]) -> Float64s:
    """Squared distances from the middle of each bone's points. A cell keeps its outermost one."""
    bones, squares = rows[:, 0].astype(np.intp), np.zeros(len(rows))
    counts = np.maximum(np.bincount(bones), 1)
    for column in rows.T[1:]:
        squares += (column - (np.bincount(bones, column) / counts)[bones]) ** 2
    return squares
