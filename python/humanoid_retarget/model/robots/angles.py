"""Between a robot's poses and MuJoCo's vector of joint values, as bare arrays."""

import math
from collections.abc import Iterator
from itertools import accumulate, groupby

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, Floats
from ...base.errors import RetargetError
from ...base.quaternions import WXYZ, XYZW
from ...skeleton.mechanism import Joint
from ..rig import Rig

_ROUNDING = 1e-3  # how far float32 poses can seem to carry a joint past its range


def columns_of(rig: Rig) -> list[int]:
    """Where each joint starts in qpos, and lastly its width."""
    widths = (4 if joint.kind == "ball" else 1 for joint in rig.joints)
    return list(accumulate(widths, initial=7))


def qpos_of(rig: Rig, poses: Floats) -> Float64s:
    root = poses[:, 0]
    columns = [root[:, :3], quaternions.normalize(root[:, 3:])[:, WXYZ]]
    for bone, joints in _by_bone(rig):
        back = quaternions.inverse(rig.rest[bone, 3:])
        turn = quaternions.multiply(back, quaternions.normalize(poses[:, bone, 3:]))
        hinges = [joint for joint in joints if joint.kind == "hinge"]
        angles = iter(_angles(turn, hinges).T) if hinges else iter(())
        for joint in joints:
            if joint.kind == "slide":
                shift = quaternions.rotate(back, poses[:, bone, :3] - rig.rest[bone, :3])
                columns.append(joint.rest + shift @ joint.axis)
            else:
                columns.append(turn[:, WXYZ] if joint.kind == "ball" else next(angles))
    return np.column_stack(columns).astype(np.float64)


def unwrapped(rig: Rig, qpos: Float64s) -> Float64s:
    """In place: a hinge that can make whole turns keeps counting, and does not jump back."""
    for joint, column in zip(rig.joints, columns_of(rig), strict=False):
        if joint.kind == "hinge" and joint.range[1] == math.inf:
            qpos[:, column] = np.unwrap(qpos[:, column])
    return qpos


def poses_of(rig: Rig, values: Floats) -> Float64s:
    poses = np.tile(rig.rest, (len(values), 1, 1))
    poses[:, 0, :3] = values[:, :3]
    poses[:, 0, 3:] = quaternions.normalize(values[:, 3:7][:, XYZW])
    for joint, column in zip(rig.joints, columns_of(rig), strict=False):
        place, turn = poses[:, joint.bone, :3], poses[:, joint.bone, 3:]
        motion = np.outer(values[:, column] - joint.rest, joint.axis)
        if joint.kind == "slide":
            place += quaternions.rotate(turn, motion)
        else:
            if joint.kind == "ball":
                step = quaternions.normalize(values[:, column : column + 4][:, XYZW])
            else:
                step = quaternions.from_rotation_vector(motion)
            if any(joint.anchor):
                place += quaternions.rotate(
                    turn, joint.anchor - quaternions.rotate(step, joint.anchor)
                )
            turn[:] = quaternions.multiply(turn, step)
    return poses


def _by_bone(rig: Rig) -> Iterator[tuple[int, list[Joint]]]:
    return ((bone, list(joints)) for bone, joints in groupby(rig.joints, lambda joint: joint.bone))


def _about(axis: Float64s, start: Float64s, end: Float64s) -> Float64s:
    """The turn about an axis that brings one direction nearest to another."""
    flat = (start * end).sum(axis=-1) - (start @ axis) * (end @ axis)
    return np.asarray(np.arctan2(np.cross(start, end) @ axis, flat))


def _undo(turn: Float64s, axis: Float64s, angle: Float64s) -> Float64s:
    return quaternions.multiply(quaternions.from_rotation_vector(np.outer(-angle, axis)), turn)


def _solutions(turn: Float64s, axes: Float64s) -> list[list[Float64s]]:
    """The angles about one to three axes, at any slant to each other, whose product is `turn`."""
    if len(axes) == 1:
        return [[2 * np.arctan2(turn[:, :3] @ axes[0], turn[:, 3])]]
    first, last = axes[0], axes[-1]
    seen = quaternions.rotate(turn, last)
    starts = [last]
    if len(axes) == 3:  # only the middle hinge changes the angle between the outer two
        fixed = (first @ axes[1]) * (last @ axes[1])
        cosine, sine = first @ last - fixed, first @ np.cross(axes[1], last)
        spread = np.arccos(
            np.clip((seen @ first - fixed) / max(math.hypot(cosine, sine), 1e-9), -1, 1)
        )
        middles = (math.atan2(sine, cosine) + sign * spread for sign in (-1, 1))
        turns = (quaternions.from_rotation_vector(np.outer(angle, axes[1])) for angle in middles)
        starts = [quaternions.rotate(each, last) for each in turns]
    angles = [_about(first, start, seen) for start in starts]
    return [[a, *_solutions(_undo(turn, first, a), axes[1:])[0]] for a in angles]


def _angles(turn: Float64s, hinges: list[Joint]) -> Float64s:
    """(frames, hinges). Of two solutions it takes the one in range, or else keeps its course."""
    if len(hinges) > 3:
        raise RetargetError(
            f"{hinges[0].name!r} is one of {len(hinges)} hinges in one body, whose pose cannot "
            "tell their angles. Give the extra hinges a body of their own."
        )
    rest = np.array([joint.rest for joint in hinges])
    low, high = np.array([joint.range for joint in hinges]).T
    middle = np.array([middle_of(joint) for joint in hinges])
    found = np.array(_solutions(turn, np.array([joint.axis for joint in hinges])))
    both = middle + _wrapped(found.transpose(0, 2, 1) + rest - middle)
    angles = both[0]
    if len(both) == 2 and len(turn):
        kept, crossed = (abs(_wrapped(both[0, 1:] - each[:-1])).sum(axis=1) for each in both)
        swapped = np.concatenate([[0], np.cumsum(crossed < kept) % 2])
        both = np.where(swapped[:, None], both[::-1], both)
        outside = abs(both - np.clip(both, low, high)).sum(axis=2)
        lead = outside[0] - outside[1]
        if len(known := np.flatnonzero(abs(lead) > _ROUNDING)):
            before = np.searchsorted(known, np.arange(len(turn)), side="right") - 1
            angles = np.where(lead[known[np.maximum(before, 0)], None] > 0, both[1], both[0])
        else:
            angles = both[abs(both - rest).sum(axis=(1, 2)).argmin()]
    legal = np.clip(angles, low, high)
    return np.asarray(np.where(abs(legal - angles) < _ROUNDING, legal, angles))


def middle_of(hinge: Joint) -> float:
    """A pose tells a hinge's angle only within half a turn of this."""
    low, high = hinge.range
    if high - low < 2 * math.pi:
        return (low + high) / 2
    return min(max(hinge.rest, low + math.pi), high - math.pi)


def _wrapped(angles: Float64s) -> Float64s:
    return np.asarray((angles + math.pi) % (2 * math.pi) - math.pi)
