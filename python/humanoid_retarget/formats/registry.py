"""What each format declares of itself. Its modules are imported on first use."""

import importlib
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal

from ..base.errors import FormatError, check_choice, suggest, warn
from ..base.files import check_file
from ..model.origins import GltfOrigin, Origin
from ..model.rig import Rig, label_of
from .contents import Contents
from .options import (
    LOAD_OPTIONS,
    SAVE_OPTIONS,
    AmpOptions,
    BodyOptions,
    BvhOptions,
    CharacterOptions,
    FeatureOptions,
    KeypointOptions,
    LoadOptions,
    SkeletonOptions,
    TextOptions,
    declared,
)

Use = Literal["load", "save"]


@dataclass(frozen=True)
class Format:
    """A function is named as "module:function", within this package."""

    name: str
    suffixes: tuple[str, ...]
    reader: str  # (path, LoadOptions) -> Contents
    writer: str | None = None  # (clips, path, SaveOptions) -> None
    _: KW_ONLY
    loads: tuple[type, ...] = ()  # the groups of options that it takes, beyond the common ones
    saves: tuple[type, ...] = ()
    holds_several_clips: bool = False
    checks_its_file: bool = False  # on the bytes that it reads anyway
    starts_a_process: bool = False  # which reads its files, and takes long over each
    needs_a_robot: bool = False  # it holds joint values, and no skeleton
    side_suffixes: tuple[str, ...] = ()  # of the files that lie beside its own, and are no clips
    needed_rig: str | None = None  # (rig, SaveOptions) -> NeededRig, or None if that rig will do
    timing: str | None = None  # (path) -> frames and fps, where a file does not keep the clip's
    # A kind of origin, and (origin) -> the other files that such a character is made of.
    companions: tuple[type, str] | None = None

    def takes(self, use: Use, keyword: str) -> bool:
        return keyword in declared(*(self.loads if use == "load" else self.saves))

    def read(self, path: Path, options: LoadOptions) -> Contents:
        contents: Contents = resolve(self.reader)(path, options)
        return contents

    def check_rig(self, rig: Rig, place: object) -> None:
        if self.needs_a_robot and not rig.joints:
            raise FormatError(
                f"the format {self.name!r} holds a robot's joint values, but {label_of(rig)} is no "
                "robot. Put the motion onto an MJCF or URDF file first: "
                'retarget(clip, "robot.xml").save(...), or --to robot.xml.',
                place=place,
            )

    def written_timing(self, path: str, frames: int, fps: float) -> tuple[int, float]:
        """The frames and the rate of the file that a clip with these was saved to."""
        return resolve(self.timing)(path) if self.timing else (frames, fps)


def _gltf(name: str, writer: str) -> Format:
    return Format(
        name,
        (f".{name}",),
        "gltf.reader:read",
        f"gltf.writer:{writer}",
        saves=(CharacterOptions,),
        holds_several_clips=True,
        side_suffixes=(".bin",),
        companions=(GltfOrigin, "gltf.asset:companions"),
    )


def _smpl(name: str, suffix: str, module: str) -> Format:
    return Format(
        name,
        (suffix,),
        f"smpl.{module}:read",
        f"smpl.{module}:write",
        loads=(BodyOptions,),
        saves=(BodyOptions,),
        needed_rig="smpl.writing:needed_rig",
    )


def _humanml3d(name: str, writer: str, *groups: type) -> Format:
    return Format(
        name,
        (".npy",),
        "npy:read",
        f"humanml3d.writer:{writer}",
        loads=(*groups, KeypointOptions),
        saves=groups,
        needed_rig="humanml3d.writer:needed_rig",
        timing="humanml3d.writer:timing",
    )


