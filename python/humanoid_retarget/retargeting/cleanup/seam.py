"""Keeps a loop closed, whatever the passes do.

They run on the loop with more laps before and after it, so that none of them sees an end. What is
then left between one lap and the next, because a pass remembers for longer, is spread over the lap.
"""

import numpy as np
from numpy.typing import NDArray

from ...base import quaternions
from ...base.arrays import Flags, Float32s, Float64s, Floats
from ...base.axes import AXES
from ...base.geometry import local_poses
from ...model.clip import Clip, contacts_of
from ...model.loops import Lap, cycle_of, lap_between
from ...model.rig import Rig, skeleton_of
from ...skeleton.tree import Tree

_LEAD_S = 2.0  # to each side; longer than a foot stays down in a slow walk
_LONGEST_LEAD = 2048  # frames
_CLOSED = 1e-6  # of a rotation's or a position's size: float32 resolves no less


class Unrolled:
    """`clip` is the longer clip, and `kept` are the loop's own frames in it."""

    def __init__(self, loop: Clip) -> None:
        rig = loop.rig
        self.period, self._lap = cycle_of(rig, loop.poses)
        lead = min(round(_LEAD_S * loop.fps) + 1, _LONGEST_LEAD)
        self.kept = slice(lead, lead + len(loop))
        laps, frames = np.divmod(np.arange(-lead, len(loop) + lead), self.period)
        laps[self.kept], frames[self.kept] = 0, np.arange(len(loop))
        poses = loop.poses[frames]
        tops = np.ix_(laps != 0, rig.parents < 0)
        poses[tops] = _after_laps(poses[tops], laps[laps != 0], self._lap, AXES[rig.up])
        contacts = None if (known := contacts_of(loop)) is None else known[frames]
        self.clip = Clip(rig, poses, loop.fps, contacts=contacts, looping=False)

    def lap_on(self, target: Rig, solved: Float32s, travels: bool) -> Lap:
        """The lap's move on the target, read before any pass has edited `solved`."""
        first = self.kept.start
        hips = target.world(solved[[first, first + self.period]])[:, target.index("hips"), :3]
        start, end = hips * travels
        return lap_between(start, end, self._lap.turn, AXES[target.up])

    def close(self, rig: Rig, poses: Float32s, contacts: Flags | None, lap: Lap) -> None:
        """Edit the cleaned `poses`, so that the next lap starts as this one did."""
        first, again = self.kept.start, self.kept.start + self.period
        start, end = poses[[first, again]].astype(float)
        wanted = _next_start(rig, start, end, lap)
        share = np.linspace(0, 1, self.period + 1, dtype=np.float32)[:, None, None]
        wanted[:, 3:] *= np.copysign(1, (wanted[:, 3:] * end[:, 3:]).sum(axis=1, keepdims=True))
        turns = quaternions.multiply(wanted[:, 3:], quaternions.inverse(end[:, 3:]))
        moves = wanted[:, :3] - end[:, :3]
        lap_poses = poses[first : again + 1]
        turned = np.abs(turns[:, :3]).max(axis=1) > _CLOSED
        partly = quaternions.normalize(share * turns[turned] + (1 - share) * quaternions.IDENTITY)
        lap_poses[:, turned, 3:] = quaternions.multiply(partly, lap_poses[:, turned, 3:])
        moved = np.abs(moves).max(axis=1) > _CLOSED * np.abs(end[:, :3]).max()
        lap_poses[:, moved, :3] += share * moves[moved]
        if contacts is not None:
            contacts[again] = contacts[first]


def _after_laps(poses: Floats, laps: NDArray[np.intp], lap: Lap, up: Float64s) -> Float64s:
    """(frames, bones, 7) world poses, each frame moved on by its number of laps."""
    lowest = min(laps.min(), 0)
    counts = np.arange(lowest, max(laps.max(), 0) + 1)
    spins = quaternions.from_rotation_vector(counts[:, None] * lap.turn * up)
    strides = quaternions.rotate(spins, lap.shift)
    shifts = np.cumsum(strides, axis=0) - strides
    spin, shift = spins[laps - lowest, None], (shifts - shifts[-lowest])[laps - lowest, None]
    positions = quaternions.rotate(spin, poses[..., :3]) + shift
    return np.concatenate([positions, quaternions.multiply(spin, poses[..., 3:])], axis=-1)


def _next_start(rig: Rig, start: Float64s, end: Float64s, lap: Lap) -> Float64s:
    """The local poses that `end` should have."""
    before, after = rig.world(np.array([start, end]))
    carried = _after_laps(before[None], np.array([1]), lap, AXES[rig.up])[0]
    # Outside the body, a bone may go along, as an IK marker does, or stay, as a fixed root does.
    stays = _apart(after, before) <= _apart(after, carried)
    stays[Tree(skeleton_of(rig)).subtree(rig.index("hips"))] = False
    return local_poses(np.where(stays[:, None], before, carried), rig.parents)


def _apart(first: Floats, second: Floats) -> Float64s:
    distances = np.linalg.norm(first[:, :3] - second[:, :3], axis=1)
    return np.asarray(distances + quaternions.apart(first[:, 3:], second[:, 3:]))
