"""The rows of one source, and whether those of an earlier run still hold."""

import json
import os
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.errors import hearing
from ..formats.acclaim.amc import skeleton_beside
from ..model.rig import Rig, description_of, label_of
from ..version import VERSION
from .failures import Problem
from .hashing import hash_file
from .job import Job
from .layout import Source
from .manifest import MANIFEST_VERSION, Row
from .names import clip_names
from .references import References, SharedReference


class EncodedRow(NamedTuple):
    """A row as its line, with the little of it that the parent needs."""

    line: bytes
    reused: bool
    output: str | None
    take: str | None
    seconds: float
    warned: bool
    quality: Mapping[str, float] | None  # None for a mirrored copy too
    problem: Problem | None


def encoded(row: Row, reused: bool = False, problem: Problem | None = None) -> EncodedRow:
    return EncodedRow(
        json.dumps(row, separators=(",", ":"), allow_nan=False).encode() + b"\n",
        reused,
        row["output"],
        row["take"] if (row["takes"] or 0) > 1 else None,
        row["frames"] / row["fps"] if problem is None else 0.0,
        bool(row["warnings"]),
        None if row["mirrored"] else row["quality"],
        problem,
    )


def blank_row(source: Source, job: Job) -> Row:
    """Every row has every key, so that the manifest reads as a table."""
    return {
        "source": source.path,
        "output": None,
        "status": "ok",
        "error": None,
        "cause": None,
        "warnings": [],
        "take": None,
        "take_index": None,
        "takes": None,
        "mirrored": False,
        "frames": None,
        "fps": None,
        "trimmed_frames": None,
        "quality": None,
        "cuts": None,
        "findings": None,
        "rig": None,
        "hash": None,
        "side_files": {},
        "output_hash": None,
        "stem": source.stem,
        "clip": job.clip,
        "target": label_of(job.target),
        "target_body": job.target_body,
        "options": job.options,
        "version": VERSION,
        "manifest_version": MANIFEST_VERSION,
    }


def failure(row: Row, problem: Problem) -> EncodedRow:
    failed = {"status": "failed", "output": None, "error": problem.error, "cause": problem.cause}
    return encoded(row | failed, problem=problem)


def rig_facts(rig: Rig, shared: SharedReference | None) -> Row:
    provenance = description_of(rig).provenance
    return {
        "family": provenance.family,
        "mapping": provenance.mapping,
        "bones": len(rig.names),
        "roles": len(rig.roles),
        "up": rig.up,
        "forward": rig.forward,
        "meters_per_unit": rig.meters_per_unit,
        "reference": provenance.reference,
        "reference_from": shared and label_of(shared.rig),
        "reference_id": shared and f"{shared.key}:{shared.id}",
    }


def beyond_limits(figures: Mapping[str, float], limits: Mapping[str, float]) -> list[str]:
    return [
        f"{name} is {figures[name]:.4g}, over the limit of {limit:g}"
        for name, limit in limits.items()
        if figures[name] > limit
    ]


class EarlierRows:
    """Those rows of an earlier run whose inputs, options and output are all unchanged."""

    def __init__(
        self, lines: Sequence[bytes], source: Source, job: Job, references: References
    ) -> None:
        self._source, self._job, self._references = source, job, references
        self._hashes: dict[str, str | None] = {}
        rows = [row for row in map(json.loads, lines) if self._holds(row)]
        self._by_output = {row["output"]: row | {"source": source.path} for row in rows}

    def get(self, output: str, take_index: int, mirrored: bool) -> Row | None:
        row = self._by_output.get(output)
        return (
            row if row and (row["take_index"], row["mirrored"]) == (take_index, mirrored) else None
        )

    def complete(self) -> list[Row] | None:
        """All of the source's rows, if it need not be parsed at all."""
        originals = [row for row in self._by_output.values() if not row["mirrored"]]
        if not originals or any(row["takes"] != len(originals) for row in originals):
            return None
        takes = [row["take"] for row in originals]
        names = clip_names(self._source.stem, takes, self._source.reserved_labels)
        rows = [
            self.get(pair[mirrored] + self._job.format.suffixes[0], row["take_index"], mirrored)
            for row, pair in zip(originals, names, strict=True)
            for mirrored in self._job.mirrorings
        ]
        return [row for row in rows if row] if all(rows) else None

    def _holds(self, row: Row) -> bool:
        job, folder = self._job, os.path.dirname(self._source.path)
        try:
            shared = row["status"] == "ok" and row["rig"]["reference_id"]
            return (
                (row["status"], row["stem"], row["clip"]) == ("ok", self._source.stem, job.clip)
                and not job.changes_since(row)
                and row["frames"] >= job.min_frames
                and not (
                    job.quality
                    and (not row["quality"] or beyond_limits(row["quality"], job.reject))
                )
                and self._is_unchanged(self._source.path, row["hash"])
                and all(
                    self._is_unchanged(os.path.join(folder, n), h)
                    for n, h in row["side_files"].items()
                )
                and self._finds_the_same(row["side_files"])
                and (not shared or self._references.holds(*shared.split(":")))
                and self._is_unchanged(os.path.join(job.output, row["output"]), row["output_hash"])
            )
        except (KeyError, TypeError, AttributeError):  # an edited row
            return False

    def _finds_the_same(self, side_files: Container[str]) -> bool:
        """An AMC file looks for its skeleton, and a better one may lie beside it by now."""
        path, options = Path(self._source.path), self._job.load_options
        if path.suffix.lower() != ".amc" or options.get("skeleton") is not None:
            return True
        with hearing():
            return skeleton_beside(path, options).name in side_files

    def _is_unchanged(self, path: str, expected: str | None) -> bool:
        if path not in self._hashes:
            self._hashes[path] = hash_file(path)
        return expected is not None and self._hashes[path] == expected
