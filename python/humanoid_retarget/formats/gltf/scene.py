"""Finds the bones among a glTF file's nodes, and the skins' bind matrices."""

import re
from collections.abc import Iterator

import numpy as np

from ...base.errors import suggest, warn
from ...base.limits import Limits
from ..nodes.bind import Binding
from ..nodes.bones import Bones
from ..nodes.tree import PARTS, TRANSFORM_WIDTH, NodeTree, decompose
from .accessors import Accessors
from .entry import JsonObject
from .humanoid import read_humanoid

_DEFAULTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_IDENTITY = tuple(np.eye(4).flat)
_NODE_POINTER = re.compile(r"/nodes/([0-9]{1,9})/(translation|rotation|scale)")


def read_bones(root: JsonObject, limits: Limits) -> Bones:
    tree = read_tree(root)
    skinned = [node for skin in root.items("skins") for node in skin.indices("joints", "nodes")]
    moved = (node for take in root.items("animations") for _, node, _ in node_channels(take))
    joints = read_humanoid(root).nodes.union(skinned or moved)
    return Bones(tree, joints or tree.unmarked_skeleton(), limits)


def node_channels(animation: JsonObject) -> Iterator[tuple[JsonObject, int, str]]:
    """Each channel that moves a node, with that node and the part of it."""
    unknown = set()
    for channel in animation.items("channels"):
        target = channel.child("target")
        if "node" in target and (part := target.text("path")) in PARTS:
            yield channel, target.index("node", "nodes"), part
        elif pointer := target.extension("KHR_animation_pointer"):
            match = _NODE_POINTER.fullmatch(pointer.text("pointer"))
            if match and int(match[1]) < len(target.top.array("nodes")):
                yield channel, int(match[1]), match[2]
        elif "node" in target and part != "weights" and part not in unknown:
            unknown.add(part)
            warn(
                f"each channel for {part!r} is left out, as glTF has no such path. "
                + suggest(part, [*PARTS, "weights"]),
                place=target.place,
            )


def read_bindings(root: JsonObject, accessors: Accessors) -> list[Binding]:
    wearers = {
        node.index("skin", "skins"): index
        for index, node in enumerate(root.items("nodes"))
        if "skin" in node
    }
    bindings: dict[tuple[int, ...], Binding] = {}
    for index, skin in enumerate(root.items("skins")):
        joints = tuple(skin.indices("joints", "nodes"))
        if "inverseBindMatrices" not in skin or not joints or joints in bindings:
            continue
        accessor = skin.follow("inverseBindMatrices", "accessors")
        if (count := accessor.integer("count")) < len(joints):
            raise skin.error(f"has {len(joints)} joints, but {count} inverse bind matrices")
        columns = accessors.floats(accessor, "MAT4")[: len(joints)].reshape(-1, 4, 4)
        with np.errstate(invalid="ignore"):
            matrices = columns.transpose(0, 2, 1).astype(np.float64)
        bindings[joints] = Binding(joints, matrices, True, wearers.get(index, -1))
    return list(bindings.values())


def read_tree(root: JsonObject) -> NodeTree:
    nodes = list(root.items("nodes"))
    parents = [-1] * len(nodes)
    for index, node in enumerate(nodes):
        for child in node.indices("children", "nodes"):
            if parents[child] not in (-1, index):
                raise nodes[child].error(
                    f"has two parents, nodes {parents[child]} and {index}, "
                    "so the nodes form a cycle or are no tree"
                )
            parents[child] = index
    rows = [[x for part in _DEFAULTS.items() for x in node.numbers(*part)] for node in nodes]
    transforms = np.array(rows, np.float64).reshape(-1, TRANSFORM_WIDTH)
    # Some exporters write an identity matrix beside the parts.
    matrices = {
        index: matrix
        for index, node in enumerate(nodes)
        if (matrix := tuple(node.numbers("matrix", _IDENTITY))) != _IDENTITY
    }
    if matrices:
        columns = np.array(list(matrices.values()), np.float64).reshape(-1, 4, 4)
        transforms[list(matrices)] = decompose(columns.transpose(0, 2, 1))
    bare = [not ("mesh" in node or "camera" in node or "extensions" in node) for node in nodes]
    return NodeTree(
        root.label, [node.text("name", "") for node in nodes], parents, transforms, bare
    )
