"""Fits capsules to the convex hull of some points, so that both reach equally far every way.

That reach is what meets a floor. It also depends neither on how dense a mesh is, nor on what lies
inside it, such as teeth or a body under clothes.
"""

import itertools

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s

THINNEST = 0.008  # legs; no radius is smaller
_ROUNDS = 4
_STIFFNESS = 0.002  # with which a capsule keeps its first place, against all directions together
_RIGID = 1e6
_BULGE = 1.08  # of the points' least thickness; no capsule is thicker
_SLIMMER = 0.7  # of the radius, for capsules that share a box; they must still overlap

_CUBE = np.array([way for way in itertools.product(range(-2, 3), repeat=3) if 2 in np.abs(way)])
EVERY_WAY = quaternions.normalize(_CUBE.astype(np.float64))

# A row of a capsule: one end, the other end, and the radius.
Rows = Float64s


def box_of(points: Float64s) -> Float64s:
    return np.array([points.min(axis=0), points.max(axis=0)])


def filling(box: Float64s, axis: int, radius: float, *across: int) -> Rows:
    """Capsules along an axis of a box: one in the middle, doubled for each axis `across`."""
    radius = max(radius, THINNEST)
    # Plain floats, as a rig takes some forty of these, each of a few numbers.
    middle = [(low + high) / 2 for low, high in box.T.tolist()]
    reach = [max((high - low) / 2 - radius, 0) for low, high in box.T.tolist()]
    rows = []
    for sides in itertools.product((-1, 1), repeat=len(across)):
        place = middle.copy()
        for other, side in zip(across, sides, strict=True):
            place[other] += side * reach[other]
        rows.append([*place, *place, radius])
        rows[-1][axis] -= reach[axis]
        rows[-1][3 + axis] += reach[axis]
    return np.array(rows)


def _reaches(rows: Rows, ways: Float64s) -> Float64s:
    """(ways, ends)"""
    return ways @ rows[:, :6].reshape(-1, 3).T + np.repeat(rows[:, 6], 2)


def hugging(
    rows: Rows, points: Float64s, ways: Float64s = EVERY_WAY, held: Float64s | int = 0
) -> Rows:
    """Least squares, in which each way counts for the end that reaches farthest along it.

    `held` is 1 for the numbers of `rows` that must stay.
    """
    along, each = ways @ points.T, np.arange(len(ways))
    wanted, thickest = along.max(axis=1), max(_BULGE * np.ptp(along, axis=1).min() / 2, THINNEST)
    stiffness = (len(ways) * _STIFFNESS + _RIGID * held * np.ones_like(rows)).ravel()
    first = rows.copy()
    for _ in range(_ROUNDS):
        capsules, ends = np.divmod(_reaches(rows, ways).argmax(axis=1), 2)
        slopes = np.zeros((len(ways), rows.size))
        slopes[each[:, None], (7 * capsules + 3 * ends)[:, None] + np.arange(3)] = ways
        slopes[each, 7 * capsules + 6] = 1
        pull = slopes.T @ (wanted - slopes @ first.ravel())
        rows = first + np.linalg.solve(slopes.T @ slopes + np.diag(stiffness), pull).reshape(-1, 7)
        for stray in np.flatnonzero((rows[:, 6] < THINNEST) | (rows[:, 6] > thickest)):
            first[stray, 6] = rows[stray, 6] = rows[stray, 6].clip(THINNEST, thickest)
            stiffness[7 * stray + 6] = _RIGID
    return rows


def fewest_hugging(
    points: Float64s, axis: int, tolerance: float, *across: int, ways: Float64s = EVERY_WAY
) -> Rows:
    """One capsule along `axis` if that is close enough. A boxy shape takes more, `across` it."""
    box, wanted = box_of(points), (points @ ways.T).max(axis=0)
    sizes = (box[1] - box[0])[np.abs(ways).max(axis=0) > 0]
    rows = hugging(filling(box, axis, sizes.min() / 2), points, ways)
    for count in range(1, len(across) + 1):
        if np.abs(_reaches(rows, ways).max(axis=1) - wanted).max() > tolerance:
            first = filling(box, axis, _SLIMMER * sizes.min() / 2, *across[:count])
            rows = hugging(first, points, ways, held=np.eye(7)[6])
    return rows
