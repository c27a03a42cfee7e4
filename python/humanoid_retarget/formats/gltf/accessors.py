"""Decodes accessors, touching only their own bytes."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Float32s
from ...base.errors import import_extra
from ...base.limits import Limits, check_limit
from .asset import MESHOPT, Asset
from .entry import JsonObject
from .storage import Bytes

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MESHOPT_FILTERS = ("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR")
_GOLDEN_RATIO = 0.6180339887


class Accessors:
    """Reads the accessors of one take or skin; together they stay within the limit on bytes."""

    def __init__(self, asset: Asset, limits: Limits) -> None:
        self._asset, self._limits = asset, limits
        self._decoded_bytes = 0
        self._decompressed: dict[str, bytes] = {}

    def floats(self, accessor: JsonObject, kind: str, most: int | None = None) -> Float32s:
        """(count, width) values of an accessor that must be of type `kind`.

        With `most`, only so many rows, which are the same for accessors of the same count.
        """
        width = WIDTHS[accessor.choice("type", (kind,))]
        count, dtype = accessor.integer("count", least=1), _component(accessor)
        self._refuse_unknown_encoding(accessor)
        if "bufferView" in accessor:
            values = self._rows(accessor, dtype, count, width, mapped=most is not None)
        else:
            self._spend(count * width * 4, accessor)
            values = np.zeros((count, width), dtype)
        if "sparse" in accessor:
            values = self._with_sparse(values, accessor.child("sparse"))
        if most is not None and most < count:
            whole_rows = values.view(f"V{width * values.itemsize}")[:, 0]  # are copied much faster
            values = whole_rows[_spread(most, count)].view(values.dtype).reshape(most, width)
        if dtype.kind != "f" and accessor.data.get("normalized"):
            values = np.maximum(values / np.float32(np.iinfo(dtype).max), -1)
        return np.ascontiguousarray(values, np.float32)

    def _with_sparse(self, dense: NDArray[Any], sparse: JsonObject) -> NDArray[Any]:
        count, indices = sparse.integer("count", least=1), sparse.child("indices")
        if (dtype := _component(indices)).kind != "u":
            raise indices.error("must be unsigned integers")
        rows = self._rows(indices, dtype, count, 1)[:, 0]
        if rows.max() >= len(dense):
            raise indices.error(f"is out of range: it names element {rows.max()} of {len(dense)}")
        values = dense.copy()
        values[rows] = self._rows(sparse.child("values"), dense.dtype, count, dense.shape[1])
        return values

    def _rows(
        self, owner: JsonObject, dtype: np.dtype[Any], count: int, width: int, mapped: bool = False
    ) -> NDArray[Any]:
        view = owner.follow("bufferView", "bufferViews")
        self._refuse_unknown_encoding(view)
        row_bytes = dtype.itemsize * width
        stride = view.integer("byteStride", 0) or row_bytes
        if stride < row_bytes:
            raise view.error(f"has byteStride {stride}, but an element takes {row_bytes} bytes")
        offset, size = owner.integer("byteOffset", 0), stride * (count - 1) + row_bytes
        if offset + size > (room := view.integer("byteLength")):
            raise owner.error(
                f"is out of range: it ends at byte {offset + size:,} of {view.path}, "
                f"which has {room:,}"
            )
        data: Bytes
        packed = view.extension(*MESHOPT)
        if packed and self._asset.buffers[view.index("buffer", "buffers")] is None:
            data = self._decompress(view, packed)[offset : offset + size]
            self._spend(count * width * 4, owner)
        else:
            self._asset.view_start(view)
            self._spend(max(size, count * width * 4), owner)
            data = self._asset.read(view, offset, size, mapped)
        return np.ndarray((count, width), dtype, data, strides=(stride, dtype.itemsize))

    def _decompress(self, view: JsonObject, packed: JsonObject) -> bytes:
        if view.path not in self._decompressed:
            count, stride = packed.integer("count", least=1), packed.integer("byteStride", least=1)
            if count * stride != view.integer("byteLength"):
                raise packed.error("does not decode to the byteLength of its view")
            self._spend(count * stride, packed)
            mode = packed.choice("mode", ("ATTRIBUTES", "INDICES"))
            method = packed.choice("filter", _MESHOPT_FILTERS, "NONE")
            data = self._asset.read(packed, 0, packed.integer("byteLength"))
            purpose = f"{view.label}: reading meshopt-compressed animation or skin data"
            meshopt = import_extra("meshopt", "meshopt", purpose)
            try:
                rows = meshopt.decode_gltf_buffer(data, count, stride, mode, method)
            except (ValueError, RuntimeError) as error:
                raise packed.error(f"cannot be decompressed ({error})") from None
            self._decompressed[view.path] = rows.tobytes()
        return self._decompressed[view.path]

    def _spend(self, size: int, owner: JsonObject) -> None:
        self._decoded_bytes += size
        check_limit(self._limits, "max_bytes", self._decoded_bytes, owner.place)

    def _refuse_unknown_encoding(self, entry: JsonObject) -> None:
        """A required extension matters only where it sits on the data that we read."""
        for name in entry.child("extensions").data if "extensions" in entry else ():
            if name not in MESHOPT and name in entry.top.array("extensionsRequired"):
                raise entry.error(
                    f"needs the extension {name}, which is not supported",
                    "Export the file without it.",
                )


@functools.lru_cache(1)
def _spread(most: int, count: int) -> NDArray[np.intp]:
    """Irregular steps, because vertices often come in rings of equal length."""
    steps = np.arange(most)
    jitter = steps * _GOLDEN_RATIO
    return np.asarray((steps + jitter - np.floor(jitter)) * (count / most), np.intp)


def _component(owner: JsonObject) -> np.dtype[Any]:
    if (code := owner.integer("componentType")) not in COMPONENTS:
        raise owner.error(f"has the unknown componentType {code}")
    return np.dtype(COMPONENTS[code])
