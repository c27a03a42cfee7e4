"""Writes uncompressed .npz archives. Unlike numpy.savez, it can reuse members that many files
share, and copies no array. Equal arrays give equal bytes. Every archive is Zip64, so that
large ones take no other path."""

import struct
import zlib
from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import backend

_ZIP64_VERSION = 45
_FIRST_DAY = 0x21  # 1980-01-01, the earliest date that a zip file can hold
_SEE_ZIP64 = 0xFFFFFFFF  # stands in for a size or an offset that is in the extra field
_NPY_MAGIC = b"\x93NUMPY\x01\x00"
_NPY_ALIGNMENT = 64


class Member(NamedTuple):
    head: bytes  # the zip's local header, and the .npy's
    data: bytes | memoryview
    listing: bytes  # its entry in the directory, but for the offset that ends it


def member(key: str, array: NDArray[Any]) -> Member:
    name, header = f"{key}.npy".encode(), _npy_header(array)
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    length, crc = len(header) + len(data), crc32(data, zlib.crc32(header))
    facts = (_ZIP64_VERSION, 0, 0, 0, _FIRST_DAY, crc, _SEE_ZIP64, _SEE_ZIP64, len(name))
    local = struct.pack("<4s5H3I2H", b"PK\3\4", *facts, 20)
    central = struct.pack(
        "<4s6H3I5H2I", b"PK\1\2", _ZIP64_VERSION, *facts, 28, 0, 0, 0, 0, _SEE_ZIP64
    )
    return Member(
        local + name + struct.pack("<2H2Q", 1, 16, length, length) + header,
        data,
        central + name + struct.pack("<2H2Q", 1, 24, length, length),
    )


def write_archive(file: BinaryIO, members: Sequence[Member]) -> None:
    size, directory = 0, b""
    for head, data, listing in members:
        file.write(head)
        file.write(data)
        directory += listing + size.to_bytes(8, "little")
        size += len(head) + len(data)
    totals = (len(members), len(members), len(directory))
    versions = (_ZIP64_VERSION, _ZIP64_VERSION)
    file.write(
        directory
        + struct.pack("<4sQ2H2I4Q", b"PK\6\6", 44, *versions, 0, 0, *totals, size)
        + struct.pack("<4sIQI", b"PK\6\7", 0, size + len(directory), 1)
        + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, *totals, min(size, _SEE_ZIP64), 0)
    )


def crc32(data: memoryview, crc: int) -> int:
    """The same as zlib.crc32."""
    folded, used = _core.fold_crc32(data, crc, backend.active)
    return zlib.crc32(data[used:], zlib.crc32(folded, 0xFFFFFFFF) if used else crc)


def _npy_header(array: NDArray[Any]) -> bytes:
    text = f"{{'descr': '{array.dtype.str}', 'fortran_order': False, 'shape': {array.shape}, }}"
    text += " " * (-(len(_NPY_MAGIC) + 2 + len(text) + 1) % _NPY_ALIGNMENT) + "\n"
    return _NPY_MAGIC + struct.pack("<H", len(text)) + text.encode()
