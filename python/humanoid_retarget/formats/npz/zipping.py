"""Writes uncompressed .npz archives. Unlike numpy.savez, it can reuse members that many files
share, and copies no array. Equal arrays give equal bytes."""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ... import _core, backend

_ZIP64_VERSION = 45
_FIRST_DAY = 0x21  # 1980-01-01, the earliest date that a zip file can hold
_SEE_ZIP64 = 0xFFFFFFFF  # stands in for a size or an offset that is in the extra field
_NPY_MAGIC = b"\x93NUMPY\x01\x00"
_NPY_ALIGNMENT = 64


@dataclass(frozen=True)
class Members:
    """The start of an archive."""

    parts: tuple[bytes | memoryview, ...] = ()
    size: int = 0
    directory: bytes = b""
    count: int = 0

    def extended(self, arrays: Iterable[tuple[str, NDArray[Any]]]) -> "Members":
        parts, size, directory, count = list(self.parts), self.size, self.directory, self.count
        for key, array in arrays:
            name, header = f"{key}.npy".encode(), _npy_header(array)
            data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            length, crc = len(header) + len(data), crc32(data, zlib.crc32(header))
            facts = (_ZIP64_VERSION, 0, 0, 0, _FIRST_DAY, crc, _SEE_ZIP64, _SEE_ZIP64, len(name))
            common = struct.pack("<5H3IH", *facts)
            local = b"PK\3\4" + common + struct.pack("<H", 20) + name
            local += struct.pack("<2H2Q", 1, 16, length, length)
            directory += b"PK\1\2" + struct.pack("<H", _ZIP64_VERSION) + common
            directory += struct.pack("<4H2I", 28, 0, 0, 0, 0, _SEE_ZIP64) + name
            directory += struct.pack("<2H3Q", 1, 24, length, length, size)
            parts += [local + header, data]
            size, count = size + len(local) + length, count + 1
        return Members(tuple(parts), size, directory, count)

    def joined(self) -> "Members":
        return Members((b"".join(self.parts),), self.size, self.directory, self.count)

    def write(self, file: BinaryIO) -> None:
        totals = (self.count, self.count, len(self.directory))
        end = struct.pack("<4sQ2H2I", b"PK\6\6", 44, _ZIP64_VERSION, _ZIP64_VERSION, 0, 0)
        end += struct.pack("<4Q", *totals, self.size)
        end += struct.pack("<4sIQI", b"PK\6\7", 0, self.size + len(self.directory), 1)
        end += struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, *totals, min(self.size, _SEE_ZIP64), 0)
        file.writelines([*self.parts, self.directory + end])


def crc32(data: memoryview, crc: int) -> int:
    """The same as zlib.crc32."""
    folded, used = _core.fold_crc32(data, crc, backend.active)
    return zlib.crc32(data[used:], zlib.crc32(folded, 0xFFFFFFFF) if used else crc)


def _npy_header(array: NDArray[Any]) -> bytes:
    text = f"{{'descr': '{array.dtype.str}', 'fortran_order': False, 'shape': {array.shape}, }}"
    text += " " * (-(len(_NPY_MAGIC) + 2 + len(text) + 1) % _NPY_ALIGNMENT) + "\n"
    return _NPY_MAGIC + struct.pack("<H", len(text)) + text.encode()
