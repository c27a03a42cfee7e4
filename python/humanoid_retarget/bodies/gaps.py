"""Bridges the frames in which an estimator lost a joint."""

import numpy as np

from ..base.arrays import Float32s
from ..base.errors import warn
from ..model.edits.bridging import in_short_gaps


def bridged(points: Float32s, columns: list[int], fps: float, place: object) -> Float32s:
    """(frames, joints, 3), with straight lines across short runs of NaN. Long ones stay."""
    points, mended = points.copy(), np.zeros(len(points), np.bool_)
    for column in columns:
        lost = np.asarray(np.isnan(points[:, column]).any(axis=1))
        seen, short = np.flatnonzero(~lost), np.flatnonzero(in_short_gaps(lost, fps))
        if not len(short):
            continue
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
