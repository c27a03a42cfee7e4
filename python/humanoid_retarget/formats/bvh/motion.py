"""Parses the MOTION section: its header, and its numbers as whole rows."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import backend
from ...base.arrays import POSE_WIDTH, Float32s
from ...base.errors import warn
from ...base.limits import Limits, check_limit
from ..text import LineError, line_at, number, plain_numbers, quoted
from .gaps import NOT_FINITE
from .hierarchy import BvhHierarchy
from .wrapping import first_odd_row

_GAP = rb"\s*(?:(?:\xc2?\xa0|(?:#|//)[^\r\n]*(?![^\r\n]))\s*)*"
# Comments are matched too, so that one which holds braces is passed over once.
_SECTION = re.compile(rb"\}" + _GAP + rb"(MOTION\b|FRAMES\b)?", re.IGNORECASE)
_FIELD = re.compile(
    _GAP + rb"(?:MOTION\b:?|(FRAMES|FRAME[ \t_\xc2\xa0]*TIME)(?:[ \t:=]|\xc2?\xa0)*(\S*))",
    re.IGNORECASE,
)
# A file that was cut off may end in the first part of a number.
_CUT_NUMBER = re.compile(rb"(?<=\s)(?:[-+]?\.?|[-+]?[\d.]+[eE][-+]?)\Z")


@dataclass(frozen=True)
class Header:
    frames: int | None
    frame_time: float | None
    end: int  # the offset at which the numbers begin


def motion_start(data: bytes) -> int:
    """The offset of the section, or the length of a file that has none."""
    return next((match.start(1) for match in _SECTION.finditer(data) if match[1]), len(data))


def parse_header(data: bytes, at: int) -> Header:
    frames = frame_time = None
    while field := _FIELD.match(data, at):
        at = field.end()
        if field[1] is None:
            continue
        is_count = field[1].upper() == b"FRAMES"
        value = number(field[2].decode(errors="replace").rstrip("s"))
        if is_count and re.fullmatch(rb"\d{1,3}([,.']\d{3})+", field[2]):
            value = float(re.sub(rb"\D", b"", field[2]))
        if value is None or (value < 0 and not is_count):
            raise LineError(
                line_at(data, at),
                f"{field[1].decode()} must be a number that is not negative, "
                f"but is {quoted(field[2])}. Correct the line.",
            )
        frames, frame_time = (int(value), frame_time) if is_count else (frames, value)
    return Header(frames, frame_time, at)


def parse_rows(
    data: bytes, header: Header, hierarchy: BvhHierarchy, limits: Limits, path: Path
) -> Float32s:
    """(frames, width) numbers."""
    width, pose_bytes = hierarchy.width, 4 * POSE_WIDTH * len(hierarchy.columns)
    values, line_ends = _parse_numbers(data, header, width, limits, path)
    if width == 0 and len(values):
        raise LineError(
            line_at(data, header.end),
            "numbers follow, but no joint has CHANNELS. Export the file again.",
        )
    # Without channels only the header counts the frames, and each needs at least its own line.
    frames = len(values) // width if width else min(max(header.frames or 0, 0), len(line_ends))
    check_limit(limits, "max_bytes", frames * pose_bytes, path)
    if len(values) and (fault := first_odd_row(line_ends, width, header.frames)) is not None:
        line, count = fault
        raise LineError(
            line_at(data, header.end) + line,
            f"the row has {count} numbers, but the hierarchy has {width} channels. "
            "Repair or delete that row.",
        )
    if left_over := len(values) - frames * width:
        line = line_at(data, header.end) + int(line_ends.searchsorted(frames * width, "right"))
        warn(
            f"the last row is cut short, with {left_over} of {width} "
            f"numbers. It was left out, and {frames} frames were read.",
            place=f"{path}, line {line}",
        )
    elif header.frames not in (frames, None):
        warn(
            f"the header says {header.frames} frames, but {frames} follow. All were read.",
            place=path,
        )
    return values[: frames * width].reshape(frames, width)


def scan_numbers(
    data: bytes, start: int, limits: Limits, path: Path | None = None
) -> tuple[Float32s, NDArray[np.int64], int]:
    """The numbers, how many there are up to the end of each line, and where they stop."""
    words, lines = _core.count_words(text=data, start=start, backend=backend.active)
    check_limit(limits, "max_bytes", 4 * words + 8 * lines, path)
    values, line_ends = np.empty(words, np.float32), np.empty(lines, np.int64)
    stop = _core.parse_numbers(
        text=data, start=start, values=values, line_ends=line_ends, backend=backend.active
    )
    return values, line_ends, stop


def _parse_numbers(
    data: bytes, header: Header, width: int, limits: Limits, path: Path
) -> tuple[Float32s, NDArray[np.int64]]:
    values, line_ends, stop = scan_numbers(data, header.end, limits, path)
    if stop < len(data):
        del values, line_ends
        plain = plain_numbers(data[header.end :])
        data = data[: header.end] + plain[:-64] + _CUT_NUMBER.sub(b"", plain[-64:])
        values, line_ends, stop = scan_numbers(data, header.end, limits, path)
    if stop == len(data):
        return values, line_ends
    del values, line_ends
    line, word = line_at(data, stop), quoted(data, stop)
    values, line_ends, _ = scan_numbers(data[:stop], header.end, limits, path)
    if not header.frames or len(values) != header.frames * width:
        if NOT_FINITE.match(data, stop):
            raise LineError(
                line,
                f"{word} is not a finite number. Repair or delete that row, or bridge such rows "
                "with bridge_gaps=True.",
                keywords=["bridge_gaps"],
            )
        raise LineError(line, f"{word} is not a finite number. Repair or delete that row.")
    warn(
        f"{word} follows the last frame. The rest of the file was ignored.",
        place=f"{path}, line {line}",
    )
    return values, line_ends
