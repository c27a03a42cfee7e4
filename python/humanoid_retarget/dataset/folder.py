"""The output folder's own files, and the lock that gives it to one run at a time."""

import errno
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base.errors import RetargetError
from ..base.files import TEMPORARY_SUFFIX, replacing
from .failures import StateError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

MANIFEST = "manifest.jsonl"
MEAN, DEVIATION = "mean.npy", "std.npy"
RESERVED_NAMES = (MANIFEST, MEAN, DEVIATION)
STATE = ".humanoid-retarget"  # hidden, and holds no motion suffix: no glob takes it for output

# A POSIX lock belongs to the process, so forked workers cannot outlive a run with it. For the
# same reason it does not keep two threads apart.
_locked: set[str] = set()
_locked_guard = threading.Lock()


@contextmanager
def locked(output: Path) -> Iterator[None]:
    (output / STATE).mkdir(parents=True, exist_ok=True)
    path = os.path.realpath(output / STATE / "lock")
    busy = RetargetError(
        f"Another conversion is writing to {output}. Let it finish, or name another output folder."
    )
    with _locked_guard:
        if path in _locked:
            raise busy
        _locked.add(path)
    try:
        with open(path, "ab") as file:
            if not _try_lock(file.fileno()):
                raise busy
            yield
    finally:
        _locked.discard(path)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # some cluster file systems have no locks, and must work all the same
        return error.errno not in (errno.EACCES, errno.EAGAIN)
    return True


def remove_partial_files(output: Path) -> None:
    """Those that a killed writer left. A dataset inside this one may have a run of its own."""
    for folder, inner, names in os.walk(output):
        inner[:] = [name for name in inner if not os.path.isdir(os.path.join(folder, name, STATE))]
        for name in names:
            if name.endswith(TEMPORARY_SUFFIX):
                with suppress(OSError):
                    os.unlink(os.path.join(folder, name))


def write_if_changed(path: Path, data: bytes) -> None:
    if not path.is_file() or path.read_bytes() != data:
        with replacing(path) as file:
            file.write(data)


def newer_release(path: Path) -> StateError:
    return StateError(
        f"{path} was written by a newer release. Use that release, or name another output folder."
    )
