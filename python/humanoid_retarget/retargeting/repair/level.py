"""Fits the floor to the parts that bear the body, and removes its tilt and its slow drift."""

import math

import numpy as np

from ...base import quaternions
from ...base.arrays import Float32s, Float64s, Floats
from ...base.frames import runs_of
from .filters import faded, smoothed, widened
from .shot import Shot
from .tracks import FEET, GROUND, HIPS, SHOULDERS

# Lengths are in leg lengths, and slopes are tangents.
_LONGEST_FLIGHT_S = 1.2
_OVER_THE_FEET = (0.8, 0.6)  # the hips, when the body stands, and when it does not
_OTHER_SUPPORTS = 0.002  # their weight against a standing foot: their flesh is only a guess
_FLESH = 0.15  # by how much that guess may be off
_OTHERS_IN_A_LINE = 0.1  # more, or a few first steps would set the slope of a long clip
_NEAR_THE_FLOOR = (0.02, 0.08)
_FLOOR_HZ = 0.4
_LEAST_DRIFT = 0.06
_STRAIGHT = 0.06
_AT_HEIGHT_ZERO = 0.12
_STEEP = 0.04  # a second: a floor that rises this fast may be a stair
_LEAST_STEP = 0.1
_PLANTED_S = 0.1
_LEAST_SLOPE = math.tan(math.radians(3))
_SLOPES_ON_THE_SPOT = np.tan(np.radians([8, 25]))  # more is a body that leans on something
_LEAST_CLIMB = 0.04  # the deviation in height that the slope gives the footsteps
_LEAST_UPRIGHT_SHARE = 0.15
_BETTER_IN_TIME = 0.5  # of what the slope leaves; a drift that leaves less is no slope
_FLATTER = 0.85
_LEAN_WORTH = 0.3  # the body's lean tells as much as footsteps with this deviation
_REACHES = (1.0, 0.2, 0.06, 0.03, 0.03)  # of the plane, in each round of its fit
_SHORTEST_S = 1.0
_MOST_SAMPLES = 2048
_UP = np.array([0.0, 1.0, 0.0])


def level_floor(shot: Shot) -> dict[str, float]:
    if shot.is_loop or len(shot) < _SHORTEST_S * shot.fps:
        return {}
    changes = {}
    slope = _find_slope(shot)
    if slope.any():
        rotation = quaternions.swing([-slope[0], 1, -slope[1]], _UP)
        shot.turn(rotation, shot.points[HIPS, :, 0])
        changes["tilt_deg"] = math.degrees(quaternions.angle(rotation))
    if shot.lacks_translation:
        return changes
    floor, stands = _floor_under(shot)
    terrain = _terrain(shot, floor)
    drift = _plainest(
        floor - terrain, stands, shot.samples(_MOST_SAMPLES), float(np.ptp(terrain)) / 2
    )
    if size := float(np.ptp(drift)):
        changes["drift_meters"] = size * shot.leg_meters
    if changes:
        shot.move(slice(1, 2), (drift[0] * (abs(drift[0]) < _AT_HEIGHT_ZERO) - drift)[None])
    return changes


def _plainest(drift: Float32s, stands: Float32s, samples: slice, doubt: float) -> Floats:
    """A constant or a line, if what is then left is no more than any capture's floor has."""
    times = np.linspace(-1, 1, len(drift), dtype=np.float32)
    some, when = drift[samples], times[samples]
    weights, slack = stands[samples] + _OTHERS_IN_A_LINE, (1 - stands[samples]) * _FLESH
    slope = np.polyfit(when, some, 1, w=np.sqrt(weights))[0]
    for rate, tolerance in ((0, _LEAST_DRIFT + doubt), (slope, _STRAIGHT)):
        left = some - rate * when
        if np.quantile(left - slack, 0.95) - np.quantile(left + slack, 0.05) < tolerance:
            return np.asarray(np.average(left, weights=weights) + rate * times)
    return drift


def _floor_under(shot: Shot) -> tuple[Float32s, Float32s]:
    """A smooth line along the body's underside and below its jumps, and how surely it stands."""
    feet = shot.points[FEET, 1].min(axis=0)
    underside = feet.copy()
    for height, lowest in zip(shot.points[HIPS:, 1], shot.lowest[HIPS:], strict=True):
        if lowest > 0:
            np.minimum(underside, height - lowest, out=underside)
    stands = faded(shot.points[HIPS, 1] - feet, *_OVER_THE_FEET)
    underside += stands * (feet - underside)
    radius = shot.frames_in(_LONGEST_FLIGHT_S / 2)
    floor = widened(widened(underside, radius, np.minimum), radius, np.maximum)
    for _ in range(2):
        weights = faded(underside - floor, *_NEAR_THE_FLOOR) * (stands + _OTHER_SUPPORTS)
        floor = smoothed(underside, _FLOOR_HZ / shot.fps, 2, weights)
    return floor, stands


