"""From bytes to text."""

from functools import lru_cache
from typing import NamedTuple

from charset_normalizer import CharsetMatch, from_bytes

from .errors import FormatError, RetargetError

# Among all the encodings that there are, short names are often misread.
_UNICODE = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_LEGACY = ["cp1252", "cp932", "gb2312", "cp1251"]
_MOST_RECALLED_BYTES = 1 << 16  # the files of a dataset often begin with the same skeleton
_ANY_MESS = 100.0  # a damaged file is decoded too, so that its reader can name the line


class Decoded(NamedTuple):
    text: str
    guess: str | None  # the legacy encoding, if one had to be guessed


def decode(data: bytes, place: object, encoding: str | None = None) -> Decoded:
    """`encoding` is the user's word, which only a byte order mark overrules."""
    found = (_recall_match if len(data) <= _MOST_RECALLED_BYTES else _best_match)(data)
    if encoding is not None and not (found and found.bom):
        return Decoded(_as_named(data, place, encoding), None)
    if found is None:
        raise FormatError("this is no text, or it is damaged. Save it as UTF-8.", place=place)
    return Decoded(str(found), found.encoding if found.encoding in _LEGACY else None)


def _best_match(data: bytes) -> CharsetMatch | None:
    matches = from_bytes(
        data, cp_isolation=_UNICODE + _LEGACY, threshold=_ANY_MESS, preemptive_behaviour=False
    )
    # The best comes first, but legacy text is hardly ever valid UTF-8 by chance.
    return max(
        matches, key=lambda m: m.encoding == "utf_8" and m.multi_byte_usage > 0, default=None
    )


_recall_match = lru_cache(maxsize=8)(_best_match)


def _as_named(data: bytes, place: object, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except (LookupError, TypeError):
        raise RetargetError(f"Unknown encoding {encoding!r}. Use one such as 'cp1252'.") from None
    except UnicodeError as error:
        raise FormatError(
            f"this is not {encoding} text, or it is cut short ({error}). Save it as UTF-8.",
            place=place,
        ) from None
