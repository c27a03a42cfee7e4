"""The pose in which a mesh was bound to its bones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.geometry import ORIGIN, composed, local_poses
from .bones import LARGEST_VALUE, Bones
from .tree import decompose

_SAME_POSE = 1e-3  # radians, and fractions of the skeleton's size
_SAME_SCALE = 0.02


@dataclass(frozen=True)
class Binding:
    """One skin. Its matrices are in a space of the exporter's choosing."""

    nodes: Sequence[int]
    matrices: Float64s  # (nodes, 4, 4): each joint in that space, or its inverse
    inverted: bool = False
    mesh_node: int = -1


def bind_pose(bones: Bones, bindings: Sequence[Binding]) -> Float64s | None:
    """(bones, 7) local poses; None where the file has none, or it is the rest pose."""
    at_rest = bones.world_matrices()
    bound: dict[int, Float64s] = {}
    for binding in sorted(bindings, key=lambda binding: -len(binding.nodes)):
        joints, matrices = _usable(bones, binding)
        if not bound.keys() >= set(joints):
            space = _world_from_bind(bones, binding, joints, matrices, at_rest, bound)
            bound = dict(zip(joints, space @ matrices, strict=True)) | bound
    if not bound:
        return None
    pose, rest = _local_poses(bones, bound), bones.skeleton.rest
    turned = quaternions.apart(rest[:, 3:], pose[:, 3:])
    moved = np.abs(pose[:, :3] - rest[:, :3]).max()
    same = turned.max() < _SAME_POSE and moved <= _SAME_POSE * np.ptp(at_rest[:, :3, 3], 0).max()
    return None if same or not (np.abs(pose) < LARGEST_VALUE).all() else pose


def _usable(bones: Bones, binding: Binding) -> tuple[list[int], Float64s]:
    """Exporters leave zeros or the identity for the joints that move no vertex."""
    matrices = np.where(np.abs(binding.matrices) < LARGEST_VALUE, binding.matrices, 0.0)
    matrices[:, 3] = (0, 0, 0, 1)
    sizes = np.linalg.svd(matrices[:, :3, :3], compute_uv=False)
    usable = sizes[:, 2] > np.maximum(sizes[:, 0] * 1e-6, 1 / LARGEST_VALUE)
    unset = (matrices == np.eye(4)).all(axis=(1, 2))
    if unset.sum() > 1:
        usable &= ~unset
    joints = [bones.of_node[node] for node, ok in zip(binding.nodes, usable, strict=True) if ok]
    return joints, np.linalg.inv(matrices[usable]) if binding.inverted else matrices[usable]


def _world_from_bind(
    bones: Bones,
    binding: Binding,
    joints: list[int],
    matrices: Float64s,
    at_rest: Float64s,
    bound: dict[int, Float64s],
) -> Float64s:
    """The space is the world's, the mesh's or the armature's, perhaps scaled by quantisation."""
    for row, joint in enumerate(joints):
        if joint in bound:
            return np.asarray(bound[joint] @ np.linalg.inv(matrices[row]))
    rank = {bone: place for place, bone in enumerate(bones.order)}
    top = min(range(len(joints)), key=lambda row: rank[joints[row]])
    skinning = at_rest[joints] @ np.linalg.inv(matrices)
    if np.abs(skinning - skinning[top]).max() <= _SAME_POSE * np.abs(skinning[top]).max():
        return np.asarray(skinning[top])

    armature = bones.tree.parents[bones.nodes[joints[top]]]
    with np.errstate(all="ignore"):
        spaces = [bones.tree.world_matrix(node) for node in (-1, binding.mesh_node, armature)]
        spaces = [each for each in spaces if 1 / LARGEST_VALUE < _size(each) < LARGEST_VALUE]
    size = float(np.median(_size(skinning)))
    # Rounded, so that a tie in rotation goes to the space of the right size.
    space = max(
        spaces,
        key=lambda each: (
            round(np.vdot(each[:3, :3] / _size(each), skinning[top, :3, :3] / size), 2),
            abs(_size(each) / size - 1) < _SAME_SCALE,
        ),
    )
    if abs(_size(space) / size - 1) >= _SAME_SCALE:
        space[:3, :3] *= size / _size(space)
        space[:3, 3] = at_rest[joints[top], :3, 3] - space[:3, :3] @ matrices[top, :3, 3]
    return space


def _size(matrices: Float64s) -> Float64s:
    return np.asarray(np.linalg.norm(matrices[..., :3, :3], axis=(-2, -1)) / np.sqrt(3))


def _local_poses(bones: Bones, bound: dict[int, Float64s]) -> Float64s:
    """A bone that no skin binds keeps its rest pose relative to its parent."""
    skeleton, joints = bones.skeleton, list(bound)
    matrices = np.array(list(bound.values()))
    matrices[:, :3, :3] = matrices[:, :3, :3] @ np.linalg.inv(bones.stretch[joints])
    world = np.vstack([skeleton.rest, ORIGIN])
    world[joints] = decompose(matrices)[:, :7]
    for bone in bones.order:
        if bone not in bound:
            world[bone] = composed(world[bones.parents[bone]], world[bone])
    return local_poses(world[:-1], bones.parents)
