"""A foot that bears the body and slides. Bearing is told by height, so no foot need be still."""

from collections.abc import Iterator

import numpy as np

from ... import _core
from ...base.arrays import Flags
from ..findings import Finding
from . import limits
from .motion import MeasuredMotion, Stretches
from .probes import FEET

_MOST_SAMPLES = 1024


def bearing_frames(motion: MeasuredMotion) -> Flags:
    bearing = (motion.series[_core.SLIP] >= 0) & (motion.clearance < limits.GROUNDED_LEGS)
    bearing[: motion.lag] = False
    return np.asarray(bearing)


def skate(motion: MeasuredMotion) -> Iterator[Finding]:
    bearing, slips = bearing_frames(motion), motion.series[_core.SLIP :][:3]
    if (wrong := _one_way(motion, bearing)) is None or not wrong.any():
        wrong = _with_the_hips(motion, bearing)
    if wrong is not None and (where := motion.lasting(slips[0], wrong)):
        speed = float(np.median(slips[0, wrong])) * motion.fps / motion.lag
        role = FEET[motion.heights[:2, where.frame].argmin()]
        what = "The feet slide at about {size:.0f} cm/s while they bear the body"
        cause = "a path that does not match the steps, as generators and video models give"
        remedy = "clip.repair() fits the path to the feet."
        where = Stretches(where.spans, where.frame, speed)
        yield motion.finding("skate", role, where, "cm/s", what, cause, remedy)


def _one_way(motion: MeasuredMotion, bearing: Flags) -> Flags | None:
    """It must go on, and go one way: a dancer's feet shuffle, but get nowhere by it."""
    slips = motion.series[_core.SLIP :][:3]
    limit = (
        motion.series[_core.HIPS_STEP] * limits.SKATE_PER_SPEED + limits.SKATE_LEGS_S / motion.fps
    )
    limit *= motion.lag * motion.strictness
    wrong = bearing & (slips[0] > limit)
    fewest = motion.frames_in(limits.FEWEST_SKATE_S)
    if np.count_nonzero(wrong) < fewest:
        return None
    borne, slid = (motion.window_sums(flags, limits.SKATE_S) for flags in (bearing, wrong))
    windows = (slid >= fewest) & (slid >= limits.SKATE_SHARE * borne)
    if not windows.any():
        return None
    length, x, z = motion.window_sums(slips * bearing, limits.SKATE_S)
    net = np.hypot(x, z)
    windows &= net > motion.window_sums(limit * bearing, limits.SKATE_S)
    windows &= net > limits.SKATE_ONE_WAY * length
    wrong &= motion.covered(windows, motion.frames)
    return np.asarray(wrong)


def _with_the_hips(motion: MeasuredMotion, bearing: Flags) -> Flags | None:
    """The frames in which the body travels, if its feet then slide by a steady share of that."""
    steps = motion.series[_core.HIPS_STEP]
    wrong = bearing & (steps > limits.SCALED_LEGS_S / motion.fps)
    frames = np.flatnonzero(wrong)
    if len(frames) < limits.SHORTEST_S * motion.fps or motion.extent < limits.SCALED_RUN_LEGS:
        return None
    frames = frames[:: len(frames) // _MOST_SAMPLES + 1]
    travel = motion.path[:, frames] - motion.path[:, frames - motion.lag]
    along = (motion.series[_core.SLIP + 1 :][:2, frames] * travel).sum(axis=0)
    squares = (travel * travel).sum(axis=0)
    level = squares > (limits.SCALED_LEGS_S * motion.lag / motion.fps) ** 2
    if level.mean() < 0.5:  # the hips mostly rise and fall
        return None
    shares = np.sort(along[level] / squares[level]) / motion.strictness
    shares = shares if shares[len(shares) // 2] > 0 else -shares[::-1]
    is_steady = shares[len(shares) // 4] > limits.SCALED_QUARTILE
    return wrong if is_steady and shares[len(shares) // 2] > limits.SCALED_SHARE else None
