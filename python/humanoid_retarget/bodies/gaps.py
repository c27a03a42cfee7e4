"""Bridges the frames in which an estimator lost a joint."""

import numpy as np

from ..base.arrays import Float32s
from ..base.errors import warn

LONGEST_GAP_S = 0.5  # a limb can do too much in a longer one


def bridged(points: Float32s, columns: list[int], fps: float, place: object) -> Float32s:
    """(frames, joints, 3), with straight lines across short runs of NaN. Long ones stay."""
    points, mended = points.copy(), np.zeros(len(points), np.bool_)
    for column in columns:
        lost = np.isnan(points[:, column]).any(axis=1)
        seen, missing = np.flatnonzero(~lost), np.flatnonzero(lost)
        if not len(seen):
            continue
        gaps = np.diff(seen, prepend=-1, append=len(points)) - 1
        short = missing[gaps[np.searchsorted(seen, missing)] <= max(LONGEST_GAP_S * fps, 1)]
        for axis in range(3):
            points[short, column, axis] = np.interp(short, seen, points[seen, column, axis])
        mended[short] = True
    if mended.any():
        warn(
            f"{mended.sum()} of {len(points)} frames lack a joint, from frame {mended.argmax()} "
            "on. The gaps were bridged with straight lines.",
            place=place,
        )
    return points
