"""What concerns the whole clip: feet against the floor, the path, and smoothness."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Float32s, positive_number
from ..model.clip import Clip
from ..retargeting.cleanup.options import WITHOUT_TRAVEL
from . import tolerances
from .comparison import Comparison
from .pairing import Pairing
from .statistics import QUANTILE, quantile, summarize

_HEELS, _TOES, _FEET, _MID_HIPS = slice(0, 4, 2), slice(1, 4, 2), slice(0, 4), 4
_FAR = np.float32(1e30)  # loses every minimum, and unlike infinity can be multiplied by 0
_UP, _LEVEL = 1, slice(0, 3, 2)


class Travel(NamedTuple):
    """Series over frames, in leg lengths. Pairs are the left foot and the right."""

    contacts: Flags  # (4, frames), on the source, in the order of Clip.contacts
    planted: Flags  # (2, frames)
    touching: Flags  # (2, frames): `planted` or, if no foot ever is, where a foot is at its lowest
    slide: Float32s  # (2, frames): the step to the next frame beyond the source's; 0 off the floor
    floating: Float32s  # (2, frames)
    penetration: Float32s  # (2, frames)
    drift: Float32s
    reach: Float32s  # the source's distance from where it began
    jerks: Float32s  # (2, frames): the RMS third difference of the source and of the result
    floors: tuple[float, float]


def measure_travel(source: Clip, result: Clip, pairing: Pairing, compared: Comparison) -> Travel:
    tracks = compared.tracks
    paths = tracks[:, _LEVEL, _MID_HIPS] - tracks[:, _LEVEL, _MID_HIPS, :1]
    scale = _path_scale(result, pairing)
    paths[0] *= scale
    feet = tracks[:, _LEVEL, _FEET]
    if result.info.get("root_motion") in WITHOUT_TRAVEL:
        feet = feet.copy()
        feet[1] += (paths[0] - paths[1])[:, None]
        paths[1] = paths[0]
    steps = _steps(feet, source.fps)
    contacts = _contacts(tracks[0, _UP], steps[0], source.fps)
    down = contacts & pairing.has_point
    planted = down[_TOES] | down[_HEELS]
    added = np.where(down, steps[1] - max(scale, 1) * steps[0], _FAR)
    slide = np.minimum(added[_HEELS], added[_TOES]) * planted  # a foot may pivot on either end
    heights = np.where(pairing.has_point, tracks[:, _UP, _FEET], _FAR)
    theirs, ours = np.minimum(heights[:, _HEELS], heights[:, _TOES])
    lowest = quantile(np.minimum(*theirs), tolerances.GROUND_SHARE)
    touching = planted if planted.any() else (theirs <= lowest) & (theirs < _FAR)
    grounded = result.info.get("grounded") is True
    if grounded and _keeps_the_floor(result):
        # Feet that hang, swim or lie on a bed have no floor to be measured against.
        off_the_floor = np.abs(theirs) > tolerances.NEAR_FLOOR_LEGS
        touching = touching & ~off_the_floor
        ours = np.where(off_the_floor & (theirs < 0), theirs, ours)
        floors = (0.0, 0.0)
    else:
        unseen = 0 if pairing.has_point[_TOES].any() else tolerances.RAISED_HEEL_LEGS
        floors = _floors(theirs, ours, touching, lowest, unseen, grounded)
    theirs, ours = theirs - floors[0], ours - floors[1]
    floating = np.maximum(ours - np.maximum(theirs, 0), 0) * touching
    penetration = np.maximum(np.minimum(theirs, 0) - ours, 0)
    jerks = np.sqrt(compared.jerks)
    jerks[:, :3] = 0  # a third difference needs three earlier frames
    drift, reach = _level_length(paths[1] - paths[0]), _level_length(paths[0])
    return Travel(
        contacts, planted, touching, slide, floating, penetration, drift, reach, jerks, floors
    )


def _level_length(vectors: Float32s) -> Float32s:
    return np.asarray(np.sqrt(vectors[0] * vectors[0] + vectors[1] * vectors[1]))


def _steps(feet: Float32s, fps: float) -> Float32s:
    """(clips, points, frames) level distances per frame, over a window that evens out jitter."""
    frames = feet.shape[-1]
    lag = min(max(round(tolerances.SPEED_WINDOW_S * fps), 1), frames - 1)
    steps = np.zeros((2, *feet.shape[2:]), np.float32)
    if lag:
        moves = (feet[..., lag:] - feet[..., :-lag]).swapaxes(0, 1)
        first, stop = lag // 2, frames - lag + lag // 2
        steps[..., first:stop] = _level_length(moves) / lag
        steps[..., :first] = steps[..., first, None]
        steps[..., stop:] = steps[..., stop - 1, None]
    return steps


def _contacts(heights: Float32s, steps: Float32s, fps: float) -> Flags:
    """Deliberately plainer than the clean-up's detector, which it is used to judge."""
    feet = heights[_FEET]
    raised = feet - summarize(feet, tolerances.GROUND_SHARE)[:, QUANTILE, None].astype(np.float32)
    low = heights[_MID_HIPS] - feet > tolerances.STANDING_HIPS_LEGS
    low &= raised < tolerances.STANDING_HEIGHT_LEGS
    low |= raised < tolerances.PLANTED_HEIGHT_LEGS
    return np.asarray(low & (steps < tolerances.PLANTED_SPEED_LEGS_S / fps))


def _keeps_the_floor(result: Clip) -> bool:
    floor = result.info.get("floor")
    return isinstance(floor, float) and floor == 0


def _floors(
    theirs: Float32s, ours: Float32s, touching: Flags, lowest: float, unseen: float, grounded: bool
) -> tuple[float, float]:
    """The source's floor is where its feet stand, or up to `unseen` lower.

    The result's is at 0, or is the source's.
    """
    if not touching.any():  # no foot to compare
        return 0.0, 0.0
    levels = theirs[touching]
    floor, lowered = quantile(levels, 0.5), quantile(levels - ours[touching], 0.5)
    margin = max(tolerances.SAME_FLOOR_LEGS, tolerances.SAME_FLOOR_SHARE * abs(floor))
    if not grounded and abs(lowered) < min(margin, abs(lowered - floor)):
        return floor, floor
    # A captured floor is uneven, so a result may be grounded on any level that the feet reach.
    bottom = max(min(lowest, levels.min()), floor - tolerances.UNEVEN_FLOOR_LEGS) - unseen
    is_level = abs(lowered - min(max(lowered, bottom), levels.max())) < tolerances.SAME_FLOOR_LEGS
    return lowered if is_level else floor, 0.0


def _path_scale(result: Clip, pairing: Pairing) -> float:
    """The result's path over the source's, each in its own leg lengths."""
    try:
        horizontal = positive_number(result.info["hip_scale"][0], "hip_scale", or_zero=True)
    except (LookupError, TypeError, ValueError):
        theirs, ours = (figure.pelvis_legs for figure in pairing.figures)
        return ours / theirs if min(ours, theirs) > 0 else 1.0
    return horizontal * pairing.figures[0].leg_meters / pairing.figures[1].leg_meters
