"""The .npy and .npz files of plain arrays. Sizes are checked before allocation."""

import io
import math
import os
import zipfile
import zlib
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike, NDArray

from ..base.errors import FormatError, RetargetError
from ..base.files import check_file, note_read, replacing
from ..base.limits import Limits, check_limit

_CHUNK_BYTES = 1 << 18
_FIRST_DAY = (1980, 1, 1, 0, 0, 0)  # the earliest that a zip file can hold
_MOST_DEFLATION = 1032  # the best ratio that the deflate method can reach
# What zipfile and NumPy's header parser raise for damaged data.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, SyntaxError, TokenError, OverflowError, IndexError),
)

_Header = tuple[tuple[int, ...], bool, np.dtype[Any]]  # the shape, Fortran order, and the type


class PickledArrayError(FormatError):
    """An array holds Python objects."""


def read_npy(path: Path, limits: Limits) -> NDArray[Any]:
    check_file(path, ".npy")
    note_read(path)
    with open(path, "rb") as file, _reporting_damage(path):
        return _read_array(file, os.fstat(file.fileno()).st_size, limits, 0, path)


def write_npz(path: Path, arrays: Mapping[str, ArrayLike]) -> None:
    """Uncompressed, and with a fixed date, so that equal arrays give equal bytes."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for key, given in arrays.items():
            array = np.asarray(given, order="C")
            entry = zipfile.ZipInfo(f"{key}.npy", _FIRST_DAY)
            with archive.open(entry, "w", force_zip64=True) as member:
                member.write(_header_of(array.shape, array.dtype))
                member.write(array.reshape(-1).view(np.uint8).data)


@lru_cache(maxsize=256)
def _header_of(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bytes:
    fields = {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(header := io.BytesIO(), fields)
    return header.getvalue()


class Archive(Mapping[str, NDArray[Any]]):
    """The arrays of an .npz, each read when it is asked for. Use it in a `with` statement.

    A pickled entry raises PickledArrayError, but only if it is asked for.
    """

    def __init__(self, path: Path, limits: Limits) -> None:
        check_file(path, ".npz")
        note_read(path)
        self._path, self._limits = path, limits
        self._bytes_read: dict[str, int] = {}
        with _reporting_damage(path):
            self._file_size = path.stat().st_size
            self._zip = zipfile.ZipFile(path)
        self._entries = {
            entry.filename.removesuffix(".npy"): entry for entry in self._zip.infolist()
        }

    def __enter__(self) -> "Archive":
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __getitem__(self, key: str) -> NDArray[Any]:
        entry, place = self._entries[key], f"{self._path}, array {key!r}"
        ratio = {zipfile.ZIP_STORED: 1, zipfile.ZIP_DEFLATED: _MOST_DEFLATION}
        if entry.compress_type not in ratio:
            raise FormatError("unusual compression. Save it again with numpy.savez.", place=place)
        held = min(entry.compress_size, self._file_size) * ratio[entry.compress_type]
        spent = sum(size for other, size in self._bytes_read.items() if other != key)
        with _reporting_damage(place), self._zip.open(entry) as file:
            array = _read_array(file, min(entry.file_size, held), self._limits, spent, place)
        self._bytes_read[key] = array.nbytes
        return array

    def bytes_before(self, keys: Container[str], most: int) -> bytes | None:
        """The start of the file, if it holds all arrays but these, within `most` bytes."""
        starts = {key: entry.header_offset for key, entry in self._entries.items()}
        end = min((start for key, start in starts.items() if key in keys), default=most)
        if end >= most or any(start > end and key not in keys for key, start in starts.items()):
            return None
        with open(self._path, "rb") as file:
            return file.read(end)


@contextmanager
def _reporting_damage(place: object) -> Iterator[None]:
    try:
        yield
    except RetargetError:
        raise
    except DAMAGE as error:
        raise FormatError(
            f"truncated, damaged or no NumPy file ({error}). Download or export it again.",
            place=place,
        ) from None


def read_header(file: IO[bytes]) -> _Header:
    if npy.read_magic(file) != (1, 0):
        return npy.read_array_header_2_0(file)
    length = file.read(2)
    return _parsed_header(length + file.read(int.from_bytes(length, "little")))


@lru_cache(maxsize=256)
def _parsed_header(header: bytes) -> _Header:
    """Parsing takes longer than reading a small array, and the files of a dataset share headers."""
    return npy.read_array_header_1_0(io.BytesIO(header))


def _read_array(
    file: IO[bytes], size: int, limits: Limits, spent: int, place: object
) -> NDArray[Any]:
    shape, fortran_order, dtype = read_header(file)
    if dtype.hasobject:
        raise PickledArrayError(
            "holds pickled Python objects. Save it as a plain array of numbers.",
            place=place,
        )
    # An empty axis or item must not hide a vast shape from the limit.
    extent = math.prod(max(length, 1) for length in shape) * max(dtype.itemsize, 1)
    needed = math.prod(shape) * dtype.itemsize
    if not 0 <= needed <= size - file.tell():
        raise EOFError(f"the shape {shape} needs {needed:,} bytes, which the file does not hold")
    check_limit(limits, "max_bytes", spent + extent, place)
    data = np.empty(needed, np.uint8)
    for start in range(0, needed, _CHUNK_BYTES):
        part = data[start : start + _CHUNK_BYTES]
        part.data[:] = file.read(len(part))
    array = np.ndarray(shape, dtype, data, order="F" if fortran_order else "C")
    return array.astype(dtype.newbyteorder("="), copy=False)


def finite_numbers(array: NDArray[Any], place: object) -> NDArray[Any]:
    """`array`, if float32 can hold all of it."""
    if array.dtype.kind not in "fiu":
        raise FormatError(
            f"has dtype {array.dtype}, but must hold real numbers. Convert it to float32.",
            place=place,
        )
    largest = np.finfo(np.float32).max / 4
    if array.size and not -largest < array.min() <= array.max() < largest:
        index = np.argwhere(~(np.abs(np.atleast_1d(array)) < largest))[0].tolist()
        where = f"frame {index[0]}, at {index}" if array.ndim > 1 else f"entry {index[0]}"
        raise FormatError(
            f"{where} is NaN, infinite or far too large. Drop or repair it, and save "
            "the file again.",
            place=place,
        )
    return array
