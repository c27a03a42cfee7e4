"""Leaps that no body can make. One that is soon undone is a glitch, and any other is a cut."""

import numpy as np

from ... import _core
from ...base import backend
from ...base.arrays import Flags, Float32s

_LEAST_LEAP = 0.12  # leg lengths
_LEAST_MOVE = 0.3  # of the whole body
_HARDEST_JOLT = 90.0  # leg lengths a second squared
_TIMES_THE_USUAL = 4.0  # noise leaps in every frame
_LONGEST_GLITCH_S = 0.1
_UNDONE = 0.5  # the share of a glitch's leap that may remain after it


def find_leaps(tracks: Float32s, frames: int, fps: float) -> tuple[Flags, list[int]]:
    """The frames that are glitches, and the first frame after each cut."""
    glitches = np.zeros(frames, np.bool_)
    if frames < 3:
        return glitches, []
    leaps = np.empty(frames - 1, np.float32)
    _core.measure_leaps(tracks=tracks, leaps=leaps, backend=backend.active)
    usual = float(np.quantile(leaps[:: frames // 512 + 1], 0.3))
    limit = max(_LEAST_LEAP + _HARDEST_JOLT / fps / fps, _TIMES_THE_USUAL * usual)
    longest = max(round(min(_LONGEST_GLITCH_S * fps, frames / 3)), 1)
    cuts, mended_to = [], 0
    for first in (np.flatnonzero(leaps > limit) + 1).tolist():
        if first <= mended_to:
            continue
        stops = range(first + 1, min(first + longest + 1, frames))
        stop = next((s for s in stops if _comes_back(tracks[..., :frames], first, s)), None)
        if stop is not None:
            glitches[first:stop], mended_to = True, stop
        elif first in (1, frames - 1):  # one frame is no shot
            glitches[0 if first == 1 else first] = True
        else:
            cuts.append(first)
    return glitches, cuts


def moving_the_body(tracks: Float32s, cuts: list[int], fps: float) -> list[int]:
    """The cuts after which most of the body is elsewhere. A burst of them is judged as one."""
    moves = []
    for burst in np.split(cuts, np.flatnonzero(np.diff(cuts) > _LONGEST_GLITCH_S * fps) + 1):
        if len(burst):
            leaps = tracks[..., burst[-1]] - tracks[..., burst[0] - 1]
            if np.median(np.linalg.norm(leaps, axis=1)) > _LEAST_MOVE:
                moves += burst.tolist()
    return moves


def _comes_back(tracks: Float32s, first: int, stop: int) -> bool:
    """Whether the body is at `stop` where it would be without the leap into `first`."""
    sound = [at for at in (first - 1, stop + 1) if 0 < at < tracks.shape[-1]]
    steps = [tracks[..., at] - tracks[..., at - 1] for at in sound]
    usual = min(steps, key=lambda step: float(np.linalg.norm(step)), default=0)
    away, left = (
        np.linalg.norm(tracks[..., at] - tracks[..., first - 1] - usual * (at - first + 1))
        for at in (first, stop)
    )
    return bool(left < _UNDONE * away)
