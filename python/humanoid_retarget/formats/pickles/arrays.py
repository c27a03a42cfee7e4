"""Rebuilds the arrays of NumPy, joblib and PyTorch from their bytes, without those libraries."""

import io
import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .machine import Inert, Machine
from .stream import Budget, Stream

_TYPE_CODE = re.compile(r"[biufcSUVMm]\d{1,9}")
_MOST_AXES = 8
_BYTES_PER_REPEAT = 64
_STORAGE_TYPES = {
    **{"Double": "f8", "Float": "f4", "Half": "f2", "BFloat16": "u2", "Bool": "b1", "Byte": "u1"},
    **{"Long": "i8", "Int": "i4", "Short": "i2", "Char": "i1"},
    **{"ComplexFloat": "c8", "ComplexDouble": "c16"},
}
TORCH_MAGIC = 0x1950A86A20F9469CFC6C  # the first of the pickles in a file from before PyTorch 1.6


class Storage(NamedTuple):
    """The numbers under some tensors. They come after the pickle, and are zeros until then."""

    values: NDArray[Any]
    stored: np.dtype[Any]

    def fill(self, stream: Stream) -> None:
        read = np.frombuffer(stream.read(self.values.size * self.stored.itemsize), self.stored)
        is_bfloat = self.stored != self.values.dtype  # the upper half of a float32
        self.values[:] = (read.astype(np.uint32) << 16).view(np.float32) if is_bfloat else read


