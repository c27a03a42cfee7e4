"""From a clip's poses to the values of each model's Lcl Translation and Lcl Rotation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, Floats
from ..channels import AXIS, ROTATIONS, channel_maps, column_table, rows_of
from ..nodes.bones import Bones

# As FBX numbers them; the first axis is applied first.
_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX")
_AT_REST = 1e-6  # of a quaternion's components, or of the skeleton's longest offset
_UNMIRRORED = np.array([1, 1, -1, -1, -1, 1, 1])


@dataclass(frozen=True)
class Models:
    """What lies between each bone's pose and its model's own properties.

    A node's rotation is q = pre * own * inverse(post), and its translation is
    own + outer + q * inner. The pivots and their offsets add up to those two vectors.
    """

    bones: Bones
    ids: list[int]
    keyed: list[bool]  # whether it gets keys even if it stays at rest
    orders: list[int]
    pre_post: Float64s  # (bones, 2, 4)
    outer_inner: Float64s  # (bones, 2, 3)
    # A left-handed file was read with its roots turned by this, and then mirrored along Z.
    turn: Float64s | None = None


def xyz_rotations(degrees: Float64s) -> Float64s:
    x, y, z = (quaternions.from_rotation_vector(np.radians(degrees) * axis) for axis in np.eye(3))
    return quaternions.multiply(z, quaternions.multiply(y, x))


def euler_degrees(poses: Floats, orders: list[int], pre_post: Float64s) -> Float64s:
    """(frames, bones, 3) angles about X, Y and Z, which are continuous from frame to frame."""
    axes = np.array([["XYZ".index(axis) for axis in _ORDERS[order][::-1]] for order in orders])
    columns = column_table([[ROTATIONS[axis] for axis in each] for each in axes])
    undone = quaternions.inverse(pre_post)
    maps = channel_maps(undone[:, 0], undone[:, 1], columns[:, AXIS])
    angles = rows_of(poses, columns, maps, axes.size).reshape(len(poses), -1, 3)
    return np.take_along_axis(angles, axes.argsort()[None], axis=2)


def curves_of(models: Models, poses: Floats) -> Iterator[tuple[int, str, Float64s]]:
    """A model's id, "T" or "R", and (frames, 3) values."""
    bones, rest = models.bones, models.bones.skeleton.rest
    strays = np.maximum(poses.max(axis=0) - rest, rest - poses.min(axis=0))
    moved = (strays > _AT_REST * np.repeat([np.abs(rest[:, :3]).max(), 1], [3, 4])).any(axis=1)
    local = np.empty(poses.shape)
    for bone, parent in enumerate(bones.parents):
        pose = poses[:, bone].astype(np.float64)
        pose[:, :3] = bones.unfold(bone, "translation", pose[:, :3])
        pose[:, 3:] = bones.unfold(bone, "rotation", quaternions.normalize(pose[:, 3:]))
        if models.turn is not None:
            pose *= _UNMIRRORED
            back = quaternions.inverse(models.turn) if parent < 0 else quaternions.IDENTITY
            pose[:, :3] = quaternions.rotate(back, pose[:, :3])
            pose[:, 3:] = quaternions.multiply(back, pose[:, 3:])
        outer, inner = models.outer_inner[bone]
        pose[:, :3] -= outer + quaternions.rotate(pose[:, 3:], inner)
        local[:, bone] = pose
    angles = euler_degrees(local, models.orders, models.pre_post)
    for bone in np.flatnonzero(moved | models.keyed).tolist():
        yield models.ids[bone], "T", local[:, bone, :3]
        yield models.ids[bone], "R", angles[:, bone]
