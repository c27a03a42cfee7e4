"""What a result set out to do: as its info states, and else as its motion shows."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import quaternions
from ..base.arrays import Flags, Float64s, Floats
from ..model.clip import Clip
from ..model.rig import description_of
from ..skeleton.roles import FINGER_ROLES, ROLES, SIDES
from . import tolerances
from .figure import UP, MeasuredFigure
from .guidance import Guidance
from .pairing import LIMB_SEGMENTS, Pairing
from .statistics import median

ABSOLUTE, REPLAYED = "absolute", "character_delta"
_FINGERS = frozenset(FINGER_ROLES)
_USUALLY_ABSOLUTE = {*LIMB_SEGMENTS, *FINGER_ROLES, "left_hand", "right_hand"}


def stated_modes(result: Clip) -> Mapping[str, Any]:
    modes = result.info.get("modes")
    return modes if isinstance(modes, Mapping) else {}


def driven_roles(source: Clip, result: Clip) -> tuple[str, ...]:
    """All roles but the fingers that were left at rest on purpose."""
    if stated := stated_modes(result):
        return tuple([role for role in ROLES if role in stated or role not in _FINGERS])
    dummies = {d for clip in (source, result) for d in description_of(clip.rig).traits.dummy_digits}
    return tuple([r for r in ROLES if r not in _FINGERS or r.split("_")[1] not in dummies])


def read_intent(
    source: Clip, result: Clip, guidance: Guidance
) -> tuple[list[str], NDArray[np.void]]:
    """Each row's mode, and the kernel's table."""
    pairing, stated = guidance.pairing, stated_modes(result)
    modes = [str(stated.get(role) or "") for role in pairing.roles]
    with np.errstate(all="ignore"):  # the kernel finds the bad poses
        sample = _Sample(source, result, pairing)
        if unstated := [row for row, mode in enumerate(modes) if not mode]:
            for row, mode in zip(unstated, _shown_modes(sample, guidance, unstated), strict=True):
                modes[row] = mode
        absolute = np.array([mode == ABSOLUTE for mode in modes])
        offsets = np.where(absolute[:, None], guidance.aligned, quaternions.IDENTITY)
        slack = _allow_levelled_soles(sample, _stated_tilts(result), offsets)
    return modes, guidance.table(offsets, absolute, slack, "forearm_twist" in result.info)


class _Sample:
    """Frames from all over both clips."""

    def __init__(self, source: Clip, result: Clip, pairing: Pairing) -> None:
        count = min(len(source), tolerances.CALIBRATION_FRAMES)
        self.source, self.pairing = source, pairing
        self.frames = np.linspace(0, len(source) - 1, count).astype(int)
        self.worlds = [clip.rig.world(clip.poses[self.frames]) for clip in (source, result)]

    def turns(self, rows: list[int]) -> tuple[Float64s, Float64s]:
        """(frames, rows, 4) turns of the source, and what the result's are those times."""
        theirs, ours = map(
            MeasuredFigure.turns, self.pairing.figures, self.worlds, self.pairing.bones[:, rows]
        )
        return theirs, _between(theirs, ours)

    def standing(self, row: int) -> Flags:
        """The frames in which this ankle of the source is still; failing any, its lower half."""
        figure, bone = self.pairing.figures[0], self.pairing.bones[0, row]
        now, soon = (figure.places(world, bone) for world in (self.worlds[0], self._world_soon))
        speeds = np.linalg.norm(soon - now, axis=-1) * self.source.fps / self._step
        still = speeds < tolerances.STILL_LEGS_S
        return np.asarray(still if still.any() else ~(now[:, 1] > median(now[:, 1])))

    @property
    def _step(self) -> int:
        return math.ceil(tolerances.STILL_WINDOW_S * self.source.fps)

    @cached_property
    def _world_soon(self) -> Floats:
        frames = np.minimum(self.frames + self._step, len(self.source) - 1)
        return self.source.rig.world(self.source.poses[frames])


def _between(a: Float64s, b: Float64s) -> Float64s:
    return quaternions.multiply(quaternions.inverse(a), b)


def _shown_modes(sample: _Sample, guidance: Guidance, rows: list[int]) -> Iterator[str]:
    """A role has its usual mode, unless the other fits its motion better and fits it well."""
    seen = sample.turns(rows)[1]
    misfit = {
        ABSOLUTE: median(np.degrees(quaternions.apart(guidance.aligned[rows], seen))).tolist(),
        REPLAYED: median(np.degrees(quaternions.angle(seen))).tolist(),
    }
    for at, row in enumerate(rows):
        is_absolute = guidance.pairing.roles[row] in _USUALLY_ABSOLUTE
        usual, other = (ABSOLUTE, REPLAYED) if is_absolute else (REPLAYED, ABSOLUTE)
        bound = min(misfit[usual][at] - tolerances.MODE_MARGIN_DEG, tolerances.MODE_FIT_DEG)
        yield other if misfit[other][at] < bound else usual


def _allow_levelled_soles(sample: _Sample, meant: list[float], offsets: Float64s) -> Float64s:
    """A constant tilt of a foot is meant if it lays the sole flatter, and then joins `offsets`.

    Returns each row's slack in degrees: a toe is tilted along with its foot.
    """
    row_of, slack = sample.pairing.row, np.zeros(len(offsets))
    sides = [side for side in SIDES if f"{side}_foot" in row_of]
    feet = [row_of[f"{side}_foot"] for side in sides]
    turns, seen = sample.turns(feet)
    plain = offsets[feet]
    levelled = _levelled(plain, seen)
    degrees = np.degrees(quaternions.apart(plain, levelled)).tolist()

    def is_meant(at: int) -> bool:
        return any(abs(degrees[at] - tilt) < tolerances.SAME_TILT_DEG for tilt in meant)

    for at, foot in enumerate(feet):
        if all(map(is_meant, range(len(feet)))):
            break
        before, after = _tilts(turns[sample.standing(foot), at], [plain[at], levelled[at]])
        if after < before:
            meant = [*meant, degrees[at]]  # a foot that never stands may copy this one
    for at in filter(is_meant, range(len(feet))):
        offsets[feet[at]] = levelled[at]
        if (toe := f"{sides[at]}_toe") in row_of:
            slack[row_of[toe]] = degrees[at]
    return slack


def _stated_tilts(result: Clip) -> list[float]:
    try:
        return [float(tilt) for tilt in result.info["sole_tilt"]]
    except (LookupError, TypeError, ValueError):
        return []


def _levelled(offsets: Float64s, seen: Float64s) -> Float64s:
    """(feet, 4) `offsets` with the constant tilt that the result adds to each."""
    changes = _between(offsets, seen)
    change = median(np.copysign(1, changes[..., 3:]) * changes)
    change[:, 1] = 0  # a turn about the vertical levels nothing
    return quaternions.multiply(offsets, quaternions.normalize(change))


def _tilts(turns: Float64s, offsets: list[Float64s]) -> Floats:
    """Each grows with the typical angle to the floor of a sole with that offset."""
    return median(1 - quaternions.rotate(quaternions.multiply(turns[:, None], offsets), UP)[..., 1])


def stated_preset(result: Clip) -> str:
    return "classic" if result.info.get("preset") == "classic" else "default"
