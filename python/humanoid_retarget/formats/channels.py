"""Rows of positions and Euler angles, as BVH and AMC files hold them."""

import re
from collections.abc import Sequence

import numpy as np

from .. import _core
from ..base import backend, quaternions
from ..base.arrays import POSE_WIDTH, Float32s, Float64s, Floats, Indices, frozen, packed

POSITIONS = ("Xposition", "Yposition", "Zposition")
ROTATIONS = ("Xrotation", "Yrotation", "Zrotation")
SCALES = ("Xscale", "Yscale", "Zscale")
_CHANNEL_NAMES = {name.lower(): name for name in (*POSITIONS, *ROTATIONS, *SCALES)}
POSITION, ANGLE, AXIS = range(3)  # the rows of one bone in a table of columns


def channel_list(text: str) -> tuple[str, ...]:
    """The names in "3 Zrotation Xrotation Yrotation". Raises ValueError with the cause."""
    count, *words = re.findall(r"\d+|[^\s,]+", text)
    if unknown := [word for word in words if word.lower() not in _CHANNEL_NAMES]:
        raise ValueError(
            f"{unknown[0][:40]!r} is no channel. Use {', '.join(_CHANNEL_NAMES.values())}."
        )
    names = tuple(_CHANNEL_NAMES[word.lower()] for word in words)
    if int(count) != len(names):
        raise ValueError(f"CHANNELS announces {count}, but names {len(names)}. Correct the line.")
    others = [name for name in names if name not in ROTATIONS]
    if len(set(others)) < len(others) or len(names) - len(others) > len(ROTATIONS):
        raise ValueError("CHANNELS repeats a channel. Correct the line.")
    return names


def column_table(channels: Sequence[Sequence[str]]) -> Indices:
    """(bones, 3, 3), laid out as hr_columns. A bone has at most three rotations."""
    table: list[int] = []
    column = 0
    for names in channels:
        entry, turns = [-1] * 6 + [0] * 3, 0
        for name in names:
            if name in POSITIONS:
                entry[POSITIONS.index(name)] = column
            elif name in ROTATIONS:
                entry[3 + turns], entry[6 + turns] = column, ROTATIONS.index(name)
                turns += 1
            column += 1
        table += entry
    return frozen(np.array(table, np.int32).reshape(-1, 3, 3))


def poses_of(
    rows: Float32s, columns: Indices, offsets: Floats, axes: Float32s | None = None
) -> Float32s:
    """Position channels take the place of `offsets`. The first rotation is the outermost.

    `axes` holds a matrix for each bone, whose columns its rotations are about.
    """
    out = np.empty((len(rows), len(columns), POSE_WIDTH), np.float32)
    _core.channels_to_poses(
        poses=out,
        rows=rows,
        columns=columns,
        offsets=offsets.astype(np.float32, "C"),
        axes=axes,
        backend=backend.active,
    )
    return out


def channel_maps(above: Float64s, frames: Float64s, axes: Indices) -> Float32s:
    """In the file, a rotation q is above * q / frame, and a translation is turned by `above`."""
    turned = quaternions.multiply(above[:, None], np.eye(4))
    matrices = quaternions.multiply(turned, quaternions.inverse(frames)[:, None]).swapaxes(1, 2)
    bones = np.arange(len(axes))
    i, j, k = (matrices[bones, axis] for axis in axes.T)
    k = k * np.where((axes[:, :1] + 1) % 3 == axes[:, 1:2], 1, -1)
    w, position = matrices[:, 3], quaternions.as_matrix(above).reshape(-1, 9)
    return np.concatenate([position, w + j, i + k, w - j, i - k], axis=1, dtype=np.float32)


def rows_of(
    poses: Floats, columns: Indices, maps: Float32s, width: int, previous: Float64s | None = None
) -> Float64s:
    """Rows whose angles continue from the `previous` row. Scale channels are 1."""
    rows = np.ones((1 + len(poses), width))
    rows[0] = 0 if previous is None else previous
    _core.poses_to_channels(
        poses=packed(poses), rows=rows, columns=columns, maps=maps, backend=backend.active
    )
    return rows[1:]
