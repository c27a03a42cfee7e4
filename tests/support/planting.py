"""Measures of planted feet, on float64 kinematics and without the product's contact detector.

Lengths are in metres on a body with legs of 0.85 m.
"""

import functools
from dataclasses import dataclass

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.model.rig import body_of
from support.geometry import (
    character_axes,
    degrees_between_directions,
    forward_kinematics,
    matrices,
)

LEG = 0.85
SIDES = ("left", "right")
SEGMENTS = [
    (f"{side}_{start}", f"{side}_{end}")
    for side in SIDES
    for chain in (("upper_leg", "lower_leg", "foot"), ("upper_arm", "lower_arm", "hand"))
    for start, end in (chain[:2], chain[1:])
]


class Motion:
    """A clip's joints in a Y-up world that faces +Z."""

    def __init__(self, clip):
        self.rig, self.fps = clip.rig, clip.fps
        self.axes, body = character_axes(clip.rig), body_of(clip.rig)
        self.scale = LEG / body.leg_length
        positions, self.rotations = forward_kinematics(clip.rig.parents, clip.poses)
        self.positions = positions @ self.axes * self.scale
        self.rest = body.rest
        self.travel = clip.info.get("hip_scale", [1])[0]

    def __getitem__(self, role):
        return self.positions[:, self.rig.index(role)]

    def has(self, role):
        return role in self.rig.roles

    def clearance(self, role):
        """Above the joint's own standing height."""
        standing = self.rest[self.rig.index(role), :3] @ self.axes[:, 1] * self.scale
        return self[role][:, 1] - standing

    def ground_speed(self, role, central=False):
        path = self[role][:, ::2]
        steps = np.gradient(path, axis=0) if central else np.diff(path, axis=0, append=path[-2:-1])
        return np.linalg.norm(steps, axis=1) * self.fps

    def planted(self, role, central=False, percentile=5):
        height = self[role][:, 1]
        near = height < np.percentile(height, percentile) + 0.02
        return near & (self.ground_speed(role, central) < 0.1)

    def sole_up(self, side):
        """The vertical, as the foot of the rest would see it."""
        foot = self.rig.index(f"{side}_foot")
        change = self.rotations[:, foot] @ matrices(self.rest[foot, 3:]).T
        return self.axes[:, 1] @ change @ self.axes

    def knee_angle(self, side):
        hip, knee, ankle = (self[f"{side}_{part}"] for part in ("upper_leg", "lower_leg", "foot"))
        return degrees_between_directions(knee - hip, ankle - knee)


def _tips(source, result):
    """Toes, or ankles where either rig has none."""
    both = source.has("left_toe") and result.has("left_toe")
    return [f"{side}_{'toe' if both else 'foot'}" for side in SIDES]


def _mean(parts):
    values = np.concatenate(parts)
    return values.mean() if len(values) else np.nan


def added_slide(source, result, central=False, percentile=5):
    """Beyond the source's own creep, which grows with the travel."""
    excesses = []
    units = source.rig.meters_per_unit / result.rig.meters_per_unit
    travel = result.travel * units * result.scale / source.scale
    for role in _tips(source, result):
        excess = result.ground_speed(role, central) - travel * source.ground_speed(role, central)
        excesses.append(np.maximum(excess, 0)[source.planted(role, central, percentile)])
    return _mean(excesses)


def height_errors(source, result):
    """Of each planted frame. The source must be on its floor.

    A result without toes is judged by its ankle, against the source's toe, while its sole is level.
    """
    errors = []
    for side, own, tip in zip(SIDES, _tips(source, source), _tips(source, result), strict=True):
        frames = source.planted(own)
        if own != tip:
            frames &= degrees_between_directions(result.sole_up(side), [0, 1, 0]) < 1
        errors.append(np.abs(result.clearance(tip) - source.clearance(own))[frames])
    return np.concatenate(errors)


def sole_tilts(source, result):
    """The result's, in degrees, where the source stands as flat as it usually does."""
    tilts = [np.zeros(0)]
    for side, tip in zip(SIDES, _tips(source, source), strict=True):
        standing = source.planted(f"{side}_foot") & source.planted(tip)
        if standing.sum() > 0.25 * source.fps:
            up = source.sole_up(side)
            usual = np.median(up[standing], axis=0)
            level = standing & (degrees_between_directions(up, [0, 1, 0]) < 5)
            if (
                degrees_between_directions(usual, [0, 1, 0]) > 12
                and level.sum() > 0.15 * source.fps
            ):
                usual = [0, 1, 0]  # it stands level too, so the usual tilt is real
            flat = degrees_between_directions(up, usual) < 1
            tilts.append(
                degrees_between_directions(result.sole_up(side), [0, 1, 0])[standing & flat]
            )
    return np.concatenate(tilts)


def rms_jerk(tracks):
    return np.sqrt(np.mean([np.diff(track, 3, axis=0) ** 2 for track in tracks]))


def knee_jerk_ratios(plain, result):
    """Of the knees' positions, and of their angles."""
    places = [rms_jerk([m[f"{side}_lower_leg"] for side in SIDES]) for m in (result, plain)]
    angles = [rms_jerk([m.knee_angle(side) for side in SIDES]) for m in (result, plain)]
    return places[0] / places[1], angles[0] / angles[1]


def direction_error(source, result):
    return _mean(
        [
            degrees_between_directions(source[b] - source[a], result[b] - result[a])
            for a, b in SEGMENTS
            if all(motion.has(role) for motion in (source, result) for role in (a, b))
        ]
    )


@dataclass(frozen=True)
class Figures:
    slide: float  # the worst of four readings
    plain_slide: float
    height: float  # mean
    worst_height: float
    tilt: float  # mean
    knee_jerk: float
    knee_angle_jerk: float
    direction: float


@functools.lru_cache(maxsize=1)
def _grounded(clip):
    return Motion(hr.retarget(clip, clip.rig))


def measure(clip, target, **options):
    source = _grounded(clip)
    result = Motion(hr.retarget(clip, target, **options))
    plain = Motion(hr.retarget(clip, target, **options | {"cleanup": False}))
    slides = [
        added_slide(source, result, central, percentile)
        for central in (False, True)
        for percentile in (2, 10)
    ]
    heights = height_errors(source, result)
    return Figures(
        np.fmax.reduce(slides),
        added_slide(source, plain),
        _mean([heights]),
        heights.max(initial=0),
        _mean([sole_tilts(source, result)]),
        *knee_jerk_ratios(plain, result),
        direction_error(source, result),
    )
