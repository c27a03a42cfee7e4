"""A skeleton as plain lists, with the questions that the mappers ask of a hierarchy."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from ..base import quaternions
from ..base.arrays import Float64s
from .hierarchy import Skeleton
from .roles import SIDES
from .vectors import Vector, mean, minus
from .words import Words, words_of_bones

Bones = dict[str, int]  # from role to bone


class Tree:
    """A skeleton in one pose, by default its rest.

    Bone -1 is a virtual root above all the real ones; lists hold its entry last.
    """

    def __init__(
        self, skeleton: Skeleton, pose: Float64s | None = None, shares: tuple[float, ...] = ()
    ) -> None:
        self.shares = shares  # of the mesh, that each bone moves most; empty without a mesh
        self.skeleton = skeleton
        self.pose = skeleton.rest if pose is None else pose
        self.names = skeleton.names
        self.parent: list[int] = skeleton.parents.tolist()
        self.order: list[int] = skeleton.order.tolist()
        roots = tuple(bone for bone in self.order if self.parent[bone] < 0)
        self.children = (*skeleton.children, roots)
        self.size = [1] * (len(self.names) + 1)  # of the subtree
        self.place = [-1] * (len(self.names) + 1)  # in depth-first order
        for place, bone in reversed(list(enumerate(self.order))):
            self.place[bone] = place
            self.size[self.parent[bone]] += self.size[bone]

    def carries(self, above: int, bone: int) -> bool:
        """Whether `bone` is `above` or lies under it."""
        return 0 <= self.place[bone] - self.place[above] < self.size[above]

    def subtree(self, bone: int) -> list[int]:
        return self.order[max(self.place[bone], 0) : self.place[bone] + self.size[bone]]

    def fork(self, bones: Iterable[int]) -> int:
        """The lowest bone that carries them all."""
        above, *others = bones
        for bone in others:
            while not self.carries(above, bone):
                above = self.parent[above]
        return above

    def path(self, above: int, bone: int) -> list[int]:
        """From the child of `above` down to `bone`; empty unless it lies under `above`."""
        path = []
        if self.carries(above, bone):
            while bone != above:
                path.append(bone)
                bone = self.parent[bone]
        return path[::-1]

    @cached_property
    def words(self) -> list[Words]:
        """A bone such as "FootTop" is no end if a joint follows it."""
        words = list(words_of_bones(self.skeleton.hierarchy))
        for bone in reversed(self.order):
            if words[bone].say("end") and not all(
                words[child].say("end", "other") for child in self.children[bone]
            ):
                words[bone] = replace(words[bone], meanings=words[bone].meanings - {"end"})
        return words

    @cached_property
    def world(self) -> Float64s:
        pose = self.pose.astype(float)
        if len(self.children[-1]) == 1:
            pose[self.children[-1], :3] = 0  # it differs from file to file, and must not matter
        return self.skeleton.world(pose).astype(float)

    @cached_property
    def position(self) -> list[Vector]:
        return [*self.world[:, :3].tolist(), (0.0, 0.0, 0.0)]

    def distance(self, first: int, second: int) -> float:
        return math.dist(self.position[first], self.position[second])

    def length(self, joints: Iterable[int]) -> float:
        return sum(self.distance(*segment) for segment in pairwise(joints))

    def span(self, start: int, end: int) -> Vector:
        return minus(self.position[end], self.position[start])

    def middle(self, bones: Iterable[int]) -> Vector:
        return mean([self.position[bone] for bone in bones])

    @cached_property
    def tip(self) -> list[Vector]:
        """From each joint to its tip; zero where it has none."""
        return list(quaternions.rotate(self.world[:, 3:], self.skeleton.tips).tolist())

    @cached_property
    def reach(self) -> list[float]:
        """The length of the longest path from each joint down to a leaf's tip."""
        reach = [*(math.hypot(*tip) for tip in self.tip), 0.0]
        for bone in reversed(self.order):
            parent = self.parent[bone]
            reach[parent] = max(reach[parent], reach[bone] + self.offset[bone])
        return reach

    @cached_property
    def offset(self) -> list[float]:
        """Each joint's distance from its parent."""
        return [self.distance(parent, bone) for bone, parent in enumerate(self.parent)]

    @cached_property
    def longest_first(self) -> list[list[int]]:
        """Each bone's children, by how far it reaches through them."""
        return [
            sorted(children, key=lambda child: -self.offset[child] - self.reach[child])
            for children in self.children
        ]

    @cached_property
    def height(self) -> list[int]:
        """The most bones on a path from each bone down to a leaf, both included."""
        height = [1] * len(self.size)
        for bone in reversed(self.order):
            parent = self.parent[bone]
            height[parent] = max(height[parent], height[bone] + 1)
        return height


def both(bones: Bones, part: str) -> list[int]:
    """The left and the right bone of a part, or nothing unless both are mapped."""
    roles = [f"{side}_{part}" for side in SIDES]
    return [bones[role] for role in roles] if all(role in bones for role in roles) else []
