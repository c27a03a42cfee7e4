"""Smooths until the noise adds little jerk to the body's own.

Bodies do not reach the highest frequencies of a clip, so those show how strong the noise is.
"""

import math

import numpy as np

from ...base.arrays import Float32s, settle_signs
from ...base.frames import runs_of
from .filters import faded, smooth_rows, smoothed, widened
from .shot import Shot
from .tracks import HIPS

_NOISE_ORDER = 6  # of the differences in which only noise is left
_LEAST_NOISE = 2.5e-3  # leg lengths along each axis; a good capture has less
_ADDED_JERK = 0.5  # in power, against the body's own
_LOWEST_CUTOFF_HZ = 0.5
_WINDOW_S, _MOST_WINDOWS = 2.0, 16
_MEDIAN_OF_NORMAL = 0.6745
_BURST_FPS = 30.0  # bursts are judged at about this rate
_NOISE_PER_STEP = 0.04  # fast limbs are rougher
_BURST_HZ, _BURST_SHARE = 0.5, 0.6  # a burst is noisy in this share of the frames around
_BURST_CUTOFF_HZ, _BURST_FADE_S = 3.5, 0.2


def smooth_jitter(shot: Shot) -> dict[str, float]:
    length = min(shot.frames_in(_WINDOW_S) + 1, 1024)
    if length < 2 * _NOISE_ORDER:
        return {}
    count = min(2 * len(shot) // length, _MOST_WINDOWS)
    starts = np.linspace(0, len(shot) - length, count).astype(int)
    jerks = np.diff(shot.points[..., starts[:, None] + np.arange(length)], 3)
    rough = np.abs(np.diff(jerks, _NOISE_ORDER - 3)).reshape(len(jerks), -1)
    gain = _MEDIAN_OF_NORMAL * math.sqrt(math.comb(2 * _NOISE_ORDER, _NOISE_ORDER))
    noise = np.median(rough, axis=1) / gain
    if np.median(noise) < _LEAST_NOISE:
        return {}
    taper = np.hanning(length - 1)[1:-1]
    power = np.abs(np.fft.rfft(jerks * taper)) ** 2 / (taper @ taper)
    frequencies = np.fft.rfftfreq(len(taper))
    of_jerk = (2 * np.sin(np.pi * frequencies)) ** 6
    seen = (power.mean(axis=(1, 2)) / np.maximum(noise, _LEAST_NOISE)[:, None] ** 2).mean(axis=0)
    cutoffs = np.geomspace(min(_LOWEST_CUTOFF_HZ / shot.fps, 0.5), 0.5, 64)
    passed = (1 + of_jerk / (2 * np.sin(np.pi * cutoffs[:, None])) ** 6) ** -2
    calm = passed @ of_jerk * (1 + 1 / _ADDED_JERK) < passed @ seen
    if calm[-1]:
        return {}
    cutoff = cutoffs[calm].max(initial=cutoffs[0])
    settle_signs(shot.poses)
    smooth_rows(shot.poses.reshape(len(shot), -1), cutoff, 3)
    shot.retrace()
    return {"noise_meters": np.median(noise) * shot.leg_meters}


def calm_bursts(shot: Shot) -> dict[str, float]:
    """Smooths the stretches that shake in an otherwise calm clip, as when a limb was hidden."""
    lag = shot.frames_in(1 / _BURST_FPS)
    if shot.is_loop or len(shot) < max(shot.fps, 2 * _NOISE_ORDER * lag):
        return {}
    steps = np.diff(shot.points[..., ::lag])
    half, gain = _NOISE_ORDER // 2, math.comb(2 * _NOISE_ORDER, _NOISE_ORDER)
    noise = _root_mean_square(np.diff(steps, _NOISE_ORDER - 1)) / math.sqrt(3 * gain)
    steps -= steps[HIPS].copy()
    rough = noise > _LEAST_NOISE + _NOISE_PER_STEP * _root_mean_square(steps)[half : 1 - half]
    bursts = smoothed(rough.astype(np.float32), _BURST_HZ * lag / shot.fps, 2) > _BURST_SHARE
    if not (bursts & rough).any():
        return {}
    fade = shot.frames_in(_BURST_FADE_S)
    frames = np.pad(bursts, half, "edge").repeat(lag)[: len(shot)].astype(np.float32)
    settle_signs(shot.poses)
    for start, stop in runs_of(widened(frames, 2 * fade, np.maximum) > 0):
        rows = shot.poses[start:stop].reshape(stop - start, -1)
        calm = rows.copy()
        smooth_rows(calm, _BURST_CUTOFF_HZ / shot.fps, 3)
        first, last = np.flatnonzero(frames[start:stop])[[0, -1]]
        outside = np.abs(np.arange(len(rows)) - (first + last) / 2) - (last - first) / 2
        rows += (calm - rows) * faded(outside, fade, 2 * fade)[:, None]
    shot.retrace()
    return {"noise_meters": np.median(noise[bursts]) * shot.leg_meters}


def _root_mean_square(vectors: Float32s) -> Float32s:
    """Of the lengths of (points, 3, frames), for each frame."""
    return np.asarray(np.sqrt(np.einsum("paf,paf->f", vectors, vectors) / len(vectors)))
