"""Tells flesh from what a body's own bones also carry: hats, hair, capes, tails and loads."""

import numpy as np

from ...base.arrays import Float64s

_LAYERS = 12  # of a head, from chin to crown
_BRIM = 1.5  # of the usual width of those layers
_TALLEST_HEAD, _HEAD_UNDER_HAT = 1.8, 1.3  # of its width
_DEEPEST = 1.4  # of the width of a head or a trunk
_OVERHANG = 0.4  # of the trunk's length: how far below its bone a part's flesh may hang
_CLOTH = 0.1  # of a part's points; fewer that hang are stray weights
_THIN_CLOTH = 0.01  # legs


def bare_head(points: Float64s, joint: Float64s) -> Float64s:
    """A brim, ears and horns are much wider than most of a head."""
    across, heights = np.abs(points[:, 0] - joint[0]), points[:, 1]
    layers = np.digitize(heights, np.linspace(heights.min(), heights.max(), _LAYERS + 1)[1:-1])
    widths = np.zeros(_LAYERS)
    np.maximum.at(widths, layers, 2 * across)
    if not widths.any():
        return points
    brims = np.flatnonzero(widths > _BRIM * np.median(widths[widths > 0]))
    brims = brims[brims > widths.nonzero()[0][0]]
    head = points[layers < brims[0]] if len(brims) else points
    width = 2 * np.abs(head[:, 0] - joint[0]).max()
    chin, face = max(heights.min(), joint[1] - width / 2), head[:, 2].max()
    crown = chin + width * (_HEAD_UNDER_HAT if len(brims) else _TALLEST_HEAD)
    low = [-width / 2 + joint[0], chin, max(head[:, 2].min(), face - _DEEPEST * width)]
    high = [width / 2 + joint[0], max(crown, joint[1] + width / 2), face]
    return np.asarray(points[((points >= low) & (points <= high)).all(axis=1)])


def bare_trunk(
    points: Float64s, joint: Float64s, segment: Float64s, trunk_length: float
) -> Float64s:
    """A cape hangs far below its bone, and a tail or a load stands far behind it."""
    lowest = joint[1] + min(segment[1], 0) - _OVERHANG * trunk_length
    hindmost = points[:, 2].max() - _DEEPEST * np.ptp(points[:, 0])
    hanging = points[:, 1] < lowest
    if hanging.mean() > _CLOTH:  # the back is hidden, so it is taken to mirror the front
        hindmost = max(hindmost, 2 * joint[2] - points[:, 2].max() - _THIN_CLOTH)
    return np.asarray(points[~hanging & (points[:, 2] >= hindmost)])
