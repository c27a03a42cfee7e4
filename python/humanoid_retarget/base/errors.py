"""The errors and the warning, and helpers for wording them."""

import difflib
import importlib
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType, ModuleType
from typing import NamedTuple

from .printing import printable
from .public import public

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
_MOST_LISTED = 12


@public
class RetargetError(ValueError):
    """The base of every error that bad input causes.

    Its facts are fields, so that no code has to read the sentence.

    Attributes:
        kind: "format", "mapping", "pose", "dependency" or, for any other, "input".
        place: The file, and the spot in it, that the message opens with; or None.
        problem: The message without its place, and without a remedy that was given apart.
        keywords: The options that the message offers as a remedy, the likeliest first.
    """

    kind = "input"

    def __init__(
        self, *args: object, place: object = None, remedy: str = "", keywords: Iterable[str] = ()
    ) -> None:
        super().__init__(*args)
        self.problem = str(self)
        opening = "" if place is None else f"{place}: "
        if (message := printable(opening + self.problem + (remedy and f". {remedy}"))) != str(self):
            self.args = (message,)
        self.place = None if place is None else str(place)
        self.keywords = tuple(keywords)


@public
class FormatError(RetargetError):
    """A file cannot be read or written."""

    kind = "format"


@public
class MappingError(RetargetError):
    """A rig's roles are wrong, or it is no humanoid."""

    kind = "mapping"


@public
class PoseError(RetargetError):
    """A pose array has the wrong form, or holds a bad value."""

    kind = "pose"


@public
class RetargetWarning(UserWarning):
    """A guess that the user should check. It has `keywords`, as an error has."""

    keywords: tuple[str, ...] = ()


class Doubt(NamedTuple):
    """A warning that is not issued yet."""

    message: str
    keywords: tuple[str, ...]


_listener: ContextVar[Callable[[RetargetWarning], object] | None] = ContextVar(
    "listener", default=None
)


@contextmanager
def hearing(listener: Callable[[RetargetWarning], object] = lambda _: None) -> Iterator[None]:
    """Warnings go to `listener`, or nowhere. Unlike catch_warnings, this is safe among threads."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def warn(message: str, *, place: object = None, keywords: Iterable[str] = ()) -> None:
    """Issue a RetargetWarning that points at the user's line, however deep the call."""
    warning = RetargetWarning(printable(message if place is None else f"{place}: {message}"))
    warning.keywords = tuple(keywords)
    if listener := _listener.get():
        listener(warning)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, and all of them if they are few."""
    names = list(choices)
    by_folded = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(str(word).casefold(), by_folded, n=1, cutoff=0.5)
    sentences = [f"Did you mean {by_folded[match]!r}?" for match in nearest]
    if len(names) <= _MOST_LISTED or not nearest:
        listed = ", ".join(map(repr, names[:_MOST_LISTED]))
        sentences.append(f"Use one of: {listed}{', ...' if len(names) > _MOST_LISTED else '.'}")
    return " ".join(sentences)


def check_choice(what: str, word: object, choices: Iterable[str]) -> None:
    names = list(choices)
    if not isinstance(word, str) or word not in names:
        raise RetargetError(f"Unknown {what} {word!r}. {suggest(word, names)}")


class MissingExtraError(ImportError, RetargetError):
    """An optional dependency is not installed."""

    kind = "dependency"


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the package {module.partition('.')[0]}. "
            f'To get the right version, run pip install ".[{extra}]" in a clone of this project.'
        ) from error
