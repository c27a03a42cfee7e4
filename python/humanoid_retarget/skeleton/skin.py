"""Skin: a small, even sample of a character's surface."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Float64s, Floats, Indices

MOST_POINTS = 4096
_CELLS = 64  # along the character; a cell keeps one vertex, so that detail counts for nothing
_STEPS = 256  # of a cell, to which a point is rounded
_LARGEST = np.iinfo(np.int16).max


@dataclass(frozen=True)
class Skin:
    """Compares by value."""

    step: float  # in the rig's units
    packed: bytes  # `rows`
    laden: tuple[int, ...] = ()  # the bones that also carry a rigid mesh, which is left out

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


def thinned(
    bones: NDArray[np.integer], points: Floats, size: float, laden: tuple[int, ...] = ()
) -> Skin | None:
    """From vertices in the frames of their `bones`, on a character about `size` long."""
    step = float(np.float32(size / (_CELLS * _STEPS)))
    with np.errstate(all="ignore"):
        table = np.vstack([bones, np.rint(points.T / step)], dtype=np.float32)
    table = table.compress(np.abs(table).max(axis=0) <= _LARGEST, axis=1).astype(np.int64)
    if not (count := table.shape[1]):
        return None
    cells, squares = table[0], np.zeros(count)
    members = np.maximum(np.bincount(table[0]), 1)
    for axis in table[1:]:
        cells = cells * _STEPS + (axis + _LARGEST) // _STEPS
        squares += (axis - (np.bincount(table[0], axis) / members).take(table[0])) ** 2
    # A cell keeps the vertex farthest from the middle of its bone's, as a finger's tip is.
    order = cells.argsort()
    starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    kept = np.maximum.reduceat(squares.astype(np.int64)[order] * count + order, starts) % count
    if len(kept) > MOST_POINTS:
        kept = kept[np.linspace(0, len(kept) - 1, MOST_POINTS).astype(int)]
    return Skin(step, table.take(kept, axis=1).T.astype("<i2").tobytes(), laden)
