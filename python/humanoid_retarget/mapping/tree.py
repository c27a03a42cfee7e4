"""A skeleton as plain lists, with the questions that the mappers ask of a hierarchy."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from ..arrays import Float64s
from ..skeleton import Skeleton

Bones = dict[str, int]  # from role to bone
Point = Sequence[float]


class Tree:
    """Bone -1 is a virtual root above all the real ones; lists hold its entry last."""

    def __init__(self, skeleton: Skeleton, pose: Float64s | None = None) -> None:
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
    def world(self) -> Float64s:
        return self.skeleton.world(self.pose).astype(float)

    @cached_property
    def position(self) -> list[Point]:
        return [*self.world[:, :3].tolist(), (0.0, 0.0, 0.0)]

    def distance(self, first: int, second: int) -> float:
        return math.dist(self.position[first], self.position[second])

    def length(self, joints: Iterable[int]) -> float:
        return sum(self.distance(*segment) for segment in pairwise(joints))
