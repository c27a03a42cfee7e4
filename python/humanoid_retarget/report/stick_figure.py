"""The lines by which a humanoid is drawn."""

from typing import NamedTuple

import numpy as np

from ..base import quaternions
from ..base.arrays import Float64s, Floats
from ..model.rig import skeleton_of
from ..model.volumes.flesh import volumes_of
from ..skeleton.roles import ROLES, SIDES, toward_hips
from .figure import FORWARD, LEFT, UP, MeasuredFigure

# In leg lengths, at rest: where a body part ends if no role lies beyond it.
_STUBS = {
    "head": 0.2 * UP,
    **{f"{side}_{part}": 0.07 * FORWARD for side in SIDES for part in ("foot", "toe")},
    "left_hand": 0.12 * LEFT,
    "right_hand": -0.12 * LEFT,
}


class Point(NamedTuple):
    bone: int
    parent: int  # the point at the other end of its line; -1 for the hips, which come first
    role: str  # the role that moves its line
    offset: Float64s  # from the bone's joint, at rest


def points_of(figure: MeasuredFigure) -> list[Point]:
    """A point at each role's joint, and one at the end of each head, hand, finger and foot."""
    roles = [role for role in ROLES if role in figure.bone]
    parents = {role: next((r for r in toward_hips(role) if r in roles), None) for role in roles}
    points = [
        Point(figure.bone[role], roles.index(above) if above else -1, above or role, np.zeros(3))
        for role in roles
        for above in [parents[role]]
    ]
    for at, role in enumerate(roles):
        if role not in parents.values() and (end := _end_of(role, figure)) is not None:
            points.append(Point(figure.bone[role], at, role, end))
    return points


def volume_ends(figure: MeasuredFigure, points: list[Point]) -> list[Point]:
    """Two more points for each volume, which hang from the point of its joint."""
    bones, volumes = [point.bone for point in points], volumes_of(figure.rig)
    offsets = quaternions.rotate(figure.rotations[volumes["bone"], None], volumes["ends"])
    skeleton = skeleton_of(figure.rig)

    def joint_of(bone: int) -> int:
        """Most links of a robot have no role, and so no point."""
        return next((bones.index(b) for b in (bone, *skeleton.ancestors(bone)) if b in bones), 0)

    return [
        Point(bone, joint_of(bone), "", offset / figure.leg_length)
        for bone, ends in zip(volumes["bone"].tolist(), offsets, strict=True)
        for offset in ends
    ]


def positions_of(points: list[Point], figure: MeasuredFigure, poses: Floats) -> Float64s:
    """(..., points, 3) in character axes and leg lengths."""
    world, bones = figure.rig.world(poses), [point.bone for point in points]
    joints, turns = figure.places(world, bones), figure.turns(world, bones)
    ends = [at for at, point in enumerate(points) if point.offset.any()]
    offsets = np.reshape([points[at].offset for at in ends], (-1, 3))
    joints[..., ends, :] += quaternions.rotate(turns[..., ends, :], offsets)
    return joints


def _end_of(role: str, figure: MeasuredFigure) -> Float64s | None:
    if role in _STUBS:
        return np.asarray(_STUBS[role])
    earlier = figure.earlier(role)
    guess = 0.8 * (figure.joint(role) - figure.joint(earlier)) if earlier else None
    tip = figure.tip(role)
    return guess if tip is None else tip
