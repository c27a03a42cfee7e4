"""The errors and the warning, and helpers for wording them."""

import importlib
import os
import sys
import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from types import FrameType, ModuleType

_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
_MOST_LISTED = 12

# While a list is set, warnings go there instead: catch_warnings is not safe across threads.
collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class RetargetError(ValueError):
    """The base of every error that bad input causes."""


class FormatError(RetargetError):
    """A file cannot be read or written."""


class MappingError(RetargetError):
    """A rig's roles are wrong, or it is no humanoid."""


class PoseError(RetargetError):
    """A pose array has the wrong form, or holds a bad value."""


class RetargetWarning(UserWarning):
    """A guess that the user should check."""


def warn(message: str) -> None:
    """Issue a RetargetWarning that points at the user's line, however deep the call."""
    if (messages := collected.get()) is not None:
        messages.append(message)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RetargetWarning, stacklevel=level)


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, and all of them if they are few."""
    import difflib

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


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the package {module.partition('.')[0]}. "
            f'Install it with: pip install "humanoid-retarget[{extra}]"'
        ) from error
