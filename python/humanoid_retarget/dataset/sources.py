"""Which files the user's folders, globs and lists select."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import NamedTuple

from ..base.errors import RetargetError, warn
from ..base.files import PathLike
from ..formats.registry import BY_SUFFIX, FORMATS
from .folder import DEVIATION, MEAN, STATE

_SIDE_NAMES = (MEAN, DEVIATION)


class Pick(Enum):
    FOLDER = "a folder, with all that is in it"
    FOUND = "a file that a folder or a glob holds"
    NAMED = "a file that the user named"


Picks = dict[str, "Picks | Pick"]


class Listing(NamedTuple):
    """What is selected in one folder."""

    files: list[str]  # sorted
    folders: dict[str, "Picks | Pick"]
    links: list[str]  # those of the files that may be symbolic links


def is_pattern(path: str) -> bool:
    return glob.has_magic(path) and not os.path.lexists(path)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def path_order(path: str) -> list[str]:
    """The key by which sources are sorted."""
    return path.split(os.sep)


def absolute(path: PathLike) -> str:
    """Keeps the names of links, except where `..` would then lead elsewhere."""
    if os.pardir in PurePath(path).parts:
        folder, name = os.path.split(path)
        return os.path.normpath(os.path.join(os.path.realpath(folder), name))
    return os.path.abspath(path)


class Selection:
    """The selected part of the file system: a tree that starts at the sources' common folder.

    Args:
        output: Where the results go. It is left out wherever it lies inside a source.
        is_output: Whether a file in `output` was written by an earlier run.
        side_files: Real paths of files that options name, and that are no clips.
        robot: Whether a robot is named for the sources. Only then are CSV files clips.
    """

    def __init__(
        self,
        sources: PathLike | Iterable[PathLike],
        output: str,
        is_output: Callable[[str], bool] = lambda _: False,
        side_files: Iterable[str] = (),
        robot: bool = False,
    ) -> None:
        self.given = _as_paths(sources)
        self.output = os.path.realpath(output)
        self.roots: list[str] = []  # real paths of the selected folders
        self.tree: Picks | Pick = {}
        self._side_files = {os.path.split(path) for path in side_files}
        self._side_suffixes = tuple(
            suffix
            for format in FORMATS
            for suffix in format.side_suffixes
            if not (robot and format.needs_a_robot)
        )
        self._suffixes = tuple(suffix for suffix in BY_SUFFIX if suffix not in self._side_suffixes)
        self._is_output = is_output
        self._passed_over: set[str] = set()
        self._patterns: list[str] = []  # absolute, for fnmatch
        self.base = _common_folder(self.given)
        self._holds_output = _is_below(self.output, os.path.realpath(self.base))
        for path in self.given:
            self._add_given(path)

    def __contains__(self, path: object) -> bool:
        if not isinstance(path, str) or not is_within(path, self.base):
            return False
        node: Picks | Pick | None = self.tree
        for name in path[len(self.base) :].strip(os.sep).split(os.sep):
            node = node.get(name) if isinstance(node, dict) else node
        return isinstance(node, Pick)

    def covers(self, path: str) -> bool:
        """Whether the file is selected, or is gone from where a pattern looks."""
        return path in self or (
            any(fnmatchcase(path, pattern) for pattern in self._patterns)
            and not os.path.lexists(path)
        )

    def listing(self, folder: str, node: "Picks | Pick") -> Listing:
        if isinstance(node, dict):
            files = sorted(name for name, pick in node.items() if pick in (Pick.FOUND, Pick.NAMED))
            return Listing(files, {name: node[name] for name in node.keys() - files}, files)
        listing = Listing([], {}, [])
        real = os.path.realpath(folder)
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                    if self._enters(entry.path, real):
                        listing.folders[entry.name] = Pick.FOLDER
                elif self._is_motion(entry.name) and (real, entry.name) not in self._side_files:
                    listing.files.append(entry.name)
                    listing.links.extend([entry.name] if entry.is_symlink() else ())
        listing.files.sort()
        return listing

    def files(self, folder: str, node: "Picks | Pick") -> Iterator[str]:
        """Every selected file in and below a folder, by sorted path."""
        listing = self.listing(folder, node)
        for name in sorted([*listing.files, *listing.folders]):
            path = os.path.join(folder, name)
            if name in listing.folders:
                yield from self.files(path, listing.folders[name])
            else:
                yield path

    def nothing_found(self) -> RetargetError:
        places = ", ".join(self.given[:3]) + (", ..." if len(self.given) > 3 else "")
        return RetargetError(
            f"No motion file was found in {places}. Check the path; the suffixes that are read "
            f"are {', '.join(sorted(self._suffixes))}. A robot's .csv files are read when "
            "skeleton= names the robot.",
            keywords=["skeleton"],
        )

    def _is_side_file(self, name: str) -> bool:
        return name.lower().endswith(self._side_suffixes) or name.lower() in _SIDE_NAMES

    def _is_motion(self, name: str) -> bool:
        return name.lower().endswith(self._suffixes) and name.lower() not in _SIDE_NAMES

    def _enters(self, folder: str, real_parent: str) -> bool:
        """Not the output or an earlier one, and no link back to a folder that the walk is in."""
        real = os.path.realpath(folder)
        if is_within(real, self.output) and not _is_below(real_parent, self.output):
            return False
        if real not in self.roots and os.path.isdir(os.path.join(real, STATE)):
            if real not in self._passed_over:
                self._passed_over.add(real)
                warn(
                    f"{folder} is the output of an earlier conversion, and was passed over. "
                    "To convert it too, name it as a source."
                )
            return False
        if real == os.path.join(real_parent, os.path.basename(folder)):
            return True
        return not any(is_within(os.path.realpath(up), real) for up in PurePath(folder).parents)

    def _add_given(self, given: str) -> None:
        if is_pattern(given):
            self._add_matches(given)
            return
        path = absolute(given)
        # The shell expands `data/*` to the output folder too, and `data/**` to what is in it.
        if self._holds_output and self._is_output(os.path.realpath(path)):
            return
        if os.path.isdir(path):
            self._add(path, Pick.FOLDER)
        elif len(self.given) == 1 or not self._is_side_file(os.path.basename(path)):
            self._add(path, Pick.NAMED)

    def _add_matches(self, pattern: str) -> None:
        folder = _fixed_folder(pattern)
        holds_output = _is_below(self.output, os.path.realpath(folder))
        rest = pattern[len(folder) :].lstrip(os.sep).replace(f"**{os.sep}", "*").rstrip(os.sep)
        whole = os.path.join(glob.escape(absolute(folder)), rest)
        self._patterns += [whole, os.path.join(whole, "*")]
        matched = False
        for path in map(
            absolute, glob.iglob(glob.escape(folder) + pattern[len(folder) :], recursive=True)
        ):
            matched = True
            real = os.path.realpath(path)
            if holds_output and is_within(real, self.output):
                continue
            if os.path.isdir(path):
                self._add(path, Pick.FOLDER)
            elif (
                self._is_motion(os.path.basename(path))
                and os.path.split(real) not in self._side_files
            ):
                self._add(path, Pick.FOUND)
        if not matched and len(self.given) > 1:
            warn(f"The pattern {pattern} matches nothing.")

    def _add(self, path: str, pick: Pick) -> None:
        if pick is Pick.FOLDER:
            self.roots.append(os.path.realpath(path))
        if path == self.base:
            self.tree = pick
            return
        *folders, name = os.path.relpath(path, self.base).split(os.sep)
        node = self.tree
        for folder in folders:
            node = node.setdefault(folder, {}) if isinstance(node, dict) else node
        if isinstance(node, dict):
            node[name] = pick


def _as_paths(sources: PathLike | Iterable[PathLike]) -> list[str]:
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes)
    try:
        paths = [os.fsdecode(path) for path in (sources if several else [sources])]  # type: ignore[union-attr,arg-type]
    except TypeError as error:
        raise RetargetError(f"sources must be paths or glob patterns: {error}.") from None
    if not paths or not all(paths):
        raise RetargetError("sources is empty, or holds an empty path. Name a folder or files.")
    return paths


def _common_folder(paths: list[str]) -> str:
    folders = {
        absolute(_fixed_folder(path) if is_pattern(path) else path)
        if is_pattern(path) or os.path.isdir(path)
        else os.path.dirname(absolute(path))
        for path in paths
    }
    try:
        return os.path.commonpath(list(folders))
    except ValueError:
        raise RetargetError("The sources are on several drives. Convert one at a time.") from None


def _fixed_folder(pattern: str) -> str:
    while glob.has_magic(pattern) and not os.path.isdir(pattern):
        pattern = os.path.dirname(pattern)
    return pattern


def _is_below(path: str, folder: str) -> bool:
    return path != folder and is_within(path, folder)
