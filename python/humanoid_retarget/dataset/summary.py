"""What a conversion returns and prints."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from .failures import CAUSE_TITLES
from .manifest import read_rows
from .rows import Entry

_MOST_WORST = 5
_MOST_SHOWN_PER_CAUSE = 5


@dataclass(frozen=True, slots=True)
class Failure:
    """A clip that has no output. `take` is None unless its file has several."""

    source: str
    take: str | None
    cause: str
    error: str


@dataclass(repr=False)
class Summary:
    """The outcome of `convert_dataset`. Printing it gives the closing summary.

    Attributes:
        manifest: The path of manifest.jsonl.
        converted: The number of clips that this run wrote.
        unchanged: The number of clips that were already there.
        failed: A Failure for each clip that has no output.
    """

    manifest: Path
    converted: int = 0
    unchanged: int = 0
    failed: list[Failure] = field(default_factory=list)
    _seconds: float = 0.0
    _warned: int = 0
    _rigs: int = 0
    _first_rig: str = ""
    _worst: list[tuple[float, str]] = field(default_factory=list)

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows of the manifest, read one at a time."""
        return (row for row, _, _ in read_rows(self.manifest))

    def _add(self, source: str, entries: tuple[Entry, ...]) -> None:
        if not entries:
            self._rigs, self._first_rig = self._rigs + 1, self._first_rig or source
        for entry in entries:
            if entry.problem is not None:
                self.failed.append(Failure(source, entry.take, *entry.problem))
                continue
            self.unchanged += entry.reused
            self.converted += not entry.reused
            self._seconds += entry.seconds
            self._warned += entry.warned
            if entry.figure is not None:
                self._worst.append((-entry.figure, str(entry.output)))
                self._worst = sorted(self._worst)[:_MOST_WORST]

    def __repr__(self) -> str:
        lines = [
            f"{self.converted:,} converted, {self.unchanged:,} unchanged, {len(self.failed):,} "
            f"failed; {_duration(self._seconds)} of motion.",
            *self._failure_lines(),
        ]
        if self._rigs:
            lines.append(
                f"Files with a rig but no motion: {self._rigs:,}, such as {self._first_rig}"
            )
        if self._warned:
            lines.append(f"Clips with warnings in the manifest: {self._warned:,}")
        if self._worst:
            lines.append("Worst clips, by mean limb direction error:")
            lines += [f"  {-figure:5.1f} deg  {output}" for figure, output in self._worst]
        lines.append(f"Manifest: {self.manifest}")
        return "\n".join(lines).encode(errors="backslashreplace").decode()

    def _failure_lines(self) -> Iterator[str]:
        by_cause: dict[str, dict[tuple[str, str], list[str | None]]] = defaultdict(dict)
        for failure in self.failed:  # the takes of a file mostly fail for one reason
            takes = by_cause[failure.cause].setdefault((failure.source, failure.error), [])
            takes.append(failure.take)
        for cause, errors in by_cause.items():
            yield f"Failed, {CAUSE_TITLES[cause]} ({sum(map(len, errors.values())):,}):"
            for (_, error), takes in islice(errors.items(), _MOST_SHOWN_PER_CAUSE):
                which = f"take {takes[0]!r}" if len(set(takes)) == 1 else f"{len(takes)} clips"
                yield f"  {error}" + (f" ({which})" if any(takes) else "")
            if len(errors) > _MOST_SHOWN_PER_CAUSE:
                yield f"  ... and {len(errors) - _MOST_SHOWN_PER_CAUSE:,} more, in the manifest"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
