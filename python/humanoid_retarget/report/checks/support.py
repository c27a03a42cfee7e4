"""What holds the body up: a level floor at height 0, and gravity in flight."""

from collections.abc import Iterator

import numpy as np

from ... import _core
from ...base.frames import runs_of
from ..findings import Finding
from ..statistics import median
from . import limits
from .motion import MeasuredMotion, Stretches
from .skate import bearing_frames

_GRAVITY_M_S2 = 9.81
_USUAL_LEG_METERS = 0.85
_MOST_FLIGHTS = 32


def slope_of(motion: MeasuredMotion) -> tuple[float, float]:
    """Of the plane through the footfalls: its degrees, and the height that it accounts for."""
    frames = motion.footfalls
    if len(frames) < 2 or motion.extent < limits.TILT_RUN_LEGS:
        return 0.0, 0.0
    places = np.vstack([motion.path[:, frames], motion.levels]).astype(np.float64)
    places -= places.mean(axis=1, keepdims=True)
    (xx, xz, xy), (_, zz, zy) = (places[:2] @ places.T / len(frames)).tolist()
    # A straight path says nothing of the slope across it.
    xx, zz = xx + limits.TILT_DAMPING_LEGS**2, zz + limits.TILT_DAMPING_LEGS**2
    slope = np.array([zz * xy - xz * zy, xx * zy - xz * xy]) / (xx * zz - xz * xz or np.inf)
    plane = slope @ places[:2]
    if np.abs(places[2] - plane).max() > limits.OFF_PLANE_SHARE * np.ptp(plane):
        return 0.0, 0.0
    return float(np.degrees(np.arctan(np.hypot(*slope)))), float(np.ptp(plane))


def uneven_floor(motion: MeasuredMotion) -> Iterator[Finding]:
    levels = motion.levels
    if np.ptp(levels) < limits.TILT_RISE_LEGS * motion.strictness:
        return
    degrees, rise = slope_of(motion)
    rise -= limits.DIP_PER_NOISE * float(motion.series[_core.NOISE, motion.footfalls].max())
    remedy = "clip.repair() levels it."
    if min(degrees / limits.TILT_DEG, rise / limits.TILT_RISE_LEGS) > motion.strictness:
        where = motion.throughout(degrees, int(motion.footfalls[levels.argmax()]))
        what, cause = "The floor is tilted by {size:.0f}°", "a pitched camera, or drift in height"
        yield motion.finding("support", "hips", where, "deg", what, cause, remedy)
        return
    above = motion.lowest - motion.floor
    hovers = motion.stretches(above, limits.UNEVEN_LEGS, limits.FLOOR_WINDOW_S)
    sinks = motion.stretches(
        motion.floor - motion.heights[:2].min(axis=0), limits.UNEVEN_LEGS, limits.FLOOR_WINDOW_S
    )
    cause = "drift in height, unless it is on stairs or a prop"
    for stretches, how in (
        (hovers, "hovers up to {size:.0f} cm above"),
        (sinks, "sinks up to {size:.0f} cm under"),
    ):
        if stretches:
            what = f"The body {how} its floor"
            yield motion.finding("support", "hips", stretches, "cm", what, cause, remedy)
    if not (hovers or sinks) and np.ptp(levels) > limits.DRIFT_LEGS * motion.strictness:
        worst = motion.footfalls[np.abs(levels - levels[0]).argmax()]
        where = motion.throughout(float(np.ptp(levels)), int(worst))
        what = "The floor changes its height by {size:.0f} cm"
        yield motion.finding("support", "hips", where, "cm", what, cause, remedy)


def missing_translation(motion: MeasuredMotion) -> Iterator[Finding]:
    """A clip that was made to stay in place has its feet on the floor."""
    if motion.extent < limits.NO_TRAVEL_LEGS and motion.floor < -limits.IN_PLACE_LEGS:
        what = "The hips stay in one place, with the feet {size:.0f} cm under height 0,"
        cause, remedy = "a missing translation", "clip.repair() rebuilds the path from the feet."
        where = motion.throughout(-motion.floor)
        yield motion.finding("support", "hips", where, "cm", what, cause, remedy)


