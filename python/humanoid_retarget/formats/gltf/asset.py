"""Opens a .gltf or a GLB container: its JSON, and its buffers without reading them."""

import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...base.errors import FormatError
from ...base.files import check_file
from ...base.text import decode
from ...model.origins import GltfOrigin
from .entry import JsonObject
from .storage import Bytes, DataUri, FileRange, Storage, companion_file, is_data_uri

GLB_MAGIC, JSON_CHUNK, BIN_CHUNK = b"glTF", b"JSON", b"BIN\0"
GLB_HEADER = struct.Struct("<4sII")  # magic, version, length
CHUNK_HEADER = struct.Struct("<I4s")  # length, kind
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_FETCH_AGAIN = "Download or export it again."
_MOST_CHUNKS = 64

Chunk = tuple[bytes, FileRange]


class Asset:
    def __init__(self, path: Path) -> None:
        self.path = path
        whole = FileRange(path, 0, path.stat().st_size)
        chunks = _glb_chunks(whole) if _is_glb(whole) else [(JSON_CHUNK, whole)]
        self.root = _parse(chunks[0][1])
        has_binary = len(chunks) > 1 and chunks[1][0] == BIN_CHUNK
        self._binary = chunks[1][1] if has_binary else None
        self.other_chunks = chunks[1 + has_binary :]
        # None stands for a buffer that only compressed views fill.
        self.buffers = [self._open(*each) for each in enumerate(self.root.items("buffers"))]

    def read(self, view: JsonObject, offset: int, size: int, mapped: bool = False) -> Bytes:
        """Some bytes of a buffer view, or of the compressed range that replaces one."""
        storage = self.buffers[view.index("buffer", "buffers")]
        if storage is None:
            raise view.error("lies in a buffer that holds no data")
        if mapped and isinstance(storage, FileRange):
            return storage.mapped(self.view_start(view) + offset, size)
        return storage.read(self.view_start(view) + offset, size)

    def view_start(self, view: JsonObject) -> int:
        start, size = view.integer("byteOffset", 0), view.integer("byteLength")
        if start + size > (room := view.follow("buffer", "buffers").integer("byteLength")):
            raise view.error(
                f"is out of range: it ends at byte {start + size:,} of a buffer of {room:,}"
            )
        return start

    def _open(self, index: int, buffer: JsonObject) -> Storage | None:
        storage: Storage | None
        if "uri" in buffer and is_data_uri(buffer.text("uri")):
            storage = DataUri(buffer)
        elif "uri" in buffer:
            storage = companion_file(buffer, self.path)
            if storage is None:
                raise buffer.error(
                    f"needs the file {buffer.text('uri')[:200]!r}, which is missing",
                    f"Put it in {self.path.absolute().parent}.",
                )
            check_file(storage.path)
        elif index == 0 and self._binary:
            storage = self._binary
        elif any(name in self.root.array("extensionsUsed") for name in MESHOPT):
            return None
        else:
            raise buffer.error("has neither a URI nor a binary chunk", _FETCH_AGAIN)
        if storage.size < (size := buffer.integer("byteLength")):
            name = f" ({storage.path.name})" if isinstance(storage, FileRange) else ""
            raise buffer.error(
                f"is truncated{name}: it has {storage.size:,} of {size:,} bytes", _FETCH_AGAIN
            )
        return storage


def companions(origin: GltfOrigin) -> Iterator[Path]:
    """The buffers and textures beside a character."""
    with suppress(OSError, FormatError):  # a format that needs the character will say so
        asset = Asset(origin.path)
        for entry in (*asset.root.items("buffers"), *asset.root.items("images")):
            if ":" not in entry.text("uri", ":") and (file := companion_file(entry, asset.path)):
                yield file.path


def _is_glb(whole: FileRange) -> bool:
    return GLB_MAGIC.startswith(whole.read(0, min(whole.size, len(GLB_MAGIC))))


def _glb_chunks(whole: FileRange) -> list[Chunk]:
    def require(end: int, size: int) -> None:
        if end > size:
            raise FormatError(
                f"is truncated: it has {size:,} bytes, but needs {end:,}. " + _FETCH_AGAIN,
                place=whole.path,
            )

    require(GLB_HEADER.size, whole.size)
    _, version, size = GLB_HEADER.unpack(whole.read(0, GLB_HEADER.size))
    if version != 2:
        raise FormatError(f"is GLB version {version}. Export it as glTF 2.0.", place=whole.path)
    require(size, whole.size)
    chunks: list[Chunk] = []
    offset = GLB_HEADER.size
    while offset + CHUNK_HEADER.size <= size and len(chunks) < _MOST_CHUNKS:
        length, kind = CHUNK_HEADER.unpack(whole.read(offset, CHUNK_HEADER.size))
        offset += CHUNK_HEADER.size + length
        require(offset, whole.size)
        chunks.append((kind, FileRange(whole.path, offset - length, length)))
    if not chunks or chunks[0][0] != JSON_CHUNK:
        raise FormatError(f"does not begin with a JSON chunk. {_FETCH_AGAIN}", place=whole.path)
    return chunks


def _parse(text: FileRange) -> JsonObject:
    source = decode(text.read(0, text.size).rstrip(b"\0"), text.path).text
    try:
        data = json.loads(source, strict=False)
    except (ValueError, RecursionError) as error:
        began = source[:64].lstrip().startswith("{")
        cause = f"its JSON is truncated or damaged ({error})" if began else "is not glTF or GLB"
        raise FormatError(f"{cause}. {_FETCH_AGAIN}", place=text.path) from None
    root = JsonObject(data, str(text.path))
    if "asset" not in root:
        raise root.error("has no asset, so it is not glTF", "Check the file's suffix.")
    version = str(root.child("asset").data.get("version", "2.0"))
    if version.partition(".")[0] != "2":
        raise root.error(f"is glTF version {version[:20]}", "Export it as glTF 2.0.")
    return root
