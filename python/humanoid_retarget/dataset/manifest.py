"""manifest.jsonl, and the journal that becomes it.

A run appends its rows to the journal. Committing adds the old rows that still hold, and renames
the journal. The next run commits the journal of one that was killed.
"""

import heapq
import json
import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO

from ..base.errors import RetargetError, warn
from ..base.files import replacing
from .folder import MANIFEST, RESERVED_NAMES, STATE, newer_release
from .hashing import hash_file
from .index import LineIndex, Strings
from .sources import is_within, path_order

# Adding a key to the rows needs no new version. Changing the meaning of one does.
MANIFEST_VERSION = 1
Row = dict[str, Any]


def read_rows(path: Path, start: int = 0) -> Iterator[tuple[Row, int, bytes]]:
    """Each row with its offset and its line. A damaged line only means that its clip is redone."""
    if not path.exists():
        return
    with open(path, "rb") as file:
        offset = file.seek(start)
        for line in file:
            if (row := _decode(line, path)) is not None:
                yield row, offset, line.rstrip() + b"\n"
            offset += len(line)


def _decode(line: bytes, path: Path) -> Row | None:
    try:
        row: Row = json.loads(line)
        if row["manifest_version"] <= MANIFEST_VERSION:
            texts = (row["source"], row["stem"], row["status"], row["output"] or "")
            return row if all(isinstance(text, str) for text in texts) else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    raise newer_release(path)


class Manifest:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.path = output / MANIFEST
        self.journal = output / STATE / "journal"
        self._old: LineIndex | None = None
        self._new: BinaryIO | None = None

    def rows(self) -> Iterator[Row]:
        return (row for row, _, _ in read_rows(self.path))

    def require_ours(self) -> None:
        fresh = not self.journal.parent.exists()
        if next(self.rows(), None) is None and fresh and self.path.exists():
            raise RetargetError(
                f"{self.path} exists, and is not from this program. Move it, or name another "
                "output folder."
            )

    def is_output(self, real_path: str) -> bool:
        """Whether an earlier run made this file or folder."""
        output = os.path.realpath(self.output)
        if not is_within(real_path, output) or not self.journal.parent.exists():
            return False
        return Path(os.path.relpath(real_path, output)).as_posix() in self._made

    @cached_property
    def _made(self) -> set[str]:
        rows = (row for path in (self.path, self.journal) for row, _, _ in read_rows(path))
        files = {row["output"] for row in rows if row["output"]}
        folders = {folder.as_posix() for file in files for folder in Path(file).parents}
        return {".", *RESERVED_NAMES, *files, *folders}

    def begin(self) -> None:
        """Index the old rows, and start the journal."""
        places = ((row["stem"], offset) for row, offset, _ in read_rows(self.path))
        self._old = LineIndex(self.path, places)
        self._new = open(self.journal, "wb", buffering=0)  # noqa: SIM115

    def lines_of(self, stem: str) -> tuple[bytes, ...]:
        """The old rows of the source that has this stem."""
        return self._old.lines_of(stem) if self._old else ()

    def source_of(self, stem: str) -> str | None:
        return next((json.loads(line)["source"] for line in self.lines_of(stem)), None)

    def append(self, lines: Iterable[bytes]) -> None:
        data = b"".join(lines)
        while data and self._new is not None:
            data = data[self._new.write(data) :]

    def merge(self, second_start: int) -> None:
        """Sort a finished journal, which is sorted before that offset and from it on."""
        self._close()
        with replacing(self.journal) as file:
            merged = heapq.merge(
                takewhile(lambda read: read[1] < second_start, read_rows(self.journal)),
                read_rows(self.journal, second_start),
                key=lambda read: path_order(read[0]["source"]),
            )
            file.writelines(line for _, _, line in merged)

    def _close(self) -> None:
        for file in (self._old, self._new):
            if file is not None:
                file.close()
        self._old = self._new = None

    def commit(self, finished: Callable[[str], bool] = lambda _: False) -> None:
        """`finished` tells the sources whose old rows lapse even if they have no new ones."""
        self._close()
        _drop_torn_line(self.journal)
        if self.path.exists() and not self._unchanged():
            self._carry_over(finished)
        if self.path.exists() and self._unchanged():
            self.journal.unlink()
        else:
            os.replace(self.journal, self.path)

    def _unchanged(self) -> bool:
        return hash_file(self.journal) == hash_file(self.path)

    def _carry_over(self, finished: Callable[[str], bool]) -> None:
        new = _Journal(self.journal)
        strays, example = 0, ""
        with open(self.journal, "ab") as journal:
            for row, _, line in read_rows(self.path):
                source, output = row["source"], row["output"]
                if output and output in new.outputs:
                    continue
                if not (row["stem"] in new.stems or source in new.sources or finished(source)):
                    journal.write(line)
                elif output and not self._remove_if_replaced(row, new):
                    strays, example = strays + 1, example or output
        if strays:
            warn(
                f"{self.output} holds earlier outputs that the manifest no longer lists "
                f"({strays:,}, such as {example}): the source failed or is gone, or the format "
                "changed. Delete them if they are not wanted."
            )

    def _remove_if_replaced(self, row: Row, new: "_Journal") -> bool:
        """Delete an output that its source now gives under another name, or not at all."""
        path = self.output / row["output"]
        inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.output))
        replaced = row["source"] in new.sources and row["source"] not in new.failed
        same_kind = row.get("options", {}).get("format") == new.format
        if inside and replaced and same_kind and hash_file(path) == row.get("output_hash"):
            with suppress(OSError):
                path.unlink()
        return not path.exists()


class _Journal:
    """What the rows of a journal cover."""

    def __init__(self, path: Path) -> None:
        stems, sources, outputs, failed = (array("q") for _ in range(4))
        self.format = None
        for row, _, _ in read_rows(path):
            self.format = self.format or row["options"]["format"]
            stems.append(hash(row["stem"]))
            sources.append(hash(row["source"]))
            outputs.append(hash(row["output"]))
            if row["status"] != "ok" and row["cause"] != "quality":
                failed.append(hash(row["source"]))
        self.stems, self.sources = Strings(stems), Strings(sources)
        self.outputs, self.failed = Strings(outputs), Strings(failed)


def _drop_torn_line(path: Path) -> None:
    with open(path, "r+b") as file:
        end = file.seek(0, os.SEEK_END)
        while end and (file.seek(end - 1), file.read(1))[1] != b"\n":
            end -= 1
        file.truncate(end)
