"""Opening files, with the checks and the care that every format needs."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from .errors import FormatError, RetargetError

PathLike = str | os.PathLike[str]

TEMPORARY_SUFFIX = ".hr-partial"

_GLTF = (".glb", ".gltf", ".vrm", ".vrma")
# How a file begins, in lower case; what that makes it; the suffixes that it may have.
_SIGNATURES: tuple[tuple[bytes | tuple[bytes, ...], str, tuple[str, ...]], ...] = (
    (b"hierarchy", "a BVH file", (".bvh",)),
    (b"gltf", "a binary glTF file", _GLTF),
    (b"{", "JSON, such as glTF", (".gltf", *_GLTF)),
    ((b"kaydara fbx", b"; fbx"), "an FBX file", (".fbx",)),
    (b"\x93numpy", "a single NumPy array", (".npy",)),
    ((b"pk\x03\x04", b"pk\x05\x06"), "a zip archive", (".npz", ".smpl")),
    ((b"\x1f\x8b", b"7z\xbc\xaf", b"rar!", b"\xfd7zxz"), "a compressed archive. Unpack it", ()),
    ((b"<!doctype html", b"<html"), "a web page. Download the raw file", ()),
    ((b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"), "a pickle", (".pkl",)),
    (b"\x00\x05\x16\x07", "the metadata that macOS keeps beside a file. Delete it", ()),
)
_LFS_POINTER = b"version https://git-lfs"
_HEAD_BYTES = 256


class MissingFileError(FileNotFoundError, FormatError):
    """A file or folder does not exist."""

    __init__ = FormatError.__init__  # OSError's takes no keywords


_ReadListener = Callable[[Path, bytes | memoryview | None], None]
_on_read: ContextVar[_ReadListener | None] = ContextVar("on_read", default=None)


def as_path(path: object) -> Path:
    if isinstance(path, Path):
        return path
    if not isinstance(path, str | os.PathLike):
        raise RetargetError(f"Expected a file's path, not {type(path).__name__}.")
    return Path(path).expanduser() if os.fspath(path).startswith("~/") else Path(path)


@contextmanager
def noting_reads(listener: _ReadListener) -> Iterator[None]:
    """It hears of each file that a load opens, perhaps twice, with any bytes that are in memory."""
    token = _on_read.set(listener)
    try:
        yield
    finally:
        _on_read.reset(token)


def note_read(path: Path, data: bytes | memoryview | None = None) -> None:
    if listener := _on_read.get():
        listener(path, data)


def check_file(path: Path, suffix: str | None = None) -> None:
    """Refuse what cannot be read, holds no data, or plainly is not what `suffix` promises."""
    check_contents(_read(path, _HEAD_BYTES), path, suffix)


def check_contents(data: bytes, path: Path, suffix: str | None) -> None:
    head = data[:_HEAD_BYTES]
    if not head:
        raise FormatError("the file is empty. Download or export it again.", place=path)
    if head.startswith(_LFS_POINTER):
        raise FormatError(
            "this is a Git LFS pointer, not the file itself. Fetch it with `git lfs pull`.",
            place=path,
        )
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    for signature, what, suffixes in _SIGNATURES if suffix else ():
        if start.startswith(signature) and suffix not in suffixes:
            remedy = f" If so, rename it to {suffixes[0]}." if suffixes else ""
            raise FormatError(f"it is named {suffix}, but looks like {what}.{remedy}", place=path)


def read_bytes(path: Path) -> bytes:
    data = _read(path, -1)
    note_read(path, data)
    return data


def _read(path: Path, most: int) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(most)
    except (FileNotFoundError, NotADirectoryError):
        raise MissingFileError("there is no such file. Check the path.", place=path) from None
    except OSError as error:
        if os.path.isdir(path):
            raise FormatError("this is a folder. Name one file in it.", place=path) from None
        raise FormatError(f"the file cannot be read: {error.strerror}.", place=path) from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write under a temporary name, and rename only on success: the old file stays whole.

    As with writing in place, a symbolic link is followed, and the file keeps its permissions.
    A missing folder is made. Failures of the system, such as a full disk, stay OSErrors.
    """
    target, mode = _destination(os.fspath(path))
    folder = os.path.dirname(target)
    temporary = os.path.join(folder, f".{os.urandom(8).hex()}{TEMPORARY_SUFFIX}")
    try:
        with _create(temporary, folder) as file:
            if mode is not None:
                with suppress(OSError):  # some file systems have no permissions
                    os.chmod(temporary, stat.S_IMODE(mode))
            yield file
        os.replace(temporary, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError) and error.errno and error.filename in (None, temporary):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def _create(path: str, folder: str) -> BinaryIO:
    try:
        return open(path, "xb")
    except FileNotFoundError:
        os.makedirs(folder, exist_ok=True)
        return open(path, "xb")


def _destination(path: str) -> tuple[str, int | None]:
    """The file that writing to `path` would change, and its mode if it exists."""
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            path = os.path.realpath(path)
            mode = os.stat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return path, None
    if not stat.S_ISREG(mode):
        what = "a folder" if stat.S_ISDIR(mode) else "no ordinary file"
        raise FormatError(f"this is {what}. Name a file to write.", place=path)
    if not os.access(path, os.W_OK):
        raise FormatError("the file is read-only. Make it writable, or name another.", place=path)
    return path, mode
