"""What a result set out to do: as its info states, and else as its motion shows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import quaternions
from ..arrays import Float64s
from ..clip import Clip
from ..roles import FINGER_ROLES, ROLES, SIDES
from . import tolerances
from .figure import UP
from .pairing import LIMB_SEGMENTS, Pairing

ABSOLUTE, REPLAYED = "absolute", "character_delta"
_USUALLY_ABSOLUTE = {*LIMB_SEGMENTS, *FINGER_ROLES, "left_hand", "right_hand"}


class Intent(NamedTuple):
    modes: list[str]  # one a row
    table: NDArray[np.void]


class Sample(NamedTuple):
    """A few frames of one clip: (frames, rows, ...)."""

    positions: Float64s
    turns: Float64s


def stated_modes(result: Clip) -> Mapping[str, Any]:
    modes = result.info.get("modes")
    return modes if isinstance(modes, Mapping) else {}


def driven_roles(source: Clip, result: Clip) -> tuple[str, ...]:
    """All roles but the fingers that were left at rest on purpose."""
    stated = stated_modes(result)
    dummies = {digit for clip in (source, result) for digit in _dummy_digits(clip)}
    return tuple(
        role
        for role in ROLES
        if role not in FINGER_ROLES
        or (role in stated if stated else role.split("_")[1] not in dummies)
    )


def read_intent(source: Clip, result: Clip, pairing: Pairing) -> Intent:
    frames = np.linspace(0, len(source) - 1, min(len(source), tolerances.CALIBRATION_FRAMES))
    clips = (source, result)
    with np.errstate(all="ignore"):  # the kernel finds the bad poses
        theirs, ours = (
            Sample(*figure.posed(clip.poses[frames.astype(int)], bones))
            for figure, clip, bones in zip(pairing.figures, clips, pairing.bones, strict=True)
        )
        seen = quaternions.multiply(quaternions.inverse(theirs.turns), ours.turns)
        modes = _modes(stated_modes(result), seen, pairing)
        absolute = np.array(modes) == ABSOLUTE
        offsets = np.where(absolute[:, None], pairing.aligned, quaternions.IDENTITY)
        for side in SIDES:
            _allow_levelled_sole(side, theirs, seen, pairing, offsets)
    return Intent(modes, pairing.table_for(offsets, absolute))


def _dummy_digits(clip: Clip) -> tuple[str, ...]:
    return clip.rig._description.traits.dummy_digits


def _degrees_apart(a: Float64s, b: Float64s) -> Float64s:
    return np.degrees(quaternions.angle(quaternions.multiply(quaternions.inverse(a), b)))


def _modes(stated: Mapping[str, Any], seen: Float64s, pairing: Pairing) -> list[str]:
    """A role has its usual mode, unless the other fits its motion better and fits it well."""
    misfit = {
        ABSOLUTE: np.median(_degrees_apart(pairing.aligned, seen), axis=0),
        REPLAYED: np.median(_degrees_apart(quaternions.IDENTITY, seen), axis=0),
    }
    modes = []
    for row, role in enumerate(pairing.roles):
        usual, other = (ABSOLUTE, REPLAYED) if role in _USUALLY_ABSOLUTE else (REPLAYED, ABSOLUTE)
        bound = min(misfit[usual][row] - tolerances.MODE_MARGIN_DEG, tolerances.MODE_FIT_DEG)
        modes.append(str(stated.get(role) or (other if misfit[other][row] < bound else usual)))
    return modes


def _allow_levelled_sole(
    side: str, theirs: Sample, seen: Float64s, pairing: Pairing, offsets: Float64s
) -> None:
    """A constant turn of a foot is meant, if it lays a sole flat that the source tilts."""
    foot = pairing.row.get(f"{side}_foot")
    if foot is None:
        return
    heights = theirs.positions[:, foot, 1]
    low = heights <= np.quantile(heights, tolerances.LOW_FOOT_SHARE)
    for row in (foot, pairing.row.get(f"{side}_toe")):
        if row is None or not low.any():
            continue
        typical = _typical(seen[low, row])
        change = quaternions.multiply(quaternions.inverse(offsets[row]), typical)
        change[1] = 0  # a turn about the vertical levels nothing
        levelled = quaternions.multiply(offsets[row], quaternions.normalize(change))
        turns = theirs.turns[low, foot]
        before, after = (_tilt(quaternions.multiply(turns, q)) for q in (offsets[row], levelled))
        if after < before:
            offsets[row] = levelled


def _typical(rotations: Float64s) -> Float64s:
    return quaternions.normalize(np.median(np.copysign(1, rotations[:, 3:]) * rotations, axis=0))


def _tilt(turns: Float64s) -> float:
    """Grows with the typical sole's angle to the floor."""
    return float(np.median(1 - quaternions.rotate(turns, UP)[:, 1]))
