"""The CSV of Unitree's LAFAN1 set, BeyondMimic and mjlab: one row of joint values a frame."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ... import _core
from ...base import backend
from ...base.arrays import Float64s
from ...base.errors import FormatError, warn
from ...base.files import replacing
from ...base.text import decode
from ...model.clip import Clip
from ...model.rig import Rig
from ..contents import Contents, NoMotionError
from ..options import LoadOptions, SaveOptions
from ..text import number, read_checked, with_line_feeds
from .motion import USUAL_FPS, contents_of, is_unit, robot_of, rows_of

_FEWEST_NUMBERS = 8  # of a row; a line with fewer, before the first row, is a title or a header
_SAMPLED_ROWS = 3  # which tell a motion from another table

Line = tuple[int, list[str]]  # its number, and its cells


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    (clip,) = clips
    text = _core.print_rows(rows=rows_of(clip), exponents=False, backend=backend.active)
    with replacing(path) as file:
        file.write(text.replace(b" ", b","))
    if round(clip.fps) != USUAL_FPS:
        warn(
            f"a CSV does not store its rate of {clip.fps:g} fps, and its readers assume "
            f"{USUAL_FPS:g}. Tell them the rate, or use clip.resample(30) or --fps 30.",
            place=path,
        )


def read(path: Path, options: LoadOptions) -> Contents:
    try:
        lines = list(_lines(decode(read_checked(path, ".csv"), path).text))
    except (FormatError, csv.Error) as error:
        if isinstance(error, FileNotFoundError):
            raise
        raise NoMotionError(getattr(error, "problem", error), place=path) from None
    robot = robot_of(options, path)
    first = next((at for at, (_, cells) in enumerate(lines) if _is_row(cells)), len(lines))
    if not any(_has_rotation(cells) for _, cells in lines[first : first + _SAMPLED_ROWS]):
        raise NoMotionError(
            "it is no robot's motion. Each line must hold numbers: a position, an xyzw rotation, "
            "and then the joints.",
            place=path,
        )
    rows = _numbers(lines[first:], path)
    for _, header in lines[:first]:
        rows = _in_order(rows, header, robot)
    return contents_of(rows, robot, None, path, options)


def _lines(text: str) -> Iterator[Line]:
    """Those with content. The one with the most digits shows what parts the cells."""
    lines = with_line_feeds(text).split("\n")
    fullest = max(lines, key=lambda line: sum(map(line.count, "123456789")))
    delimiter = next((mark for mark in ";\t|," if fullest.count(mark) >= _FEWEST_NUMBERS - 1), " ")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells and (not cells[0].startswith("#") or _is_row(cells)):  # #N/A is no comment
            yield reader.line_num, cells


def _is_row(cells: list[str]) -> bool:
    values = [value for value in map(number, cells) if value is not None]
    # pandas heads the columns with their numbers.
    return len(values) >= _FEWEST_NUMBERS and values != list(range(len(values)))


def _has_rotation(cells: list[str]) -> bool:
    """A motion may have gained a column or two, such as the time, before its own."""
    values = np.array([*map(number, cells[3:9]), *[None] * 6], np.float64)
    return bool(is_unit(np.array([values[skip : skip + 4] for skip in range(3)])).any())


def _numbers(lines: list[Line], path: Path) -> Float64s:
    with suppress(ValueError):
        if np.isfinite(rows := np.array([cells for _, cells in lines], np.float64)).all():
            return rows
    values, (first, first_cells) = [], lines[0]
    for line, cells in lines:
        values.append([number(cell) for cell in cells])
        if None in values[-1]:
            column = values[-1].index(None)
            problem = f"column {column + 1} holds {cells[column][:40]!r}, which is no finite number"
        elif len(cells) != len(first_cells):
            problem = f"it has {len(cells)} values, but line {first} has {len(first_cells)}"
        else:
            continue
        raise FormatError(f"{problem}. Mend or remove the line.", place=f"{path}, line {line}")
    return np.array(values)


def _in_order(rows: Float64s, header: list[str], robot: Rig) -> Float64s:
    """A header that names every joint says where each is."""
    names, wanted = [name.strip() for name in header], [joint.name for joint in robot.joints]
    if len(names) != rows.shape[1] or sorted(names[7:]) != sorted(wanted):
        return rows
    return rows[:, [*range(7), *(names.index(name, 7) for name in wanted)]]
