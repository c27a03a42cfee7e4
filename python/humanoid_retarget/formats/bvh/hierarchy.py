"""Parses the HIERARCHY section."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from ...base.arrays import Indices
from ...base.geometry import unturned
from ...base.limits import Limits, check_limit
from ...model.origins import BvhChannels
from ...skeleton.hierarchy import Skeleton, unique_names
from ..channels import SCALES, channel_list, column_table
from ..text import LineError, number, quoted, with_line_feeds
from .positions import Shifts, shifts_of

_CACHED_HIERARCHIES = 64
_LONGEST_CACHED = 1 << 18

# A lookahead after a run keeps it from giving characters back: Python 3.10 has no possessive one.
_BLANKS = r"[\s\x00\x1a\ufeff]*"
_GAP = rf"{_BLANKS}(?:(?:\#|//)[^\n]*(?![^\n]){_BLANKS})*"
_UP_TO_A_BRACE = r"[^{}\n]*(?![^{}\n])"
_BLOCK = r"\{\s*(?:OFFSET|CHANNELS)\b"
# A name runs to the brace that opens its block, and so may hold anything, braces too.
_STATEMENT = re.compile(
    rf"""{_GAP}(?:
      (?P<close>\}})
    | OFFSET\b:?(?P<offset>(?:\s*[-+\u2212.\d][^\s{{}}]*)*)
    | CHANNELS\b:?\s*(?P<listed_channels>\d{{1,9}}(?:[\s,]*[XYZ][a-z]+)*)
    | (?:JOINT|ROOT)\b(?P<bone>
          [^\n{{]*(?:(?!{_BLOCK})\{{[^\n{{]*)*(?=\n\s*\{{|{_BLOCK})
        | {_UP_TO_A_BRACE}(?:\n\s*[^\s{{}}]+(?![^\s{{}}]))?
      ){_GAP}\{{
    | (?P<site>End){_UP_TO_A_BRACE}{_GAP}\{{
    | (?P<finish>\Z)
    | (?P<other>)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_ROOT_OFFSET = re.compile(
    r"HIERARCHY\s+ROOT [\w :.|-]+(?! )\s*\{\s*OFFSET((?:[ \t]+-?\d{1,9}(?:\.\d+)?){3})\s"
)
_OPENING = re.compile(r"^[^\S\n]*(?:HIERARCHY\b:?|(?=ROOT\b))", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, eq=False)
class BvhHierarchy:
    skeleton: Skeleton
    layout: BvhChannels
    columns: Indices  # see channels.column_table
    scale_columns: dict[int, list[int]]  # of the bones that have any
    width: int  # of a row

    @cached_property
    def shifts(self) -> Shifts:
        return shifts_of(self.skeleton, self.columns)

    @cached_property
    def lacks_offsets(self) -> bool:
        """Whether most joints have an OFFSET of zero."""
        offsets = self.skeleton.rest[self.skeleton.parents >= 0, :3]
        return 2 * int(offsets.any(axis=1).sum()) < len(offsets)


def parse_hierarchy(text: str, limits: Limits) -> BvhHierarchy:
    """The files of a dataset mostly share one, so recent results are kept."""
    return (_shared if len(text) <= _LONGEST_CACHED else _parse.__wrapped__)(text, limits)


@lru_cache(_CACHED_HIERARCHIES)
def _shared(text: str, limits: Limits) -> BvhHierarchy:
    """Some datasets give each file its own root OFFSET, which alone needs no new parse."""
    found = _ROOT_OFFSET.match(text)
    if found is None:
        return _parse(text, limits)
    common = _parse(text[: found.start(1)] + " 0 0 0" + text[found.end(1) :], limits)
    bones, rest = common.skeleton, common.skeleton.rest.copy()
    rest[0, :3] = [float(word) for word in found[1].split()]
    return replace(common, skeleton=Skeleton(bones.names, bones.parents, rest, bones.tips))


@lru_cache(_CACHED_HIERARCHIES)
def _parse(text: str, limits: Limits) -> BvhHierarchy:
    parser = _Parser(with_line_feeds(text), limits)
    parser.run()
    rest = unturned([offset or (0, 0, 0) for offset in parser.offsets])
    names = unique_names(name or f"node{bone}" for bone, name in enumerate(parser.names))
    channels = tuple(listed or () for listed in parser.channels)
    skeleton = Skeleton(names, parser.parents, rest, parser.tips)
    owners = [(bone, name) for bone, listed in enumerate(channels) for name in listed]
    scale_columns: dict[int, list[int]] = {}
    for column, (bone, name) in enumerate(owners):
        if name in SCALES:
            scale_columns.setdefault(bone, []).append(column)
    columns = column_table(channels)
    return BvhHierarchy(skeleton, BvhChannels(channels), columns, scale_columns, len(owners))


class _Parser:
    """Each group of _STATEMENT is handled by the method of its name."""

    def __init__(self, text: str, limits: Limits) -> None:
        self.text, self.limits = text, limits
        self.names: list[str] = []
        self.parents: list[int] = []
        self.offsets: list[list[float] | None] = []
        self.channels: list[tuple[str, ...] | None] = []
        self.tips: list[list[float]] = []
        self.open: list[int] = []  # the bones whose blocks are not closed yet
        self.in_site = False

    def run(self) -> None:
        opening = _OPENING.search(self.text)
        if opening is None:
            raise LineError(1, f"found {quoted(self.text)}, but a BVH file begins with HIERARCHY.")
        for statement in _STATEMENT.finditer(self.text, opening.end()):
            kind = str(statement.lastgroup)
            try:
                getattr(self, kind)(statement[kind])
            except ValueError as error:
                at = statement.start(kind)
                found = f"found {quoted(self.text, at)}, " if kind == "other" else ""
                line, keywords = self.text.count("\n", 0, at) + 1, getattr(error, "keywords", ())
                raise LineError(line, f"{found}{error}", keywords) from None

    def current(self, what: str) -> int:
        if not self.open:
            raise ValueError(f"{what} stands outside every joint. Check the braces above it.")
        return self.open[-1]

    def bone(self, name: str) -> None:
        if self.in_site:
            raise ValueError("a joint stands inside an End Site. Add the missing '}' above it.")
        self.parents.append(self.open[-1] if self.open else -1)
        self.open.append(len(self.names))
        self.names.append(name.strip())
        self.offsets.append(None)
        self.channels.append(None)
        self.tips.append([0.0, 0.0, 0.0])
        check_limit(self.limits, "max_bones", len(self.names))
        check_limit(self.limits, "max_depth", len(self.open))

    def site(self, _: str) -> None:
        self.current("End Site")
        if self.in_site:
            raise ValueError("an End Site stands inside another. Add the missing '}' above it.")
        self.in_site = True

    def offset(self, text: str) -> None:
        bone, words = self.current("OFFSET"), text.split()
        values = [value for word in words if (value := number(word)) is not None]
        if len(values) != len(words) or len(values) not in (3, 6):
            raise ValueError(
                f"the OFFSET in {self.names[bone]!r} must be three finite numbers. Correct it."
            )
        if self.in_site:
            self.tips[bone] = values[:3]
        elif self.offsets[bone] is None:
            self.offsets[bone] = values[:3]
        else:
            raise ValueError(f"{self.names[bone]!r} has a second OFFSET. Check the braces.")

    def listed_channels(self, text: str) -> None:
        bone, names = self.current("CHANNELS"), channel_list(text)
        if self.in_site and not names:
            return
        if self.in_site or self.channels[bone] is not None or bone != len(self.names) - 1:
            raise ValueError(
                f"these CHANNELS of {self.names[bone]!r} are out of place. "
                "A joint lists them once, before its children."
            )
        self.channels[bone] = names

    def close(self, _: str) -> None:
        bone = self.current("'}'")
        if self.in_site:
            self.in_site = False
        elif self.offsets[bone] is None:
            raise ValueError(f"{self.names[bone]!r} ends without an OFFSET. Add one.")
        else:
            self.open.pop()

    def finish(self, _: str) -> None:
        if self.open:
            raise ValueError(
                f"the hierarchy ends inside {self.names[self.open[-1]]!r}. "
                "A '}' is missing, or the file is cut short."
            )
        if not self.names:
            raise ValueError("the hierarchy has no ROOT. Export the file again.")

    def other(self, _: str) -> None:
        raise ValueError(
            "but expected OFFSET, CHANNELS with a count, '}', MOTION, or else ROOT, JOINT or "
            "End Site followed by '{'. The file is damaged or cut short."
        )
