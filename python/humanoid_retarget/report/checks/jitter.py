"""Noise at frequencies that bodies do not reach."""

from collections.abc import Iterator

import numpy as np

from ... import _core
from ...base.arrays import Float32s
from ..findings import Finding
from . import limits
from .motion import MeasuredMotion, Stretches


def noise_of(motion: MeasuredMotion) -> Float32s:
    """From the fourth lag on, as far as a difference fits."""
    return motion.series[_core.NOISE, 6 * motion.lag :]


def jitter(motion: MeasuredMotion) -> Iterator[Finding]:
    noise, delay = noise_of(motion), 3 * motion.lag
    steps = motion.series[_core.POSE_STEP, delay:-delay]
    limit = steps * (limits.NOISE_PER_STEP * motion.lag) + limits.NOISE_LEGS
    wrong = noise > limit * motion.strictness
    least = limits.NOISE_SHARE * min(motion.frames_in(limits.NOISE_S), len(noise))
    if np.count_nonzero(wrong) < least:
        return
    wrong &= motion.covered(motion.window_sums(wrong, limits.NOISE_S) >= least, len(wrong))
    if where := motion.lasting(np.pad(noise, delay), np.pad(wrong, delay, "edge")):
        where = Stretches(where.spans, where.frame, float(np.median(noise[wrong])))
        what = "The joints shake by about {size:.1f} cm"
        cause = "noise from a pose estimator or a generator"
        yield motion.finding(
            "jitter", "hips", where, "cm", what, cause, "clip.repair() smooths it."
        )
