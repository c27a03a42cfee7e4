"""What a result set out to do: as its info states, and else as its motion shows."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import quaternions
from ..base.arrays import Flags, Float64s
from ..model.clip import Clip
from ..model.rig import description_of
from ..skeleton.roles import FINGER_ROLES, ROLES, SIDES
from . import tolerances
from .figure import UP
from .guidance import Guidance
from .pairing import LIMB_SEGMENTS, Pairing

ABSOLUTE, REPLAYED = "absolute", "character_delta"
_USUALLY_ABSOLUTE = {*LIMB_SEGMENTS, *FINGER_ROLES, "left_hand", "right_hand"}


class _Sample(NamedTuple):
    frames: NDArray[np.intp]
    turns: Float64s  # (frames, rows, 4), of the source
    seen: Float64s  # (frames, rows, 4): the result's turns are the source's times this


def stated_modes(result: Clip) -> Mapping[str, Any]:
    modes = result.info.get("modes")
    return modes if isinstance(modes, Mapping) else {}


def driven_roles(source: Clip, result: Clip) -> tuple[str, ...]:
    """All roles but the fingers that were left at rest on purpose."""
    stated = stated_modes(result)
    dummies = {d for clip in (source, result) for d in description_of(clip.rig).traits.dummy_digits}
    return tuple(
        role
        for role in ROLES
        if role not in FINGER_ROLES
        or (role in stated if stated else role.split("_")[1] not in dummies)
    )


def read_intent(
    source: Clip, result: Clip, guidance: Guidance
) -> tuple[list[str], NDArray[np.void]]:
    """Each row's mode, and the kernel's table."""
    pairing = guidance.pairing
    count = min(len(source), tolerances.CALIBRATION_FRAMES)
    frames = np.linspace(0, len(source) - 1, count).astype(int)
    with np.errstate(all="ignore"):  # the kernel finds the bad poses
        theirs, ours = (
            figure.posed(clip.poses[frames], bones)[1]
            for figure, clip, bones in zip(
                pairing.figures, (source, result), pairing.bones, strict=True
            )
        )
        seen = _between(theirs, ours)
        modes = _modes(stated_modes(result), seen, guidance)
        absolute = np.array(modes) == ABSOLUTE
        offsets = np.where(absolute[:, None], guidance.aligned, quaternions.IDENTITY)
        slack = _allow_levelled_soles(
            source, result, pairing, _Sample(frames, theirs, seen), offsets
        )
    table = guidance.table(offsets, absolute, slack)
    if "forearm_twist" in result.info:  # their roll is meant; their aim and the hands still count
        forearms = [role.endswith("_lower_arm") for role in pairing.roles]
        table["guide"][forearms & (table["is_aimed"] != 0)] = -1
    return modes, table


def _between(a: Float64s, b: Float64s) -> Float64s:
    return quaternions.multiply(quaternions.inverse(a), b)


def _degrees_apart(a: Float64s, b: Float64s) -> Float64s:
    return np.degrees(quaternions.angle(_between(a, b)))


def _modes(stated: Mapping[str, Any], seen: Float64s, guidance: Guidance) -> list[str]:
    """A role has its usual mode, unless the other fits its motion better and fits it well."""
    misfit = {
        ABSOLUTE: np.median(_degrees_apart(guidance.aligned, seen), axis=0),
        REPLAYED: np.median(_degrees_apart(quaternions.IDENTITY, seen), axis=0),
    }
    modes = []
    for row, role in enumerate(guidance.pairing.roles):
        usual, other = (ABSOLUTE, REPLAYED) if role in _USUALLY_ABSOLUTE else (REPLAYED, ABSOLUTE)
        bound = min(misfit[usual][row] - tolerances.MODE_MARGIN_DEG, tolerances.MODE_FIT_DEG)
        modes.append(str(stated.get(role) or (other if misfit[other][row] < bound else usual)))
    return modes


def _allow_levelled_soles(
    source: Clip, result: Clip, pairing: Pairing, sample: _Sample, offsets: Float64s
) -> Float64s:
    """A constant tilt of a foot is meant if it lays the sole flatter, and then joins `offsets`.

    Returns each row's slack in degrees: a toe is tilted along with its foot.
    """
    feet = {s: pairing.row[role] for s in SIDES if (role := f"{s}_foot") in pairing.row}
    levelled = {side: _levelled(offsets[foot], sample.seen[:, foot]) for side, foot in feet.items()}
    degrees = {side: _degrees_apart(offsets[foot], levelled[side]) for side, foot in feet.items()}
    meant = _stated_tilts(result)
    for side, foot in feet.items():
        turns = sample.turns[_standing(source, sample.frames, pairing, foot), foot]
        if _tilt(turns, levelled[side]) < _tilt(turns, offsets[foot]):
            meant.append(float(degrees[side]))  # a foot that never stands may copy this one
    slack = np.zeros(len(offsets))
    for side, foot in feet.items():
        if any(abs(degrees[side] - tilt) < tolerances.SAME_TILT_DEG for tilt in meant):
            offsets[foot] = levelled[side]
            slack[np.array(pairing.roles) == f"{side}_toe"] = degrees[side]
    return slack


def _stated_tilts(result: Clip) -> list[float]:
    try:
        return [float(tilt) for tilt in result.info["sole_tilt"]]
    except (LookupError, TypeError, ValueError):
        return []


def _standing(source: Clip, frames: NDArray[np.intp], pairing: Pairing, foot: int) -> Flags:
    """Those of `frames` in which the source's ankle is still; failing any, its lower half."""
    step = math.ceil(tolerances.STILL_WINDOW_S * source.fps)
    both = np.stack([frames, np.minimum(frames + step, len(source) - 1)])
    now, soon = pairing.figures[0].posed(source.poses[both], [pairing.bones[0, foot]])[0][:, :, 0]
    still = np.linalg.norm(soon - now, axis=-1) * source.fps / step < tolerances.STILL_LEGS_S
    return np.asarray(still if still.any() else ~(now[:, 1] > np.median(now[:, 1])))


def _levelled(offset: Float64s, seen: Float64s) -> Float64s:
    """`offset` with the constant tilt that the result adds to it."""
    changes = _between(offset, seen)
    change = np.median(np.copysign(1, changes[:, 3:]) * changes, axis=0)
    change[1] = 0  # a turn about the vertical levels nothing
    return quaternions.multiply(offset, quaternions.normalize(change))


def _tilt(turns: Float64s, offset: Float64s) -> float:
    """Grows with the typical angle of a sole to the floor."""
    return float(np.median(1 - quaternions.rotate(quaternions.multiply(turns, offset), UP)[:, 1]))
