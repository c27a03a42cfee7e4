"""Binary FBX. A record is its end offset, its values and its children, closed by an empty one."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...base.errors import FormatError
from ...base.limits import Limits
from .document import Document, FbxRecord, Label, Long, Value

MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
# Autodesk's reader checks a file's id and its footer against its time. These three belong together.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_LAST_BYTES = bytes(120) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_FIRST_RECORD = len(MAGIC) + 4
_WIDE_FROM_VERSION = 7500
_NUMBERS = {b"C": "<B", b"Y": "<h", b"I": "<i", b"L": "<q", b"F": "<f", b"D": "<d"}
_ARRAYS = {"int32": b"i", "int64": b"l", "float32": b"f"}
_SHORTEST_COMPRESSED = 128  # bytes


class BinaryDocument(Document):
    def __init__(self, place: Path, limits: Limits, version: int, data: bytes = b"") -> None:
        """Without `data`, it is empty."""
        super().__init__(place, limits)
        self._version, self._footer_id = version, _FOOTER_ID
        self._head = struct.Struct("<QQQB" if version >= _WIDE_FROM_VERSION else "<IIIB")
        if data:
            self.top.children, end = self._parse(data, _FIRST_RECORD, len(data), 1)
            self._footer_id = data[end : end + len(_FOOTER_ID)].ljust(len(_FOOTER_ID), b"\0")

    def _parse(self, data: bytes, at: int, stop: int, depth: int) -> tuple[list[FbxRecord], int]:
        records: list[FbxRecord] = []
        while at < stop:
            if at + self._head.size > stop:
                raise self.damaged(f"the record at byte {at:,} is cut short")
            end, count, size, name_size = self._head.unpack_from(data, at)
            name = at + self._head.size
            if end == 0:
                return records, name
            self._admit(depth, at)
            values, block = name + name_size, name + name_size + size
            if not block <= end <= stop:
                raise self.damaged(f"the record at byte {at:,} claims more than there is")
            children = self._parse(data, block, end, depth + 1)[0] if block < end else None
            records.append(
                FbxRecord(data[name:values].decode("latin-1"), data[values:block], children, count)
            )
            at = end
        return records, at

    def record(
        self, name: str, *values: Value, children: list[FbxRecord] | None = None
    ) -> FbxRecord:
        return FbxRecord(name, b"".join(map(_encoded, values)), children, len(values))

    def values(self, record: FbxRecord) -> list[int | float | bytes]:
        data, at = record.encoded, 0
        found: list[int | float | bytes] = []
        try:
            while (code := data[at : at + 1]) in _NUMBERS or code == b"S":
                layout = _NUMBERS.get(code, "<I")
                (number,) = struct.unpack_from(layout, data, at + 1)
                at += 1 + struct.calcsize(layout)
                found.append(data[at : (at := at + number)] if code == b"S" else number)
        except struct.error:
            raise self.damaged(f"a value of {record.name!r} is cut short") from None
        return found

    def name_in(self, label: bytes) -> bytes:
        return label.partition(b"\0\1")[0]

    def pieces(self) -> Iterator[bytes]:
        version = struct.pack("<I", self._version)
        pieces = [MAGIC, version]
        try:
            end = self._write(self.top.children or [], _FIRST_RECORD, pieces)
        except struct.error:
            raise FormatError(
                f"an FBX file of version {self._version} holds at most 4 GiB. "
                "Save fewer or shorter clips.",
                place=self._place,
            ) from None
        padding = 16 - end % 16 + 4
        return iter([*pieces, self._footer_id, bytes(padding), version, _LAST_BYTES])

    def _write(self, records: list[FbxRecord], at: int, pieces: list[bytes]) -> int:
        """Appends a block that starts at this offset, and gives its end."""
        for record in records:
            name, head = record.name.encode("latin-1"), len(pieces)
            pieces += [b"", name, record.encoded]
            at += self._head.size + len(name) + len(record.encoded)
            if record.children is not None:
                at = self._write(record.children, at, pieces)
            pieces[head] = self._head.pack(at, record.count, len(record.encoded), len(name))
        pieces.append(bytes(self._head.size))
        return at + self._head.size


def _encoded(value: Value) -> bytes:
    if isinstance(value, Label):
        value = f"{value.name}\0\1{value.kind}"
    if isinstance(value, str | bytes):
        code, data = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
        return code + struct.pack("<I", len(data)) + data
    if isinstance(value, np.ndarray):
        data = value.astype(value.dtype.newbyteorder("<")).tobytes()
        compressed = len(data) >= _SHORTEST_COMPRESSED
        data = zlib.compress(data, 1) if compressed else data
        head = struct.pack("<III", len(value), compressed, len(data))
        return _ARRAYS[value.dtype.name] + head + data
    code = b"L" if isinstance(value, Long) else b"I" if isinstance(value, int) else b"D"
    return code + struct.pack(_NUMBERS[code], value)
