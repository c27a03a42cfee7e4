"""Known rigs. Each JSON file here is one family; docs/architecture.md lists its fields."""

import functools
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ....skeleton.cache import remembered
from ....skeleton.description import Traits
from ....skeleton.hierarchy import Hierarchy
from ....skeleton.roles import FINGERS, LIMB_JOINTS, ROLE_NUMBER, SIDES
from ....skeleton.tree import Bones, Tree

_LIMB_PARTS = (*LIMB_JOINTS["arm"], *LIMB_JOINTS["leg"])
_REQUIRED = ("hips", "head", *(f"{side}_{part}" for side in SIDES for part in _LIMB_PARTS))
_ANCHOR = "left_lower_leg"  # whatever precedes this bone's name is the rig's prefix
_CONTROL_PREFIX = re.compile("ctrl|control|mch|org|^c$|ik$|fk$")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_SERIAL_NUMBER = re.compile(r"_\d+$")
_SERIAL_SHARE = 0.8  # of the names; fewer are numbered by the rigger
_ALIGNED_COSINE = 0.95  # offsets within 18 degrees lie along one axis

Spellings = tuple[str, ...]


@dataclass(frozen=True)
class Hints:
    """What a family's files usually are. The file and its motion know better."""

    up: str | None = None
    meters_per_unit: float | None = None
    reference: Mapping[str, Any] = field(default_factory=dict)  # as the data file has it
    # Levels a left hand without fingers, as its knuckles would. About left, up and forward.
    bare_hand_turn_deg: Sequence[float] = (0, 0, 0)


@dataclass(frozen=True)
class Family:
    name: str
    roles: Mapping[str, Spellings]
    spine: tuple[Spellings, ...]  # for a spine that the hierarchy does not give
    has: Spellings
    lacks: Spellings
    bone_aligned: bool
    traits: Traits
    hints: Hints


@dataclass(frozen=True)
class Match:
    family: Family
    bones: Bones  # without the spine
    spine: list[int]


def match_family(tree: Tree) -> Match | None:
    """The most specific family whose names the rig has, with any prefix, case and separators."""
    for match in _matches(tree.skeleton.hierarchy, tuple(tree.size)):
        if not match.family.bone_aligned or _is_bone_aligned(tree, match.bones):
            return match
    return None


@remembered
def _matches(hierarchy: Hierarchy, sizes: tuple[int, ...]) -> list[Match]:
    """Best first. Subjects who differ only in their bones' lengths share this."""
    endings = tuple(ending for family in families() for ending in family.roles[_ANCHOR])
    ranked = []
    for spelling in _name_lists(hierarchy.names):
        index = _index(spelling, sizes)
        shins = [key for key in index if key.endswith(endings)]
        for family in families():
            for prefix in _prefixes(family, shins):
                if match := _match(family, index, prefix):
                    deforms = not _CONTROL_PREFIX.search(prefix)
                    ranked.append(((deforms, len(family.has), len(match.bones)), match))
        if ranked:
            break
    return [match for _, match in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


@functools.cache
def families() -> tuple[Family, ...]:
    paths = sorted(Path(__file__).parent.glob("*.json"))
    files = {path.stem: json.loads(path.read_bytes()) for path in paths}
    return tuple(
        _family({**files.get(data.get("like"), {}), **data, **edition})
        for data in files.values()
        for edition in data.get("editions", [{}])
    )


def name_key(name: str) -> str:
    """What survives the renaming that exporters do."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", name)).casefold()


def _family(data: Mapping[str, Any]) -> Family:
    roles = {}
    for side, word in zip(SIDES, data["sides"], strict=True):
        patterns = {
            part if part in ROLE_NUMBER else f"{side}_{part}": pattern
            for part, pattern in data["roles"].items()
        }
        for digit, joints in data.get("fingers", {}).items():
            patterns.update(zip(FINGERS[side, digit], joints, strict=False))
        for role, pattern in patterns.items():
            if pattern:
                roles[role] = _spellings(pattern.format(side=word, initial=word[0]))
    traits: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in data.get("traits", {}).items()
    }
    return Family(
        data["name"],
        roles,
        tuple(map(_spellings, data.get("spine", ()))),
        tuple(map(name_key, data.get("has", ()))),
        tuple(map(name_key, data.get("lacks", ()))),
        data.get("bone_aligned", False),
        Traits(**traits),
        Hints(**data.get("hints", {})),
    )


def _spellings(pattern: str) -> Spellings:
    return tuple(map(name_key, pattern.split("|")))


def _name_lists(names: Sequence[str]) -> Iterator[Sequence[str]]:
    yield names
    # Sketchfab and others append a serial number to every name.
    bare = [_SERIAL_NUMBER.sub("", name) for name in names]
    if sum(map(str.__ne__, bare, names)) >= _SERIAL_SHARE * len(bare):
        yield bare


def _index(names: Sequence[str], sizes: Sequence[int]) -> dict[str, int]:
    """Of two bones with one key, the joint: not its mesh, nor the "__" connector before it."""

    def rank(bone: int) -> tuple[bool, int]:
        return not names[bone].startswith("__"), sizes[bone]

    index: dict[str, int] = {}
    for bone, name in enumerate(names):
        key = name_key(name)
        if key not in index or rank(bone) > rank(index[key]):
            index[key] = bone
    return index


def _prefixes(family: Family, keys: Sequence[str]) -> list[str]:
    endings = family.roles[_ANCHOR]
    return [key.removesuffix(end) for end in endings for key in keys if key.endswith(end)]


def _match(family: Family, index: Mapping[str, int], prefix: str) -> Match | None:
    def find(spellings: Spellings) -> int | None:
        return next((index[prefix + key] for key in spellings if prefix + key in index), None)

    if (
        any(find(family.roles[role]) is None for role in _REQUIRED)
        or any(prefix + key not in index for key in family.has)
        or any(prefix + key in index for key in family.lacks)
    ):
        return None
    bones = {role: bone for role, keys in family.roles.items() if (bone := find(keys)) is not None}
    return Match(family, bones, [bone for bone in map(find, family.spine) if bone is not None])


def _is_bone_aligned(tree: Tree, bones: Bones) -> bool:
    """Whether the offsets of a leg, an arm and the head lie along one axis."""
    joints = [bones[role] for role in ("left_lower_leg", "left_hand", "head")]
    offsets = tree.skeleton.rest[joints, :3]
    lengths = np.linalg.norm(offsets, axis=1)
    return bool((np.abs(offsets @ offsets[0]) > _ALIGNED_COSINE * lengths * lengths[0]).all())
