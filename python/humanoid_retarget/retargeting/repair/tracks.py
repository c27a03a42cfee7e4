"""Points of a body over time, which are all that the repairs look at.

They are in body space: Y is up, and a leg is one unit long. Frames run along the last axis.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ... import _core
from ...base import backend, quaternions
from ...base.arrays import Flags, Float32s, Float64s, Floats, Indices
from ...model.rig import Rig, body_of
from ...skeleton.cache import remembered
from ...skeleton.roles import LEGS, SIDES

FEET = slice(0, 4)  # in the order of a clip's contacts
HIPS, SHOULDERS = 4, slice(5, 7)
GROUND = slice(0, 3, 2)  # X and Z

_BALL = np.array([0, 0, 0.16])  # from the ankle, on a foot without a toe
_TRUNK_RADIUS, _LIMB_RADIUS = 0.11, 0.05
_LEVER = np.array([0, 0.1, 0.1])  # off a bone's axis, so that its turning shows


class BodyPoints(NamedTuple):
    bones: Indices
    offsets: Float64s  # (points, 3), each in its bone's frame
    lowest: Float32s  # each point's height when its part lies on the floor


@remembered
def body_points_of(rig: Rig) -> BodyPoints:
    body = body_of(rig)
    back = quaternions.inverse(body.frame)
    places = quaternions.rotate(back, body.rest[:, :3]) / body.leg_length
    joint = {role: places[rig.index(role)] for role in rig.roles}
    rows = []  # role, place, lowest
    for side in SIDES:
        role = [role for role in LEGS[side][:3] if role in joint][-1]
        # On the sole, since the joints of a rolling foot creep forward.
        heel, ball = joint[role], joint.get(f"{side}_toe", joint[role] + _BALL)
        rows += [(role, end * [1, 0, 1], 0.0) for end in (heel, ball)]
    rows.append(("hips", (joint["left_upper_leg"] + joint["right_upper_leg"]) / 2, _TRUNK_RADIUS))
    for side in SIDES:  # the shoulders, or what there is of them
        role = next(
            r for r in (f"{side}_upper_arm", f"{side}_clavicle", "neck", "hips") if r in joint
        )
        rows.append((role, joint[role], _TRUNK_RADIUS))
    limbs = [f"{side}_{part}" for side in SIDES for part in ("lower_leg", "lower_arm", "hand")]
    rows += [(role, joint[role], _LIMB_RADIUS) for role in limbs if role in joint]
    ends = ("head", "left_hand", "right_hand")
    rows += [(role, joint[role] + _LEVER, -math.inf) for role in ends if role in joint]
    roles, points, lowest = zip(*rows, strict=True)
    bones = np.array([rig.index(role) for role in roles], np.int32)
    to_bone = quaternions.multiply(quaternions.inverse(body.rest[bones, 3:]), body.frame)
    offsets = quaternions.rotate(to_bone, np.array(points) - places[bones])
    return BodyPoints(bones, offsets, np.array(lowest, np.float32))


def trace(rig: Rig, poses: Float32s) -> tuple[Float32s, Flags]:
    """(points, 3, frames and padding), and the frames with a bad pose. Normalises `poses`."""
    points = body_points_of(rig)
    tracks = np.empty((len(points.bones), 3, len(poses) + _core.MAX_LANES), np.float32)
    faults = np.empty(tracks.shape[-1], np.float32)
    _core.trace_points(
        body=body_of(rig).handle,
        poses=poses,
        bones=points.bones,
        offsets=points.offsets,
        tracks=tracks,
        faults=faults,
        backend=backend.active,
    )
    return tracks, np.isnan(faults[: len(poses)])


def smooth_rows(
    rows: Float32s, cycles_per_frame: float, order: int, weights: Float32s | None = None
) -> None:
    """Halves that frequency in each column of (frames, columns), in place."""
    stiffness = min((2 * math.sin(math.pi * min(cycles_per_frame, 0.5))) ** (-2 * order), 1e11)
    _core.smooth_rows(
        rows=rows, weights=weights, order=order, stiffness=stiffness, backend=backend.active
    )


def smoothed(
    tracks: Floats, cycles_per_frame: float, order: int, weights: Float32s | None = None
) -> Float32s:
    """Frames of little weight are bridged."""
    rows = np.array(np.atleast_2d(tracks).T, np.float32, order="C")
    weights = None if weights is None else (weights + 1e-4).astype(np.float32)
    smooth_rows(rows, cycles_per_frame, order, weights)
    return np.ascontiguousarray(rows.T).reshape(tracks.shape)


def widened(track: Float32s, radius: int, pick: np.ufunc) -> Float32s:
    """The least or the greatest value within so many frames."""
    radius = min(radius, len(track))
    wide = np.concatenate([track[:1].repeat(radius), track, track[-1:].repeat(radius)])
    covered = 1
    while (more := min(covered, 2 * radius + 1 - covered)) > 0:
        wide, covered = pick(wide[more:], wide[:-more]), covered + more
    return wide


def faded(values: ArrayLike, full: float, none: float) -> Float32s:
    """1 at `full`, 0 at `none`, and linear between."""
    return np.asarray(np.clip((np.asarray(values) - none) * (1 / (full - none)), 0, 1), np.float32)


def runs_of(flags: Flags) -> NDArray[np.intp]:
    """(runs, 2): the start and the stop of each."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
