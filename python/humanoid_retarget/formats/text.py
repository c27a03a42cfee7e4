"""What the text formats share: encodings, line numbers and the spellings of numbers."""

import codecs
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..base.errors import FormatError, RetargetError, warn
from ..base.files import check_contents, read_bytes

# UTF-32's marks begin like UTF-16's, so they come first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Tried in turn on text that is not UTF-8, each with the letters that it should give.
_LEGACY_ENCODINGS = (
    ("cp932", "\u3000-\u30ff\u4e00-\u9fff\uff01-\uff5e"),  # Japanese
    ("gb2312", "\u3000-\u303f\u4e00-\u9fff\uff01-\uff5e"),  # Chinese
    ("cp1251", "\u0401-\u045f"),  # Cyrillic
)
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


def read_text(path: Path, suffix: str, encoding: str | None) -> bytes:
    """The file as UTF-8 or, if it has a legacy encoding that was not named, as it is."""
    data = read_bytes(path)
    check_contents(data, path, suffix)
    if data.startswith(codecs.BOM_UTF8):
        return data[len(codecs.BOM_UTF8) :]
    encoding = _wide_encoding(data) or encoding
    if encoding is None:
        return data
    try:
        return data.decode(encoding).encode()
    except (LookupError, TypeError):
        raise RetargetError(f"Unknown encoding {encoding!r}. Use one such as 'cp1252'.") from None
    except UnicodeError as error:
        raise FormatError(
            f"this is not {encoding} text, or it is cut short ({error}). Save it as UTF-8.",
            place=path,
        ) from None


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    zeros = tuple(byte == 0 for byte in data[:4])
    return {(0, 1, 0, 1): "utf-16-le", (1, 0, 1, 0): "utf-16-be"}.get(zeros)  # type: ignore[arg-type]


def guess_encoding(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    # Western accents stand alone among ASCII letters; other scripts come in runs.
    if not re.search(rb"[\x80-\xff]{3}|[\x81-\x9f].[\x81-\x9f]", data):
        return "cp1252"
    for encoding, letters in _LEGACY_ENCODINGS:
        with suppress(UnicodeDecodeError):
            if not re.search(f"[^\\x00-\\x7f{letters}]", data.decode(encoding)):
                return encoding
    return "cp1252"


def warn_of_encoding(path: Path, encoding: str, names: tuple[str, ...]) -> None:
    if encoding != "utf-8" and (odd := [name for name in names if not name.isascii()]):
        warn(
            f"the text is not UTF-8, and was read as {encoding}. "
            f"If the name {odd[0]!r} is garbled, pass encoding=.",
            place=path,
            keywords=["encoding"],
        )


def decode_lines(data: bytes, encoding: str) -> str:
    """Text whose lines all end in LF."""
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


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
