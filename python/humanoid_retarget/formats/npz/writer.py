"""Writes the project's own .npz."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import FormatError
from ...model.clip import Clip, contacts_of
from ...model.rig import description_of
from ..numpy_files import write_npz
from ..options import SaveOptions
from ..schema import FORMAT_VERSION, details_to_json
from .mechanism import arrays_of


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    (clip,) = clips
    try:
        info = _to_json(clip.info).encode()
    except (TypeError, ValueError) as error:
        raise FormatError(
            f"clip.info must be JSON-ready to be stored: {error}. Remove that entry.", place=path
        ) from None
    rig = clip.rig
    role_of = {name: role for role, name in rig.roles.items()}
    arrays: dict[str, Any] = {
        "format_version": np.int32(FORMAT_VERSION),
        "names": rig.names,
        "parents": rig.parents,
        "rest": rig.rest,
        "tips": rig.tips,
        "reference": rig.reference,
        "roles": [role_of.get(name, "") for name in rig.names],
        "up": rig.up,
        "forward": rig.forward,
        "meters_per_unit": float(rig.meters_per_unit),
        "rig_details": _to_json(details_to_json(rig)).encode(),
    }
    if skin := description_of(rig).skin:
        arrays |= {
            "skin": skin.rows,
            "skin_step": skin.step,
            "skin_laden": np.array(skin.laden, np.int32),
        }
    if mechanism := description_of(rig).mechanism:
        arrays |= arrays_of(mechanism)
    arrays |= {
        "fps": clip.fps,
        "info": info,
        "name": None if clip.name is None else str(clip.name),
        "contacts": contacts_of(clip),
        "looping": clip.looping,
        "poses": clip.poses,
    }
    write_npz(path, {key: value for key, value in arrays.items() if value is not None})


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


_to_json = json.JSONEncoder(default=_plain).encode
