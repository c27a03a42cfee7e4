"""Which module reads and writes which files. Modules are imported on first use."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..errors import FormatError, suggest
from .contents import Contents
from .options import LoadOptions, SaveOptions

if TYPE_CHECKING:
    from ..clip import Clip

Reader = Callable[[Path, LoadOptions], Contents]
Writer = Callable[[Sequence["Clip"], Path, SaveOptions], None]


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    reader: str | None  # "module:function", within this package
    writer: str | None = None
    holds_several_clips: bool = False


# The first entry with a suffix is that suffix's format.
FORMATS = (
    Format("bvh", (".bvh",), "bvh.reader:read", "bvh.writer:write"),
    Format("npz", (".npz",), "npz:read", "npz:write"),
    Format("glb", (".glb",), "gltf.reader:read", "gltf.writer:write_glb", True),
    Format("gltf", (".gltf",), "gltf.reader:read", "gltf.writer:write_gltf", True),
    Format("vrm", (".vrm",), "gltf.reader:read", "gltf.writer:write_glb", True),
    Format("vrma", (".vrma",), "gltf.reader:read"),
    Format("fbx", (".fbx",), "fbx.reader:read"),
    Format("amc", (".amc",), "acclaim:read_motion"),
    Format("asf", (".asf",), "acclaim:read_skeleton"),
    Format("amass", (".npz",), "smpl.amass:read", "smpl.amass:write"),
    Format("smpl", (".smpl",), "smpl.codec:read", "smpl.codec:write"),
    Format("humanml3d", (".npy",), "humanml3d.reader:read", "humanml3d.writer:write"),
)
WRITABLE = {entry.name: entry for entry in FORMATS if entry.writer}
BY_SUFFIX = {suffix: entry for entry in reversed(FORMATS) for suffix in entry.suffixes}


def _resolve(name: str | None) -> Any:
    module, _, function = str(name).partition(":")
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)


def reader_for(path: Path) -> Reader:
    entry = BY_SUFFIX.get(path.suffix.lower())
    if entry is None:
        raise FormatError(
            f"{path}: the suffix {path.suffix!r} names no known format. "
            + suggest(path.suffix, sorted(BY_SUFFIX))
        )
    return cast(Reader, _resolve(entry.reader))


def output_format(path: Path, name: str | None) -> Format:
    """The format that `name`, or else the path's suffix, asks to be written."""
    wanted = (path.suffix if name is None else name).lower().lstrip(".")
    entry = WRITABLE.get(wanted) or BY_SUFFIX.get(f".{wanted}")
    if entry is None:
        raise FormatError(f"{path}: unknown output format {wanted!r}. {suggest(wanted, WRITABLE)}")
    if entry.writer is None:
        raise FormatError(
            f"{path}: {entry.name.upper()} can be read, but not written. Save as .glb or .bvh, "
            f"which Blender and most engines import. The output formats are: {', '.join(WRITABLE)}."
        )
    return entry


def writer_for(entry: Format) -> Writer:
    return cast(Writer, _resolve(entry.writer))
