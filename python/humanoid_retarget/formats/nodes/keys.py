"""Samples keyed nodes on a frame grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base import quaternions
from ...base.arrays import POSE_WIDTH, Float32s, Float64s, Floats
from ...base.errors import FormatError
from ...base.limits import Limits, check_limit
from .bones import LARGEST_VALUE, SCALE_TOLERANCE, Bones
from .rate import Grid
from .tree import PARTS

_STILL = 1e-5  # of a quaternion's components, or of a translation's largest


@dataclass(frozen=True)
class Track:
    """The keys of one part of one bone's node, in the file's own terms."""

    bone: int
    part: str  # a key of PARTS
    times: Float64s  # (keys,) seconds, sorted; tracks share one array where they can
    values: Floats  # (keys, 3 or 4), or (keys, 3, 3 or 4): in-tangent, value, out-tangent
    stepped: bool = False

    @property
    def cubic(self) -> bool:
        return self.values.ndim == 3

    @property
    def points(self) -> Floats:
        return self.values[:, 1] if self.cubic else self.values

    @cached_property
    def constant(self) -> bool:
        flat = not self.cubic or not self.values[:, ::2].any()
        return flat and bool((self.points == self.points[0]).all())

    @property
    def moves(self) -> bool:
        """Keys that are not finite count as motion, so that their take is not passed over."""
        if self.part == "scale" or self.constant:
            return False
        with np.errstate(invalid="ignore", over="ignore"):
            change = np.abs(self.points - self.points[0]).max()
        return self.cubic or not change < _STILL * np.abs(self.points).max()


def key_times(tracks: Sequence[Track]) -> Float64s:
    """Every time that has a key, sorted."""
    distinct = {id(track.times): track.times for track in tracks}
    return np.unique(np.concatenate(list(distinct.values()))) if tracks else np.zeros(1)


def sample(
    bones: Bones, tracks: Sequence[Track], grid: Grid, limits: Limits, place: str
) -> Float32s:
    """(frames, bones, 7) poses. What has no track stays at rest."""
    shape = (grid.frames, len(bones.nodes), POSE_WIDTH)
    needed = 4.0 * shape[0] * shape[1] * shape[2]
    for name, amount in (("max_frames", grid.frames), ("max_bytes", needed)):
        check_limit(limits, name, amount, f"{place} at {grid.fps:g} fps")
    for track in tracks:
        _check_values(track, bones, place)
    sampler = _Sampler(grid)
    posed = [track for track in tracks if track.part != "scale"]
    still = bones.skeleton.rest.copy()
    poses = np.empty(shape, np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for track in (track for track in posed if track.constant):
            still[track.bone, PARTS[track.part]] = _folded(bones, track, track.points[:1])[0]
        poses[:] = still
        for track in (track for track in posed if not track.constant):
            poses[:, track.bone, PARTS[track.part]] = _folded(bones, track, sampler(track))
        _fold_keyed_scale(bones, tracks, sampler, poses, place)
    if not max(poses.max(), -poses.min()) < LARGEST_VALUE:
        raise FormatError(
            "its keys give poses that are not finite. The file is damaged; export it again.",
            place=place,
        )
    return poses


def _check_values(track: Track, bones: Bones, place: str) -> None:
    if not np.abs(track.values).max() < LARGEST_VALUE:
        bad = ~(np.abs(track.values) < LARGEST_VALUE).reshape(len(track.values), -1).all(axis=1)
        problem = "is not finite"
    elif track.part == "rotation" and (bad := _squares(track.points) < 1e-12).any():
        problem = "is all zeros"
    else:
        return
    raise FormatError(
        f"key {bad.argmax()} of the {track.part} of {bones.names[track.bone]!r} "
        f"{problem}. The file is damaged; export it again.",
        place=place,
    )


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _folded(bones: Bones, track: Track, values: Floats) -> Floats:
    if track.part == "rotation":
        with np.errstate(divide="ignore"):
            values = values / np.sqrt(_squares(values))[:, None]
    return bones.fold(track.bone, track.part, values)


class _Sampler:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._frames = np.arange(grid.frames, dtype=np.float64)
        self._positions: dict[int, Float64s] = {}

    def __call__(self, track: Track) -> Floats:
        """(frames, 3 or 4) values; held before the first key and after the last."""
        if id(track.times) not in self._positions:
            self._positions[id(track.times)] = self._grid.positions(track.times)
        positions, points = self._positions[id(track.times)], track.points
        if np.array_equal(positions, self._frames):
            return points
        # The nudge keeps a frame that meets a step from falling just before it.
        before = np.maximum(np.searchsorted(positions, self._frames + 1e-4, "right") - 1, 0)
        if track.stepped:
            return points[before]
        after = np.minimum(before + 1, len(positions) - 1)
        span = positions[after] - positions[before]
        weight = (self._frames - positions[before]) / np.where(span > 0, span, np.inf)
        weight = np.clip(weight, 0, 1)[:, None]
        if track.cubic:
            span_s = span[:, None] / self._grid.fps
            return _hermite(track.values[before], track.values[after], weight, span_s)
        if track.part == "rotation":
            return _slerp(points[before], points[after], weight)
        return np.asarray(points[before] * (1 - weight) + points[after] * weight)


def _hermite(start: Floats, end: Floats, t: Float64s, span_s: Float64s) -> Floats:
    rise = t * t * (3 - 2 * t)
    bend = span_s * t * (1 - t) * ((1 - t) * start[:, 2] - t * end[:, 0])
    return start[:, 1] * (1 - rise) + end[:, 1] * rise + bend


def _slerp(start: Floats, end: Floats, t: Float64s) -> Floats:
    """Along the shorter arc; not normalised."""
    a, b = quaternions.normalize(start), quaternions.normalize(end)
    cosine = np.einsum("ij,ij->i", a, b)[:, None]
    arc = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-4)
    return np.asarray(a * np.sin((1 - t) * arc) + b * np.copysign(np.sin(t * arc), cosine))


def _fold_keyed_scale(
    bones: Bones,
    tracks: Sequence[Track],
    sampler: Callable[[Track], Floats],
    poses: Float32s,
    place: str,
) -> None:
    """A scale that leaves its rest value moves the joints below it."""
    keyed = {
        track.bone: track
        for track in tracks
        if track.part == "scale"
        and np.abs(track.points / bones.scale[track.bone] - 1).max() > SCALE_TOLERANCE
    }
    if not keyed:
        return
    bones.tell_of_scale(f"{place} changes the scale of {bones.listed(sorted(keyed))}")
    ratios = {bone: np.abs(sampler(track) / bones.scale[bone]) for bone, track in keyed.items()}
    inherited: dict[int, Floats | float] = {}  # each bone's growth, without its own
    for bone in bones.order:
        parent = bones.parents[bone]
        growth = moved = inherited.get(parent, 1.0)
        if parent in ratios and bones.nodes[bone] in bones.tree.compensated:
            moved = growth * ratios[parent]
        elif parent in ratios:
            growth = moved = growth * ratios[parent].mean(axis=1, keepdims=True)
        poses[:, bone, :3] *= moved
        inherited[bone] = growth
