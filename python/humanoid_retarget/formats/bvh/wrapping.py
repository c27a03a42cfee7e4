"""Tells rows that are wrapped over several lines from rows that lost or gained numbers."""

import numpy as np
from numpy.typing import NDArray


def first_odd_row(
    line_ends: NDArray[np.int64], width: int, frames: int | None
) -> tuple[int, int] | None:
    """The line on which the first damaged row begins, and how many numbers it has.

    `line_ends` counts the numbers up to the end of each line, and there is at least one number.
    A short last row is no damage.
    """
    counts = line_ends.copy()
    counts[1:] -= line_ends[:-1]
    lines = counts.nonzero()[0]
    counts, ends = counts[lines], line_ends[lines]
    whole = counts == width
    if whole[:-1].all() and counts[-1] <= width:
        return None
    if len(lines) == frames:
        return int(lines[whole.argmin()]), int(counts[whole.argmin()])
    rows = (ends - counts) // width
    straddles = rows != (ends - 1) // width
    mostly_whole, adds_up = 2 * whole.sum() >= len(whole), ends[-1] == (frames or 0) * width
    # Among whole lines, two halves could also be two rows that were cut short.
    if not straddles.any() and (adds_up or not mostly_whole):
        return None
    # A stream of numbers that ignores the rows: only the header can vouch for it.
    if adds_up and not mostly_whole and straddles.sum() >= np.count_nonzero(ends % width == 0) - 1:
        return None
    if mostly_whole or (2 * counts > width).all():
        first = int(whole.argmin())
        return int(lines[first]), int(counts[first])
    # The line that straddles two rows most likely begins the second.
    last = int(straddles.argmax())
    first = int(rows.searchsorted(rows[last]))
    return int(lines[first]), int(counts[first : max(last, first + 1)].sum())
