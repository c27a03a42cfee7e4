"""Samples of a clip's frames, and runs of them."""

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Float64s, Floats

# Multiples of the golden ratio spread evenly, and unlike a stride never fall in step with a gait.
_SPREAD = [number * (5**0.5 - 1) / 2 % 1 for number in range(1, 65)]


def sample_frames(motion: Floats, count: int) -> Float64s:
    """A float64 copy of at most `count` frames, from all over the clip."""
    if len(motion) > count:
        frames = [int(share * len(motion)) for share in _SPREAD[:count]]
        # `take` is the quicker, but would copy all of a strided array first.
        motion = motion.take(frames, axis=0) if motion.flags.c_contiguous else motion[frames]
    return np.array(motion, np.float64, order="C")


def runs_of(flags: Flags, gap: float = 0) -> NDArray[np.intp]:
    """(runs, 2): the start and the stop of each. A pause of up to `gap` frames ends none."""
    if not len(frames := np.flatnonzero(flags)):
        return np.empty((0, 2), np.intp)
    starts, stops = split_runs(frames, 1 + gap)
    return np.array([frames[starts], frames[stops - 1] + 1]).T


def split_runs(frames: NDArray[np.intp], step: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The places in `frames` at which runs start and stop. A longer step ends a run."""
    edges = np.concatenate([[True], frames[1:] - frames[:-1] > step, [True]]).nonzero()[0]
    return edges[:-1], edges[1:]
