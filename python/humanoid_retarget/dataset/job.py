"""The settings of a run, and how they reach the workers.

The job holds the target, which may bring a mesh. So it is written once, to the output folder, and
a task carries only its path and checksum. Removing that file tells the workers to stop.
"""

import hashlib
import os
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import FormatError, RetargetError
from ..base.limits import Limits
from ..formats.options import LoadOptions, SaveOptions
from ..formats.registry import Format
from ..model.origins import GltfOrigin
from ..model.rig import Rig, origin_of
from ..retargeting.cleanup.options import Cleanup
from ..version import VERSION
from .folder import STATE
from .hashing import hash_bytes, hash_file

# The keywords of loading and saving whose value may be a path.
FILE_KEYWORDS = ("roles", "reference", "skeleton", "body_model", "mean", "std")
_JOB_SUFFIX = ".job"


@dataclass(frozen=True, kw_only=True)
class Job:
    output: Path  # absolute, like every path in a job
    target: Rig
    format: Format
    clip: int | str | None
    fps: float | None
    trim_calibration: bool
    center: bool
    mirror: bool
    quality: bool
    reject: Mapping[str, float]
    load_options: LoadOptions
    save_options: SaveOptions
    retarget_options: Mapping[str, Any]

    @cached_property
    def options(self) -> dict[str, Any]:
        """All that decides an output's content, as JSON. A clip is redone when this differs.

        A later release may add a key only for a value that is not its default, or every stored
        dataset would be redone.
        """
        retargeting = dict(self.retarget_options)
        if retargeting["cleanup"] == Cleanup():
            retargeting["cleanup"] = True
        return {
            "target": _rig_hash(self.target),
            "format": self.format.name,
            "fps": self.fps,
            "trim_calibration": self.trim_calibration,
            "center": self.center,
            **_plain(retargeting),
            "load": _by_content(self.load_options),
            "save": _by_content(self.save_options),
        }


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


def _rig_hash(rig: Rig) -> str:
    facts = (rig.names, sorted(rig.roles.items()), rig.up, rig.forward, rig.meters_per_unit)
    arrays = (rig.parents, rig.rest, rig.tips, rig.reference)
    return hash_bytes(ascii(_plain([facts, arrays, origin_of(rig), _companions(rig)])).encode())


def _companions(rig: Rig) -> list[Path]:
    """The buffers and textures beside a glTF character, which go into the outputs."""
    if not isinstance(origin := origin_of(rig), GltfOrigin):
        return []
    from ..formats.gltf.asset import Asset
    from ..formats.gltf.storage import companion_file

    paths = []
    with suppress(OSError, FormatError):  # a format that needs the character will say so
        asset = Asset(origin.path)
        for entry in (*asset.root.items("buffers"), *asset.root.items("images")):
            if ":" not in entry.text("uri", ":") and (file := companion_file(entry, asset.path)):
                paths.append(file.path)
    return paths


def _by_content(options: Mapping[str, Any]) -> dict[str, Any]:
    """A file counts by what it holds."""
    return {
        name: hash_file(value)
        if name in FILE_KEYWORDS and isinstance(value, str)
        else _plain(value)
        for name, value in sorted(options.items())
        if name != "limits"
    }


def _plain(value: Any) -> Any:
    """As it would come back from JSON, with bulk data replaced by its hash."""
    if value is None or isinstance(value, str | bool | int | float):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, bytes | memoryview):
        return hash_bytes(value)
    if isinstance(value, os.PathLike):  # a target's file, whose mesh goes into the outputs
        return hash_file(value)
    if isinstance(value, Limits):  # they change no result
        return None
    if isinstance(value, Mapping):
        return {str(key): _plain(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value) and not isinstance(value, type):
        return _plain({field.name: getattr(value, field.name) for field in fields(value)})
    return hash_bytes(np.asarray(value).tobytes())
