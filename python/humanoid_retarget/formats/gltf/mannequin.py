"""A simple skinned mesh that makes a bare skeleton visible: an octahedron along each bone."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.geometry import carried
from ...model.rig import Rig
from ..nodes.bones import Bones
from .draft import Draft, Json
from .entry import OUR_EXTRAS

# As fractions of the skeleton's size.
_JOINT_RADIUS, _THICKEST_RADIUS, _HEAD_RADIUS = 0.004, 0.028, 0.055
_RADIUS_PER_LENGTH = 0.13
_WAIST = 0.3  # where along its length an octahedron is widest
_RING = np.array([[1.0, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]])
_TRIANGLES = np.array(
    [(4, (corner + 1) % 4, corner) for corner in range(4)]
    + [(5, corner, (corner + 1) % 4) for corner in range(4)]
)
_NAME = "Mannequin"
_MATERIAL = {"baseColorFactor": [0.55, 0.6, 0.7, 1.0], "metallicFactor": 0.0}
_VERTICES, _INDICES = 34962, 34963  # a buffer view's target

Shape = tuple[int, Float64s, Float64s, float]  # bone, start, end, radius


def add_mannequin(draft: Draft, bones: Bones, rig: Rig) -> None:
    """One mesh for each root, because the joints of a skin must share theirs."""
    root_of: dict[int, int] = {}
    for bone in bones.order:
        root_of[bone] = root_of.get(bones.parents[bone], bone)
    groups: dict[int, list[Shape]] = {}
    for shape in _shapes(bones, rig):
        groups.setdefault(root_of[shape[0]], []).append(shape)
    material = draft.append("materials", {"name": _NAME, "pbrMetallicRoughness": _MATERIAL})
    inverses = np.linalg.inv(bones.world_matrices())
    inverses[:, 3] = (0, 0, 0, 1)
    columns = inverses.transpose(0, 2, 1).reshape(-1, 16).astype(np.float32)
    for root, shapes in groups.items():
        owners, starts, ends, radii = map(np.array, zip(*shapes, strict=True))
        members, joints = np.unique(owners, return_inverse=True)
        primitive = _primitive(draft, _corners(starts, ends, radii), joints)
        mesh = {
            "name": _NAME,
            "primitives": [primitive | {"material": material}],
            "extras": {OUR_EXTRAS: {"generated": True}},
        }
        skin = {
            "joints": [bones.nodes[bone] for bone in members],
            "inverseBindMatrices": draft.add_accessor(columns[members]),
        }
        node = {"mesh": draft.append("meshes", mesh), "skin": draft.append("skins", skin)}
        draft.add_to_scene(bones.nodes[root])
        draft.add_to_scene(draft.append("nodes", {"name": _NAME, **node}))


def _corners(starts: Float64s, ends: Float64s, radii: Float64s) -> Float64s:
    """(shapes, 6, 3): the ring around the waist, and then the two ends."""
    along = quaternions.swing([0, 0, 1], ends - starts)
    rings = quaternions.rotate(along[:, None], _RING) * radii[:, None, None]
    waists = starts + (ends - starts) * _WAIST
    return np.concatenate([waists[:, None] + rings, starts[:, None], ends[:, None]], axis=1)


def _primitive(draft: Draft, corners: Float64s, joint_of_shape: NDArray[np.intp]) -> Json:
    """Without normals, which makes a viewer shade it flat."""
    shapes, per_shape = corners.shape[:2]
    positions = corners.reshape(-1, 3).astype(np.float32)
    triangles = _TRIANGLES + per_shape * np.arange(shapes)[:, None, None]
    weights = np.tile(np.array([1, 0, 0, 0], np.float32), (len(positions), 1))
    joints = weights * np.repeat(joint_of_shape, per_shape)[:, None]
    return {
        "attributes": {
            "POSITION": draft.add_accessor(positions, bounds=True, target=_VERTICES),
            "JOINTS_0": draft.add_accessor(joints.astype(np.uint16), target=_VERTICES),
            "WEIGHTS_0": draft.add_accessor(weights, target=_VERTICES),
        },
        "indices": draft.add_accessor(triangles.reshape(-1, 1).astype(np.uint32), target=_INDICES),
    }


def _shapes(bones: Bones, rig: Rig) -> Iterator[Shape]:
    """Roots and controls outside the body get a dot, and no line to their children."""
    skeleton = bones.skeleton
    world = np.asarray(skeleton.world(skeleton.rest), np.float64)
    heads = world[:, :3]
    tips = carried(world, skeleton.tips)
    body = {rig.index(role) for role in rig.roles} or set(bones.order)
    for bone in bones.order:
        if bones.parents[bone] in body:
            body.add(bone)
    size = float(np.ptp(np.vstack([heads[list(body)], tips[list(body)]]), axis=0).max()) or 1.0
    up, dot = np.array([0.0, 1.0, 0.0]), _JOINT_RADIUS * size
    for bone, head in enumerate(heads):
        yield bone, head - up * dot, head + up * dot, dot
        for end in [*heads[list(skeleton.children[bone])], tips[bone]] if bone in body else ():
            if (length := float(np.linalg.norm(end - head))) > dot:
                yield bone, head, end, min(length * _RADIUS_PER_LENGTH, _THICKEST_RADIUS * size)
    if "head" in rig.roles:
        bone, radius = rig.index("head"), _HEAD_RADIUS * size
        yield bone, heads[bone], heads[bone] + up * radius * 2.4, radius
