"""Reads AMC motion, with its ASF skeleton."""

import re
from itertools import accumulate
from pathlib import Path

import numpy as np

from ... import _core
from ...base.arrays import POSE_WIDTH, Float32s, Indices
from ...base.errors import FormatError, warn
from ...base.files import as_path
from ...base.limits import Limits, check_limit
from ...base.text import decode
from ..channels import ANGLE, AXIS, POSITION, column_table, poses_of
from ..contents import Contents, Motion, Take
from ..options import LoadOptions, limits_of
from ..text import LineError, line_at, number, plain_numbers, quoted, read_checked, with_line_feeds
from .asf import Asf, lookup_key, read_asf
from .pairing import find_skeleton

DEFAULT_FPS = 120.0  # the format stores no rate, and most of CMU's takes have this one
_HEADER = re.compile(r"\s*(?:[#:][^\r\n]*\s*)*")

_EXPLANATIONS = {
    "unknown_bone": "{} is no bone of the skeleton. If that is the wrong one, pass skeleton=.",
    "repeated_bone": "{} is listed twice in one frame. Add the missing frame number.",
    "bad_number": "{} is not a finite number. Repair or delete that frame.",
    "wrong_count": "{} does not have one number for each dof of the skeleton's bone. "
    "Repair the line or, if the skeleton is the wrong one, pass skeleton=.",
    "missing_bone": "the frame before this line lacks a bone. Repair or delete that frame.",
    "outside_frames": "{} comes before the first frame's number. Add a line with that number.",
}


def skeleton_beside(path: Path, options: LoadOptions) -> Path:
    text = decode(read_checked(path, ".amc"), path, options.get("encoding")).text
    return find_skeleton(path, with_line_feeds(_header(text)))


def read(path: Path, options: LoadOptions) -> Contents:
    raw = read_checked(path, ".amc")
    text, guess = decode(raw, path, options.get("encoding"))
    header = with_line_feeds(_header(text))
    given = options.get("skeleton")
    skeleton_path = find_skeleton(path, header) if given is None else as_path(given)
    asf = read_asf(skeleton_path, options)
    if guess and asf.guess:  # the names must come out as the skeleton's did
        text = decode(raw, path, asf.guess).text
    data, start = text.encode(errors="replace"), len(_header(text).encode(errors="replace"))
    keywords = {key.upper(): rest for key, rest in re.findall(r"(?m)^[ \t]*:(\S+)(.*)", header)}
    rows = _rows(data, start, asf, "FULLY-SPECIFIED" in keywords, limits_of(options), path)
    in_radians = "RADIANS" in keywords or (asf.in_radians and "DEGREES" not in keywords)
    stated_fps = max(number(keywords.get("SAMPLES-PER-SECOND", "")) or 0, 0)
    fps = options.get("fps") or stated_fps or DEFAULT_FPS
    motion = Motion(_poses(rows, asf, in_radians, path), fps)
    take = Take(path.stem, lambda: motion, has_motion=len(rows) > 0)
    return Contents(asf.skeleton, [take], asf.stated)


def _header(text: str) -> str:
    return _HEADER.match(text)[0]  # type: ignore[index]


def _rows(
    data: bytes,
    start: int,
    asf: Asf,
    complete: bool,
    limits: Limits,
    path: Path,
    respelt: bool = False,
) -> Float32s:
    order, names, table = _lookup_table(asf)
    frames = _core.count_amc_frames(text=data, start=start)
    width = sum(map(len, asf.freedoms))
    check_limit(limits, "max_bytes", 4 * frames * max(width, POSE_WIDTH * len(order)), path)
    rows, last_seen = np.empty((frames, width), np.float32), np.empty(len(order), np.int64)
    fault, at, frame = "", 0, 0
    try:
        jumps = _core.parse_amc(
            text=data,
            start=start,
            names=names,
            table=table,
            complete=complete,
            rows=rows,
            last_seen=last_seen,
        )
    except _core.Fault as error:
        fault, at, frame, jumps = error.args
    if fault and not respelt:
        del rows
        return _rows(
            data[:start] + plain_numbers(data[start:]), start, asf, complete, limits, path, True
        )
    if fault and frame > 0 and not re.search(rb"[\r\n]\s*\S", data[at:]) and _is_cut(data, fault):
        warn(f"the last frame is cut short. It was left out, and {frame} were read.", place=path)
        rows = rows[:frame]
    elif fault:
        message = _EXPLANATIONS[fault].format(quoted(data, at))
        keywords = ["skeleton"] if fault in ("unknown_bone", "wrong_count") else []
        raise LineError(line_at(data, at), message, keywords=keywords).in_file(path)
    if jumps:
        warn(
            f"the frame numbers jump {jumps} times. The frames were read as consecutive.",
            place=path,
        )
    absent = [bone for bone, seen in zip(order, last_seen.tolist(), strict=True) if seen < 0]
    if frames and (still := [asf.skeleton.names[bone] for bone in absent if asf.freedoms[bone]]):
        warn(
            f"{len(still)} bones, such as {still[0]!r}, have no motion and stay at rest. "
            "If the skeleton is the wrong one, pass skeleton=.",
            place=path,
            keywords=["skeleton"],
        )
    return rows


def _is_cut(data: bytes, fault: str) -> bool:
    return fault == "missing_bone" or not data.endswith((b"\n", b"\r"))


def _lookup_table(asf: Asf) -> tuple[list[int], bytes, Indices]:
    """The bones sorted by name, those names in a row, and a table of hr_amc_bone."""
    keys = [lookup_key(name) for name in asf.skeleton.names]
    counts = [len(freedoms) for freedoms in asf.freedoms]
    lengths = [len(key) for key in keys]
    starts, columns = [0, *accumulate(lengths)][:-1], [0, *accumulate(counts)][:-1]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    table = np.array([starts, lengths, columns, counts], np.int32).T[order]
    return order, b"".join(keys), np.ascontiguousarray(table)


def _poses(rows: Float32s, asf: Asf, in_radians: bool, path: Path) -> Float32s:
    kinds = {"t": "position", "r": "rotation", "l": ""}
    channels = [[name[1:].upper() + kinds[name[0]] for name in names] for names in asf.freedoms]
    columns, offsets = column_table(channels).copy(), asf.skeleton.rest[:, :3]
    columns[:, [ANGLE, AXIS]] = columns[:, [ANGLE, AXIS], ::-1]  # the first is the innermost
    if any("l" in names for names in asf.freedoms):
        warn(
            "changes of bone length (dof l) are ignored. The bones keep their lengths.", place=path
        )
    with np.errstate(all="ignore"):
        if in_radians:
            rows[:, columns[:, ANGLE][columns[:, ANGLE] >= 0]] *= np.float32(180 / np.pi)
        poses = poses_of(rows, columns, np.zeros_like(offsets), asf.axes)
        # A bone slides along its own axes, and the root along the world's.
        for bone in np.flatnonzero((columns[1:, POSITION] >= 0).any(axis=1)) + 1:
            poses[:, bone, :3] = poses[:, bone, :3] @ asf.axes[bone].T
        poses += np.pad(offsets, ((0, 0), (0, 4))).astype(np.float32)
    if not np.isfinite(poses).all():
        raise FormatError(
            "its numbers are too large for float32. The file is damaged; export it again.",
            place=path,
        )
    return poses
