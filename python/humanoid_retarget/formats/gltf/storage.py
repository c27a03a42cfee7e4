"""Where a glTF file's bytes are: in a range of a file, or in a data URI."""

import base64
import mmap
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from ...base.errors import FormatError
from .entry import JsonObject

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_LEAST_MAPPED_BYTES = 1 << 20

Bytes = bytes | memoryview


@dataclass(frozen=True)
class FileRange:
    path: Path
    start: int
    size: int

    def read(self, offset: int, size: int) -> bytes:
        try:
            with open(self.path, "rb") as file:
                file.seek(self.start + offset)
                data = file.read(size)
        except OSError as error:
            raise FormatError(f"cannot be read: {error.strerror}.", place=self.path) from None
        if len(data) < size:
            raise FormatError("was truncated while it was read. Load it again.", place=self.path)
        return data

    def mapped(self, offset: int, size: int) -> Bytes:
        """As `read`, for a caller that looks at few of the bytes."""
        if size >= _LEAST_MAPPED_BYTES:
            with suppress(OSError, ValueError), open(self.path, "rb") as file:
                end = self.start + offset + size
                return memoryview(mmap.mmap(file.fileno(), end, access=mmap.ACCESS_READ))[-size:]
        return self.read(offset, size)


class DataUri:
    """Decodes only the part that is asked for."""

    def __init__(self, owner: JsonObject) -> None:
        self._owner, self._text = owner, owner.text("uri")
        self._start = self._text.find(",") + 1
        if not self._start:
            raise owner.error("has a data URI without a comma")
        encoded = self._text.endswith(";base64,", 0, self._start)
        if not encoded or "%" in self._text or "\n" in self._text:
            plain = unquote_to_bytes(self._text[self._start :].encode(errors="replace"))
            tidy = b"".join(plain.split()) if encoded else base64.b64encode(plain)
            self._text, self._start = tidy.decode("latin-1"), 0
        self.size = (len(self._text) - self._start - self._text[-2:].count("=")) * 3 // 4

    def read(self, offset: int, size: int) -> bytes:
        first, last = offset // 3 * 4, -(-(offset + size) // 3) * 4
        text = self._text[self._start + first : self._start + last]
        try:
            data = base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
        except ValueError:
            data = b""
        if len(data) < offset % 3 + size:
            raise self._owner.error("has a data URI that is not valid base64")
        return data[offset % 3 :][:size]


Storage = FileRange | DataUri


def is_data_uri(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def companion_file(owner: JsonObject, asset: Path) -> FileRange | None:
    """The file that `owner`'s URI names; None if it is missing."""
    uri = owner.text("uri")
    # Caches link an asset and its buffers alike into one store, so that folder counts too.
    folders = (os.path.realpath(asset.parent), Path(os.path.realpath(asset)).parent)
    # Not every exporter escapes a per cent sign, or uses forward slashes.
    for name in dict.fromkeys((unquote(uri), uri, unquote(uri).replace("\\", "/"))):
        try:
            path = Path(os.path.realpath(asset.parent / name))
            inside = any(path.is_relative_to(folder) for folder in folders)
            if _SCHEME.match(uri) or not inside:
                break
            if path.is_file():
                return FileRange(path, 0, path.stat().st_size)
        except (OSError, ValueError):
            continue
    else:
        return None
    raise owner.error(
        f"has the URI {uri[:200]!r}, which is outside the asset's folder",
        "Move that file beside the asset and correct the URI, or export a .glb.",
    )
