"""Nested data from a pickle or from memory, seen as named arrays."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .contents import Contents

_MOST_LISTED = 10


class Found(NamedTuple):
    """One person or sample."""

    name: str | None
    read: Callable[[], Contents]  # with one take


@dataclass(frozen=True, eq=False)
class Record(Mapping[str, NDArray[Any]]):
    """A value becomes an array only when it is asked for, so the others may be anything."""

    raw: Mapping[str, Any]
    as_array: Callable[[Any], NDArray[Any]]
    place: object

    def __getitem__(self, key: str) -> NDArray[Any]:
        return self.as_array(self.raw[key])

    def __contains__(self, key: object) -> bool:
        return self.raw.get(str(key)) is not None

    def __iter__(self) -> Iterator[str]:
        return (key for key in self.raw if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def of(self, raw: object) -> "Record":
        """Other values from the same place. What is no mapping has none."""
        return replace(self, raw=raw if isinstance(raw, Mapping) else {})


def summary(data: object, levels: int = 2) -> str:
    """The first keys and shapes, for a message."""
    if isinstance(data, Mapping) and data and levels:
        most = _MOST_LISTED if levels > 1 else 3
        items = [f"{k!r:.60}: {summary(v, levels - 1)}" for k, v in islice(data.items(), most)]
        return "{" + ", ".join(items + ["..."] * (len(data) > most)) + "}"
    if hasattr(data, "shape"):
        return f"array{tuple(data.shape)}"
    if isinstance(data, list):
        return f"list of {len(data)}"
    return f"object {data.name!r:.60}" if hasattr(data, "name") else type(data).__name__
