"""Kinematics on SciPy's Rotation in float64, independent of the product's."""

import numpy as np
from scipy.spatial.transform import Rotation


def axis_vector(name):
    return np.eye(3)["xyz".index(name[1])] * (1.0 if name[0] == "+" else -1.0)


def matrices(quaternions):
    quaternions = np.array(quaternions, np.float64)
    if quaternions.size == 0:
        return np.zeros((*quaternions.shape[:-1], 3, 3))
    flat = Rotation.from_quat(quaternions.reshape(-1, 4)).as_matrix()
    return flat.reshape(*quaternions.shape[:-1], 3, 3)


def quaternions_of(rotations):
    if rotations.size == 0:
        return np.zeros((*rotations.shape[:-2], 4))
    flat = Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_quat()
    return flat.reshape(*rotations.shape[:-2], 4)


def parents_first(parents):
    def depth(bone):
        return 0 if parents[bone] < 0 else 1 + depth(parents[bone])

    return sorted(range(len(parents)), key=depth)


def forward_kinematics(parents, poses):
    """World positions (..., bones, 3) and rotation matrices (..., bones, 3, 3)."""
    positions, rotations = np.array(poses[..., :3], np.float64), matrices(poses[..., 3:])
    for bone in parents_first(parents):
        if (parent := parents[bone]) >= 0:
            above = rotations[..., parent, :, :]
            offset = np.einsum("...ij,...j->...i", above, positions[..., bone, :])
            positions[..., bone, :] = positions[..., parent, :] + offset
            rotations[..., bone, :, :] = above @ rotations[..., bone, :, :]
    return positions, rotations


def local_poses(parents, positions, rotations):
    """The inverse of forward_kinematics."""
    has_parent = np.asarray(parents) >= 0
    above = np.where(has_parent[:, None, None], rotations[..., parents, :, :], np.eye(3))
    offsets = positions - positions[..., parents, :] * has_parent[:, None]
    back = np.swapaxes(above, -1, -2)
    local = np.einsum("...ij,...j->...i", back, offsets)
    return np.concatenate([local, quaternions_of(back @ rotations)], axis=-1)


def degrees_between_directions(a, b):
    sine = np.linalg.norm(np.cross(a, b), axis=-1)
    return np.degrees(np.arctan2(sine, np.sum(a * b, axis=-1)))


def degrees_between_rotations(a, b):
    """Of matrices; exact near zero, unlike the arccosine of a trace."""
    chord = np.linalg.norm(a - b, axis=(-2, -1)) / np.sqrt(8)
    return np.degrees(2 * np.arcsin(np.minimum(chord, 1)))


def character_axes(rig):
    """Columns: left, up, forward."""
    up, forward = axis_vector(rig.up), axis_vector(rig.forward)
    return np.stack([np.cross(up, forward), up, forward], axis=1)
