"""Role maps as JSON files: one object from role to bone name, where null unmaps a role."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...base.errors import FormatError, MappingError
from ...base.files import check_file, read_bytes, replacing
from ...base.text import decode
from ...skeleton.description import RoleMap
from ...skeleton.roles import ROLES
from .role_map import checked_entries

_MOST_BYTES = 1 << 22
# Strings are matched first, so that what looks like a comment inside one stays.
# Neither needs its end to match, or each of many that lack one would be searched anew.
_STRING = r'("(?:[^"\\\n]|\\.)*"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_ODD_SPACE = re.compile(_STRING + "|[\u00a0\u200b\u3000\ufeff\x1a]")


def as_role_map(roles: RoleMap | str | os.PathLike[str]) -> RoleMap:
    """What a user may pass as `roles`: a mapping, or the path of a JSON file."""
    if isinstance(roles, str | os.PathLike):
        return read_role_map(roles)
    return checked_entries(roles, "roles")


def read_role_map(path: str | os.PathLike[str]) -> dict[str, str | None]:
    """Also reads what editors save: other encodings, comments and trailing commas."""
    check_file(Path(path))
    if os.path.getsize(path) > _MOST_BYTES:
        raise FormatError(
            "this is too large for a role map. Name the JSON file instead.", place=path
        )
    text = re.sub(r"\r\n?", "\n", decode(read_bytes(Path(path)), path).text)
    for leniency in (_COMMENT, _ODD_SPACE, _TRAILING_COMMA):
        text = leniency.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    try:
        entries = json.loads(text, object_pairs_hook=lambda pairs: _once_each(pairs, path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise MappingError(
            f"this is not valid JSON: {error}. A role map is one object with straight "
            'double quotes, such as {"hips": "Pelvis", "neck": null}.',
            place=path,
        ) from None
    if isinstance(entries, dict) and isinstance(entries.get("roles"), dict):
        entries = entries["roles"]  # the output of `inspect --json`
    return checked_entries(entries, str(path))


def write_role_map(path: str | os.PathLike[str], roles: Mapping[str, str]) -> None:
    """Unmapped roles are written as null, so that no detected role is left when it is reused."""
    text = json.dumps({role: roles.get(role) for role in ROLES}, indent=2, ensure_ascii=False)
    with replacing(Path(path)) as file:
        file.write(f"{text}\n".encode(errors="backslashreplace"))


def _once_each(pairs: list[tuple[str, Any]], path: object) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if entries.setdefault(key, value) != value:
            raise MappingError(
                f"{key!r} is mapped to both {entries[key]!r} and {value!r}. Remove one.", place=path
            )
    return entries
