"""Puts any exception into words, and tells a bad file from a reason to stop."""

import errno
import os

from ..errors import RetargetError

# No later file would fare better after one of these.
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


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
    while error is not None and not isinstance(error, OSError):
        error = error.__cause__
    return error


def disk_is_full(error: BaseException) -> bool:
    cause = os_cause(error)
    return cause is not None and cause.errno in _CANNOT_WRITE
