"""Linkage: a robot in its rest pose, with the questions that are asked of its geometry."""

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.geometry import carried
from ...skeleton.hierarchy import Skeleton
from ...skeleton.mechanism import Mechanism


class Linkage:
    """Everything is in the world. A link is a bone with joints, and all that is welded to it."""

    def __init__(self, skeleton: Skeleton, mechanism: Mechanism) -> None:
        self.skeleton, self.joints, self.balls = skeleton, mechanism.joints, mechanism.balls
        self.world = np.asarray(skeleton.world(skeleton.rest), np.float64)
        bones = [joint.bone for joint in self.joints]
        self.anchors = self.placed(bones, [joint.anchor for joint in self.joints])
        axes = np.reshape([joint.axis for joint in self.joints], (-1, 3))
        self.axes = quaternions.rotate(self.world[bones, 3:], axes)
        self.points = self.placed(self.balls["bone"].tolist(), self.balls["place"])
        self.turning: list[list[int]] = [[] for _ in skeleton.names]  # each bone's joints
        for number, joint in enumerate(self.joints):
            if joint.kind != "slide":
                self.turning[joint.bone].append(number)
        self.link = list(range(len(skeleton.names)))
        self.below = [[bone] for bone in self.link]  # each bone, and all that it carries
        for bone, parent in enumerate(skeleton.parents.tolist()):
            if parent >= 0 and not self.turning[bone]:
                self.link[bone] = self.link[parent]
            for above in skeleton.ancestors(bone):
                self.below[above].append(bone)

    def placed(self, bones: list[int], points: object) -> Float64s:
        return carried(self.world[bones], np.asarray(points, np.float64).reshape(-1, 3))

    def path(self, above: int, bone: int) -> list[int]:
        """The bones that lead to `bone`, without those that also lead to `above`."""
        shared = {above, *self.skeleton.ancestors(above)}
        return sorted({bone, *self.skeleton.ancestors(bone)} - shared)

    def between(self, above: int, bone: int) -> list[int]:
        """The turning joints of that path."""
        return [joint for each in self.path(above, bone) for joint in self.turning[each]]

    def fork(self, first: int, second: int) -> int:
        """The last link that carries both."""
        lines = ({bone, *self.skeleton.ancestors(bone)} for bone in (first, second))
        return self.link[max(set.intersection(*lines))]

    def freedom(self, joints: list[int]) -> int:
        return sum(3 if self.joints[joint].kind == "ball" else 1 for joint in joints)

    def last_three(self, joints: list[int]) -> list[int]:
        """Those that make a shoulder or a hip. Any before them move a clavicle."""
        return joints if self.freedom(joints) <= 3 else self.last_three(joints[1:])

    def lever(self, joint: int, point: Float64s) -> float:
        offset = point - self.anchors[joint]
        is_ball = self.joints[joint].kind == "ball"
        return float(np.linalg.norm(offset if is_ball else np.cross(offset, self.axes[joint])))

    def centre(self, joints: list[int]) -> Float64s:
        """The point nearest to the joints' axes. Their anchors settle what that leaves open."""
        axes = self.axes[joints]
        across = 1.01 * np.eye(3) - axes[:, :, None] * axes[:, None]
        pulls = np.einsum("jab,jb->a", across, self.anchors[joints])
        return np.asarray(np.linalg.solve(across.sum(axis=0), pulls), np.float64)

    def end(self, bone: int) -> Float64s:
        """The farthest joint or tip that the bone carries."""
        bones = self.below[bone]
        points = np.concatenate(
            [self.world[bones, :3], self.placed(bones, self.skeleton.tips[bones])]
        )
        return np.asarray(points[np.linalg.norm(points - points[0], axis=1).argmax()])
