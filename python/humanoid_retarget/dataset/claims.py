"""Which source an output belongs to. A file that belongs to none of this run's is never replaced.

The manifest cannot tell alone. It lacks the earlier output of a source that now fails, and outputs
in an earlier format, so a ledger keeps every name that was written. It also lacks what a killed
run wrote last, so a second ledger holds the stems that a run hands out, until one finishes.
"""

import json
import os
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from .folder import STATE
from .hashing import hash_file
from .index import LineIndex
from .manifest import Manifest
from .names import SEPARATOR, fold


class _Ledger:
    """Names with their sources. What is added is found only by the next run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._old = LineIndex(path, self._places() if path.exists() else ())

    def _places(self) -> Iterator[tuple[str, int]]:
        offset = 0
        with open(self.path, "rb") as file:
            for line in file:
                with suppress(ValueError):
                    match json.loads(line):
                        case [str(name), str()]:
                            yield name, offset
                offset += len(line)

    def source_of(self, name: str) -> str:
        return next((json.loads(line)[1] for line in reversed(self._old.lines_of(name))), "")

    def add(self, name: str, source: str) -> None:
        if self.source_of(name) != source:
            with open(self.path, "ab", buffering=0) as file:
                file.write(b"\n" + json.dumps([name, source]).encode())  # ends a torn line too

    def close(self) -> None:
        self._old.close()


class Claims:
    """For a run whose outputs have this suffix."""

    def __init__(self, manifest: Manifest, suffix: str) -> None:
        self._manifest, self._suffix = manifest, suffix
        self._written = _Ledger(manifest.output / STATE / "written")
        self._begun = _Ledger(manifest.output / STATE / "begun")

    def begin(self, stem: str, source: str) -> None:
        self._begun.add(stem + self._suffix, source)

    def confirm(self, output: str, source: str) -> None:
        self._written.add(output, source)

    def foreign_stems(self, prefix: str, folder: str, files: Container[str]) -> set[str]:
        """The folded stems that are taken in one output folder, and not by these source files."""
        try:
            names = os.listdir(self._manifest.output / prefix)
        except OSError:
            return set()
        return {
            fold(name).removesuffix(self._suffix)
            for name in names
            if fold(name).endswith(self._suffix)
            and not any(
                source.startswith(folder) and source[len(folder) :] in files
                for source in self._sources_of(prefix, name, folder)
            )
        }

    def _sources_of(self, prefix: str, name: str, folder: str) -> Iterator[str]:
        """An output has its source's stem, perhaps with labels for the take and the mirror."""
        yield self._written.source_of(prefix + name)
        stem = name.removesuffix(self._suffix)
        while stem:
            yield self._begun.source_of(prefix + stem + self._suffix)
            for row in map(json.loads, self._manifest.lines_of(prefix + stem)):
                if row["output"] == prefix + name:
                    yield row["source"]
                    moved = folder + os.path.basename(row["source"])
                    if hash_file(moved) == row.get("hash"):
                        yield moved
            stem = stem.rpartition(SEPARATOR)[0]

    def close(self) -> None:
        self._written.close()
        self._begun.close()

    def finish(self) -> None:
        self._begun.path.unlink(missing_ok=True)
