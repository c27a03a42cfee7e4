"""Folders of distinct BVH files, which vary as those of real datasets do."""

import random
import re
from pathlib import Path

FILES_PER_SUBJECT = 20  # about as in the CMU database
_SIZES = (0.97, 1.03)  # of a subject's bones, against the original's
_SHORTEST_SHARE = 0.75  # of the original's frames
_OFFSET = re.compile(rb"OFFSET\s+(\S+)\s+(\S+)\s+(\S+)")


def write_folder(folder: Path, originals: list[Path], files: int) -> Path:
    """Each subject has its own bone lengths, and each file its own stretch of an original.

    Where the original's root has an OFFSET, each file's is where it begins, as in LAFAN1.
    """
    chance = random.Random(0)
    recordings = [_split(path.read_bytes()) for path in originals]
    for subject, first in enumerate(range(0, files, FILES_PER_SUBJECT)):
        hierarchy, frame_time, rows = recordings[subject % len(recordings)]
        hierarchy = _resized(hierarchy, chance.uniform(*_SIZES))
        is_placed = any(map(float, _OFFSET.findall(hierarchy)[0]))
        place = folder / f"subject{subject:04}"
        place.mkdir(parents=True)
        for number in range(first, min(first + FILES_PER_SUBJECT, files)):
            count = round(len(rows) * chance.uniform(_SHORTEST_SHARE, 1))
            start = chance.randint(0, len(rows) - count) if is_placed else 0
            root = b" ".join([b"OFFSET", *rows[start].split(maxsplit=3)[:3]])
            head = _OFFSET.sub(root, hierarchy, count=1) if is_placed else hierarchy
            lines = [head, b"Frames: %d\n" % count, frame_time, *rows[start : start + count]]
            (place / f"{number:05}.bvh").write_bytes(b"".join(lines))
    return folder


def _split(text: bytes) -> tuple[bytes, bytes, list[bytes]]:
    hierarchy, _, motion = text.partition(b"Frames:")
    _, frame_time, *rows = (line for line in motion.splitlines(keepends=True) if line.strip())
    return hierarchy, frame_time, rows


def _resized(hierarchy: bytes, size: float) -> bytes:
    def resize(offset: re.Match[bytes]) -> bytes:
        return b"OFFSET %f %f %f" % tuple(size * float(value) for value in offset.groups())

    return _OFFSET.sub(resize, hierarchy)
