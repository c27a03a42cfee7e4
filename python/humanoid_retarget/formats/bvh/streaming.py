"""Reads a large, flawless BVH file piece by piece.

Fresh memory for the whole text and all its numbers costs as much as parsing them. Here only the
poses need any. Whatever is unusual is left to the general reader, which knows what to say of it.
"""

import os
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ...base.arrays import POSE_WIDTH, Float32s
from ...base.limits import Limits, excess
from ..channels import poses_of
from ..text import LineError
from .hierarchy import Hierarchy, parse_hierarchy
from .motion import Header, motion_start, parse_header, scan_numbers
from .wrapping import has_one_row_a_line

PIECE_BYTES = 1 << 18
_FEWEST_PIECES = 2


def stream(path: Path, limits: Limits) -> tuple[Hierarchy, Header, Float32s] | None:
    with suppress(OSError, LineError):
        if (size := os.stat(path).st_size) >= _FEWEST_PIECES * PIECE_BYTES:
            with open(path, "rb") as file:
                return _stream(file, size, limits)
    return None


def _stream(file: BinaryIO, size: int, limits: Limits) -> tuple[Hierarchy, Header, Float32s] | None:
    piece = _next_piece(file).removeprefix(BOM_UTF8)
    start = motion_start(piece)
    header = parse_header(piece, start)
    if not header.frames or header.frame_time is None:
        return None
    hierarchy = parse_hierarchy(piece[:start], limits)
    width, shape = hierarchy.width, (header.frames, len(hierarchy.columns), POSE_WIDTH)
    too_large = excess(limits, "max_bytes", 4 * shape[0] * shape[1] * shape[2])
    if too_large or hierarchy.scale_columns or not 0 < 2 * header.frames * width <= size:
        return None
    poses, done, at = np.empty(shape, np.float32), 0, header.end
    while piece:
        values, line_ends, stop = scan_numbers(piece, at, limits)
        frames = len(values) // width
        if (
            stop < len(piece)
            or done + frames > len(poses)
            or not has_one_row_a_line(line_ends, width)
        ):
            return None
        rows, offsets = values.reshape(frames, width), hierarchy.skeleton.rest[:, :3]
        poses_of(rows, hierarchy.columns, offsets, out=poses[done : done + frames])
        piece, done, at = _next_piece(file), done + frames, 0
    return (hierarchy, header, poses) if done == len(poses) else None


def _next_piece(file: BinaryIO) -> bytes:
    return file.read(PIECE_BYTES) + file.readline()
