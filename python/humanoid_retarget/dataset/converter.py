"""A worker's task: converts a batch of sources, and answers with their rows."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from ..base.errors import FormatError, warn
from ..base.files import noting_reads
from ..formats.contents import Motion, Take
from ..formats.loading import clip_of
from ..formats.saving import save_clips
from ..model.clip import Clip
from ..model.rig import Rig, description_of, same_body, skeleton_of
from ..report.evaluation import quality_of
from ..retargeting.retargeter import Retargeter
from .edits import prepare
from .failures import Problem, problem_of
from .hashing import hash_bytes, hash_file
from .job import Job, Ticket
from .layout import Source
from .manifest import Row
from .names import clip_names
from .reading import Describer, SourceFile, collecting, read_motion
from .references import References, SharedReference
from .rows import EarlierRows, EncodedRow, beyond_limits, blank_row, encoded, failure, rig_facts

_MOST_RETARGETERS = 32


class Order(NamedTuple):
    source: Source
    earlier_lines: tuple[bytes, ...] = ()
    reference: SharedReference | None = None  # the answer to this source's offer


class Outcome(NamedTuple):
    """With neither rows nor an offer, the file holds only a rig."""

    rows: tuple[EncodedRow, ...] = ()
    offer: SharedReference | None = None


@dataclass(frozen=True)
class Batch:
    """Not a tuple or a list, which Dask would search for tasks."""

    ticket: Ticket
    number: int  # or Dask would answer a second try with the first one's error
    orders: list[Order]


def convert_batch(batch: Batch) -> tuple[list[Outcome], OSError | None]:
    """The outcomes as far as it got, and the full disk that stopped it, if one did."""
    converter = _converter(batch.ticket)
    outcomes: list[Outcome] = []
    for order in batch.orders:
        if not batch.ticket.is_valid():
            break
        try:
            outcomes.append(converter.convert(order))
        except OSError as error:
            return outcomes, error
        if outcomes[-1].offer is not None:
            break  # the next files likely need that reference too, and would be read twice
    return outcomes, None


@lru_cache(maxsize=2)
def _converter(ticket: Ticket) -> "Converter":
    return Converter(ticket.job())


class Converter:
    """What a worker keeps between the tasks of a run. Its threads may share it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._references = References(job.output)
        self._options_hash = hash_bytes(ascii(job.options["load"]).encode())
        self._retargeters: dict[object, Retargeter] = {}

    def convert(self, order: Order) -> Outcome:
        source, job = order.source, self._job
        row = blank_row(source, job)
        if source.problem:
            return Outcome((failure(row, source.problem),))
        file = SourceFile(source.path, job)
        with noting_reads(file.note), collecting(row["warnings"]):
            try:
                earlier = EarlierRows(order.earlier_lines, source, job, self._references)
                if rows := earlier.complete():
                    return Outcome(tuple(encoded(row, reused=True) for row in rows))
                return self._convert_takes(order, file, row, earlier)
            except Exception as error:
                return Outcome((failure(row | file.hashes(), problem_of(error, source.path)),))

    def _convert_takes(
        self, order: Order, file: SourceFile, file_row: Row, earlier: EarlierRows
    ) -> Outcome:
        source, takes = order.source, file.takes(order.source.named)
        if not takes and source.named:
            raise FormatError(
                "the file holds a rig, but no motion. Use it as the target.", place=source.path
            )
        names = clip_names(source.stem, [take.name for _, take in takes], source.reserved_labels)
        rows: list[EncodedRow] = []
        describer, rig = Describer(self._references, order.reference, self._options_hash), None
        for (index, take), pair in zip(takes, names, strict=True):
            row: Row = file_row | {"take": take.name, "take_index": index, "takes": len(takes)}
            row["warnings"] = []
            try:
                with collecting(row["warnings"]):
                    motion = read_motion(take, file.path)
                if rig is None:
                    rig = file.rig(take, motion, describer)
                if describer.offer is not None:
                    return Outcome(offer=describer.offer)
                row["warnings"][:0] = file_row["warnings"]
                row |= file.hashes() | {"rig": rig_facts(rig, describer.shared)}
                retarget = partial(self._retarget, rig, take, motion, file.path)
                rows += self._convert_take(retarget, row, pair, earlier)
            except Exception as error:
                row["warnings"] = list(dict.fromkeys(file_row["warnings"] + row["warnings"]))
                rows.append(failure(row | file.hashes(), problem_of(error, source.path)))
        return Outcome(tuple(rows))

    def _convert_take(
        self,
        retarget: Callable[[Row], Clip],
        row: Row,
        names: tuple[str, str],
        earlier: EarlierRows,
    ) -> Iterator[EncodedRow]:
        result = None
        for mirrored in self._job.mirrorings:
            output = names[mirrored] + self._job.format.suffixes[0]
            if kept := earlier.get(output, row["take_index"], mirrored):
                yield encoded(kept, reused=True)
                continue
            if result is None:
                with collecting(row["warnings"]):
                    result = retarget(row)
            if excess := beyond_limits(row["quality"], self._job.reject):
                error = f"{row['source']}: {'; '.join(excess)}. See why with the report command."
                yield failure(row | {"mirrored": mirrored}, Problem("quality", error))
            else:
                yield self._write(result, row | {"output": output, "mirrored": mirrored})

    def _retarget(self, rig: Rig, take: Take, motion: Motion, path: Path, row: Row) -> Clip:
        retargeter = self._retargeter(rig)
        clip = clip_of(retargeter.source, take, motion, path)  # the rig that all is prepared for
        clip, trimmed = prepare(clip, self._job.trim_calibration, self._job.fps, self._job.repair)
        result = retargeter._retarget(clip, None, threads=1)  # the other cores have their files
        row |= {"frames": len(result), "fps": result.fps, "trimmed_frames": trimmed}
        if self._job.quality:
            row |= quality_of(clip, result)
        return result

    def _retargeter(self, rig: Rig) -> Retargeter:
        """Rigs that differ only in the root's rest offset share one: the solver never sees it."""
        job, known = self._job, description_of(rig)
        key = (
            skeleton_of(rig).shape,
            known.facts,
            known.traits,
            known.skin,
            same_body(rig, job.target),
        )
        if (retargeter := self._retargeters.get(key)) is None:
            if len(self._retargeters) >= _MOST_RETARGETERS:
                self._retargeters.clear()
            with collecting([]) as messages:
                retargeter = Retargeter(rig, job.target, **job.retarget_options)
            for message in messages:
                warn(message)
            if not messages:  # or each file gets its own, with warnings that name that file
                self._retargeters[key] = retargeter
        return retargeter

    def _write(self, result: Clip, row: Row) -> EncodedRow:
        job = self._job
        path = os.path.join(job.output, row["output"])
        try:
            with collecting(list(row["warnings"])) as messages:
                result = result.mirror() if row["mirrored"] else result
                result = result.centered() if job.center else result
                if os.path.islink(path):  # saving would follow it, perhaps to an input
                    os.unlink(path)
                save_clips([result], path, format=job.format.name, **job.save_options)
        except Exception as error:
            return failure(row, problem_of(error, row["source"], "output"))
        row["frames"], row["fps"] = job.format.written_timing(path, len(result), result.fps)
        if row["cuts"] and row["fps"] != result.fps:
            row["cuts"] = [round(frame * row["fps"] / result.fps) for frame in row["cuts"]]
        if row["frames"] < job.min_frames:  # only now known, as a format may have its own rate
            os.unlink(path)
            lack = f"{row['source']}: {row['frames']} frames, but min_frames is {job.min_frames}."
            return failure(row, Problem("short", lack, ("min_frames",)))
        row |= {"warnings": list(dict.fromkeys(messages)), "output_hash": hash_file(path)}
        return encoded(row)
