"""Makes the path agree with the feet that bear the body, and then plants them."""

import numpy as np

from ... import _core
from ...base import backend, quaternions
from ...base.arrays import Flags, Float32s
from ...model.rig import Rig, body_of
from ...skeleton.cache import remembered
from .filters import faded, smoothed, widened
from .shot import Shot
from .tracks import FEET, GROUND, HIPS

# Lengths are in leg lengths, and speeds in leg lengths a second.
_STRIDE_S = 0.7  # in which some foot comes down
_DOWN = (0.015, 0.04)  # above the floor, to tell the path
_NEAR = (0.05, 0.09)  # and to be planted
_UNDER_THE_HIPS = (0.5, 0.35)
_LARGEST_SOLE_ERROR = 0.05  # of the rig's rest
_SPEED_WINDOW_S = 1 / 24
_SAME_SPEED = 0.15
_STRAY_SPEED = 0.7  # from the slip of the frames around
_PINNED = (0.4, 0.6)
_POPPING = (2.5, 4.0)  # a pin next to such a step would carry it into the stance
_ROUNDS_TO_REBUILD = 7
_PATH_HZ, _TREND_HZ, _HEIGHT_HZ = 2.5, 0.3, 6.0
_REBUILT_HZ = 4.0  # a whole path has sharper changes than its error has
_AIRBORNE = 0.01
_ROLLING = 0.1  # of the hips' speed: a real foot rolls, so its joints creep forward
_LEAST_TRAVEL = 1.0  # planting alone mends a shorter path
_LEAST_SLIP = 0.04
_LEAST_WITNESS = 0.05  # the share of the time in which a foot must show the ground
_LEFT_BY_SCALE, _LEFT_BY_TREND = 0.75, 0.55  # of the slip, for that to be its cause
_BELT = 0.15  # beyond twice the hips' speed, the ground itself runs
_LEAST_STEP = 0.1
# Metres a second squared. Less than the real one, as the legs show only part of a take-off.
_GRAVITY = 4.0
_LONGEST_FLIGHT_S = 0.8
_MOST_SAMPLES = 2048


def stop_skating(shot: Shot) -> dict[str, float]:
    soles = _calibrated(shot, shot.points[FEET, 1])
    lowest, radius = soles.min(axis=0), shot.frames_in(_STRIDE_S / 2)
    # With its legs at rest, a body without translation may as well hang or sit.
    rebuilds = shot.lacks_translation and np.ptp(shot.points[FEET], axis=2).max() > _LEAST_STEP
    if rebuilds:
        standing = -smoothed(lowest, _HEIGHT_HZ / shot.fps, 2)
        flight = _flight(shot, standing)
        shot.move(slice(1, 2), (standing + flight)[None])
        heights = soles - lowest + flight
    else:
        heights = soles - widened(widened(lowest, radius, np.minimum), radius, np.maximum)
    if shot.labels is not None:
        heights *= ~shot.labels.T
    heights = np.maximum(heights[:, 1:], heights[:, :-1])  # of each step, as velocities are
    velocities = _velocities(shot)
    feet, hips = velocities[FEET], velocities[HIPS]
    down = faded(heights, *_DOWN)
    if not rebuilds:  # where there is a path, only feet under the body may overrule it
        down *= faded(shot.points[HIPS, 1] - soles, *_UNDER_THE_HIPS)[:, 1:]
        slip, trust = _slip(feet, down, _PATH_HZ / shot.fps, 1)
        excess, grounded = _excess(shot, slip, hips, trust)
    else:
        slip, _ = _slip(feet, down, _REBUILT_HZ / shot.fps, _ROUNDS_TO_REBUILD)
        excess, grounded = _coasting(slip, flight[1:] > _AIRBORNE), np.ones(len(down.T), bool)
    changes = {}
    if excess.any() and (rebuilds or len(shot) >= _STRIDE_S * shot.fps):
        shift = np.cumsum(np.pad(excess, [(0, 0), (1, 0)]), axis=1, dtype=float) / -shot.fps
        shift -= shift[:, [shot.lead]]
        shot.move(GROUND, shift)
        changes["path_meters"] = float(_speeds(shift).max()) * shot.leg_meters
    speeds = _speeds(feet - excess)
    held = _of_frames(faded(heights, *_NEAR) * faded(speeds, *_PINNED) * grounded, np.maximum)
    _plant(shot, held * _of_frames(faded(speeds, *_POPPING), np.minimum))
    return changes


def _flight(shot: Shot, standing: Float32s) -> Float32s:
    """How far above `standing` the body is, because it cannot fall faster than a stone.

    Both the take-off and, played backward, the landing have to throw it that high.
    """
    gravity = _GRAVITY / shot.leg_meters / shot.fps**2
    lags = range(1, shot.frames_in(_LONGEST_FLIGHT_S), shot.frames_in(1 / 30))
    thrown = []
    for heights in (standing, standing[::-1].copy()):
        rises, highest = np.gradient(heights), heights.copy()
        for lag in lags:
            flown = heights[:-lag] + rises[:-lag] * lag - gravity / 2 * lag**2
            np.maximum(highest[lag:], flown, out=highest[lag:])
        thrown.append(highest)
    return np.asarray(np.minimum(thrown[0], thrown[1][::-1]) - standing)


