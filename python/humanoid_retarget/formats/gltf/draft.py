"""A glTF document under construction: JSON, and one buffer that only grows."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.errors import FormatError
from ...base.files import replacing
from .accessors import COMPONENTS, WIDTHS
from .asset import BIN_CHUNK, CHUNK_HEADER, GLB_HEADER, GLB_MAGIC, JSON_CHUNK
from .entry import JsonObject

Json = dict[str, Any]
_COMPONENT_CODES = {np.dtype(dtype): code for code, dtype in COMPONENTS.items()}
_KINDS = {width: kind for kind, width in WIDTHS.items()}
_LARGEST_GLB = 2**32 - 1


class Draft:
    """Buffer 0 of `root` stands for the bytes that are added here."""

    def __init__(self, root: JsonObject) -> None:
        self.root = root
        self.other_chunks: list[tuple[bytes, bytes]] = []  # kind, data
        self._pieces: list[bytes] = []
        self._size = 0

    def append(self, collection: str, item: Json) -> int:
        items = self.root.data[collection] = self.root.array(collection)
        items.append(item)
        return len(items) - 1

    def add_bytes(self, data: bytes) -> int:
        """Returns their offset, which is a multiple of four."""
        offset, padding = self._size, bytes(-len(data) % 4)
        self._pieces += [data, padding]
        self._size += len(data) + len(padding)
        return offset

    def take_bytes(self) -> bytes:
        """All that was added; the buffer is then empty."""
        data, self._pieces, self._size = b"".join(self._pieces), [], 0
        return data

    def add_view(self, data: bytes, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": self.add_bytes(data), "byteLength": len(data)}
        return self.append("bufferViews", view | more)

    def add_accessor(self, rows: NDArray[Any], *, bounds: bool = False, **of_view: int) -> int:
        dtype = rows.dtype.newbyteorder("<")
        accessor = {
            "bufferView": self.add_view(rows.astype(dtype, copy=False).tobytes(), **of_view),
            "componentType": _COMPONENT_CODES[dtype],
            "count": len(rows),
            "type": _KINDS[rows.shape[1]],
        }
        if bounds:
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.append("accessors", accessor)

    def add_to_scene(self, node: int) -> None:
        if not self.root.array("scenes"):
            self.root.data["scene"] = self.append("scenes", {})
        shown = self.root.index("scene", "scenes") if "scene" in self.root else 0
        scene = self.root.item("scenes", shown)
        if node not in scene.array("nodes"):
            scene.data["nodes"] = [*scene.array("nodes"), node]

    def write_glb(self, path: Path) -> None:
        text = self._text({})
        chunks = [(JSON_CHUNK, [text, b" " * (-len(text) % 4)]), (BIN_CHUNK, self._pieces)]
        chunks += [(kind, [data, bytes(-len(data) % 4)]) for kind, data in self.other_chunks]
        sizes = [sum(map(len, pieces)) for _, pieces in chunks]
        total = GLB_HEADER.size + CHUNK_HEADER.size * len(chunks) + sum(sizes)
        if total > _LARGEST_GLB:
            raise FormatError(
                f"would take {total:,} bytes, but a GLB holds at most 4 GiB. "
                "Save fewer or shorter clips.",
                place=path,
            )
        with replacing(path) as file:
            file.write(GLB_HEADER.pack(GLB_MAGIC, 2, total))
            for (kind, pieces), size in zip(chunks, sizes, strict=True):
                file.write(CHUNK_HEADER.pack(size, kind))
                file.writelines(pieces)

    def write_gltf(self, path: Path) -> None:
        """With the buffer inside, so that it is one file, replaced in one step."""
        encoded = base64.b64encode(b"".join(self._pieces)).decode()
        with replacing(path) as file:
            file.write(self._text({"uri": f"data:application/octet-stream;base64,{encoded}"}))

    def _text(self, location: Json) -> bytes:
        first, *others = self.root.array("buffers")
        buffers = [first | {"byteLength": self._size} | location, *others]
        return json.dumps(self.root.data | {"buffers": buffers}, separators=(",", ":")).encode()
