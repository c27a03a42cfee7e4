"""Samples the vertices of a glTF file's meshes, touching only a bounded share of their bytes."""

from contextlib import suppress

import numpy as np

from ...base.errors import RetargetError
from ...skeleton.skin import Skin
from ..nodes.bones import Bones
from ..nodes.skin import Patch, skin_of, transformed
from .accessors import Accessors
from .entry import JsonObject

_MOST_VERTICES = 16_000
_MOST_PRIMITIVES = 256  # the largest


def read_skin(root: JsonObject, bones: Bones, accessors: Accessors) -> Skin | None:
    """A mesh that cannot be read, such as a Draco mesh, is left out: the motion needs none."""
    found = []
    for number, node in enumerate(root.items("nodes")):
        with suppress(RetargetError):
            if "mesh" in node and "generated" not in (mesh := node.follow("mesh", "meshes")).ours():
                for primitive in mesh.items("primitives"):
                    attributes = primitive.child("attributes")
                    positions = attributes.follow("POSITION", "accessors")
                    if "bufferView" in positions:
                        found.append((positions.integer("count"), number, node, attributes))
    found = sorted(found, key=lambda each: -each[0])[:_MOST_PRIMITIVES]
    patches = []
    quotas = _quotas([count for count, *_ in found])
    for (_, number, node, attributes), most in zip(found, quotas, strict=True):
        with suppress(RetargetError), np.errstate(all="ignore"):
            patches.append(_patch(accessors, most, number, node, attributes))
    return skin_of(bones, patches)


def _quotas(falling_counts: list[int]) -> list[int]:
    """Equal shares, so that dense hair does not crowd out a plain shoe."""
    left, quotas = _MOST_VERTICES, []
    for sharing in range(len(falling_counts), 0, -1):
        quotas.append(min(falling_counts[sharing - 1], left // sharing))
        left -= quotas[-1]
    return quotas[::-1]


def _patch(
    accessors: Accessors, most: int, number: int, node: JsonObject, attributes: JsonObject
) -> Patch:
    points = accessors.floats(attributes.follow("POSITION", "accessors"), "VEC3", most)
    if "skin" not in node or "JOINTS_0" not in attributes:
        return Patch(np.full(len(points), number), points.T, rigid=True)
    skin = node.follow("skin", "skins")
    nodes = np.array(skin.indices("joints", "nodes"), int)
    joints, weights = (
        accessors.floats(attributes.follow(key, "accessors"), "VEC4", most)
        for key in ("JOINTS_0", "WEIGHTS_0")
    )
    columns = np.tile(np.eye(4), (len(nodes), 1, 1))
    if "inverseBindMatrices" in skin:
        matrices = accessors.floats(skin.follow("inverseBindMatrices", "accessors"), "MAT4")
        columns = matrices.reshape(-1, 4, 4).astype(np.float64)
    if not len(points) == len(joints) == len(weights):
        raise attributes.error("differ in length")
    strongest = 4 * np.arange(len(points)) + weights.argmax(axis=1)
    owners = joints.take(strongest)
    kept = (weights.take(strongest) > 0) & (owners >= 0) & (owners < min(len(nodes), len(columns)))
    rows = owners[kept].astype(int)
    local = transformed(columns.swapaxes(1, 2)[:, :3], rows, points.T.compress(kept, axis=1))
    return Patch(nodes[rows], local, rigid=False)
