"""The options and the target of a run, as a manifest stores them. A clip is redone if they differ.

Every key is spelt out here, so that no change to a class redoes a stored dataset. Add a key only
for the values that give other results than earlier releases did.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..formats.npz.mechanism import arrays_of
from ..formats.options import FILE_KEYWORDS
from ..formats.registry import companion_files
from ..model.origins import BvhChannels, FbxOrigin, ForeignMesh, GltfOrigin, Origin, Shape, mesh_of
from ..model.rig import Rig, description_of, origin_of
from ..retargeting.cleanup.options import Cleanup
from .hashing import hash_bytes, hash_file

Json = dict[str, Any]

_RETARGET_KEYS = ("fingers", "hip_scale", "modes", "preset", "root_motion")
_CLEANUP_KEYS = ("feet", "ground", "hands", "markers", "soles", "twist")
_LATER_CLEANUP_KEYS = ("collisions", "supports")  # named only when off


def retargeting_to_json(options: Mapping[str, Any]) -> Json:
    cleanup = options["cleanup"]
    if isinstance(cleanup, Cleanup):
        switches = {key: getattr(cleanup, key) for key in _CLEANUP_KEYS}
        switches |= {key: False for key in _LATER_CLEANUP_KEYS if not getattr(cleanup, key)}
        cleanup = all(switches.values()) or switches
        if options["cleanup"].relax_hands:
            cleanup = switches | {"relax_hands": True}
    return {"cleanup": _plain(cleanup), **{key: _plain(options[key]) for key in _RETARGET_KEYS}}


def keywords_to_json(given: Mapping[str, Any]) -> Json:
    """Those of loading or saving that the user gave. A file counts by what it holds."""
    return {
        name: hash_file(value)
        if name in FILE_KEYWORDS and isinstance(value, str)
        else _plain(value)
        for name, value in sorted(given.items())
        if name != "limits"  # they change no result
    }


def target_hash(rig: Rig, format: str) -> str:
    facts = (rig.names, sorted(rig.roles.items()), rig.up, rig.forward, rig.meters_per_unit)
    arrays = (rig.parents, rig.rest, rig.tips, rig.reference)
    origin = origin_of(rig)
    if isinstance(origin, FbxOrigin) and format != "fbx":  # the file goes into no other output
        origin = mesh_of(origin)
    companions = [hash_file(path) for path in companion_files(origin)]
    parts = [facts, arrays, _origin_to_json(origin), companions]
    if mechanism := description_of(rig).mechanism:
        parts.append(arrays_of(mechanism))
    return hash_bytes(ascii(_plain(parts)).encode())


def body_hash(rig: Rig) -> str:
    """What else of a target shapes the result. Rows of release 0.1 lack it, so it stands apart."""
    traits, skin = description_of(rig).traits, description_of(rig).skin
    surface = skin and (skin.step, skin.rows, skin.laden)
    parts = (traits.feet_swing_with_legs, traits.dummy_digits, surface)
    return hash_bytes(ascii(_plain(parts)).encode())


def _origin_to_json(origin: Origin) -> Json | None:
    """mypy finds a kind of origin that is missing here."""
    match origin:
        case None:
            return None
        case BvhChannels():
            return {"channels": origin.channels}
        case Shape():
            return {"betas": origin.betas, "gender": origin.gender}
        case ForeignMesh():
            return {"file_name": origin.file_name}
        case GltfOrigin() | FbxOrigin():
            path = hash_file(origin.path)
            return {"has_own_mesh": origin.has_own_mesh, "limits": None, "path": path}


def _plain(value: Any) -> Any:
    """As it would come back from JSON, with an array replaced by its hash."""
    if value is None or isinstance(value, str | bool | int | float):
        return value
    if isinstance(value, Rig):
        return target_hash(value, "")
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {str(key): _plain(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return hash_bytes(np.asarray(value).tobytes())
