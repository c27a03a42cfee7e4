"""Stick figures: which role each joint of a positions array has, and how the joints connect."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Float64s, Indices, frozen
from ..base.errors import MappingError, suggest
from ..base.geometry import ORIGIN
from ..skeleton.hierarchy import Skeleton
from ..skeleton.roles import (
    ROLE_NUMBER,
    ROLES,
    SIDES,
    toward_hips,
)
from .smpl import BODY_JOINTS, FINGER_OFFSETS, SMPL, Model

_REQUIRED = ("hips", *(f"{side}_upper_{limb}" for limb in ("leg", "arm") for side in SIDES))
# How much more one bone may be stretched than another. Other skeletons are well over this.
_SAME_PROPORTIONS = 2.0
# Where each joint lies from its parent in a typical T-pose: left, up, forward.
_TYPICAL_LEFT = {
    "clavicle": (0.4, 1, 0),
    "upper_arm": (1, 0, 0),
    "lower_arm": (1, 0, 0),
    "hand": (1, 0, 0),
    "upper_leg": (1, -0.5, 0),
    "lower_leg": (0, -1, 0),
    "foot": (0, -1, 0),
    "toe": (0, -0.45, 1),
    **{
        f"{digit}_{joint}": offsets[step]
        for digit, offsets in FINGER_OFFSETS.items()
        for joint, step in (("metacarpal", 0), ("proximal", 0), ("intermediate", 1), ("distal", 2))
    },
}


@dataclass(frozen=True, eq=False)
class Sticks:
    hierarchy: Skeleton  # with no lengths
    roles: dict[str, str]
    columns: tuple[int, ...]  # each bone's joint in the positions
    table: Indices  # (64, 3): each role's bone, column and parent role; see csrc/positions/sticks.h
    is_smpl: bool

    @property
    def names(self) -> tuple[str, ...]:
        return self.hierarchy.names

    def column_of(self, role: str) -> int:
        return int(self.table[ROLE_NUMBER[role], 1])


def _smpl_roles() -> tuple[str, ...]:
    """Each palm joint counts as a knuckle."""
    by_name = {name: role for role, name in SMPL.roles.items()}
    return tuple(by_name.get(name, name.replace("hand", "middle_proximal")) for name in SMPL.names)


def role_sticks(layout: Iterable[str | None]) -> Sticks:
    roles = tuple(layout)
    for joint, role in enumerate(roles):
        if role is not None and not (isinstance(role, str) and role in ROLE_NUMBER):
            raise MappingError(
                f"Joint {joint} of the layout is {role!r}, which is no role. "
                f"{suggest(role, ROLES)} None skips a joint."
            )
    return _role_sticks(roles)


@functools.lru_cache(maxsize=64)
def _role_sticks(roles: tuple[str | None, ...]) -> Sticks:
    names = tuple(str(role) for role in roles if role is not None)
    if repeated := [role for role in names if names.count(role) > 1]:
        raise MappingError(f"The layout has {repeated[0]!r} twice. Replace one with None.")
    if missing := [role for role in _REQUIRED if role not in names]:
        raise MappingError(
            f"The layout lacks {', '.join(missing)}. Name those joints; if there is no pelvis, "
            "append the midpoint of the two upper legs as 'hips'."
        )
    return make_sticks(names, roles, {role: role for role in ROLES if role in names})


def make_sticks(
    names: tuple[str, ...],
    layout: tuple[str | None, ...],
    roles: dict[str, str],
    is_smpl: bool = False,
) -> Sticks:
    columns = {role: column for column, role in enumerate(layout) if role is not None}
    bones = {role: bone for bone, role in enumerate(columns)}
    table, parents = np.full((len(ROLES), 3), -1, np.int32), np.full(len(names), -1, np.int32)
    for role, bone in bones.items():
        parent = next((other for other in toward_hips(role) if other in bones), "")
        table[ROLE_NUMBER[role]] = bone, columns[role], ROLE_NUMBER.get(parent, -1)
        parents[bone] = bones.get(parent, -1)
    hierarchy = Skeleton(names, parents, np.tile(ORIGIN, (len(names), 1)))
    return Sticks(hierarchy, roles, tuple(columns.values()), frozen(table), is_smpl)


def has_proportions_of(model: Model, lengths: Float64s) -> bool:
    """`lengths` holds each role's distance from its parent, and 0 for a role that is absent."""
    numbers = [ROLE_NUMBER[role] for role in _smpl_roles()[1:BODY_JOINTS]]
    scales = lengths[numbers] / np.linalg.norm(model.offsets[1:BODY_JOINTS], axis=1)
    return bool(scales.max() < _SAME_PROPORTIONS * scales.min())


@functools.cache
def rest_directions(model: Model | None) -> Float64s:
    """(64, 3): each role's offset in the model's rest, or else in a typical T-pose."""
    directions = np.tile([0.0, 1.0, 0.0], (len(ROLES), 1))
    for part, (x, y, z) in _TYPICAL_LEFT.items():
        directions[ROLE_NUMBER[f"left_{part}"]] = x, y, z
        directions[ROLE_NUMBER[f"right_{part}"]] = -x, y, z
    if model is not None:
        numbers = [ROLE_NUMBER[role] for role in _smpl_roles()]
        directions[numbers] = np.vstack([model.offsets[:BODY_JOINTS], SMPL.offsets[BODY_JOINTS:]])
    return frozen(directions)