class Rebuilder:
    """Reads the pickles of one stream."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._budget = stream, stream.budget
        self.storages: dict[str, Storage] = {}

    def next_pickle(self) -> Any:
        return Machine(self._stream, self._call, self._build, self._storage).run()

    def old_torch_file(self, wanted: Callable[[], bool] = lambda: True) -> Any:
        """What follows TORCH_MAGIC: a version, facts of the system, the data and its storages."""
        _, _, data, keys = (self.next_pickle() for _ in range(4))
        for key in keys if wanted() else ():
            self._stream.read(8)  # its length, which is known
            self.storages[key].fill(self._stream)
        return data

    def _call(self, call: Inert) -> Any:
        package, function = call.name.partition(".")[0], call.name.rpartition(".")[2]
        match package, function, call.arguments:
            case "_codecs", "encode", [str(text), "latin1"]:  # bytes, under protocol 2
                return self._bytes(text)
            case "__builtin__" | "builtins", "bytes", []:
                return b""
            case "numpy", "_frombuffer", [data, np.dtype() as dtype, shape, "K", axes]:
                return self._array(data, dtype, shape, False).transpose(axes)
            case "numpy", "_frombuffer", [data, np.dtype() as dtype, shape, order, *_]:
                return self._array(data, dtype, shape, order == "F")
            case "numpy", "scalar", [np.dtype() as dtype, data] if dtype.kind in "biufSU":
                scalar = self._array(data, dtype, [], False)
                is_text = dtype.kind == "U"
                return scalar.tobytes().decode("utf-32").rstrip("\0") if is_text else scalar.item()
            case "torch", "_rebuild_tensor" | "_rebuild_tensor_v2", [Storage() as storage, *view]:
                return self._tensor(storage.values, *view[:3])
            case "torch", "_rebuild_parameter", [tensor, *_]:
                return tensor
            case "torch", "_load_from_bytes", [bytes(data)]:  # a storage in an ordinary pickle
                inner = Rebuilder(Stream(io.BytesIO(data), self._budget))
                inner.next_pickle()
                return inner.old_torch_file()
        return call

    def _build(self, target: Inert, state: Any) -> Any:
        package, function = target.name.partition(".")[0], target.name.rpartition(".")[2]
        match package, function, target.arguments, state:
            case "numpy", "dtype", ["O4" | "O8", *_], _:
                return np.dtype(object)
            case "numpy", "dtype", [str(code), *_], [_, "<" | ">" | "|" | "=" as order, *_]:
                return np.dtype(order + code) if _TYPE_CODE.fullmatch(code) else None
            case "numpy", "_reconstruct", _, [_, shape, np.dtype() as dtype, is_fortran, data]:
                if isinstance(data, list):  # of objects
                    return data if shape else data[0]
                return self._array(data, dtype, shape, is_fortran is True)
            case _, "NumpyArrayWrapper", _, {"dtype": np.dtype() as dtype, "shape": shape}:
                if dtype.hasobject:
                    return self.next_pickle()
                if state.get("numpy_array_alignment_bytes"):
                    self._stream.read(self._stream.read(1)[0])
                data = self._stream.read(_count(shape) * dtype.itemsize)
                return self._array(data, dtype, shape, state["order"] == "F")
        return None

    def _bytes(self, text: str) -> bytes:
        self._budget.spend(len(text))
        return text.encode("latin-1")

    def _array(self, data: Any, dtype: np.dtype[Any], shape: Any, is_fortran: bool) -> NDArray[Any]:
        data = self._bytes(data) if isinstance(data, str) else data  # Python 2 wrote text
        if not isinstance(data, bytes | bytearray):
            raise TypeError("an array has no bytes")
        self._budget.check(_extent(shape) * dtype.itemsize)
        array = np.frombuffer(data, dtype).reshape(shape, order="F" if is_fortran else "C")
        self._budget.spend(0 if dtype.isnative else array.nbytes)
        return array.astype(dtype.newbyteorder("="), copy=False)

    def _storage(self, identity: Any) -> Any:
        match identity:
            case ["storage", Inert() as kind, str(key), _, int(count), *_]:
                name = kind.name.rpartition(".")[2].removesuffix("Storage")
                if key not in self.storages and name in _STORAGE_TYPES:
                    stored = np.dtype(_STORAGE_TYPES[name])
                    dtype = np.dtype("f4") if name == "BFloat16" else stored
                    self._budget.reserve(_count([count]) * dtype.itemsize)
                    self.storages[key] = Storage(np.zeros(count, dtype), stored)
                return self.storages.get(key, kind)
        return Inert("object")

    def _tensor(self, values: NDArray[Any], offset: int, shape: Any, strides: Any) -> NDArray[Any]:
        # A stride of zero repeats numbers, which costs nothing here but much in any reader.
        self._budget.spend(max(_extent(shape) - len(values), 0) * _BYTES_PER_REPEAT)
        _count([offset])
        _count(strides)
        steps = zip(shape, strides, strict=True)
        if not all(shape):
            return np.zeros(shape, values.dtype)
        if offset + sum((length - 1) * stride for length, stride in steps) >= len(values):
            raise ValueError("a tensor reaches beyond its storage")
        in_bytes = [stride * values.itemsize for stride in strides]
        return np.ndarray(shape, values.dtype, values, offset * values.itemsize, in_bytes)


def _count(shape: Any) -> int:
    is_short = isinstance(shape, list) and len(shape) <= _MOST_AXES
    if not is_short or not all(type(length) is int and 0 <= length < 1 << 63 for length in shape):
        raise ValueError("an array has an impossible shape")
    return int(math.prod(shape))


def _extent(shape: Any) -> int:
    """An empty axis must not hide a vast shape from the limit."""
    return _count(shape) or int(math.prod(filter(None, shape)))


class Arrays:
    """Gives pickled values as arrays. Lists may share their items, so each is measured first."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._made: dict[int, tuple[object, NDArray[Any]]] = {}  # the value keeps its id taken

    def __call__(self, value: object) -> NDArray[Any]:
        if isinstance(value, np.ndarray):
            return value
        if id(value) not in self._made:
            self._made[id(value)] = value, self._convert(value)
        return self._made[id(value)][1]

    def _convert(self, value: object) -> NDArray[Any]:
        shape: list[int] = []
        first = value
        while isinstance(first, list) and first and len(shape) < _MOST_AXES:
            shape, first = [*shape, len(first)], first[0]
        if shape in ([], [1]) and isinstance(first, str | bytes):
            return np.asarray(first)
        if isinstance(first, np.ndarray | int | float):
            self._budget.reserve(8 * math.prod(shape) * max(np.size(first), 1))
            with suppress(ValueError, TypeError, OverflowError):
                return np.array(value, np.float64)
        return np.array(None)
