"""A file's nodes, of which only some are bones."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.errors import FormatError

TRANSFORM_WIDTH = 10  # a pose, then a scale
PARTS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}
_SHALLOWEST_SKELETON = 4  # hips, thigh, shin, foot


@dataclass(frozen=True)
class NodeTree:
    label: str  # names the file in messages
    names: list[str]  # empty where a node has none
    parents: list[int]  # -1 for a root
    transforms: Float64s  # (nodes, 10), relative to the parent
    bare: list[bool]  # holds no mesh, camera or light
    # The nodes that move with their parent's own scale but do not grow with it, as Maya's joints
    # do. Each has the three factors that undo that scale at rest, ahead of its rotation.
    compensated: dict[int, Float64s] = field(default_factory=dict)

    def name(self, node: int) -> str:
        return self.names[node] or f"node{node}"

    def depths(self) -> list[int]:
        """1 for a root. Raises for a cycle, so call it before any other walk."""
        unseen, on_path = 0, -1
        depths = [unseen] * len(self.parents)
        for start in range(len(depths)):
            path, node = [], start
            while node >= 0 and depths[node] == unseen:
                depths[node] = on_path
                path.append(node)
                node = self.parents[node]
            if node >= 0 and depths[node] == on_path:
                raise FormatError(
                    f"the nodes form a cycle: {self.name(node)!r} (node {node}) is "
                    "its own ancestor. The file is damaged; export it again.",
                    place=self.label,
                )
            for depth, step in enumerate(reversed(path), 1 if node < 0 else depths[node] + 1):
                depths[step] = depth
        return depths

    def with_ancestors(self, nodes: Iterable[int]) -> list[int]:
        """In node order."""
        found: set[int] = set()
        for node in nodes:
            while node >= 0 and node not in found:
                found.add(node)
                node = self.parents[node]
        return sorted(found)

    def unmarked_skeleton(self) -> range:
        """All nodes, for a file that marks none as a bone."""
        if max(self.depths(), default=0) < _SHALLOWEST_SKELETON:
            raise FormatError(
                "holds no skeleton: no bone, no skin and no animated node. "
                "Export the character with its armature.",
                place=self.label,
            )
        return range(len(self.names))

    def world_matrix(self, node: int, within: int = -1) -> Float64s:
        """The identity for -1. `within` is an ancestor whose space stands for the world."""
        chain = []
        while node != within:
            chain.append(node)
            node = self.parents[node]
        world = np.eye(4)
        for local in compose(self.transforms[chain]):
            world = local @ world
        return world


def compose(transforms: Float64s) -> Float64s:
    """(n, 4, 4) matrices of (n, 10) transforms, or of (n, 7) poses."""
    matrices = np.tile(np.eye(4), (len(transforms), 1, 1))
    matrices[:, :3, :3] = quaternions.as_matrix(quaternions.normalize(transforms[:, 3:7]))
    if transforms.shape[1] == TRANSFORM_WIDTH:
        matrices[:, :3, :3] *= transforms[:, None, 7:]
    matrices[:, :3, 3] = transforms[:, :3]
    return matrices


def decompose(matrices: Float64s) -> Float64s:
    """The inverse of compose. A mirror goes to the axis that leaves the least rotation."""
    linear = matrices[:, :3, :3]
    scale = np.linalg.norm(linear, axis=1)
    axes = np.where(scale[:, None] > 0, linear / np.where(scale > 0, scale, 1)[:, None], np.eye(3))
    mirrored = np.flatnonzero(np.linalg.det(axes) < 0)
    signs = np.ones_like(scale)
    signs[mirrored, np.diagonal(axes[mirrored], axis1=1, axis2=2).argmin(axis=1)] = -1
    rotations = quaternions.from_matrix(axes * signs[:, None])
    return np.concatenate([matrices[:, :3, 3], rotations, scale * signs], axis=1)
