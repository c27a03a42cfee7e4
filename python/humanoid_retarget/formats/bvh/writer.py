"""Writes a BVH file."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ... import _core
from ...base import backend
from ...base.arrays import packed
from ...base.errors import warn
from ...base.files import replacing
from ...model.clip import Clip
from ...model.origins import BvhChannels, Channels
from ...model.rig import origin_of
from ...skeleton.cache import remembered
from ...skeleton.hierarchy import Skeleton, unique_names
from ..options import SaveOptions
from .plan import plan_for
from .portable import portable
from .rate import rate_of

_NUMBERS_AT_ONCE = 1 << 14  # so that rows and text stay in the cache
_SHORTEST_IN_DECIMALS = 0.01  # a rig of shorter bones needs exponents to keep its precision
_DEEPEST_INDENT = 64
# Braces, controls, all blanks but an inner space, and what UTF-8 cannot hold.
_UNSAFE = re.compile(r"[{}\x00-\x1f\x7f-\x9f\ud800-\udfff]|[^\S ]|^ | $")


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    (clip,) = clips
    rig, poses = clip.rig, packed(clip.poses)
    is_bvh = isinstance(origin_of(rig), BvhChannels)
    if not is_bvh:
        rig, poses = portable(rig, poses)
    plan = plan_for(rig, poses)
    hierarchy, renamed = _hierarchy(plan.skeleton, plan.channels, is_bvh)
    if renamed:
        warn(
            f"BVH cannot hold the bone name {renamed[0]!r}, which became {renamed[1]!r}.",
            place=path,
        )
    header = f"MOTION\nFrames: {len(poses)}\nFrame Time: {_frame_time(clip.fps)}\n"
    step = 8 * (_NUMBERS_AT_ONCE // (8 * plan.width + 1) + 1)
    exponents = plan.bone_length < _SHORTEST_IN_DECIMALS
    with replacing(path) as file:
        file.write(hierarchy + header.encode())
        previous = None
        for start in range(0, len(poses), step):
            rows = plan.encode(poses[start : start + step], previous)
            file.write(_core.print_rows(rows=rows, exponents=exponents, backend=backend.active))
            previous = rows[-1]


def _frame_time(fps: float) -> str:
    short = f"{1 / fps:.9g}"
    return short if 0 < float(short) < np.inf and rate_of(float(short)) == fps else repr(1 / fps)


@remembered
def _hierarchy(
    skeleton: Skeleton, layout: Channels, keep_spaces: bool
) -> tuple[bytes, tuple[str, str] | None]:
    """The section, and the first bone's name that had to change."""
    safe = (_UNSAFE.sub("_", name) or f"node{bone}" for bone, name in enumerate(skeleton.names))
    names = unique_names(safe)
    # three.js reads a name up to its first space, and moves only one of the bones that share it.
    if not keep_spaces and len({name.partition(" ")[0] for name in names}) < len(names):
        names = unique_names(name.replace(" ", "_") for name in names)
    parents, offsets, tips = (a.tolist() for a in (skeleton.parents, skeleton.rest, skeleton.tips))
    lines, open_bones = ["HIERARCHY"], list[int]()

    def add(*texts: str) -> None:
        lines.extend("\t" * min(len(open_bones), _DEEPEST_INDENT) + text for text in texts)

    def close_down_to(parent: int) -> None:
        while open_bones and open_bones[-1] != parent:
            bone = open_bones[-1]
            if any(tips[bone]) or not skeleton.children[bone]:
                add("End Site", "{", f"\t{_offset(tips[bone])}", "}")
            open_bones.pop()
            add("}")

    for bone in skeleton.order.tolist():
        close_down_to(parents[bone])
        add(f"{'JOINT' if open_bones else 'ROOT'} {names[bone]}", "{")
        open_bones.append(bone)
        channels = layout[bone]
        add(_offset(offsets[bone]), " ".join(["CHANNELS", str(len(channels)), *channels]))
    close_down_to(-1)
    changes = (pair for pair in zip(skeleton.names, names, strict=True) if pair[0] != pair[1])
    return "\n".join([*lines, ""]).encode(), next(changes, None)


def _offset(values: list[float]) -> str:
    return f"OFFSET {values[0]!r} {values[1]!r} {values[2]!r}"