# The first entry with a suffix is that suffix's format.
FORMATS = (
    Format(
        "bvh",
        (".bvh",),
        "bvh.reader:read",
        "bvh.writer:write",
        loads=(BvhOptions, TextOptions),
        checks_its_file=True,
    ),
    # On loading, an .npz may turn out to be AMASS.
    Format("npz", (".npz",), "npz.reader:read", "npz.writer:write", loads=(BodyOptions,)),
    _gltf("glb", "write_glb"),
    _gltf("gltf", "write_gltf"),
    _gltf("vrm", "write_vrm"),
    Format(
        "vrma",
        (".vrma",),
        "gltf.reader:read",
        "gltf.vrma:write",
        holds_several_clips=True,
        needed_rig="gltf.vrma:needed_rig",
    ),
    Format(
        "fbx",
        (".fbx",),
        "fbx.reader:read",
        "fbx.writer:write",
        saves=(CharacterOptions,),
        holds_several_clips=True,
        starts_a_process=True,
    ),
    Format(
        "amc",
        (".amc",),
        "acclaim.amc:read",
        loads=(SkeletonOptions, TextOptions),
        checks_its_file=True,
        side_suffixes=(".asf",),
    ),
    Format("asf", (".asf",), "acclaim.asf:read", loads=(TextOptions,), checks_its_file=True),
    Format("mjcf", (".xml",), "robots.description:read", side_suffixes=(".xml",)),
    Format(
        "urdf", (".urdf", ".xacro"), "robots.description:read", side_suffixes=(".urdf", ".xacro")
    ),
    _smpl("amass", ".npz", "amass"),
    _smpl("smpl", ".smpl", "codec"),
    _humanml3d("humanml3d", "write_features", BodyOptions, FeatureOptions),
    _humanml3d("humanml3d_joints", "write_joints", BodyOptions),
    Format(
        "pickle",
        (".pkl", ".pickle", ".joblib", ".pt", ".pth"),
        "pickles.reader:read",
        loads=(BodyOptions, FeatureOptions, SkeletonOptions),
        checks_its_file=True,
    ),
    Format(
        "csv",
        (".csv",),
        "robots.table:read",
        "robots.table:write",
        loads=(SkeletonOptions,),
        checks_its_file=True,
        needs_a_robot=True,
        side_suffixes=(".csv",),  # unless skeleton= names a robot
    ),
    Format(
        "gmr",
        (".pkl",),
        "pickles.reader:read",
        "robots.gmr:write",
        loads=(SkeletonOptions,),
        needs_a_robot=True,
    ),
    Format("mjlab", (".npz",), "npz.reader:read", "robots.states:write_mjlab", needs_a_robot=True),
    Format(
        "amp",
        (".npz",),
        "npz.reader:read",
        "robots.states:write_amp",
        saves=(AmpOptions,),
        needs_a_robot=True,
    ),
)
WRITABLE = {entry.name: entry for entry in FORMATS if entry.writer}
BY_SUFFIX = {suffix: entry for entry in reversed(FORMATS) for suffix in entry.suffixes}
BY_NAME = {entry.name: entry for entry in FORMATS}
_MARKER_FILES = {".c3d": "a C3D recording", ".trc": "a TRC table"}


def resolve(name: str) -> Any:
    module, _, member = name.partition(":")
    return getattr(importlib.import_module(f"{__package__}.{module}"), member)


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
    if suffix in _MARKER_FILES:
        raise FormatError(
            f"this is {_MARKER_FILES[suffix]}, which holds markers or points, and no skeleton. "
            "Solve it to BVH or FBX in its capture software. If its points are joints, read them "
            "into a (frames, joints, 3) array, and pass that to from_positions() with their roles.",
            place=path,
        )
    if entry is None:
        raise FormatError(
            f"the suffix {suffix!r} names no known format. " + suggest(suffix, sorted(BY_SUFFIX)),
            place=path,
        )
    return entry


def output_format(path: Path, name: str | None) -> Format:
    """The format that `name`, or else the path's suffix, asks to be written."""
    wanted = (path.suffix if name is None else str(name)).lower().lstrip(".")
    fitting = (entry for entry in WRITABLE.values() if f".{wanted}" in entry.suffixes)
    entry = WRITABLE.get(wanted) or next(fitting, BY_SUFFIX.get(f".{wanted}"))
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


def formats_taking(use: Use, keyword: str) -> list[str]:
    """Their names. A keyword that is common to all formats gives none."""
    return [entry.name for entry in FORMATS if entry.takes(use, keyword)]


def check_keywords(options: Mapping[str, object], use: Use, entry: Format, place: object) -> None:
    """Refuse an unknown keyword or choice, and warn of a keyword that is for other formats."""
    known = LOAD_OPTIONS if use == "load" else SAVE_OPTIONS
    for keyword, value in options.items():
        if keyword not in known:
            raise TypeError(f"Unexpected keyword {keyword!r}. {suggest(keyword, known)}")
        if value is None:
            continue
        if (formats := formats_taking(use, keyword)) and entry.name not in formats:
            warn(
                f"{keyword}= has no effect here. It is for these formats: {', '.join(formats)}.",
                place=place,
                keywords=[keyword],
            )
        elif known[keyword].choices:
            check_choice(keyword, value, known[keyword].choices)


def companion_files(origin: Origin) -> list[Path]:
    """The files beside a rig's own that go into what is saved with its character."""
    for kind, finder in filter(None, (entry.companions for entry in FORMATS)):
        if isinstance(origin, kind):
            return list(resolve(finder)(origin))
    return []