def _terrain(shot: Shot, floor: Float32s) -> Float32s:
    """The part of the floor's changes that is real, such as a stair."""
    rises = np.diff(floor, prepend=floor[0])
    real = np.zeros_like(rises)
    for sign in (1, -1):
        runs = runs_of(sign * rises > _STEEP / shot.fps)
        for start, stop in runs[np.abs(floor[runs[:, 1] - 1] - floor[runs[:, 0]]) > _LEAST_STEP]:
            feet = shot.points[FEET, :, start:stop]
            if not _carries(floor[start:stop], feet, shot.frames_in(_PLANTED_S)):
                real[start:stop] = rises[start:stop]
    return np.cumsum(real)


def _carries(floor: Float32s, feet: Float32s, lag: int) -> bool:
    """Whether planted feet go along with the floor, as they do in a drift."""
    if len(floor) <= lag:
        return False
    moves = feet[..., lag:] - feet[..., :-lag]
    slowest = (moves[:, GROUND] ** 2).sum(axis=1).argmin(axis=0)
    rises = moves[slowest, 1, np.arange(len(slowest))]
    return bool(np.median(np.abs(rises / (floor[lag:] - floor[:-lag]))) > 0.5)


def _find_slope(shot: Shot) -> Float64s:
    """Of the floor along X and Z, or zero. The footsteps tell it, and the body must lean with it.

    On a ramp, or on a floor that drifts, the body stays upright.
    """
    points = shot.points[..., shot.samples(_MOST_SAMPLES)].astype(float)
    feet = points[FEET].mean(axis=0)
    weight = (points[HIPS] + points[SHOULDERS].mean(axis=0)) / 2 - feet
    upright = points[HIPS, 1] - feet[1] > _OVER_THE_FEET[0]
    if upright.mean() < _LEAST_UPRIGHT_SHARE:
        return np.zeros(2)
    lean = -np.median(weight[GROUND][:, upright] / weight[1, upright], axis=1)
    points = points[FEET][..., upright]
    places = points[:, GROUND] - points[:, GROUND].mean(axis=(0, 2), keepdims=True)
    heights = points[:, 1]
    slope, spread = _fit_plane(places, heights, lean)
    size = np.linalg.norm(slope)
    if size < _LEAST_SLOPE or lean @ slope < 0.5 * size**2:
        return np.zeros(2)
    times, lowest = np.vander(np.flatnonzero(upright), 2), heights.min(axis=0)
    in_time = lowest - times @ np.linalg.lstsq(times, lowest, rcond=None)[0]  # of even one frame
    levelled = heights - slope @ places
    drifts = in_time.std() < _BETTER_IN_TIME * levelled.min(axis=0).std()
    climbs = slope @ spread @ slope > _LEAST_CLIMB**2 and not drifts
    flatter = _unevenness(levelled) < _FLATTER * _unevenness(heights)
    least, most = _SLOPES_ON_THE_SPOT
    return slope if climbs or (flatter and least < size < most) else np.zeros(2)


def _fit_plane(places: Float64s, heights: Float64s, lean: Float64s) -> tuple[Float64s, Float64s]:
    """The slope under the lowest points, and their spread. Where that is small, `lean` rules."""
    slope, frames = lean, np.arange(heights.shape[1])
    for reach in _REACHES:
        above = heights - slope @ places
        lowest = above.argmin(axis=0)
        place, miss = places[lowest, :, frames], above[lowest, frames]
        miss -= np.median(miss)
        weights = 1 / (1 + (miss / reach) ** 2) ** 2
        weights /= weights.sum()
        place -= weights @ place
        spread = place.T * weights @ place
        pull = place.T * weights @ miss + _LEAN_WORTH**2 * (lean - slope)
        slope = slope + np.linalg.solve(spread + _LEAN_WORTH**2 * np.eye(2), pull)
    return slope, spread


def _unevenness(heights: Float64s) -> float:
    """How far heels and balls are from one level, when they are nearest to it."""
    return float(np.quantile(heights.std(axis=0), 0.2))
