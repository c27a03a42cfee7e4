"""An FBX file as a tree of records, whose values stay encoded until they are asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ...base.errors import FormatError
from ...base.limits import Limits, check_limit

_RECORD_BYTES = 256  # of memory, without its values
_DEEPEST = 100  # real files nest about six deep


class Long(int):
    """An id or a time. Any other int has 32 bits."""


class Label(NamedTuple):
    """An object's class and name, which each encoding joins in its own way."""

    kind: str
    name: str = ""


Value = int | float | str | bytes | Label | NDArray[Any]


@dataclass(eq=False, slots=True)
class FbxRecord:
    name: str
    encoded: bytes = b""
    children: list["FbxRecord"] | None = None  # None: it has no block, not even an empty one
    count: int = 0  # of its values; only a binary file states it

    def all(self, name: str) -> list["FbxRecord"]:
        return [child for child in self.children or () if child.name == name]

    def block(self, name: str) -> "FbxRecord":
        """Its first child of that name, ready for children. It is made if there is none."""
        if not (found := self.all(name)):
            self.add(*(found := [FbxRecord(name)]))
        found[0].add()
        return found[0]

    def add(self, *children: "FbxRecord") -> None:
        self.children = self.children or []
        self.children += children


class Document(ABC):
    def __init__(self, place: Path, limits: Limits) -> None:
        self.top = FbxRecord("", children=[])
        self._place, self._limits, self._records = place, limits, 0

    @abstractmethod
    def record(
        self, name: str, *values: Value, children: list[FbxRecord] | None = None
    ) -> FbxRecord:
        """A new one, in this document's encoding."""

    @abstractmethod
    def values(self, record: FbxRecord) -> list[int | float | bytes]:
        """Its numbers and strings, up to the first array."""

    @abstractmethod
    def name_in(self, label: bytes) -> bytes:
        """An object's name, without its class."""

    @abstractmethod
    def pieces(self) -> Iterator[bytes]:
        """The file."""

    def key(self, record: FbxRecord) -> int | float | bytes | None:
        """Its first value: an object's id, or the name of a property or a take."""
        return next(iter(self.values(record)), None)

    def put(self, parent: FbxRecord, name: str, *values: Value) -> None:
        """Replaces or adds a child."""
        self._replace(parent, parent.all(name), self.record(name, *values))

    def put_property(self, owner: FbxRecord, name: str, kind: str, *values: Value) -> None:
        table = owner.block("Properties70")
        old = [each for each in table.all("P") if self.key(each) == name.encode()]
        self._replace(table, old, self.record("P", name, kind, *values))

    def _replace(self, parent: FbxRecord, old: list[FbxRecord], new: FbxRecord) -> None:
        for record in old:
            record.encoded, record.count = new.encoded, new.count
        parent.add(*([] if old else [new]))

    def _admit(self, depth: int, offset: int) -> None:
        """Called for each record that is parsed."""
        self._records += 1
        check_limit(self._limits, "max_bytes", self._records * _RECORD_BYTES, self._place)
        check_limit(self._limits, "max_depth", depth, self._place)
        if depth > _DEEPEST:
            raise self.damaged(f"its records nest without end at byte {offset:,}")

    def damaged(self, problem: str) -> FormatError:
        return FormatError(
            f"{problem}. The file is truncated or damaged; export it again.", place=self._place
        )
