"""What a conversion returns and prints."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from ..base.printing import printable
from .bias import FolderFigures
from .failures import CAUSE_TITLES
from .manifest import Manifest
from .rows import EncodedRow

_RANKING_FIGURE = "limb_error_mean_deg"
_MOST_WORST = 5
_MOST_SHOWN_PER_CAUSE = 5
_Wording = Callable[[str, tuple[str, ...]], str]  # of an error, given its keywords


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
    _keywords: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by error
    _seconds: float = 0.0
    _warned: int = 0
    _with_findings: int = 0
    _folders: FolderFigures = field(default_factory=FolderFigures, compare=False)
    _rigs: int = 0
    _first_rig: str = ""
    _worst: list[tuple[float, str]] = field(default_factory=list)

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows of the manifest, read one at a time."""
        return Manifest(self.manifest.parent).rows()

    def _add(self, source: str, rows: tuple[EncodedRow, ...]) -> None:
        if not rows:
            self._rigs, self._first_rig = self._rigs + 1, self._first_rig or source
        for row in rows:
            if row.quality:  # a rejected clip tells of its folder too
                self._folders.add(source, row.quality)
            if row.problem is not None:
                cause, error, keywords = row.problem
                self._keywords[error] = keywords
                self.failed.append(Failure(source, row.take, cause, error))
                continue
            self.unchanged += row.reused
            self.converted += not row.reused
            self._seconds += row.seconds
            self._warned += row.warned
            if row.quality:
                self._with_findings += bool(row.quality.get("findings"))
                self._worst.append((-row.quality[_RANKING_FIGURE], str(row.output)))
                self._worst = sorted(self._worst)[:_MOST_WORST]

    def __repr__(self) -> str:
        return self._text(lambda error, _: error)

    def _text(self, worded: _Wording) -> str:
        lines = [
            f"{self.converted:,} converted, {self.unchanged:,} unchanged, {len(self.failed):,} "
            f"failed; {_duration(self._seconds)} of motion.",
            *self._failure_lines(worded),
        ]
        if self._rigs:
            lines.append(
                f"Files with a rig but no motion: {self._rigs:,}, such as {self._first_rig}"
            )
        if self._warned:
            lines.append(f"Clips with warnings in the manifest: {self._warned:,}")
        if self._with_findings:
            lines.append(f"Clips with findings in the manifest: {self._with_findings:,}")
        lines += self._folders.lines()
        if self._worst:
            lines.append("Worst clips, by mean limb direction error:")
            lines += [f"  {-figure:5.1f} deg  {output}" for figure, output in self._worst]
        lines.append(f"Manifest: {self.manifest}")
        return printable("\n".join(lines))

    def _failure_lines(self, worded: _Wording) -> Iterator[str]:
        by_cause: dict[str, dict[tuple[str, str], list[str | None]]] = defaultdict(dict)
        for failure in self.failed:  # the takes of a file mostly fail for one reason
            takes = by_cause[failure.cause].setdefault((failure.source, failure.error), [])
            takes.append(failure.take)
        for cause, errors in by_cause.items():
            yield f"Failed, {CAUSE_TITLES[cause]} ({sum(map(len, errors.values())):,}):"
            for (_, error), takes in islice(errors.items(), _MOST_SHOWN_PER_CAUSE):
                which = f"take {takes[0]!r}" if len(set(takes)) == 1 else f"{len(takes)} clips"
                text = worded(error, self._keywords.get(error, ()))
                yield f"  {text}" + (f" ({which})" if any(takes) else "")
            if len(errors) > _MOST_SHOWN_PER_CAUSE:
                yield f"  ... and {len(errors) - _MOST_SHOWN_PER_CAUSE:,} more, in the manifest"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
