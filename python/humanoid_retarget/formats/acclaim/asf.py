"""Reads an ASF skeleton.

A bone's joint is where its parent ends. The bones keep the world's axes at rest, as in BVH, and
their own `axis` frames only say what the motion's angles turn about.
"""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...base import quaternions
from ...base.arrays import Float32s, Float64s
from ...base.errors import FormatError, RetargetError, suggest
from ...base.geometry import unturned
from ...base.limits import Limits, check_limit
from ...base.text import decode
from ...skeleton.description import Known
from ...skeleton.hierarchy import Skeleton
from ..contents import Contents
from ..options import LoadOptions, check_depth, limits_of
from ..text import LineError, number, read_checked, warn_of_encoding, with_line_feeds

FREEDOMS = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
_CMU_LENGTH = 0.45  # file units per inch; other writers' lengths say nothing reliable
_INCH = 0.0254


@dataclass(frozen=True, eq=False)
class Asf:
    skeleton: Skeleton
    freedoms: tuple[tuple[str, ...], ...]  # of each bone, in the order of its numbers
    axes: Float32s  # (bones, 3, 3)
    in_radians: bool
    stated: Known
    guess: str | None  # of the encoding


@dataclass
class _Block:
    """The units, the root or a bone: for each keyword, its line and the words after it."""

    line: int
    entries: dict[str, tuple[int, list[str]]] = field(default_factory=dict)

    def words(self, key: str) -> list[str]:
        return self.entries.get(key, (0, []))[1]

    def fault(self, key: str, need: str) -> LineError:
        line = self.entries.get(key, (self.line, []))[0]
        return LineError(line, f"{key!r} needs {need}. Correct it, or export the file again.")

    def numbers(self, key: str, count: int, required: bool = False) -> list[float]:
        if key not in self.entries and not required:
            return [0.0] * count
        values = [value for word in self.words(key)[:count] if (value := number(word)) is not None]
        if len(values) < count:
            raise self.fault(key, f"{count} finite numbers" if count > 1 else "a finite number")
        return values

    def freedoms(self, key: str) -> tuple[str, ...]:
        listed = tuple(word.lower() for word in self.words(key))
        if len(set(listed).intersection(FREEDOMS)) < len(listed):
            raise self.fault(key, f"some of {', '.join(FREEDOMS)}, each at most once")
        return listed

    def axis_order(self, skipped: int) -> str:
        order = "".join(self.words("axis")[skipped:]).lower() or "xyz"
        if sorted(order) != list("xyz"):
            raise self.fault("axis", "an order such as XYZ")
        return order


def read(path: Path, options: LoadOptions) -> Contents:
    asf = read_asf(path, options)
    return Contents(asf.skeleton, stated=asf.stated)


def read_asf(path: Path, options: LoadOptions) -> Asf:
    decoded = decode(read_checked(path, ".asf"), path, options.get("encoding"))
    limits = limits_of(options)
    try:
        asf = _parse(*decoded, limits)
    except LineError as error:
        raise error.in_file(path) from None
    except RetargetError as error:
        raise FormatError(str(error), place=path, keywords=error.keywords) from None
    check_depth(limits, asf.skeleton, path)
    warn_of_encoding(path, asf.guess, asf.skeleton.names)
    return asf


@lru_cache(4)
def _parse(text: str, guess: str | None, limits: Limits) -> Asf:
    units, blocks, links = _sections(with_line_feeds(text), limits)
    root, bones = blocks[0], blocks[1:]
    names = ["root", *(_name(bone) for bone in bones)]
    parents = _parents(names, blocks, links)
    ends = np.array([[0.0] * 3, *(_end(bone) for bone in bones)])
    rest = unturned([root.numbers("position", 3), *ends[parents[1:]]])
    ends[parents[1:]] = 0
    in_radians = "".join(units.words("angle")).lower().startswith("rad")
    angles = np.array([root.numbers("orientation", 3), *(b.numbers("axis", 3) for b in bones)])
    orders = [root.axis_order(0), *(bone.axis_order(3) for bone in bones)]
    axes = _axis_frames(angles if in_radians else np.radians(angles), orders)
    freedoms = (root.freedoms("order") or FREEDOMS[:6], *(bone.freedoms("dof") for bone in bones))
    is_cmu = math.isclose(units.numbers("length", 1)[0], _CMU_LENGTH)
    stated = Known(meters_per_unit=_INCH / _CMU_LENGTH if is_cmu else None)
    return Asf(Skeleton(names, parents, rest, ends), freedoms, axes, in_radians, stated, guess)