def off_the_floor(motion: MeasuredMotion) -> Iterator[Finding]:
    """One who hangs, falls or lies on a bed is off the floor too, but neither walks nor stands."""
    levels = motion.levels
    if np.abs(levels).min() < limits.OFF_ZERO_LEGS * motion.strictness:
        return
    slips = motion.series[_core.SLIP][bearing_frames(motion)] * motion.fps / motion.lag
    if not len(slips) or motion.series[_core.UPRIGHT].mean() < limits.STANDING:
        return
    on_both = np.median(np.ptp(motion.heights[:2], axis=0)) < limits.BEARING_LEGS
    stands = on_both and np.median(slips) < limits.STANDING_LEGS_S
    if stands or motion.extent > limits.IN_PLACE_LEGS or motion.floor < -limits.IN_PLACE_LEGS:
        what = (
            f"The body stands {{size:.0f}} cm {'above' if motion.floor > 0 else 'under'} height 0"
        )
        cause, remedy = "an origin that is not on the floor", "Retargeting puts it on the floor."
        where = motion.throughout(abs(motion.floor))
        yield motion.finding("support", "hips", where, "cm", what, cause, remedy)


def gravity(motion: MeasuredMotion) -> Iterator[Finding]:
    """A small character may fall as fast as things do, or as a person does for their size."""
    flights = runs_of(motion.clearance > limits.FLIGHT_LEGS)
    flights = flights[(flights[:, 0] > 0) & (flights[:, 1] < motion.frames)]
    flights = flights[flights[:, 1] - flights[:, 0] >= limits.FLIGHT_FRAMES]
    if not len(flights):
        return
    on_feet = motion.series[_core.SLIP] >= 0
    flights = flights[on_feet[flights[:, 0] - 1] & on_feet[flights[:, 1]]]
    falls = {}
    for start, stop in flights[:: len(flights) // _MOST_FLIGHTS + 1].tolist():
        if motion.clearance[start:stop].max() <= limits.JUMP_LEGS:
            continue
        heights = motion.series[_core.MASS_HEIGHT, start:stop].astype(np.float64)
        count = stop - start
        times = np.arange(1 - count, count, 2) / (count - 1)
        bowl = times**2 - times @ times / count
        rise, climb = -(heights @ bowl) / (bowl @ bowl), (heights @ times) / (times @ times)
        misfits = heights + rise * bowl - climb * times
        misfits -= misfits.sum() / count
        misfit = (misfits @ misfits / count) ** 0.5
        if rise > limits.JUMP_LEGS and misfit < limits.PARABOLA_MISFIT * rise:
            falls[start, stop] = 8 * rise * (motion.fps / (count - 1)) ** 2 / _GRAVITY_M_S2
    if not falls:
        return
    in_legs, meters = float(median(np.array([*falls.values()]))), motion.cm / 100
    least, most = (g**motion.strictness for g in limits.GRAVITY_G)
    has_odd_size = not limits.LEG_METERS[0] < meters < limits.LEG_METERS[1]
    sizes = [meters] if has_odd_size else [meters, _USUAL_LEG_METERS]
    if any(least < in_legs * size < most for size in sizes):
        return
    g = in_legs * meters
    cause, remedy = "a wrong frame rate", f"Try fps={motion.fps / g**0.5:.0f}."
    if has_odd_size:
        cause, remedy = f"a wrong unit, as a leg is {meters:.3g} m long", "Set meters_per_unit=."
    where = Stretches(tuple(falls), sum(next(iter(falls))) // 2, g)
    yield motion.finding(
        "support", "hips", where, "g", "The body falls at {size:.2g} g", cause, remedy
    )