def _velocities(shot: Shot) -> Float32s:
    """(feet and hips, 2, steps) over the ground."""
    points = shot.points[: HIPS + 1, GROUND]
    if (extra := min(int(_SPEED_WINDOW_S * shot.fps / 2), (len(shot) - 2) // 2)) == 0:
        return np.diff(points) * np.float32(shot.fps)
    span = 2 * extra + 1
    means = (points[..., span:] - points[..., :-span]) * np.float32(shot.fps / span)
    return np.pad(means, [(0, 0), (0, 0), (extra, extra)], "edge")


def _speeds(velocities: Float32s) -> Float32s:
    return np.asarray(np.sqrt(velocities[..., 0, :] ** 2 + velocities[..., 1, :] ** 2))


def _of_frames(steps: Float32s, pick: np.ufunc) -> Float32s:
    """For each frame, one of the steps into it and out of it."""
    return np.hstack([steps[:, :1], pick(steps[:, 1:], steps[:, :-1]), steps[:, -1:]])


def _calibrated(shot: Shot, soles: Float32s) -> Float32s:
    """Each heel and ball is the lowest now and then, whatever the rig's rest says."""
    sampled = soles[:, shot.samples(_MOST_SAMPLES)]
    errors = np.quantile(sampled - sampled.min(axis=0), 0.15, axis=1, keepdims=True)
    return np.asarray(soles - np.minimum(errors, _LARGEST_SOLE_ERROR).astype(np.float32))


def _coasting(slip: Float32s, flies: Flags) -> Float32s:
    """Nothing brakes a body in flight, so it keeps the velocity of its take-off."""
    return slip[:, np.maximum.accumulate(np.arange(len(flies)) * ~flies)]


def _slip(feet: Float32s, down: Float32s, cutoff: float, rounds: int) -> tuple[Float32s, Float32s]:
    """The velocity of whatever bears the body, and how well each step shows it.

    A swinging foot may pass just as low, so those count most that agree with the steps around.
    """
    slip = np.zeros_like(feet[0])
    for _ in range(rounds):
        strays = feet - slip
        weights = down / (strays[:, 0] ** 2 + strays[:, 1] ** 2 + _SAME_SPEED**2) ** 2
        total = weights.sum(axis=0) + 1e-12
        stray = (strays * weights[:, None]).sum(axis=0) / total
        trust = (weights * down).sum(axis=0) / total / (1 + (_speeds(stray) / _STRAY_SPEED) ** 2)
        slip = smoothed(slip + stray, cutoff, 1, trust)
    return slip, trust


def _excess(shot: Shot, slip: Float32s, hips: Float32s, trust: Float32s) -> tuple[Float32s, Flags]:
    """The velocity to take off the path, and the steps in which the ground is no running belt.

    That velocity is none, or a share of the path's own, or else all that the feet slip. A wrong
    path makes them slip steadily, which a hop, a shuffle or a scramble does not. A clip that stays
    in place may lose travel, but gains none.
    """
    trends = smoothed(np.vstack([slip, hips]), _TREND_HZ / shot.fps, 1).reshape(2, 2, -1)
    slipping, travelling = _speeds(trends)
    grounded = slipping < _BELT + 2 * travelling
    samples = shot.samples(_MOST_SAMPLES)
    weights = (trust * grounded)[samples]
    if weights.mean() < _LEAST_WITNESS:
        return np.zeros_like(slip), grounded
    seen, trend, some = slip[:, samples], trends[0][:, samples], hips[:, samples]
    share = (seen * some).sum(axis=0) @ weights / ((some * some).sum(axis=0) @ weights + 1e-9)
    path = shot.points[HIPS, GROUND]
    travels = _extent(path[:, samples]) > _LEAST_TRAVEL
    size = _typical(seen, weights * _speeds(some))
    share *= travels and abs(share) > _ROLLING and grounded.mean() > 0.5
    share *= _typical(seen - share * some, weights * _speeds(some)) < _LEFT_BY_SCALE * size
    left = _speeds(trend - share * trends[1][:, samples]) * grounded[samples]
    if (
        shot.shows_trends
        and np.median(left - _ROLLING * _speeds(some)) > _LEAST_SLIP
        and _typical(seen - trend, weights) < _LEFT_BY_TREND * _typical(seen, weights)
    ):
        excess = slip * grounded
        if travels or _extent(path[:, 1:] - excess.cumsum(axis=1) / shot.fps) < _extent(path):
            return excess, grounded
    return hips * np.float32(share), grounded


def _extent(path: Float32s) -> float:
    return float(np.hypot(*np.ptp(path, axis=1)))


def _typical(velocities: Float32s, weights: Float32s) -> float:
    """The weighted median of the speeds."""
    speeds = _speeds(velocities)
    order = speeds.argsort()
    sums = weights[order].cumsum()
    return float(speeds[order[np.searchsorted(sums, sums[-1] / 2)]])


@remembered
def _planting_plan(rig: Rig) -> object:
    """The clean-up of a rig onto itself, with no travel, so that a pinned foot stands still."""
    body, bones = body_of(rig).handle, len(rig.names)
    return _core.create_cleanup(
        source=body,
        target=body,
        wanted=np.isin(_core.PASS_SWITCHES, ("source", "feet")),
        root_motion="keep",
        root=-1,
        scale=(0.0, 1.0),
        turn=[*quaternions.IDENTITY],
        copied=True,
        skinned=False,
        source_has_floor=False,
        marked=np.full(bones, -1, np.int32),
        named_twist=np.zeros(bones, np.bool_),
    )[0]


def _plant(shot: Shot, pins: Float32s) -> None:
    _core.clean_up(
        plan=_planting_plan(shot.rig),
        source=shot.poses,
        fps=shot.fps,
        poses=shot.poses,
        contacts=None,
        pins=pins,
        scratch=None,
        backend=backend.active,
    )
