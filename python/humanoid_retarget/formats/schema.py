"""The stored form of a rig's details, as JSON. docs/formats.md lists the arrays around them.

Every key is spelt out here, so that no change to a class changes a file. A key that a file lacks
takes its default, and an unknown one is passed over. So a key may be added within a version;
to change what one means, raise FORMAT_VERSION.
"""

import math
from collections.abc import Callable
from typing import Any

from ..base.errors import RetargetError
from ..model.origins import BvhChannels, ForeignMesh, Origin, Shape, mesh_of
from ..model.rig import Rig, description_of, origin_of
from ..skeleton.description import Provenance, Traits
from .channels import channel_list
from .smpl.shape import GENDERS

FORMAT_VERSION = 2

Json = dict[str, Any]


def provenance_to_json(provenance: Provenance) -> Json:
    return {
        "family": provenance.family,
        "mapping": provenance.mapping,
        "up": provenance.up,
        "unit": provenance.unit,
        "reference": provenance.reference,
        "reasons": list(provenance.reasons),
    }


def provenance_from_json(stored: object) -> Provenance:
    get = _getter(stored, "provenance")
    return Provenance(
        family=get("family", None, lambda value: value is None or _is_text(value)),
        mapping=get("mapping", "user", _is_text),
        up=get("up", "user", _is_text),
        unit=get("unit", "user", _is_text),
        reference=get("reference", "user", _is_text),
        reasons=tuple(get("reasons", [], _list_of(_is_text))),
    )


def traits_to_json(traits: Traits) -> Json:
    return {
        "feet_swing_with_legs": traits.feet_swing_with_legs,
        "dummy_digits": list(traits.dummy_digits),
        "neutral_head_lean_deg": list(traits.neutral_head_lean_deg),
    }


def traits_from_json(stored: object) -> Traits:
    get = _getter(stored, "traits")
    forward, left = get("neutral_head_lean_deg", [0.0, 0.0], _list_of(_is_number, 2))
    return Traits(
        feet_swing_with_legs=get("feet_swing_with_legs", False, lambda value: type(value) is bool),
        dummy_digits=tuple(get("dummy_digits", [], _list_of(_is_text))),
        neutral_head_lean_deg=(forward, left),
    )


def details_to_json(rig: Rig) -> Json:
    """All that the arrays of an .npz do not hold."""
    description, origin = description_of(rig), origin_of(rig)
    details: Json = {
        "provenance": provenance_to_json(description.provenance),
        "traits": traits_to_json(description.traits),
    }
    if isinstance(origin, BvhChannels):
        details["bvh_channels"] = [" ".join(names) for names in origin.channels]
    elif isinstance(origin, Shape):
        details["smpl_shape"] = {"betas": list(origin.betas), "gender": origin.gender}
    elif mesh := mesh_of(origin):
        details["mesh_file"] = mesh.file_name
    if any(name.endswith("\0") for name in rig.names):  # NumPy drops trailing NULs
        details["names"] = list(rig.names)
    return details


def details_from_json(
    details: Json, names: list[str]
) -> tuple[list[str], Provenance, Traits, Origin]:
    """`names` are the array's. They come back with what NumPy dropped from them."""
    return (
        _one_for_each_bone(details, "names", len(names)) or names,
        provenance_from_json(details.get("provenance", {})),
        traits_from_json(details.get("traits", {})),
        _origin(details, len(names)),
    )


def _origin(details: Json, bones: int) -> Origin:
    if listed := _one_for_each_bone(details, "bvh_channels", bones):
        return BvhChannels(tuple(channel_list(f"{len(text.split())} {text}") for text in listed))
    match details:
        case {"smpl_shape": {"betas": [*betas], "gender": gender}} if gender in GENDERS and all(
            map(_is_number, betas)
        ):
            return Shape(tuple(betas), gender)
        case {"mesh_file": str(name)}:
            return ForeignMesh(name)
    return None


def _one_for_each_bone(details: Json, key: str, bones: int) -> list[str]:
    listed: list[str] = details.get(key, [])
    if listed != [] and not _list_of(_is_text, bones)(listed):
        raise RetargetError(f"{key!r} must hold one string for each bone.")
    return listed


def _getter(stored: object, what: str) -> Callable[[str, object, Callable[[Any], bool]], Any]:
    if not isinstance(stored, dict):
        raise RetargetError(f"The {what} is no JSON object.")

    def get(key: str, default: object, is_valid: Callable[[Any], bool]) -> Any:
        if not is_valid(value := stored.get(key, default)):
            raise RetargetError(f"The detail {key!r} has the wrong type.")
        return value

    return get


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < math.inf


def _list_of(is_item: Callable[[Any], bool], length: int | None = None) -> Callable[[Any], bool]:
    return lambda value: (
        isinstance(value, list) and length in (None, len(value)) and all(map(is_item, value))
    )
