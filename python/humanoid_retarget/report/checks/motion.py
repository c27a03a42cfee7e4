"""MeasuredMotion: one clip's series over frames, and what several checks derive from them."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import backend
from ...base.arrays import Flags, Float32s, first_bad_pose
from ...base.errors import PoseError
from ...base.frames import split_runs
from ...model.clip import Clip
from ..comparison import OUT_OF_RANGE
from ..findings import Finding, Spans, when_in_words
from . import limits
from .probes import GROUPS, probes_of


class Stretches(NamedTuple):
    """Where a series is beyond a limit."""

    spans: Spans
    frame: int  # the worst
    size: float


class MeasuredMotion:
    """hr_series in csrc/evaluate/motion.h explains the series.

    Attributes:
        first: The frame of the whole clip at which this part of it starts.
        strictness: Scales the limits of the checks that have a plain one.
    """

    def __init__(self, clip: Clip, first: int = 0) -> None:
        self.rig, self.poses, self.fps, self.first = clip.rig, clip.poses[first:], clip.fps, first
        self.probes = probes = probes_of(clip.rig)
        self.frames, self.strictness = len(self.poses), 1.0
        self.cm = 100 * probes.unit * clip.rig.meters_per_unit  # to a leg length
        self.lag = min(max(round(limits.LAG_S * clip.fps), 1), _core.MOST_LAG)
        joints, padded = len(probes.joints), self.frames + -self.frames % _core.MAX_LANES
        series = np.empty((_core.STRAINS + joints, padded), np.float32)
        self.worst_strains = np.empty((joints, 3), np.float32)
        try:
            _core.measure_motion(
                body=probes.figure.body.handle,
                poses=self.poses,
                joints=probes.joints,
                points=probes.points,
                lag=self.lag,
                unit=probes.unit,
                bearing_band=limits.BEARING_LEGS,
                series=series,
                strains=self.worst_strains,
                backend=backend.active,
            )
        except _core.Fault:
            raise first_bad_pose(clip.poses, clip.rig.names) or PoseError(OUT_OF_RANGE) from None
        self.series = series[:, : self.frames]
        self.lowest: Float32s = self.series[_core.LOWEST]
        self.path: Float32s = self.series[_core.HIPS_X : _core.HIPS_X + 2]
        self.heights: Float32s = self.series[_core.PART_HEIGHTS :][: len(GROUPS)]

    def frames_in(self, seconds: float) -> int:
        return max(round(min(seconds * self.fps, self.frames + 1)), 1)

    @cached_property
    def window(self) -> int:
        """The frames in which a body that is not held up must touch the floor."""
        return self.frames // max(self.frames // self.frames_in(limits.FLOOR_WINDOW_S), 1)

    @cached_property
    def footfalls(self) -> NDArray[np.intp]:
        """The lowest frame of each window. The last takes what is left over too."""
        whole = (self.frames // self.window - 1) * self.window
        lowest = self.lowest[:whole].reshape(-1, self.window).argmin(axis=1)
        last = whole + self.lowest[whole:].argmin()
        return np.append(lowest + np.arange(0, whole, self.window), last)

    @cached_property
    def levels(self) -> Float32s:
        """Of the footfalls. Feet on height 0 show a floor there, even if a long arm goes deeper."""
        starts = np.arange(len(self.footfalls)) * self.window
        feet = np.minimum.reduceat(self.heights[:2], starts, axis=1).min(axis=0)
        lowest = self.lowest[self.footfalls]
        is_sunk = (np.abs(feet) < limits.UNEVEN_LEGS) & (lowest < -limits.UNEVEN_LEGS)
        return np.where(is_sunk, feet, lowest)

    @cached_property
    def floor(self) -> float:
        """The height at which the body mostly stands."""
        levels = np.sort(self.levels)
        at_zero = levels[np.abs(levels) < limits.GROUNDED_LEGS]
        levels = at_zero if len(at_zero) >= limits.AT_ZERO_SHARE * len(levels) else levels
        return float(levels[(len(levels) - 1) // 2])

    @cached_property
    def clearance(self) -> Float32s:
        """Of the lowest part, above the floor as it lies there, which may slope or drift."""
        ground = np.interp(np.arange(self.frames), self.footfalls, self.levels)
        return self.lowest - ground.astype(np.float32)

    @cached_property
    def extent(self) -> float:
        """Across the level path of the hips."""
        return float(np.hypot(*(self.path.max(axis=1) - self.path.min(axis=1))))

    def stretches(self, values: Float32s, limit: float, seconds: float = 0) -> Stretches | None:
        """Where `values` are over the limit for so long, or throughout a shorter clip."""
        return self.lasting(values, values > limit * self.strictness, seconds)

    def lasting(self, values: Float32s, wrong: Flags, seconds: float = 0) -> Stretches | None:
        least = min(self.frames_in(seconds * self.strictness), len(wrong))
        if np.count_nonzero(wrong) < max(least, 1):
            return None
        frames = np.flatnonzero(wrong)
        starts, stops = split_runs(frames, self.frames_in(limits.SPAN_GAP_S))
        if not (kept := stops - starts >= least).any():
            return None
        spans = zip(
            frames[starts[kept]].tolist(), (frames[stops[kept] - 1] + 1).tolist(), strict=True
        )
        frames = frames[np.repeat(kept, stops - starts)]
        worst = int(frames[values[frames].argmax()])
        return Stretches(tuple(spans), worst, float(values[worst]))

    def window_sums(self, values: Flags | Float32s, seconds: float) -> NDArray[Any]:
        """Over the window that starts at each frame, as far as one fits. One always does."""
        width = min(self.frames_in(seconds), values.shape[-1])
        sums = values.cumsum(axis=-1, dtype=np.int32 if values.dtype == bool else np.float64)
        windows = sums[..., width - 1 :].copy()
        windows[..., 1:] -= sums[..., :-width]
        return windows

    @staticmethod
    def covered(windows: Flags, frames: int) -> Flags:
        """The frames that lie in any of these windows."""
        edges = np.zeros(frames + 1, np.int32)
        edges[: len(windows)] = windows
        edges[-len(windows) :] -= windows
        return np.asarray(edges[:-1].cumsum() > 0)

    def throughout(self, size: float, frame: int = 0) -> Stretches:
        return Stretches(((0, self.frames),), frame, size)

    def finding(
        self, kind: str, role: str, where: Stretches, unit: str, what: str, cause: str, remedy: str
    ) -> Finding:
        """`what` is a clause that may hold {size}. A size in "cm" or "cm/s" is given in legs."""
        size = where.size * (self.cm if unit.startswith("cm") else 1)
        frame = where.frame + self.first
        spans = tuple((start + self.first, stop + self.first) for start, stop in where.spans)
        is_whole = self.frames > 1 and where.spans == ((0, self.frames),)
        when = "throughout" if is_whole else when_in_words(frame, spans)
        if self.rig.joints and "clip.repair()" in remedy:  # which refuses robots
            cause = "a motion that this robot cannot follow, or a fault of its source"
            remedy = "Check the source, and repair it before it goes onto the robot."
        message = f"{what.format(size=size)} {when}. Likely cause: {cause}. {remedy}"
        return Finding(kind, role, frame, spans, size, unit, message, "source", cause, remedy)
