"""Role maps as JSON files: one object from role to bone name, where null unmaps a role."""

import json
import os
from pathlib import Path

from ..errors import MappingError
from .description import RoleMap
from .role_map import checked_entries


def read_role_map(path: str | os.PathLike[str]) -> dict[str, str | None]:
    try:
        entries = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise MappingError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise MappingError(f"{path}: {error}.") from None
    return checked_entries(entries, str(path))


def as_role_map(roles: RoleMap | str | os.PathLike[str]) -> RoleMap:
    """What a user may pass as `roles`: a mapping, or the path of a JSON file."""
    if isinstance(roles, str | os.PathLike):
        return read_role_map(roles)
    return checked_entries(roles, "roles")
