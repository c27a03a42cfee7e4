"""load, load_clips and load_rig: from a file's contents and the user's keywords to objects."""

from pathlib import Path
from typing import Any, Unpack, cast

from ..clip import Clip
from ..mapping.description import Evidence
from ..mapping.detection import describe
from ..rig import Rig, assemble, checked_known
from .contents import Contents, Motion, Take
from .options import LoadOptions, PathLike
from .registry import reader_for


def load(path: PathLike, *, clip: int | str | None = None, **options: Unpack[LoadOptions]) -> Clip:
    """One take of a file, by index or name; by default the first that has motion."""
    contents = reader_for(Path(path))(Path(path), options)
    if isinstance(clip, int):
        take = contents.takes[clip]
    else:
        take = next(t for t in contents.takes if (t.name == clip if clip else t.has_motion))
    motion = take.read()
    return _clip(_rig(Path(path), contents, motion, options), take, motion)


def load_clips(path: PathLike, **options: Unpack[LoadOptions]) -> list[Clip]:
    """Every take of a file, all on one rig."""
    contents = reader_for(Path(path))(Path(path), options)
    motions = [take.read() for take in contents.takes]
    rig = _rig(Path(path), contents, motions[0] if motions else None, options)
    return [_clip(rig, *pair) for pair in zip(contents.takes, motions, strict=True)]


def load_rig(path_or_name: PathLike, **options: Unpack[LoadOptions]) -> Rig:
    """The rig of a file, or a built-in rig."""
    path = Path(path_or_name)
    contents = reader_for(path)(path, options)
    take = next((take for take in contents.takes if take.has_motion), None)
    return _rig(path, contents, take.read() if take else None, options)


def _rig(path: Path, contents: Contents, motion: Motion | None, options: LoadOptions) -> Rig:
    given = checked_known(
        contents.skeleton,
        None,
        options.get("up"),
        options.get("forward"),
        options.get("meters_per_unit"),
        cast(Any, options.get("reference")),
    )
    evidence = Evidence(
        given,
        cast(Any, options.get("roles")) or {},
        contents.stated,
        contents.bind_pose,
        motion.poses if motion else None,
        path.name,
    )
    description = contents.description or describe(contents.skeleton, evidence)
    return assemble(contents.skeleton, description, path.name, contents.origin)


def _clip(rig: Rig, take: Take, motion: Motion) -> Clip:
    clip = Clip(rig, motion.poses, motion.fps, name=take.name, contacts=motion.contacts)
    clip.info = motion.info
    return clip
