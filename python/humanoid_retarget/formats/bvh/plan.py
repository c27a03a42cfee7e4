"""Decides how a clip is laid out as BVH: the joints' frames, offsets and channels."""

from dataclasses import dataclass

import numpy as np

from ... import _core
from ...base import backend, quaternions
from ...base.arrays import Flags, Float32s, Float64s, Indices
from ...model.origins import BvhChannels, Channels
from ...model.rig import Rig, origin_of, skeleton_of
from ...skeleton.cache import remembered
from ...skeleton.hierarchy import Skeleton
from ..channels import (
    AXIS,
    POSITION,
    POSITIONS,
    ROTATIONS,
    channel_maps,
    column_table,
    poses_of,
    rows_of,
)
from .positions import Shifts, judge_joints, judge_travel, sampled, shifts_of

_USUAL_ROTATIONS = ("Zrotation", "Xrotation", "Yrotation")
_STILL = 2e-5  # of a bone's length: a smaller change of translation gets no channels
_UNTURNED = 1e-6  # in a quaternion's vector part
_OFFSET_DIGITS = 8  # relative to a usual bone


@dataclass(frozen=True, eq=False)
class ChannelPlan:
    """Everything is in the rig's order of bones, though the file is depth-first."""

    skeleton: Skeleton  # with the offsets and End Sites as they are written
    channels: Channels
    columns: Indices  # see channels.column_table
    maps: Float32s  # (bones, 25), laid out as hr_channel_map
    width: int
    bone_length: float  # of a usual bone
    shifts: Shifts

    def encode(self, poses: Float32s, previous: Float64s | None = None) -> Float64s:
        return rows_of(poses, self.columns, self.maps, self.width, previous)


def departures(rig: Rig, poses: Float32s, start: Float64s) -> tuple[Flags, Flags]:
    """Where the poses leave `start`: (bones, 3) translations, and (bones,) rotations."""
    strays = np.zeros(start.shape, np.float32)
    _core.measure_strays(
        poses=poses, rest=start.astype(np.float32), strays=strays, backend=backend.active
    )
    return strays[:, :3] > _sizes(skeleton_of(rig))[1], strays[:, 3:6].max(axis=1) > _UNTURNED


def plan_for(rig: Rig, poses: Float32s) -> ChannelPlan:
    layout = origin if isinstance(origin := origin_of(rig), BvhChannels) else None
    moves, turns = departures(rig, poses, rig.rest)
    key = (rig, layout, moves.tobytes(), turns.tobytes() if layout else b"")
    plan = _plan(*key, bytes(len(rig.names)))
    misleading = _misleading_offsets(plan, poses, keep_if_unclear=layout is not None)
    return _plan(*key, misleading.tobytes()) if misleading.any() else plan


@remembered
def _plan(
    rig: Rig, layout: BvhChannels | None, moving: bytes, turning: bytes, zeroed: bytes
) -> ChannelPlan:
    """The masks come as bytes, so that they can be hashed."""
    moves = np.frombuffer(moving, np.bool_).reshape(-1, 3)
    is_root, length = rig.parents < 0, _sizes(skeleton_of(rig))[0]
    if layout:
        frames = np.tile(quaternions.IDENTITY, (len(rig.names), 1))
        channels = tuple(map(_widened, layout.channels, moves.tolist(), turning))
    else:
        # Each joint takes the world's axes in the reference pose, which so becomes the zero pose.
        frames = rig.world(rig.reference)[:, 3:]
        slides = moves.any(axis=1) & ~is_root
        travels = is_root | slides.any()  # LAFAN1's reader takes positions for the root or for all
        channels = tuple(POSITIONS * flag + _USUAL_ROTATIONS for flag in travels.tolist())
    above = np.where(is_root[:, None], quaternions.IDENTITY, frames[rig.parents])
    rest, tips = rig.rest.copy(), rig.tips
    if not layout:
        decimals = min(_OFFSET_DIGITS - int(np.log10(length)), 300)
        offsets = np.where(slides[:, None], rig.reference[:, :3], rig.rest[:, :3])
        offsets[is_root] = 0  # so that it is the same whether a reader adds it or replaces it
        rest[:, :3] = quaternions.rotate(above, offsets).round(decimals)
        rest[:, 3:] = quaternions.IDENTITY
        tips = quaternions.rotate(frames, tips).round(decimals)
        tips[rig.parents[~is_root]] = 0
    order = skeleton_of(rig).order
    columns = column_table([channels[bone] for bone in order])[order.argsort()]
    rest[:, :3][np.frombuffer(zeroed, np.bool_)[:, None] & (columns[:, POSITION] >= 0)] = 0
    skeleton = Skeleton(rig.names, rig.parents, rest, tips)
    maps = channel_maps(above, frames, columns[:, AXIS])
    return ChannelPlan(
        skeleton,
        channels,
        columns,
        maps,
        sum(map(len, channels)),
        length,
        shifts_of(skeleton, columns),
    )


@remembered
def _sizes(skeleton: Skeleton) -> tuple[float, Float64s]:
    """A usual bone's length, and (bones, 1) changes of translation that are only noise."""
    lengths = np.abs(skeleton.rest[:, :3]).max(axis=1)
    usual = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
    return usual, _STILL * np.maximum(lengths, usual)[:, None]


def _widened(channels: tuple[str, ...], moves: list[bool], turns: int) -> tuple[str, ...]:
    """A file's own channels, and whichever more this motion needs."""
    if any(moved and name not in channels for moved, name in zip(moves, POSITIONS, strict=True)):
        channels = (*POSITIONS, *(name for name in channels if name not in POSITIONS))
    if turns or any(name in ROTATIONS for name in channels):
        channels = (*channels, *_USUAL_ROTATIONS)
    return tuple(dict.fromkeys(channels))


def _misleading_offsets(plan: ChannelPlan, poses: Float32s, keep_if_unclear: bool) -> Flags:
    """Position channels are written to replace OFFSET, as most tools expect. Where the motion
    makes them look as if they added to it, a zero OFFSET removes the doubt."""
    skeleton = plan.skeleton
    misleading = np.zeros(len(skeleton.names), np.bool_)
    if len(poses) and any(shift is not None for shift in plan.shifts):
        rows = plan.encode(sampled(poses)).astype(np.float32)
        read_back = poses_of(rows, plan.columns, skeleton.rest[:, :3])
        for judge, shift in zip((judge_joints, judge_travel), plan.shifts, strict=True):
            if shift is not None:
                verdict = judge(skeleton, read_back, shift)
                if verdict.adds or not (verdict.certain or keep_if_unclear):
                    misleading |= shift.any(axis=1)
    return misleading
