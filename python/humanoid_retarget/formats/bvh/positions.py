"""Decides whether position channels replace a joint's OFFSET or add to it.

Every function takes poses that were decoded as if the channels replaced it.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Float32s, Floats, Indices
from ...skeleton.cache import remembered
from ...skeleton.hierarchy import Skeleton
from ..channels import POSITION

_SAMPLED_FRAMES = 9
_SAME_PLACE = 0.02  # of the offset's length
_SAME_HEIGHT = 0.2  # of the offset's height
_STANDING = 0.5  # of the longest chain: the least height of standing hips
_NEGLIGIBLE = 0.05  # of the body's size
_ON_THE_FLOOR = 0.15  # of the body's size
_NO_FLOOR = 0.8  # of the body's size: so far from height 0, the floor must be elsewhere
_LYING = (-0.04, 0.12)  # of the body's size: the lowest joint of a body that lies on the floor
_SINKING_COST = 3.0  # a body may stand on a box, but is rarely under the floor
_OTHER_UP_AXIS = 1.3  # how much taller along Z than along Y a body must be for Z to be up
_CLEAR_MAJORITY = 0.75


@dataclass(frozen=True)
class Verdict:
    adds: bool
    certain: bool = True


REPLACE = Verdict(adds=False)


# For the joints and for the roots: (bones, 3) offsets that have channels, or None if all are zero.
Shifts = tuple[Floats | None, Floats | None]


def shifts_of(skeleton: Skeleton, columns: Indices) -> Shifts:
    shift = skeleton.rest[:, :3] * (columns[:, POSITION] >= 0)
    of_roots = shift * (skeleton.parents < 0)[:, None]
    of_joints = shift - of_roots
    return of_joints if of_joints.any() else None, of_roots if of_roots.any() else None


def sampled(poses: Floats) -> Floats:
    """The first frame, and a few more from all over the clip."""
    return poses[:: len(poses) // _SAMPLED_FRAMES + 1]


def judge_joints(skeleton: Skeleton, poses: Floats, shift: Floats) -> Verdict:
    """`shift` is (bones, 3): what adding would add, with zeros for the bones not in question."""
    voters = shift.any(axis=1) & ~_carriers(skeleton)
    if not voters.any():
        return judge_travel(skeleton, poses, shift)
    # A bone keeps its length, so its channels stay near its offset or near zero.
    offsets = shift[voters]
    along = (sampled(poses)[:, voters, :3] * offsets).sum(axis=2).mean(axis=0)
    lengths = np.sqrt((offsets * offsets).sum(axis=1))
    share = float(lengths[along < lengths * lengths / 2].sum() / lengths.sum())
    return Verdict(share > 0.5, max(share, 1 - share) >= _CLEAR_MAJORITY)


def judge_travel(skeleton: Skeleton, poses: Floats, shift: Floats) -> Verdict:
    """For bones that carry the body: the reading that puts it on the floor."""
    if _starts_at_its_offset(skeleton, poses[0], shift):
        return REPLACE
    both = np.array([sampled(poses)] * 2, np.float64)
    both[1, :, :, :3] += shift
    body = _body(skeleton)
    joints = np.ascontiguousarray(skeleton.world(both)[:, :, body, :3].swapaxes(2, 3))
    lowest = joints.min(axis=3)
    extent = (joints[0].max(axis=2) - lowest[0]).mean(axis=0)
    if extent.max() == 0:
        return REPLACE
    heights = np.sort(lowest, axis=1)[:, lowest.shape[1] // 2] / extent.max()
    # A body stands along its longer axis, unless it lies on the floor of the other.
    up, across = (2, 1) if extent[2] > _OTHER_UP_AXIS * extent[1] else (1, 2)
    standing = _nearer_the_floor(*heights[:, up].tolist())
    lies = [_LYING[0] < height < _LYING[1] for height in heights[:, across].tolist()]
    if extent[up] < _OTHER_UP_AXIS * extent[across] or not any(lies):
        return standing
    lying = _nearer_the_floor(*heights[:, across].tolist())
    if np.abs(heights[:, up]).min() > _ON_THE_FLOOR:
        return lying
    # Both fit a floor, and Y is the usual up. Along the true one, the offset is the hips' height.
    is_height = [_NEGLIGIBLE < rise < 1 for rise in (heights[1] - heights[0]).tolist()]
    if up == 1 or standing.adds == lying.adds or not is_height[across]:
        return standing
    return Verdict(standing.adds, certain=False) if is_height[up] else lying


def _starts_at_its_offset(skeleton: Skeleton, pose: Floats, shift: Floats) -> bool:
    """Or at the same height, where that is a standing one."""
    bone = int(np.abs(shift).argmax()) // 3
    offset, (x, y, z) = shift[bone].tolist(), pose[bone, :3].tolist()
    if math.dist(offset, (x, y, z)) <= _SAME_PLACE * math.hypot(*offset):
        return True
    stands = offset[1] > _STANDING * _reach(skeleton)
    return bool(stands and abs(y - offset[1]) < _SAME_HEIGHT * offset[1])


def _nearer_the_floor(replaced: float, added: float) -> Verdict:
    """The arguments are the heights of the lowest joint, as shares of the body's size."""
    replacing, adding = (max(height, -_SINKING_COST * height) for height in (replaced, added))
    best, other = sorted((replacing, adding))
    if abs(replaced - added) < (_ON_THE_FLOOR if best > _ON_THE_FLOOR else _NEGLIGIBLE):
        return REPLACE
    if 0 < replaced < added:  # it hangs or flies, and adding would only lift it further
        return REPLACE
    if best > _NO_FLOOR:
        return Verdict(adds=False, certain=replacing < adding)
    return Verdict(adding < replacing, best < _ON_THE_FLOOR or other > 2 * best)


def add_offsets(poses: Float32s, shift: Floats) -> None:
    for bone in np.flatnonzero(shift.any(axis=1)):
        poses[:, bone, :3] += shift[bone]


@remembered
def _carriers(skeleton: Skeleton) -> Flags:
    """The bones from each root down to the first that branches, such as the hips."""
    carriers = skeleton.parents < 0
    for bone in np.flatnonzero(carriers).tolist():
        chain = []
        while len(skeleton.children[bone]) == 1:
            chain.append(bone := skeleton.children[bone][0])
        # A chain that never branches is a limb itself.
        carriers[chain] = bool(skeleton.children[bone])
    return carriers


@remembered
def _body(skeleton: Skeleton) -> Flags:
    """Without the helpers that exporters hang from the hips, back at the origin."""
    carriers = _carriers(skeleton)
    lone = carriers[skeleton.parents] & np.array([not below for below in skeleton.children])
    from_origin = np.linalg.norm(skeleton.world(skeleton.rest)[:, :3], axis=1)
    helpers = lone & (from_origin < _ON_THE_FLOOR * np.linalg.norm(skeleton.rest[:, :3], axis=1))
    return next(kept for kept in (~carriers & ~helpers, ~carriers, carriers) if kept.any())


@remembered
def _reach(skeleton: Skeleton) -> float:
    """The length of the longest chain of bones below the hips."""
    lengths = (np.linalg.norm(skeleton.rest[:, :3], axis=1) * ~_carriers(skeleton)).tolist()
    reach = {-1: 0.0}
    for bone in skeleton.order.tolist():
        reach[bone] = reach[int(skeleton.parents[bone])] + lengths[bone]
    return max(reach.values())
