"""Reads a BVH file."""

from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Float32s, Float64s
from ...base.errors import FormatError, warn
from ...base.text import decode
from ...skeleton.hierarchy import Skeleton
from ..channels import SCALES, poses_of
from ..contents import Contents, Motion, Take
from ..options import LoadOptions, limits_of
from ..text import LineError, read_checked, warn_of_encoding
from .gaps import bridge_rows, take_marks, with_marks
from .hierarchy import BvhHierarchy, parse_hierarchy
from .motion import Header, motion_start, parse_header, parse_rows
from .positions import add_offsets, judge_joints, judge_travel, sampled
from .rate import COMMON_RATES, rate_of

DEFAULT_FPS = 30.0
_FRAME_TIMES = (1e-6, 4.0)  # seconds; beyond these the value is hardly a frame time
_SAME_SCALE = 1e-4
_STEADY_LENGTH = 0.5  # how far a position may stray, relative to itself, to be a bone's length
_FARTHEST = 1e37  # so that sums of positions stay finite in float32


def read(path: Path, options: LoadOptions) -> Contents:
    hierarchy, header, rows = _parse(path, options)
    lost = take_marks(rows) if options.get("bridge_gaps") else None
    poses = poses_of(rows, hierarchy.columns, hierarchy.skeleton.rest[:, :3])
    skeleton, info = hierarchy.skeleton, {}
    if len(poses):
        info = _place(hierarchy, poses, options, path)
        skeleton = _with_lengths_from_channels(hierarchy, poses)
        if ((scales := _scales(hierarchy, rows, path)) != 1).any():
            skeleton = _with_scale_folded(skeleton, scales, poses, path)
    fps = options.get("fps") or _rate(header.frame_time, len(poses), path)
    if lost is not None and lost.any():
        bridge_rows(poses, lost, fps, path)
    take = Take(path.stem, lambda: Motion(poses, fps, info=info), has_motion=len(poses) > 0)
    return Contents(skeleton, [take], origin=hierarchy.layout)


def _parse(path: Path, options: LoadOptions) -> tuple[BvhHierarchy, Header, Float32s]:
    data, limits, encoding = read_checked(path, ".bvh"), limits_of(options), options.get("encoding")
    # Only the names need decoding, unless a wide encoding hides where they end.
    start = len(data) if encoding else motion_start(data)
    text, guess = decode(data[:start], path, encoding)
    if start == len(data):
        start = motion_start(data := text.encode(errors="replace"))
        text = data[:start].decode()
    try:
        hierarchy = parse_hierarchy(text, limits)
        warn_of_encoding(path, guess, hierarchy.skeleton.names)
        header = parse_header(data, start)
        data = with_marks(data, header.end) if options.get("bridge_gaps") else data
        return hierarchy, header, parse_rows(data, header, hierarchy, limits, path)
    except LineError as error:
        raise error.in_file(path) from None


def _rate(frame_time: float | None, frames: int, path: Path) -> float:
    if frame_time is None or frame_time < _FRAME_TIMES[0]:
        fps = DEFAULT_FPS
    else:  # some writers put the rate itself there
        fps = frame_time if frame_time in COMMON_RATES else rate_of(frame_time)
    if frames > 1 and not _FRAME_TIMES[0] <= (frame_time or 0) <= _FRAME_TIMES[1]:
        stated = "missing" if frame_time is None else f"{frame_time:g} s"
        warn(
            f"Frame Time is {stated}, so {fps:g} fps is a guess. Pass fps= to set it.",
            place=path,
            keywords=["fps"],
        )
    return fps


def _place(
    hierarchy: BvhHierarchy, poses: Float32s, options: LoadOptions, path: Path
) -> dict[str, Any]:
    """Add the offsets where the channels leave them out, and say where that was."""
    skeleton, info = hierarchy.skeleton, {}
    of_joints, of_roots = hierarchy.shifts
    for option, given, judge, part in (
        ("joint_positions", options.get("joint_positions"), judge_joints, of_joints),
        ("root_positions", options.get("root_positions"), judge_travel, of_roots),
    ):
        if part is None:
            continue
        adds = given == "add"
        if given is None:
            verdict = judge(skeleton, poses, part)
            adds = verdict.adds
            if not verdict.certain:
                warn(
                    f"it is unclear whether position channels replace OFFSET or add to it. "
                    f"They were read as {option}={'add' if adds else 'replace'!r}; "
                    f"pass {option}= to settle it.",
                    place=path,
                    keywords=[option],
                )
        if adds:
            add_offsets(poses, part)
            info[option] = "add"
    return info


def _with_lengths_from_channels(hierarchy: BvhHierarchy, poses: Float32s) -> Skeleton:
    """Some files have zero offsets, and each bone's length in its position channels."""
    skeleton = hierarchy.skeleton
    if not hierarchy.lacks_offsets:
        return skeleton
    unset = (skeleton.parents >= 0) & ~skeleton.rest[:, :3].any(axis=1)
    positions = sampled(poses)[..., :3].astype(np.float64)
    usual = np.median(positions, axis=0)
    unset &= np.ptp(positions, axis=0).max(axis=1) <= _STEADY_LENGTH * np.abs(usual).max(axis=1)
    rest = skeleton.rest.copy()
    rest[unset, :3] = usual[unset]
    return Skeleton(skeleton.names, skeleton.parents, rest, skeleton.tips)


def _scales(hierarchy: BvhHierarchy, rows: Float32s, path: Path) -> Float64s:
    """Each bone's steady, uniform scale. Warns about any other."""
    scales, ignored = np.ones(len(hierarchy.columns)), []
    for bone, columns in hierarchy.scale_columns.items():
        low, high = float(rows[:, columns].min()), float(rows[:, columns].max())
        if max(high - 1, 1 - low) <= _SAME_SCALE:
            continue
        if len(columns) == len(SCALES) and high - low < _SAME_SCALE * low:
            scales[bone] = low
        else:
            ignored.append(hierarchy.skeleton.names[bone])
    if ignored:
        warn(
            f"the scale of {ignored[0]!r} ({len(ignored)} such bones in all) changes, "
            "differs by axis or is not positive. A pose has no scale, so it was ignored.",
            place=path,
        )
    return scales


def _with_scale_folded(
    skeleton: Skeleton, scales: Float64s, poses: Float32s, path: Path
) -> Skeleton:
    """Moves each bone's scale into the translations below it, in `poses` too."""
    inherited, rest = np.ones((len(scales), 1)), skeleton.rest.copy()
    with np.errstate(all="ignore"):
        for bone, parent in enumerate(skeleton.parents.tolist()):
            if parent >= 0:
                inherited[bone] = inherited[parent] * scales[parent]
        rest[:, :3] *= inherited
        poses[..., :3] *= inherited
        tips = skeleton.tips * inherited * scales[:, None]
    if not all(np.abs(part).max() < _FARTHEST for part in (rest, tips, poses)):
        raise FormatError(
            "the scale channels make the skeleton infinite. Set them to 1.", place=path
        )
    return Skeleton(skeleton.names, skeleton.parents, rest, tips)
