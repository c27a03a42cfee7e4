"""Looks up the lines of a long file by a key, in a few bytes of memory for each."""

from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np


class Strings:
    """A set of strings. It keeps only their hashes, and the order that they came in."""

    def __init__(self, hashes: "array[int]") -> None:
        self._order = np.argsort(hashes, kind="stable")
        self._sorted = np.asarray(hashes)[self._order]

    def positions(self, text: str) -> list[int]:
        key = hash(text)
        first, last = self._sorted.searchsorted(key), self._sorted.searchsorted(key, "right")
        return list(self._order[first:last].tolist())

    def __contains__(self, text: str) -> bool:
        return bool(self.positions(text))


class LineIndex:
    """`places` gives the key and the offset of each line that is wanted."""

    def __init__(self, path: Path, places: Iterable[tuple[str, int]]) -> None:
        keys, self._offsets = array("q"), array("q")
        for key, offset in places:
            keys.append(hash(key))
            self._offsets.append(offset)
        self._keys = Strings(keys)
        self._file = open(path, "rb") if keys else None  # noqa: SIM115

    def lines_of(self, key: str) -> tuple[bytes, ...]:
        if self._file is None:
            return ()
        lines = []
        for position in self._keys.positions(key):
            self._file.seek(self._offsets[position])
            lines.append(self._file.readline())
        return tuple(lines)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
        self._file = None
