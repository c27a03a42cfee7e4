"""Puts any exception into words, and tells a bad file from a reason to stop."""

import errno
import os
from typing import NamedTuple

from ..base.errors import RetargetError

# No later file would fare better after one of these.
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT)
# The keys are stored in manifests.
CAUSE_TITLES = {
    "unreadable": "cannot be opened",
    "format": "broken or empty file",
    "mapping": "no humanoid, or a wrong map",
    "motion": "unusable motion",
    "quality": "beyond a quality limit",
    "short": "too few frames",
    "dependency": "a package is missing",
    "memory": "out of memory",
    "output": "cannot be written",
    "worker": "the worker died",
    "internal": "a fault in this library",
}


class StateError(RetargetError):
    """What the output folder holds of an earlier run cannot be used. No source is to blame."""


class Problem(NamedTuple):
    cause: str  # a key of CAUSE_TITLES
    error: str
    keywords: tuple[str, ...] = ()  # the options that it offers as a remedy


def problem_of(error: Exception, path: str, cause: str | None = None) -> Problem:
    """Raises for what should stop the run, and not fail one file after another."""
    if fatal := error if isinstance(error, StateError) else full_disk(error):
        raise fatal
    if isinstance(error, RetargetError):
        kind = error.kind if error.kind in ("dependency", "format", "mapping") else "motion"
        place, keywords = error.place, error.keywords
    else:
        kind = "memory" if isinstance(error, MemoryError) else "internal"
        place, keywords = getattr(error, "filename", None), ()
    opening = "" if str(place).startswith(path) else f"{path}: "
    cause = cause or ("unreadable" if os_cause(error) else kind)
    return Problem(cause, opening + describe_error(error), keywords)


def describe_error(error: BaseException) -> str:
    if isinstance(error, RetargetError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        path = error.filename2 or error.filename
        place = f"{os.fsdecode(path)}: " if isinstance(path, str | bytes | os.PathLike) else ""
        text = f"{place}{error.strerror.rstrip('.')}."
    elif isinstance(error, MemoryError):
        text = "Out of memory. Use fewer jobs, or shorter clips."
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join([text, *getattr(error, "__notes__", ())])


def os_cause(error: BaseException | None) -> OSError | None:
    """The system's error behind this one, if there is any."""
    while error is not None and not (isinstance(error, OSError) and error.errno):
        error = error.__cause__ or error.__context__
    return error


def full_disk(error: BaseException) -> OSError | None:
    cause = os_cause(error)
    return cause if cause is not None and cause.errno in _CANNOT_WRITE else None
