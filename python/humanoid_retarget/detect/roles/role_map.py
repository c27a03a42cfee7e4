"""The maps that users give: checked entry by entry, and laid over a detected map."""

import re
import unicodedata
from collections.abc import Mapping

from ...base.errors import MappingError, suggest
from ...skeleton.description import RoleMap
from ...skeleton.hierarchy import Skeleton
from ...skeleton.roles import ROLE_NUMBER, ROLES
from .checks import missing_for_solver

_SEPARATORS = re.compile(r"[\s_.-]+")
_ROLE_BY_KEY = {role.replace("_", ""): role for role in ROLES}


def role_named(word: object) -> str | None:
    """Accepts "Left Hand" and "leftHand" for "left_hand"."""
    if not isinstance(word, str):
        return None
    return word if word in ROLE_NUMBER else _ROLE_BY_KEY.get(_SEPARATORS.sub("", word).lower())


def checked_entries(entries: object, place: str) -> dict[str, str | None]:
    """Every key is a role, once, and every value a name or None."""
    if not isinstance(entries, Mapping):
        raise MappingError(
            f'{place} must map roles to bone names, as in {{"hips": "Pelvis"}}, '
            f"but is of type {type(entries).__name__}."
        )
    checked: dict[str, str | None] = {}
    for word, name in entries.items():
        role = role_named(word)
        if role is None:
            advice = suggest(word, ROLES)
            if name in ROLES:
                advice += f" The role comes first, so if {word!r} is the bone, exchange the two."
            raise MappingError(f"unknown role {word!r}. {advice}", place=place)
        if name is not None and not isinstance(name, str):
            raise MappingError(
                f"{role} is mapped to {name!r}. "
                "Give the bone's name as a string, or None (null in JSON) to unmap the role.",
                place=place,
            )
        if checked.setdefault(role, name) != name:
            raise MappingError(
                f"{role} is mapped to both {checked[role]!r} and {name!r}. Remove one.", place=place
            )
    return checked


def amended(
    skeleton: Skeleton, base: Mapping[str, str], changes: RoleMap, label: str
) -> dict[str, str]:
    """`base` with the user's changes, in the order of ROLES."""
    wanted = {
        role: None if name is None else _bone_named(skeleton, role, name, label)
        for role, name in checked_entries(changes, "roles").items()
    }
    if not missing_for_solver([role for role, name in wanted.items() if name is not None]):
        # A whole body's map takes its bones from whatever roles they had.
        taken = set(wanted.values())
        base = {role: name for role, name in base.items() if name not in taken}
    merged = {**base, **wanted}
    role_of: dict[str, str] = {}
    for role in ROLES:
        if (name := merged.get(role)) is not None and role_of.setdefault(name, role) != role:
            spare = role_of[name] if role in wanted else role
            raise MappingError(
                f"Bone {name!r} of {label} is mapped to both {role_of[name]} and {role}",
                remedy=f"A bone takes one role. Map {spare} to another bone, "
                "or to None (null in JSON).",
            )
    return {role: name for name, role in role_of.items()}


def _bone_named(skeleton: Skeleton, role: str, name: str, label: str) -> str | None:
    """The exact name, else the only one that differs from it in case or spaces."""
    if name in skeleton.index:
        return str(name)
    if not name.strip():
        return None
    near = [bone for bone in skeleton.names if _loosely(bone) == _loosely(name)]
    if len(near) == 1:
        return near[0]
    raise MappingError(
        f"{role} is mapped to {name!r}, which is not in {label}",
        remedy=suggest(name, near or skeleton.names),
    )


def _loosely(name: str) -> str:
    # BVH cannot always keep a space, so one map serves a rig before and after it was written.
    return "_".join(unicodedata.normalize("NFKC", name).casefold().split())
