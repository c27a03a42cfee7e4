"""Writes clips into a copy of the FBX file that their rig came from, or into a new scene."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...base.errors import warn
from ...base.files import replacing
from ...model.clip import Clip
from ...model.origins import FbxOrigin
from ...model.rig import origin_of
from ...skeleton.hierarchy import unique_names
from ..nodes.character import rig_to_save, take_names, warn_of_lost_mesh
from ..nodes.space import to_y_up
from ..options import SaveOptions
from .character import open_character
from .curves import curves_of
from .new_scene import METERS_PER_UNIT, new_scene
from .takes import TICKS_PER_SECOND, NewTakes, names_of_takes

# Controls, what UTF-8 cannot hold, and what a text file would read as an escape.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]|&(?=quot;|cr;|lf;)")


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    rig, dropping = rig_to_save(clips, FbxOrigin, path), bool(options.get("drop_takes"))
    origin = origin_of(rig)
    character = (
        open_character(rig, origin, path, dropping) if isinstance(origin, FbxOrigin) else None
    )
    if character:
        document, models = character.document, character.models
    else:
        if not isinstance(origin, FbxOrigin):
            warn_of_lost_mesh(rig, "only the skeleton", path)
        names = [name or f"node{bone}" for bone, name in enumerate(rig.names)]
        document, models = new_scene(rig, unique_names(_safe(names, "bone", path)), path)

    wanted = _safe([clip.name or path.stem for clip in clips], "take", path)
    takes = NewTakes(document, character.ticks_per_second if character else TICKS_PER_SECOND, path)
    for clip, name in zip(clips, take_names(wanted, names_of_takes(document), path), strict=True):
        poses = clip.poses if character else to_y_up(rig, clip.poses, METERS_PER_UNIT)
        takes.add(name, len(clip), clip.fps, curves_of(models, poses))
    # A scene has one rate, on which the frames of the character's own takes depend.
    takes.finish(set_rate=not (character and character.has_motion))
    with replacing(path) as file:
        file.writelines(document.pieces())


def _safe(names: list[str], what: str, path: Path) -> list[str]:
    safe = [_UNSAFE.sub("_", name) for name in names]
    if changed := [pair for pair in zip(names, safe, strict=True) if pair[0] != pair[1]]:
        old, new = changed[0]
        warn(f"FBX cannot hold the {what} name {old!r}, which became {new!r}.", place=path)
    return safe
