"""Output names that never collide, also where the file system ignores letter case.

A source owns a stem, and every name that adds `__` and a label to it. Its takes are unknown until
a worker reads it, so the worker is told which labels would run into a neighbour's stem.
"""

import os
import re
import unicodedata
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import count, pairwise

from ..formats.registry import BY_NAME

SEPARATOR = "__"
MIRROR_LABEL = "mirror"
# Together with the suffixes these stay under 255 bytes, the usual limit of a name.
_MOST_STEM_BYTES = 160
_MOST_LABEL_BYTES = 60


def fold(name: str) -> str:
    """Equal for any two names that some file system takes for one."""
    return unicodedata.normalize("NFD", name).casefold()


def numbered(name: str, taken: Container[str]) -> str:
    """The first of name, name~2, name~3, ... whose folded form is free."""
    candidates = (f"{name}~{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if fold(candidate) not in taken)


class Stems:
    """The output stems of the files of one folder.

    Args:
        files: The files' names, sorted.
        taken: Folded stems that something else has.
        had: Whether a file had its plain stem in an earlier run, and so keeps it.
    """

    def __init__(
        self, files: Sequence[str], taken: set[str], had: Callable[[str, str], bool]
    ) -> None:
        self._folded = sorted([*taken, *(fold(_plain_stem(file)) for file in files)])
        self._renamed: dict[str, str] = {}
        contested = {first for first, second in pairwise(self._folded) if first == second}
        settled = set(taken)
        # A pickle may hold anything, so it costs no other file its plain name.
        firm = Counter(fold(_plain_stem(file)) for file in files if contested and _is_firm(file))
        for file in files if contested else ():
            stem = _plain_stem(file)
            if fold(stem) not in contested:
                continue
            is_alone = _is_firm(file) and firm[fold(stem)] == 1
            if fold(stem) not in settled and (had(file, stem) or is_alone):
                settled.add(fold(stem))
            else:
                self._renamed[file] = numbered(f"{stem}_{file.rpartition('.')[2][:8]}", self)
                insort(self._folded, fold(self._renamed[file]))

    def __contains__(self, folded: object) -> bool:
        at = bisect_left(self._folded, str(folded))
        return self._folded[at : at + 1] == [folded]

    def of(self, file: str) -> str:
        return self._renamed.get(file) or _plain_stem(file)

    def reserved_labels(self, stem: str) -> tuple[str, ...]:
        prefix = fold(stem) + SEPARATOR
        at = bisect_left(self._folded, prefix)
        labels = []
        while at < len(self._folded) and self._folded[at].startswith(prefix):
            labels.append(self._folded[at][len(prefix) :].partition(SEPARATOR)[0])
            at += 1
        return tuple(labels)


def clip_names(
    stem: str, takes: Sequence[str | None], reserved: Iterable[str]
) -> list[tuple[str, str]]:
    """For each take, its output name and that of its mirrored copy, without the suffix."""
    taken = set(reserved)
    if len(takes) == 1:
        return [(stem, stem + SEPARATOR + numbered(MIRROR_LABEL, taken))]
    names = []
    for index, take in enumerate(takes):
        label = numbered(_label(take or "") or f"take{index}", taken)
        taken.add(fold(label))
        names.append(stem + SEPARATOR + label)
    return [(name, name + SEPARATOR + MIRROR_LABEL) for name in names]


def _is_firm(file: str) -> bool:
    return not file.lower().endswith(BY_NAME["pickle"].suffixes)


def _label(take: str) -> str:
    """Letters, digits and hyphens, joined by single underscores: safe in a name anywhere."""
    return _cut("_".join(re.findall(r"(?:[^\W_]|-)+", take)), _MOST_LABEL_BYTES).rstrip("_")


def _plain_stem(file: str) -> str:
    return _cut(file.rpartition(".")[0] or file, _MOST_STEM_BYTES)


def _cut(text: str, most_bytes: int) -> str:
    text = text[:most_bytes]
    while len(os.fsencode(text)) > most_bytes:
        text = text[:-1]
    return text
