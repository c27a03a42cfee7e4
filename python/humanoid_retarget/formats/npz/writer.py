"""Writes the project's own .npz."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import FormatError
from ...base.files import replacing
from ...model.clip import Clip
from ...model.origins import BvhChannels, Origin, Shape, mesh_of
from ...model.rig import Rig, description_of, origin_of
from ...skeleton.description import Provenance, Traits
from ..options import SaveOptions
from . import FORMAT_VERSION
from .zipping import Member, member, write_archive


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    (clip,) = clips
    try:
        info = _to_json(clip.info).encode()
    except (TypeError, ValueError) as error:
        raise FormatError(
            f"clip.info must be JSON-ready to be stored: {error}.", place=path
        ) from None
    rig, description = clip.rig, description_of(clip.rig)
    members = [*_rig_members(rig, description.provenance, description.traits, origin_of(rig))]
    members += [_scalar_member("fps", clip.fps), _scalar_member("info", info)]
    if clip.name is not None:
        members.append(member("name", np.array(str(clip.name))))
    if clip.contacts is not None:
        members.append(member("contacts", clip.contacts))
    with replacing(path) as file:
        write_archive(file, [*members, member("poses", clip.poses)])


@lru_cache(16, typed=True)
def _scalar_member(key: str, value: float | bytes) -> Member:
    return member(key, np.array(value))


@lru_cache(16)
def _rig_members(
    rig: Rig, provenance: Provenance, traits: Traits, origin: Origin
) -> tuple[Member, ...]:
    """Equal rigs may differ in the other arguments, which so belong to the cache's key."""
    details: dict[str, Any] = {"provenance": asdict(provenance), "traits": asdict(traits)}
    if isinstance(origin, BvhChannels):
        details["bvh_channels"] = [" ".join(names) for names in origin.channels]
    elif isinstance(origin, Shape):
        details["smpl_shape"] = asdict(origin)
    elif mesh := mesh_of(origin):
        details["mesh_file"] = mesh.file_name
    names = np.array(rig.names)
    if tuple(names.tolist()) != rig.names:  # NumPy drops trailing NULs
        details["names"] = rig.names
    role_of = {name: role for role, name in rig.roles.items()}
    arrays = {
        "format_version": np.array(FORMAT_VERSION, np.int32),
        "names": names,
        "parents": rig.parents,
        "rest": rig.rest,
        "tips": rig.tips,
        "reference": rig.reference,
        "roles": np.array([role_of.get(name, "") for name in rig.names]),
        "up": np.array(rig.up),
        "forward": np.array(rig.forward),
        "meters_per_unit": np.array(rig.meters_per_unit, np.float64),
        "rig_details": np.array(_to_json(details).encode()),
    }
    return tuple(member(key, array) for key, array in arrays.items())


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


_to_json = json.JSONEncoder(default=_plain).encode
