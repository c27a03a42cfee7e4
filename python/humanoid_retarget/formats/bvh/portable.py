"""Gives a humanoid the layout that all readers play alike: one root, and only it travels."""

import numpy as np

from ...base import quaternions
from ...base.arrays import Float32s, packed
from ...model.edits.rooting import rooted, with_root_pose
from ...model.rig import Rig, assemble, description_of, label_of, skeleton_of
from ...skeleton.cache import remembered
from .plan import departures


def portable(rig: Rig, poses: Float32s) -> tuple[Rig, Float32s]:
    """Every bone from the one that travels downward stays where it is in the world. The still
    bones above it, and those beside it that have no role, are carried along."""
    if "hips" not in rig.roles or not len(poses):
        return rig, poses
    if np.count_nonzero(rig.parents < 0) > 1:
        rig, poses = _under_one_root(rig), packed(with_root_pose(poses))
    root, first = int(rig.parents.argmin()), poses[0].astype(np.float64)
    slides = departures(rig, poses, first)[0].any(axis=1)
    # A bone that stays away from its rest needs another OFFSET, and no channels.
    shifted = departures(rig, poses[:1], rig.rest)[0].any(axis=1) & ~slides
    offsets = np.where(np.reshape(shifted, (-1, 1)), first[:, :3], rig.rest[:, :3])
    offsets[root] = rig.rest[root, :3]
    carrier = int(np.argmax(slides))
    if np.count_nonzero(slides) == 1 and carrier != root and _carries_the_body(rig, carrier):
        offsets[carrier] = rig.reference[carrier, :3]
        way = quaternions.rotate(
            rig.world(poses)[:, rig.parents[carrier], 3:], poses[:, carrier, :3] - offsets[carrier]
        )
        poses = poses.copy()
        poses[:, root, :3] += way
        poses[:, carrier, :3] = offsets[carrier]
    if not np.array_equal(offsets, rig.rest[:, :3]):
        rig = _with_offsets(rig, offsets.tobytes())
    return rig, poses


@remembered
def _carries_the_body(rig: Rig, bone: int) -> bool:
    skeleton = skeleton_of(rig)
    return all(bone in (own, *skeleton.ancestors(own)) for own in map(rig.index, rig.roles))


@remembered
def _under_one_root(rig: Rig) -> Rig:
    return rooted(rig, rig.parents < 0)


@remembered
def _with_offsets(rig: Rig, offsets: bytes) -> Rig:
    rest = np.column_stack([np.frombuffer(offsets).reshape(-1, 3), rig.rest[:, 3:]])
    return assemble(skeleton_of(rig).with_rest(rest), description_of(rig), label_of(rig))
