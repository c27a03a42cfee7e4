"""Chooses the frame grid for keys that may lie anywhere in time."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Float64s

DEFAULT_FPS = 30.0
_USUAL_RATES = (DEFAULT_FPS, 24.0, 25.0, 60.0, 50.0, 120.0)
_IRREGULAR_RATES = (DEFAULT_FPS, 60.0, 120.0)
_SLOWEST_FPS = 10.0  # sparser keys are poses to move between, not frames
_FASTEST_SPARSE_FPS = 240.0  # a finer grid counts only if it has a key on every frame
_ON_FRAME = 0.04  # frames
_EXACT_S = 1e-5
_ROUNDED_S = 1e-3  # some exporters write whole milliseconds
_FLOAT32_STEP = 2.0**-23
_NTSC = 1.001


@dataclass(frozen=True)
class Grid:
    start_s: float
    fps: float
    frames: int

    @classmethod
    def covering(cls, start_s: float, end_s: float, fps: float) -> "Grid":
        """The last frame is at the end, or the first after it."""
        steps = (end_s - start_s) * fps - _slack(max(abs(start_s), abs(end_s)), fps)
        return cls(start_s, fps, max(math.ceil(min(steps, 2.0**62)), 0) + 1)

    def positions(self, times: Float64s) -> Float64s:
        """Key times in frames: whole numbers, if all keys are on frames of their own."""
        positions = (times - self.start_s) * self.fps
        whole = np.rint(positions)
        on_frames = fits(times, self.start_s, self.fps) and (whole[1:] > whole[:-1]).all()
        return whole if on_frames else positions


def fits(times: Float64s, start_s: float, fps: float) -> bool:
    """Whether every one of the sorted times is on a frame."""
    positions = (times - start_s) * fps
    slack = _slack(max(abs(times[0]), abs(times[-1])), fps)
    return bool(np.abs(positions - np.rint(positions)).max() <= slack)


def frame_rate(times: Float64s, stated: float | None = None) -> float:
    """The rate that puts the sorted key times on frames; the stated one, if it does."""
    times = times[np.diff(times, prepend=-np.inf) > _error_s(times)]
    if len(times) < 2 or (stated and fits(times, times[0], stated)):
        return stated or DEFAULT_FPS
    own = _own_rate(times)
    if own and own >= (stated or _SLOWEST_FPS):
        return own
    if stated:
        return stated
    for rate in _USUAL_RATES:
        if fits(times, times[0], rate) and np.diff(times).min() * rate > 0.5:
            return rate
    if own:
        return own * math.ceil(DEFAULT_FPS / own)
    density = 1 / np.median(np.diff(times)) * (1 - _ON_FRAME)
    return next((rate for rate in _IRREGULAR_RATES if rate >= density), _IRREGULAR_RATES[-1])


def tidy_rate(stated: float) -> float | None:
    """A header's rate without its rounding noise; None if it makes no sense."""
    return round(stated, 3) if 1 <= stated <= 1e4 else None


def _slack(latest_s: float, fps: float) -> float:
    """In frames. Float32 seconds grow coarse late in a long take."""
    return min(_ON_FRAME * min(fps / DEFAULT_FPS, 1) + latest_s * _FLOAT32_STEP * fps, 0.4)


def _error_s(times: Float64s) -> float:
    return _EXACT_S + float(np.abs(times).max(initial=0)) * _FLOAT32_STEP * 2


def _own_rate(times: Float64s) -> float | None:
    """The rate whose frame is the shortest gap between keys, if all keys fall on its frames."""
    gaps = np.diff(times)
    step = gaps[gaps < gaps.min() * 1.5].mean()
    steps, duration = float(np.rint(gaps / step).sum()), float(times[-1] - times[0])
    rate = steps / duration
    if rate > _FASTEST_SPARSE_FPS and steps > len(gaps):
        return None
    error_s = _error_s(times) + duration * 2e-6  # 29.97 stands for 30 / 1.001 too
    for tidy, tolerance_s in (
        (round(rate), error_s),
        (round(round(rate * _NTSC) / _NTSC, 3), error_s),
        (round(rate), _ROUNDED_S),
        (rate, math.inf),
    ):
        if tidy and abs(steps / tidy - duration) <= tolerance_s and fits(times, times[0], tidy):
            return float(tidy)
    return None
