"""Reads a bone's name as words, in any case and with any separators. vocabulary.json has them."""

import functools
import json
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .cache import remembered
from .hierarchy import Hierarchy
from .roles import DIGITS, SIDES

_NAMESPACE = re.compile(r"\A.*[:|/]")
_LETTERS = re.compile(r"[^\W\d_]+")
_NUMBERS = re.compile(r"\d+")
_CASE_CHANGE = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=[^\0-\u024f])"
)
_PREFIX = re.compile(r"[^\W_]+[\W_]+")
_MOST_PREFIXES, _PREFIX_SHARE = 2, 0.9
_LONGEST_RUN = 40  # letters; a longer run is no compound of words
_SHORT_PIECES = ("l", "r", "up", "lo", "ik", "fk")  # others would be found inside any word


@dataclass(frozen=True)
class Words:
    meanings: frozenset[str]  # keys of the vocabulary
    side: str | None
    unknown: int  # how many words mean nothing
    # The words and numbers, less the side: twins agree in them.
    sideless: tuple[str, ...] = field(compare=False)

    def say(self, *meanings: str) -> bool:
        return not self.meanings.isdisjoint(meanings)

    @property
    def digit(self) -> str | None:
        """The last of the hand's order, so that "RingPinky" is the pinky. "Middle" may name a
        phalanx of another digit."""
        digits = [digit for digit in DIGITS if digit in self.meanings]
        return max(digits, key=lambda digit: (digit != "middle", DIGITS.index(digit)), default=None)


@remembered
def words_of_bones(hierarchy: Hierarchy) -> tuple[Words, ...]:
    """A word that starts nearly every name is the character's, and says nothing of a bone."""
    names = [_NAMESPACE.sub("", unicodedata.normalize("NFKC", name)) for name in hierarchy.names]
    for _ in range(_MOST_PREFIXES):
        starts = Counter(found[0] for name in names if (found := _PREFIX.match(name)))
        for prefix, count in starts.most_common(1):
            if count >= _PREFIX_SHARE * len(names):
                names = [name.removeprefix(prefix) for name in names]
    return tuple(map(_words_of, names))


def _words_of(name: str) -> Words:
    vocabulary = _vocabulary()
    tokens = [word.casefold() for run in _LETTERS.findall(name) for word in _CASE_CHANGE.split(run)]
    words: list[str] = []
    while tokens:
        token = tokens.pop(0)
        if tokens and token + tokens[0] in vocabulary:
            token += tokens.pop(0)
        words += _pieces(token)
    meanings = [meaning for word in words for meaning in vocabulary.get(word, ())]
    sides = [meaning for meaning in meanings if meaning in SIDES]
    sideless = [word for word in words if set(SIDES).isdisjoint(vocabulary.get(word, ()))]
    return Words(
        frozenset(meanings),
        sides[-1] if sides else None,
        sum(word not in vocabulary for word in words),
        (*sideless, *_NUMBERS.findall(name)),
    )


@functools.cache
def _vocabulary() -> dict[str, list[str]]:
    """The meanings of each word."""
    table = json.loads(Path(__file__).with_name("vocabulary.json").read_bytes())
    vocabulary: dict[str, list[str]] = {}
    for meaning, words in table.items():
        for word in words.split():
            vocabulary.setdefault(word.casefold(), []).append(meaning)
    return vocabulary


def _pieces(token: str) -> tuple[str, ...]:
    """Splits "lupperarm" into the fewest known words that leave nothing over, if there are any."""
    vocabulary = _vocabulary()
    if token in vocabulary:
        return (token,)
    covers: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(1, min(len(token), _LONGEST_RUN) + 1):
        options = [
            (*cover, piece)
            for start, cover in covers.items()
            if (piece := token[start:end]) in vocabulary
            and (len(piece) > 2 or piece in _SHORT_PIECES or not piece.isascii())
        ]
        if options:
            covers[end] = min(options, key=len)
    return covers.get(len(token), (token,))
