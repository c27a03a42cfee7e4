"""Gives each selected file its place in the output folder, one input folder at a time."""

import heapq
import os
import posixpath
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..base.errors import RetargetError
from .claims import Claims
from .failures import Problem, describe_error
from .folder import RESERVED_NAMES
from .manifest import Manifest
from .names import Stems, fold, numbered
from .sources import Listing, Pick, Picks, Selection, is_pattern, is_within


class Source(NamedTuple):
    path: str  # absolute
    stem: str  # of its outputs, relative to the output folder, with "/"
    reserved_labels: tuple[str, ...] = ()
    named: bool = False
    size: int = 0
    problem: Problem | None = None  # why it fails without being read


class OutputLayout:
    """Iterates over the sources by sorted path. `kept` are other files never to overwrite."""

    def __init__(self, selection: Selection, suffix: str, kept: Iterable[str]) -> None:
        self.selection = selection
        self.suffix = suffix
        self._inputs: dict[str, set[str]] = defaultdict(set)  # real folder: folded stems
        self._others: dict[str, set[str]] = defaultdict(set)  # folded output folder: folded stems
        if selection.output in selection.roots:
            raise RetargetError(
                f"{selection.output} is both a source folder and the output, so results could not "
                "be told from inputs. Name another output folder; it may lie inside the source."
            )
        for path in kept:
            self._protect(path)
        self.count = self._survey(selection.base, selection.tree)
        if not self.count or not any(is_pattern(p) or os.path.lexists(p) for p in selection.given):
            raise selection.nothing_found()

    def sources(self, manifest: Manifest, claims: Claims) -> Iterator[Source]:
        for row in manifest.rows():
            if row["output"] and self._is_from_another_source(row["source"], row["stem"]):
                for name in (row["stem"], posixpath.splitext(row["output"])[0]):
                    folder, stem = posixpath.split(fold(name))
                    self._others[folder].add(stem)
        return self._walk(self.selection.base, self.selection.tree, "", manifest, claims)

    def _survey(self, folder: str, node: Picks | Pick) -> int:
        try:
            listing = self.selection.listing(folder, node)
        except OSError:
            return 1
        for name in listing.links:
            self._protect(os.path.join(folder, name))
        below = (self._survey(os.path.join(folder, n), sub) for n, sub in listing.folders.items())
        return len(listing.files) + sum(below)

    def _protect(self, path: str) -> None:
        folder, name = os.path.split(path)
        for place, file in (
            (os.path.realpath(folder), name),
            os.path.split(os.path.realpath(path)),
        ):
            if fold(file).endswith(self.suffix):
                self._inputs[place].add(fold(file).removesuffix(self.suffix))

    def _is_from_another_source(self, source: str, stem: str) -> bool:
        """Whether an earlier source is outside this run, and still there to claim its name."""
        if source in self.selection or not os.path.exists(source):
            return False
        here = os.path.join(self.selection.base, os.path.dirname(stem), os.path.basename(source))
        with suppress(OSError):  # the same file may be reached by another path now
            return not (here in self.selection and os.path.samefile(here, source))
        return True

    def _walk(
        self, folder: str, node: Picks | Pick, place: str, manifest: Manifest, claims: Claims
    ) -> Iterator[Source]:
        try:
            listing = self.selection.listing(folder, node)
        except OSError as error:
            yield Source(folder, place + "/", problem=Problem("unreadable", describe_error(error)))
            return
        folders = _folder_names(listing, place)
        files = self._files(folder, node, place, listing, folders.values(), manifest, claims)
        for name in heapq.merge(listing.files, folders):
            if name in folders:
                inner = posixpath.join(place, folders[name])
                path = os.path.join(folder, name)
                yield from self._walk(path, listing.folders[name], inner, manifest, claims)
            else:
                yield next(files)

    def _files(
        self,
        folder: str,
        node: Picks | Pick,
        place: str,
        listing: Listing,
        folders: Iterable[str],
        manifest: Manifest,
        claims: Claims,
    ) -> Iterator[Source]:
        folder, prefix = os.path.join(folder, ""), posixpath.join(place, "")
        beside = [fold(name) for name in (*folders, *(() if place else RESERVED_NAMES))]
        taken = {name.removesuffix(self.suffix) for name in beside if name.endswith(self.suffix)}
        taken |= claims.foreign_stems(prefix, folder, set(listing.files))
        stems = Stems(
            listing.files,
            taken | self._others.get(fold(place), set()),
            lambda file, stem: manifest.source_of(prefix + stem) == folder + file,
        )
        destination = os.path.realpath(os.path.join(self.selection.output, place))
        among_inputs = self._is_source_folder(destination)
        inputs = Stems([], self._inputs.get(destination, set()), lambda *_: False)
        for name in listing.files:
            stem = stems.of(name)
            size, problem = _examine(folder + name)
            reserved = stems.reserved_labels(stem) + inputs.reserved_labels(stem)
            if among_inputs or fold(stem) in inputs:
                problem = Problem(
                    "output",
                    f"{folder + name}: its output in {destination} would replace an input, or lie "
                    "among the inputs. Name another output folder.",
                )
            if problem is None:
                claims.begin(prefix + stem, folder + name)
            named = isinstance(node, dict) and node[name] is Pick.NAMED
            yield Source(folder + name, prefix + stem, reserved, named, size, problem)

    def _is_source_folder(self, folder: str) -> bool:
        output = self.selection.output
        return any(
            is_within(folder, root) and not (is_within(folder, output) and is_within(output, root))
            for root in self.selection.roots
        )


def _folder_names(listing: Listing, place: str) -> dict[str, str]:
    """Each subfolder's name in the output, in sorted order."""
    taken = set() if place else set(RESERVED_NAMES)
    names = {}
    for name in sorted(listing.folders):
        names[name] = numbered(name, taken)
        taken.add(fold(names[name]))
    return names


def _examine(path: str) -> tuple[int, Problem | None]:
    try:
        status = os.stat(path)
    except OSError as error:
        return 0, Problem("unreadable", describe_error(error))
    if not stat.S_ISREG(status.st_mode):  # a pipe would block its worker for good
        return 0, Problem("unreadable", f"{path}: not a regular file. Copy it to one.")
    return status.st_size, None
