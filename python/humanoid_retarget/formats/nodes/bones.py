"""The nodes that are bones, with their scale folded away.

A node's world matrix is its bone's rigid world pose times a 3x3 `stretch`. A child's translation
is multiplied by the stretch of its parent, and its rotation is reflected by the signs of the scales
above it. That is exact for uniform and mirrored scale, and exact at rest for any other.
"""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ...base import quaternions
from ...base.arrays import Float64s, Floats
from ...base.errors import FormatError, warn
from ...base.limits import Limits, check_limit
from ...skeleton.hierarchy import Skeleton, unique_names
from .tree import NodeTree, compose

SCALE_TOLERANCE = 1e-3  # exporters leave noise of about 1e-5 in a scale of one
LARGEST_VALUE = 1e18  # its square still fits float32
TIP_SUFFIX = "_end"
_SMALLEST_SCALE = 1e-9
_TIP_NAME = re.compile(r"(end|nub|tip|top|site)[\W_\d]*([lr])?$|^$", re.IGNORECASE)
_MOST_NAMED = 3


class Bones:
    """`joints` and their ancestors, in node order."""

    def __init__(self, tree: NodeTree, joints: Iterable[int], limits: Limits) -> None:
        depths = tree.depths()
        self.tree = tree
        self._has_told_of_scale = False
        self.joints = frozenset(joints)
        self.nodes = tree.with_ancestors(self.joints)
        check_limit(limits, "max_bones", len(self.nodes), tree.label)
        check_limit(limits, "max_depth", max(depths[node] for node in self.nodes), tree.label)
        self.of_node = {node: bone for bone, node in enumerate(self.nodes)}
        self.names = unique_names(tree.name(node) for node in self.nodes)
        self.parents = [self.of_node.get(tree.parents[node], -1) for node in self.nodes]
        self.order = sorted(range(len(self.nodes)), key=lambda bone: depths[self.nodes[bone]])

        transforms = tree.transforms[self.nodes]
        self._refuse(~(np.abs(transforms) < LARGEST_VALUE).all(axis=1), "is not finite")
        self._refuse(np.abs(transforms[:, 3:7]).max(axis=1) < 1e-9, "has a rotation of all zeros")
        self._collapsed = np.abs(transforms[:, 7:]).min(axis=1) < _SMALLEST_SCALE
        self.scale = np.where(self._collapsed[:, None], 1.0, transforms[:, 7:])
        self._undone = np.array([tree.compensated.get(node, (1, 1, 1)) for node in self.nodes])
        self._signs = self._rotation_signs()  # (bones, 4)
        rotations = quaternions.normalize(transforms[:, 3:7])
        self._stretch = self._stretches(rotations)  # (bones + 1, 3, 3); the last is the world's
        offsets = np.einsum("bij,bj->bi", self._stretch[self.parents], transforms[:, :3])
        self._refuse(~(np.abs(offsets) < LARGEST_VALUE).all(axis=1), "is too large")
        rest = np.concatenate([offsets, rotations * self._signs], axis=1)
        self.skeleton = Skeleton(self.names, np.array(self.parents), rest, self._tips())

    def fold(self, bone: int, part: str, values: Floats) -> Floats:
        """A node's translations or rotations as its bone's. It is linear, so tangents fold too."""
        if part == "rotation":
            return np.asarray(values * self._signs[bone].astype(values.dtype))
        return np.asarray(values @ self._stretch[self.parents[bone]].T)

    def unfold(self, bone: int, part: str, values: Floats) -> Floats:
        if part == "rotation":
            return self.fold(bone, part, values)
        return values @ np.linalg.inv(self._stretch[self.parents[bone]]).T

    @property
    def stretch(self) -> Float64s:
        """(bones, 3, 3)."""
        return self._stretch[:-1]

    def world_matrices(self) -> Float64s:
        """(bones, 4, 4), of the nodes at rest, scale included."""
        matrices = compose(np.asarray(self.skeleton.world(self.skeleton.rest), np.float64))
        matrices[:, :3, :3] = matrices[:, :3, :3] @ self.stretch
        return matrices

    def warn_about_scale(self) -> None:
        size = np.abs(self.scale)
        uneven = size.max(axis=1) > size.min(axis=1) * (1 + SCALE_TOLERANCE)
        has_children = np.isin(np.arange(len(size)), self.parents)
        inherits = [node not in self.tree.compensated for node in self.nodes]
        uneven &= ~has_children | np.isin(np.arange(len(size)), np.compress(inherits, self.parents))
        mirrored = (self.scale.prod(axis=1) < 0) & has_children
        kinds = (
            (self._collapsed, "a scale of zero, which is read as one"),
            (uneven, "a non-uniform scale, so the joints below are exact only at rest"),
            (mirrored, "a mirroring scale, so left and right may be swapped below"),
        )
        problems = [
            f"{self.listed(np.flatnonzero(found).tolist())}: {problem}"
            for found, problem in kinds
            if found.any()
        ]
        if problems:
            self.tell_of_scale(f"{self.tree.label}: {'; '.join(problems)}")

    def tell_of_scale(self, problem: str) -> None:
        """Only the first call warns, so its words hold for every take."""
        if not self._has_told_of_scale:
            self._has_told_of_scale = True
            warn(
                f"{problem}. A pose has no scale, so wherever a take changes one, its uniform part "
                "moves the joints below, and the rest is dropped. "
                "To avoid this, apply the scale before exporting."
            )

    def listed(self, bones: list[int]) -> str:
        names = ", ".join(repr(self.names[bone]) for bone in bones[:_MOST_NAMED])
        return names + (f" and {len(bones) - _MOST_NAMED} more" if bones[_MOST_NAMED:] else "")

    def _refuse(self, bad: ArrayLike, problem: str) -> None:
        if np.any(bad):
            name = self.names[np.argmax(bad)]
            raise FormatError(
                f"the transform of node {name!r} {problem}. The file is damaged; export it again.",
                place=self.tree.label,
            )

    def _rotation_signs(self) -> Float64s:
        flips = np.ones((len(self.nodes) + 1, 3))
        if (self.scale < 0).any():
            own = self._undone * self.scale
            for bone in self.order:
                flips[bone] = flips[self.parents[bone]] * np.sign(own[bone])
        above = flips[self.parents] * np.sign(self._undone)
        return np.column_stack([above * above.prod(axis=1, keepdims=True), np.ones(len(above))])

    def _stretches(self, rotations: Float64s) -> Float64s:
        stretch = np.tile(np.eye(3), (len(self.nodes) + 1, 1, 1))
        scaled = self._undone[..., None] * quaternions.as_matrix(rotations) * self.scale[:, None]
        back = quaternions.as_matrix(quaternions.inverse(rotations * self._signs))
        with np.errstate(all="ignore"):
            for bone in self.order:
                stretch[bone] = back[bone] @ stretch[self.parents[bone]] @ scaled[bone]
        self._refuse(~(np.abs(stretch) < LARGEST_VALUE).all(axis=(1, 2)), "has too large a scale")
        sizes = np.linalg.svd(stretch, compute_uv=False)
        flat = sizes[:, 2] < np.maximum(sizes[:, 0] * 1e-12, 1 / LARGEST_VALUE)
        self._refuse(flat, "has too small a scale")
        return stretch

    def _tips(self) -> Float64s:
        """From the bare end nodes under bones. A socket for a sword is no tip."""
        tree, tips = self.tree, np.zeros((len(self.nodes), 3))
        inner = set(self.parents)
        for node, parent in enumerate(tree.parents):
            bone = self.of_node.get(parent)
            if bone is None or node in self.of_node or not tree.bare[node]:
                continue
            if bone in inner and tree.names[node] != self.names[bone] + TIP_SUFFIX:
                continue
            offset = tree.transforms[node, :3]
            if _TIP_NAME.search(tree.names[node]) and (np.abs(offset) < LARGEST_VALUE).all():
                tips[bone] = self._stretch[bone] @ offset
        return tips
