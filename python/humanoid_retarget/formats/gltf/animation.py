"""Reads one glTF animation as a take."""

from functools import cached_property

import numpy as np

from ...base.arrays import Float64s
from ..contents import Motion, Take
from ..nodes.bones import Bones
from ..nodes.keys import Track, key_times, sample
from ..nodes.rate import Grid, frame_rate
from ..options import LoadOptions, limits_of
from .accessors import Accessors
from .asset import Asset
from .entry import JsonObject
from .scene import node_channels

_INTERPOLATIONS = ("LINEAR", "STEP", "CUBICSPLINE")


class AnimationTake(Take):
    """Reads no key until its motion, or whether it has any, is asked for."""

    def __init__(self, asset: Asset, bones: Bones, entry: JsonObject, options: LoadOptions) -> None:
        vars(self)["name"] = entry.text("name", "") or None  # a Take's own fields are frozen
        self._asset, self._bones, self._entry = asset, bones, entry
        self._fps, self._limits = options.get("fps"), limits_of(options)

    @cached_property
    def has_motion(self) -> bool:
        return any(track.moves for track in self.tracks)

    def read(self) -> Motion:
        tracks = self.tracks
        del self.tracks  # the keys are as large as the poses
        times = key_times(tracks)
        fps = self._fps or frame_rate(times, self._noted_rate())
        grid = Grid.covering(float(times[0]), float(times[-1]), fps)
        place = f"{self._entry.label}: take {self.name!r}" if self.name else self._entry.place
        poses = sample(self._bones, tracks, grid, self._limits, place)
        looping = self._entry.ours().data.get("looping")
        return Motion(poses, fps, looping=looping if isinstance(looping, bool) else None)

    @cached_property
    def tracks(self) -> list[Track]:
        accessors = Accessors(self._asset, self._limits)
        inputs: dict[int, Float64s] = {}
        tracks = {}
        for channel, node, part in node_channels(self._entry):
            if (bone := self._bones.of_node.get(node)) is None:
                continue
            sampler = channel.follow("sampler", "samplers", self._entry)
            if (index := sampler.index("input", "accessors")) not in inputs:
                inputs[index] = _times(accessors, sampler.follow("input", "accessors"))
            tracks[bone, part] = _track(accessors, sampler, bone, part, inputs[index])
        return list(tracks.values())

    def _noted_rate(self) -> float | None:
        rate = self._entry.ours().data.get("fps")
        return float(rate) if isinstance(rate, int | float) and 1e-6 < rate < 1e6 else None


def _times(accessors: Accessors, accessor: JsonObject) -> Float64s:
    stored = accessor.child("sparse").integer("count", 0)
    if "bufferView" not in accessor and accessor.integer("count") > stored + 1:
        raise accessor.error("claims more key times than the file holds")
    times = accessors.floats(accessor, "SCALAR")[:, 0]
    if not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
        raise accessor.error("holds key times that are not finite, or not in rising order")
    return times.astype(np.float64)


def _track(
    accessors: Accessors, sampler: JsonObject, bone: int, part: str, times: Float64s
) -> Track:
    interpolation = sampler.choice("interpolation", _INTERPOLATIONS, "LINEAR")
    cubic = interpolation == "CUBICSPLINE"
    output = sampler.follow("output", "accessors")
    if (count := output.integer("count")) != len(times) * (3 if cubic else 1):
        raise sampler.error(
            f"has {len(times):,} {interpolation} key times, but the count of {output.path}, "
            f"{count:,}, is out of range for them"
        )
    values = accessors.floats(output, "VEC4" if part == "rotation" else "VEC3")
    shaped = values.reshape(len(times), 3, -1) if cubic else values
    return Track(bone, part, times, shaped, stepped=interpolation == "STEP")
