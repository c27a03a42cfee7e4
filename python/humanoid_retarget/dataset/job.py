"""The settings of a run, and how they reach the workers.

The job holds the target, which may bring a mesh. So it is written once, to the output folder, and
a task carries only its path and checksum. Removing that file tells the workers to stop.
"""

import hashlib
import os
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..base.errors import RetargetError
from ..formats.options import LoadOptions, SaveOptions
from ..formats.registry import Format
from ..model.rig import Rig
from ..version import VERSION
from .folder import STATE
from .schema import body_hash, keywords_to_json, retargeting_to_json, target_hash

_JOB_SUFFIX = ".job"


@dataclass(frozen=True, kw_only=True)
class Job:
    output: Path  # absolute, like every path in a job
    target: Rig
    format: Format
    clip: int | str | None
    fps: float | None
    trim_calibration: bool
    repair: bool
    center: bool
    mirrorings: tuple[bool, ...]  # for each copy of a clip, whether it is mirrored
    min_frames: int
    quality: bool
    reject: Mapping[str, float]
    load_options: LoadOptions
    save_options: SaveOptions
    retarget_options: Mapping[str, Any]

    @cached_property
    def options(self) -> dict[str, Any]:
        """All that decides an output's content, in the form that schema.py lays down."""
        return {
            "target": target_hash(self.target, self.format.name),
            "format": self.format.name,
            "fps": self.fps,
            "trim_calibration": self.trim_calibration,
            "center": self.center,
            **({"repair": True} if self.repair else {}),  # so that older folders resume
            **retargeting_to_json(self.retarget_options),
            "load": keywords_to_json(self.load_options),
            "save": keywords_to_json(self.save_options),
        }

    @cached_property
    def target_body(self) -> str:
        return body_hash(self.target)

    def changes_since(self, row: Mapping[str, Any]) -> set[str]:
        """The names of the options that differ between this run and a manifest's row."""
        made, now = row.get("options") or {}, self.options
        names = {name for name in {*made, *now} if made.get(name) != now.get(name)}
        is_same_body = row.get("target_body", self.target_body) == self.target_body
        return names if is_same_body else names | {"target"}


class Ticket(NamedTuple):
    path: str
    checksum: str
    version: str = VERSION

    def is_valid(self) -> bool:
        return os.access(self.path, os.F_OK)

    def revoke(self) -> None:
        Path(self.path).unlink(missing_ok=True)

    def job(self) -> Job:
        if self.version != VERSION:
            raise RetargetError(
                f"A worker has humanoid-retarget {VERSION}, but this run has {self.version}. "
                "Install the same version on all machines."
            )
        data = Path(self.path).read_bytes() if self.is_valid() else b""
        # Others may write to the folder, so only the very bytes that we wrote are unpickled.
        if hashlib.sha256(data).hexdigest() != self.checksum:
            raise RetargetError(
                f"A worker cannot read {self.path}. All workers must see the sources and the "
                "output folder under the same paths."
            )
        job: Job = pickle.loads(data)
        return job


def revoke_old_tickets(output: Path) -> bool:
    """Whether a killed run left any. A cluster's workers may still be at its tasks."""
    paths = list((output / STATE).glob(f"*{_JOB_SUFFIX}"))
    for path in paths:
        path.unlink(missing_ok=True)
    return bool(paths)


@contextmanager
def published(job: Job) -> Iterator[Ticket]:
    # The name is new each time, so no executor can answer a task from an earlier run's result.
    path = job.output / STATE / f"{os.urandom(8).hex()}{_JOB_SUFFIX}"
    _ = job.options  # found once, here, and not by each worker
    data = pickle.dumps(job)
    ticket = Ticket(str(path), hashlib.sha256(data).hexdigest())
    try:
        path.write_bytes(data)
        yield ticket
    finally:
        ticket.revoke()