def _sections(
    text: str, limits: Limits
) -> tuple[_Block, list[_Block], list[tuple[int, list[str]]]]:
    """The units, the root followed by the bones, and the lines of the hierarchy."""
    units, blocks, links = _Block(1), [_Block(1)], []
    section, seen, block = "", set(), None
    for line, content in enumerate(text.split("\n"), 1):
        words = content.partition("#")[0].replace("\ufeff", " ").replace("\x1a", " ").split()
        key = words[0].lower() if words else ""
        if key.startswith(":"):
            seen.add(section := key)
            block = {":units": units, ":root": blocks[0]}.get(section)
        elif section == ":bonedata" and key == "begin":
            blocks.append(block := _Block(line))
            check_limit(limits, "max_bones", len(blocks), f"line {line}")
        elif section == ":bonedata" and key == "end":
            block = None
        elif section == ":hierarchy" and key not in ("", "begin", "end"):
            links.append((line, words))
        elif block is not None and key:
            if key in block.entries and key.isalpha():
                raise LineError(line, f"{key!r} is repeated. An 'end' or a 'begin' is missing.")
            block.entries[key] = (line, words[1:])
    for needed in (":root", ":bonedata", ":hierarchy"):
        if needed not in seen:
            raise RetargetError(f"there is no {needed} section. It is cut short, or no ASF file.")
    return units, blocks, links


def _name(bone: _Block) -> str:
    if len(bone.words("name")) != 1:
        raise bone.fault("name", "one word")
    return bone.words("name")[0]


def _end(bone: _Block) -> list[float]:
    (length,) = bone.numbers("length", 1, required=True)
    direction = bone.numbers("direction", 3, required=True)
    return [part / (math.hypot(*direction) or 1) * length for part in direction]


def _parents(
    names: list[str], blocks: list[_Block], links: list[tuple[int, list[str]]]
) -> list[int]:
    index: dict[bytes, int] = {}
    for bone, name in enumerate(names):
        if index.setdefault(lookup_key(name), bone) != bone:
            raise LineError(blocks[bone].line, f"a second bone is named {name!r}. Rename it.")
    parents = [-1] * len(names)
    for line, words in links:
        if unknown := [word for word in words if lookup_key(word) not in index]:
            raise LineError(line, f"{unknown[0]!r} is no bone. {suggest(unknown[0], names)}")
        parent, *children = (index[lookup_key(word)] for word in words)
        for child in children:
            if child == 0 or parents[child] not in (-1, parent):
                raise LineError(line, f"{names[child]!r} cannot have this parent too. Remove it.")
            parents[child] = parent
    if -1 in parents[1:]:
        bone = parents.index(-1, 1)
        raise LineError(
            blocks[bone].line,
            f"{names[bone]!r} has no parent in :hierarchy. The file may be cut short.",
        )
    return parents


def lookup_key(name: str) -> bytes:
    """Names match whatever the case of their ASCII letters."""
    return name.encode().lower()


def _axis_frames(radians: Float64s, orders: list[str]) -> Float32s:
    """The angles are about x, y and z; the order says which is applied first."""
    turns = quaternions.from_rotation_vector(radians[:, :, None] * np.eye(3))
    sequence = np.array([["xyz".index(axis) for axis in order] for order in orders])
    first, second, third = (turns[np.arange(len(orders)), axis] for axis in sequence.T)
    frames = quaternions.multiply(third, quaternions.multiply(second, first))
    return quaternions.as_matrix(quaternions.normalize(frames)).astype(np.float32)
