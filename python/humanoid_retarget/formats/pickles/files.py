"""The containers of pickled data: pickle's own, joblib's, PyTorch's two, and NumPy's .npy."""

import lzma
import zipfile
from collections.abc import Callable, Set
from pathlib import Path
from typing import IO, Any

from ...base.errors import FormatError, RetargetError
from ...base.files import check_contents, check_file
from ...base.limits import Limits, check_limit
from ..contents import NoMotionError
from ..numpy_files import DAMAGE, read_header
from .arrays import TORCH_MAGIC, Rebuilder
from .stream import DECOMPRESSORS, Budget, Stream, decompressed

_DAMAGE = (*DAMAGE, lzma.LZMAError, KeyError, AttributeError, MemoryError, DeprecationWarning)
_HEAD_BYTES = 64
_LZ4 = b"\x04\x22\x4d\x18"


def read_pickle(path: Path, limits: Limits, marks: Set[str]) -> Any:
    """Dictionaries with text keys, lists, arrays, numbers, text, and `Inert` for all else.

    Args:
        marks: Keys of which the wanted data has at least one. In a file that shows none, the
            tensors are left as zeros, so that weights cost little, and any fault is a
            NoMotionError.
    """
    budget = Budget(limits, path)

    def is_wanted() -> bool:
        return not budget.words.isdisjoint(marks)

    try:
        check_file(path)
        with open(path, "rb") as file:
            data = _read(file, budget, is_wanted)
        _check_depth(data, limits, path)
    except _DAMAGE as error:
        if isinstance(error, FileNotFoundError):
            raise
        kind = FormatError if is_wanted() else NoMotionError
        if isinstance(error, RetargetError):
            problem = str(error).removeprefix(f"{path}: ")
            raise kind(problem, place=path, keywords=error.keywords) from None
        raise kind(
            f"truncated, damaged or no pickle ({ascii(str(error))[1:-1][:100]}). "
            "Download or export it again.",
            place=path,
        ) from None
    return data


def _read(file: IO[bytes], budget: Budget, is_wanted: Callable[[], bool]) -> Any:
    head = file.read(8)
    file.seek(0)
    if head.startswith(b"PK"):
        return _read_torch_archive(file, budget, is_wanted)
    if not head.startswith((b"\x93NUMPY", *DECOMPRESSORS)):
        check_contents(file.read(_HEAD_BYTES), Path(str(budget.place)), ".pkl")
        file.seek(0)
    if head.startswith(_LZ4):
        raise FormatError("is compressed with LZ4. Save it with joblib.dump(..., compress=3).")
    if head.startswith(b"\x93NUMPY"):
        read_header(file)
    pickles = Rebuilder(Stream(decompressed(file, head), budget))
    data = pickles.next_pickle()
    is_torch = isinstance(data, int) and data == TORCH_MAGIC
    return pickles.old_torch_file(is_wanted) if is_torch else data


def _read_torch_archive(file: IO[bytes], budget: Budget, is_wanted: Callable[[], bool]) -> Any:
    with zipfile.ZipFile(file) as archive:
        entries = {entry.filename.partition("/")[2]: entry for entry in archive.infolist()}
        if "data.pkl" not in entries:
            raise FormatError("is a zip archive, but not PyTorch's. Unpack it, or name it .npz.")
        if any(entry.compress_type > zipfile.ZIP_DEFLATED for entry in entries.values()):
            raise FormatError("has an unusual compression. Save it again with torch.save.")
        if "byteorder" in entries and archive.open(entries["byteorder"]).read(3) == b"big":
            raise FormatError("is from a big-endian machine. Save it again with torch.save.")
        pickles = Rebuilder(Stream(archive.open(entries["data.pkl"]), budget))
        data = pickles.next_pickle()
        for key, storage in pickles.storages.items() if is_wanted() else ():
            storage.fill(Stream(archive.open(entries[f"data/{key}"]), budget))
        return data


def _check_depth(data: Any, limits: Limits, path: Path) -> None:
    seen: set[int] = set()
    level, depth = [data], 0
    while level := [
        *{id(x): x for x in level if isinstance(x, dict | list) and id(x) not in seen}.values()
    ]:
        check_limit(limits, "max_depth", depth := depth + 1, path)
        seen.update(map(id, level))
        level = [item for x in level for item in (x.values() if isinstance(x, dict) else x)]
