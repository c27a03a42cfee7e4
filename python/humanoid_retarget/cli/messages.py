"""Errors and warnings as plain lines, which name flags where the library names keywords."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from ..base.errors import RetargetError, RetargetWarning, warn
from ..base.printing import printable
from .flags import SOURCE_FLAGS

PROGRAM = "humanoid-retarget"


class UsageError(RetargetError):
    """The flags are wrong, whatever the files hold."""


def keywords_of(problem: object) -> tuple[str, ...]:
    return problem.keywords if isinstance(problem, RetargetError | RetargetWarning) else ()


def with_flags(
    message: str, keywords: Iterable[str], flags: Mapping[str, str] = SOURCE_FLAGS
) -> str:
    hints = ", ".join(flags[keyword] for keyword in keywords if keyword in flags)
    return f"{message} (On the command line, {hints}.)" if hints else message


def say(text: str) -> None:
    print(printable(text))


def show(kind: str, message: str, keywords: Iterable[str] = ()) -> None:
    with suppress(OSError):
        print(printable(f"{PROGRAM}: {kind}: {with_flags(message, keywords)}"), file=sys.stderr)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each distinct warning once, as one line."""
    seen: set[str] = set()

    def show_once(message: Warning | str, *_: object, **__: object) -> None:
        if (line := " ".join(str(message).splitlines())) not in seen:
            seen.add(line)
            show("warning", line, keywords_of(message))

    with warnings.catch_warnings():
        if not sys.warnoptions:
            warnings.simplefilter("always", RetargetWarning)
        warnings.showwarning = show_once
        yield


@contextmanager
def naming(flags: Mapping[str, str]) -> Iterator[None]:
    """Messages from this block name `flags`, not the source's."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except RetargetError as error:
        error.args, error.keywords = (with_flags(str(error), error.keywords, flags),), ()
        raise
    finally:
        for warning in caught:
            warn(with_flags(str(warning.message), keywords_of(warning.message), flags))
