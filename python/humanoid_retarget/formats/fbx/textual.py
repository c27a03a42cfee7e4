"""ASCII FBX. A record is `Name: values`, and its children follow in braces."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...base.limits import Limits
from .document import Document, FbxRecord, Label, Value

# A string, a comment, a brace or a record's name. All between them is part of some values.
_MARK = re.compile(rb'"[^"]*"|;[^\n]*|[{}]|(?<![\w|-])([A-Za-z_][\w|-]*)[ \t]*:')
_VALUE = re.compile(rb'"([^"]*)"|([-+]?\d{1,20})(?![^\s,])|[^\s,]+')
_NUMBERS_IN_A_LINE = 64


class TextDocument(Document):
    """Of the comments, only those before the first record are kept: they name the format."""

    def __init__(self, place: Path, limits: Limits, data: bytes) -> None:
        super().__init__(place, limits)
        data = data if b"\n" in data else data.replace(b"\r", b"\n")
        self._opening = b""
        self.top.children = top = list[FbxRecord]()
        blocks, at = [top], 0
        record, parts = None, list[bytes]()  # the one whose values are being gathered
        for mark in _MARK.finditer(data + b"\n}"):
            text = mark[0]
            parts.append(data[at : mark.end() if text[:1] == b'"' else mark.start()])
            at = mark.end()
            if text[:1] in b'";':
                continue
            if record:
                record.encoded = b"".join(parts).strip()
            if not blocks or (text == b"{" and not record):
                raise self.damaged(f"a brace before byte {at:,} belongs to no record")
            if record and text == b"{":
                record.children = []
                blocks.append(record.children)
            elif text == b"}":
                blocks.pop()
            record, parts = FbxRecord(mark[1].decode()) if mark[1] else None, []
            if record:
                self._admit(len(blocks), at)
                if not top:
                    self._opening = data[: mark.start()]
                blocks[-1].append(record)
        if blocks:
            raise self.damaged("the text ends inside a record")

    def record(
        self, name: str, *values: Value, children: list[FbxRecord] | None = None
    ) -> FbxRecord:
        if values and isinstance(array := values[0], np.ndarray):
            spell = str if array.dtype.kind == "i" else "{:.9g}".format
            words = list(map(spell, array.tolist()))
            starts = range(0, len(words), _NUMBERS_IN_A_LINE)
            text = ",\n".join(",".join(words[at : at + _NUMBERS_IN_A_LINE]) for at in starts)
            return FbxRecord(name, b"*%d" % len(array), [FbxRecord("a", text.encode())])
        return FbxRecord(name, ", ".join(map(_spelt, values)).encode(), children)

    def values(self, record: FbxRecord) -> list[int | float | bytes]:
        """A number that is not whole stays text."""
        found = _VALUE.finditer(record.encoded)
        return [
            int(each[2]) if each[2] else each[each.lastindex or 0].replace(b"&quot;", b'"')
            for each in found
        ]

    def name_in(self, label: bytes) -> bytes:
        return label.split(b"::", 1)[-1]

    def pieces(self) -> Iterator[bytes]:
        yield self._opening
        yield from _lines(self.top.children or [], b"")


def _lines(records: list[FbxRecord], indent: bytes) -> Iterator[bytes]:
    for record in records:
        yield b"%s%s: %s" % (indent, record.name.encode(), record.encoded)
        if record.children is not None:
            yield b" {\n"
            yield from _lines(record.children, indent + b"\t")
            yield indent + b"}"
        yield b"\n"


def _spelt(value: Value) -> str:
    if isinstance(value, Label):
        value = f"{value.kind}::{value.name}"
    return '"{}"'.format(value.replace('"', "&quot;")) if isinstance(value, str) else str(value)
