"""Reads a source once: hashes what the reader sees, and gives the takes their shared rig."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..base.arrays import Float64s
from ..base.errors import FormatError, RetargetError, hearing, warn
from ..detect.detection import describe, up_axis
from ..formats.contents import Contents, Motion, NoMotionError, Take
from ..formats.loading import pick_take, read_contents, rig_of
from ..model.rig import Rig, assemble, description_of, require_humanoid
from ..skeleton.description import Description, Evidence
from ..skeleton.hierarchy import Skeleton
from .hashing import hash_bytes, hash_file
from .job import Job
from .references import References, SharedReference, reference_key, shape_of


@contextmanager
def collecting(messages: list[str]) -> Iterator[list[str]]:
    with hearing(lambda warning: messages.append(str(warning))):
        yield messages


class SourceFile:
    def __init__(self, path: str, job: Job) -> None:
        self.path = Path(path)
        self._job = job
        self._hashes: dict[Path, str | None] = {}

    def note(self, path: Path, data: bytes | memoryview | None) -> None:
        if path not in self._hashes:
            self._hashes[path] = hash_file(path) if data is None else hash_bytes(data)

    def hashes(self) -> dict[str, object]:
        """The row's `hash` and `side_files`, for what has been read so far."""
        self.note(self.path, None)
        sides = {
            os.path.relpath(path, self.path.parent): value
            for path, value in self._hashes.items()
            if path != self.path
        }
        return {"hash": self._hashes[self.path], "side_files": sides}

    def takes(self, named: bool) -> list[tuple[int, Take]]:
        """The wanted takes with their indices: none for a file that holds no motion."""
        try:
            self._contents: Contents = read_contents(self.path, self._job.load_options)
        except NoMotionError:
            if named:
                raise
            return []
        takes = list(enumerate(self._contents.takes))
        if takes and self._job.clip is not None:
            wanted = pick_take(self._contents, self._job.clip, self.path)
            return [(index, take) for index, take in takes if take is wanted]
        moving = [(index, take) for index, take in takes if take.has_motion]
        return moving or (takes[:1] if named or not self._is_body_shape() else [])

    def _is_body_shape(self) -> bool:
        """AMASS has one beside each subject's clips. Its only take refuses to be read."""
        try:
            for take in self._contents.takes if self._contents.description else ():
                take.read()
        except FormatError:
            return True
        return False

    def rig(self, take: Take, motion: Motion, describer: "Describer") -> Rig:
        """As in `load`, the file's usual take decides it, whichever one is converted."""
        options, usual = self._job.load_options, pick_take(self._contents, None, self.path)
        if usual is not take and not isinstance(options.get("reference"), int):
            with suppress(RetargetError):  # that take fails alone
                motion = usual.read()
        rig = rig_of(self.path, self._contents, motion, options, describer)
        return describer.shared.rig if describer.shared else rig


class Describer:
    """Stands in for `describe` while one file is loaded.

    Attributes:
        shared: The stored reference that the file uses.
        offer: The file's own reference, if it was inferred and none is stored yet.
    """

    def __init__(
        self, stored: References, assigned: SharedReference | None, options_hash: str
    ) -> None:
        self._stored, self._assigned, self._options_hash = stored, assigned, options_hash
        self.shared: SharedReference | None = None
        self.offer: SharedReference | None = None

    def __call__(self, skeleton: Skeleton, evidence: Evidence) -> Description:
        key = reference_key(skeleton, evidence, self._options_hash)
        shape = shape_of(skeleton, evidence)
        stored = self._find(key, shape, skeleton, evidence)
        if stored and stored.vouches_for(shape):
            return self._share(stored, evidence)
        with collecting([]) as messages:
            description = describe(skeleton, evidence)
        # A file with a stance of its own keeps it, whether or not another's is stored by now.
        is_inferred = description.reference_is_inferred
        if is_inferred and stored:
            return self._share(stored, evidence)
        for message in messages:
            warn(message)
        if is_inferred and self._assigned is None:
            rig = assemble(skeleton, description, evidence.label)
            require_humanoid(rig)
            self.offer = SharedReference(key, rig, shape, tuple(messages))
        return description

    def _share(self, reference: SharedReference, evidence: Evidence) -> Description:
        self.shared = reference
        for message in reference.warnings:
            warn(message)
        return replace(description_of(reference.rig), skin=evidence.skin)

    def _find(
        self, key: str, shape: Float64s, skeleton: Skeleton, evidence: Evidence
    ) -> SharedReference | None:
        # A network file system may not show the parent's new file yet.
        if (assigned := self._assigned) and assigned.key == key and assigned.fits(shape):
            return assigned
        if not (fitting := self._stored.fitting(key, shape)):
            return None
        with hearing():  # the stored reference brings the mapping's warnings
            up = up_axis(skeleton, evidence)
        return next((reference for reference in fitting if reference.rig.up == up), None)


def read_motion(take: Take, path: Path) -> Motion:
    motion = take.read()
    if not len(motion.poses):
        raise FormatError("the clip has no frames. Export it again, with its motion.", place=path)
    return motion
