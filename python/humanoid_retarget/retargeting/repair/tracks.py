"""Points of a body over time, which are all that the repairs look at.

They are in body space: Y is up, and a leg is one unit long. Frames run along the last axis.
"""

import math
from typing import NamedTuple

import numpy as np

from ... import _core
from ...base import backend, quaternions
from ...base.arrays import Flags, Float32s, Float64s, Indices
from ...model.resting import RestingBody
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
    body = RestingBody(rig)
    joint = {role: body.joint(role) for role in rig.roles}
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
    to_bone = quaternions.inverse(body.rotations[bones])
    offsets = quaternions.rotate(to_bone, np.array(points) - body.positions[bones])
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
