"""Which module reads and writes which files. Modules are imported on first use."""

import importlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..base.errors import FormatError, suggest, warn
from ..base.files import check_file
from .contents import Contents
from .options import LoadOptions, SaveOptions

if TYPE_CHECKING:
    from ..model.clip import Clip

Reader = Callable[[Path, LoadOptions], Contents]
Writer = Callable[[Sequence["Clip"], Path, SaveOptions], None]


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    reader: str | None  # "module:function", within this package
    writer: str | None = None
    holds_several_clips: bool = False
    keywords: tuple[str, ...] = ()  # of loading or saving, that only some formats take
    checks_its_file: bool = False  # on the bytes that it reads anyway


_BVH = ("root_positions", "joint_positions", "encoding")
_SMPL = ("body_model",)


# The first entry with a suffix is that suffix's format.
FORMATS = (
    Format(
        "bvh", (".bvh",), "bvh.reader:read", "bvh.writer:write", keywords=_BVH, checks_its_file=True
    ),
    Format("npz", (".npz",), "npz.reader:read", "npz.writer:write", keywords=_SMPL),
    Format("glb", (".glb",), "gltf.reader:read", "gltf.writer:write_glb", True),
    Format("gltf", (".gltf",), "gltf.reader:read", "gltf.writer:write_gltf", True),
    Format("vrm", (".vrm",), "gltf.reader:read", "gltf.writer:write_vrm", True),
    Format("vrma", (".vrma",), "gltf.reader:read"),
    Format("fbx", (".fbx",), "fbx.reader:read"),
    Format(
        "amc",
        (".amc",),
        "acclaim.amc:read",
        keywords=("skeleton", "encoding"),
        checks_its_file=True,
    ),
    Format("asf", (".asf",), "acclaim.asf:read", keywords=("encoding",), checks_its_file=True),
    Format("amass", (".npz",), "smpl.amass:read", "smpl.amass:write", keywords=_SMPL),
    Format("smpl", (".smpl",), "smpl.codec:read", "smpl.codec:write", keywords=_SMPL),
    Format(
        "humanml3d",
        (".npy",),
        "humanml3d.reader:read",
        "humanml3d.writer:write_features",
        keywords=(*_SMPL, "mean", "std"),
    ),
    Format(
        "humanml3d_joints",
        (".npy",),
        "humanml3d.reader:read",
        "humanml3d.writer:write_joints",
        keywords=_SMPL,
    ),
)
WRITABLE = {entry.name: entry for entry in FORMATS if entry.writer}
BY_SUFFIX = {suffix: entry for entry in reversed(FORMATS) for suffix in entry.suffixes}
BY_NAME = {entry.name: entry for entry in FORMATS}
_SPECIAL_KEYWORDS = {keyword for entry in FORMATS for keyword in entry.keywords}


@cache
def _resolve(name: str | None) -> Any:
    module, _, function = str(name).partition(":")
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)


def input_suffix(path: Path, name: str | None) -> str:
    """The lower-case suffix that the file has, or should have as the format `name`."""
    if name is None:
        return path.suffix.lower()
    if (entry := BY_NAME.get(str(name).lower().lstrip("."))) is None:
        raise FormatError(f"unknown format {name!r}. {suggest(name, BY_NAME)}", place=path)
    return entry.suffixes[0]


def input_format(path: Path, suffix: str) -> Format:
    """The format of a file that exists and looks as its lower-case suffix promises."""
    entry = BY_SUFFIX.get(suffix)
    if entry is None or not entry.checks_its_file:
        check_file(path, suffix)
    if entry is None:
        raise FormatError(
            f"the suffix {suffix!r} names no known format. " + suggest(suffix, sorted(BY_SUFFIX)),
            place=path,
        )
    return entry


def reader_for(entry: Format) -> Reader:
    return cast(Reader, _resolve(entry.reader))


def output_format(path: Path, name: str | None) -> Format:
    """The format that `name`, or else the path's suffix, asks to be written."""
    wanted = (path.suffix if name is None else str(name)).lower().lstrip(".")
    entry = WRITABLE.get(wanted) or BY_SUFFIX.get(f".{wanted}")
    if entry is None:
        raise FormatError(
            f"unknown output format {wanted!r}. {suggest(wanted, WRITABLE)}", place=path
        )
    if entry.writer is None:
        raise FormatError(
            f"{entry.name.upper()} can be read, but not written. Save as .glb or .bvh, "
            f"which Blender and most engines import. "
            f"The output formats are: {', '.join(WRITABLE)}.",
            place=path,
        )
    return entry


def writer_for(entry: Format) -> Writer:
    return cast(Writer, _resolve(entry.writer))


def check_keywords(
    options: Mapping[str, object], known: Collection[str], taken: Collection[str], place: object
) -> None:
    """Refuse what is not `known`, and warn of a format's keyword that is not `taken` here."""
    for keyword, value in options.items():
        if keyword not in known:
            raise TypeError(f"Unexpected keyword {keyword!r}. {suggest(keyword, known)}")
        if value is not None and keyword in _SPECIAL_KEYWORDS and keyword not in taken:
            formats = ", ".join(entry.name for entry in FORMATS if keyword in entry.keywords)
            warn(f"{keyword}= has no effect here. It is for these formats: {formats}.", place=place)
