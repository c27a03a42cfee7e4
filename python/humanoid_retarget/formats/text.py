"""What the text formats share: line numbers and the spellings of numbers."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

from ..base.errors import FormatError, warn
from ..base.files import check_contents, read_bytes

# What word processors and web pages put in place of ASCII.
_LOOKALIKES = {"\u00a0": " ", "\u202f": " ", "\u3000": " ", "\ufeff": " ", "\u2212": "-"}
_LARGEST_FLOAT32 = 3.4e38
_MOST_QUOTED = 40


class LineError(Exception):
    """A fault on a line of a text whose file is not known here."""

    def __init__(self, line: int, message: str, keywords: Iterable[str] = ()) -> None:
        super().__init__(line, message)
        self.line, self.message, self.keywords = line, message, keywords

    def in_file(self, path: Path) -> FormatError:
        return FormatError(self.message, place=f"{path}, line {self.line}", keywords=self.keywords)


def read_checked(path: Path, suffix: str) -> bytes:
    check_contents(data := read_bytes(path), path, suffix)
    return data


def warn_of_encoding(path: Path, guess: str | None, names: tuple[str, ...]) -> None:
    """Very short names, above all Chinese and Russian ones, may be guessed wrongly."""
    if guess and (odd := [name for name in names if not name.isascii()]):
        warn(
            f"the text is not UTF-8, and was read as {guess}. "
            f"If the name {odd[0]!r} is garbled, pass encoding=.",
            place=path,
            keywords=["encoding"],
        )


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_at(data: bytes, offset: int) -> int:
    feeds, returns, both = (data.count(end, 0, offset) for end in (b"\n", b"\r", b"\r\n"))
    return 1 + feeds + returns - both


def quoted(text: str | bytes, offset: int = 0) -> str:
    """The word at `offset`, fit for a message."""
    part = text[offset : offset + _MOST_QUOTED]
    words = (part.decode(errors="replace") if isinstance(part, bytes) else part).split()
    return repr(words[0]) if words else "nothing"


def number(word: str) -> float | None:
    """A number with a decimal point or comma, if it is finite as a float32."""
    try:
        value = float(word.rstrip(",;").replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        value = math.nan
    return value if abs(value) < _LARGEST_FLOAT32 else None


def plain_numbers(data: bytes) -> bytes:
    """Rows of numbers with the same lines, but without comments and regional spellings."""
    for lookalike, meant in _LOOKALIKES.items():
        data = data.replace(lookalike.encode(), meant.encode())
    data = re.sub(rb"\xa0(?<![\x80-\x9f\xa1-\xff]\xa0)", b" ", data)  # a legacy no-break space
    data = re.sub(rb"(?:#|//)(?<!\S#)[^\r\n]*", b" ", data)
    # Commas are decimal where points are rare, or where one stands alone within a word.
    decimal = data.count(b",") > 2 * data.count(b".") or re.search(rb"\s-?\d+,\d+\s", data)
    if decimal:
        data = re.sub(rb",(?!\d)", b" ", data)
    return data.translate(bytes.maketrans(b",;", b". " if decimal else b"  "))
