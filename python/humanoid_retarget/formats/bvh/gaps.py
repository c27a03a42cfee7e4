"""Rows in which a converter wrote nan for an angle that it could not find."""

import re
from pathlib import Path

import numpy as np

from ...base.arrays import Flags, Float32s
from ...base.errors import FormatError, warn
from ...model.edits.bridging import LONGEST_GAP_S, bridge, in_short_gaps

# As C libraries print them.
NOT_FINITE = re.compile(
    rb"(?<![\w.#])[-+]?(?:nan(?:\(\w{0,9}\))?|inf(?:inity)?|1\.#[a-z]{3,4}\d{0,20})(?!\w)",
    re.IGNORECASE,
)
_MARK = b"3e38"  # the parser takes only finite numbers, and no channel is this large


def with_marks(data: bytes, start: int) -> bytes:
    return data[:start] + NOT_FINITE.sub(_MARK, data[start:])


def take_marks(rows: Float32s) -> Flags:
    """Which rows are lost. They get a sound row's numbers until their poses are bridged."""
    lost = np.asarray((rows == np.float32(_MARK)).any(axis=1))
    if lost.any():
        rows[lost] = rows[lost.argmin()]
    return lost


def bridge_rows(poses: Float32s, lost: Flags, fps: float, path: Path) -> None:
    if (left := lost & ~in_short_gaps(lost, fps)).any():
        raise FormatError(
            f"from frame {left.argmax()} on, too many rows hold nan: a gap can be bridged only up "
            f"to {LONGEST_GAP_S} s, and next to a sound row. Cut the file there.",
            place=path,
        )
    bridge(poses, lost)
    warn(
        f"{lost.sum()} of {len(lost)} rows hold nan, from frame {lost.argmax()} on. They were "
        "bridged from the frames around them.",
        place=path,
    )
