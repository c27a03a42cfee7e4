"""The one cache for what follows from a skeleton, and is too slow to work out for every file.

Skeletons with the same names and parents share a cache, which hierarchy.py keeps. Entries are
found by value, so the files of a dataset share the work though each builds its own skeleton.
"""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

_MOST_ENTRIES = 256  # a file adds about ten, and the least recently used go first

# Gives the slot of a key: a list that is empty, or holds the value.
Cache = Callable[[Hashable], list[Any]]


class _Owner(Protocol):
    @property
    def _cache(self) -> Cache: ...


_First = TypeVar("_First", bound=_Owner)
_Others = ParamSpec("_Others")
_Value = TypeVar("_Value")


def new_cache() -> Cache:
    return functools.lru_cache(_MOST_ENTRIES)(lambda key: [])


def remembered(
    function: Callable[Concatenate[_First, _Others], _Value],
) -> Callable[Concatenate[_First, _Others], _Value]:
    """For a function whose first argument is a Hierarchy, a Skeleton, a Figure or a Rig.

    All arguments must hash by value, and callers must not change the result.
    """

    @functools.wraps(function)
    def remembering(first: _First, /, *others: _Others.args, **named: _Others.kwargs) -> _Value:
        slot: list[_Value] = first._cache((function, first, others, *named.items()))
        if not slot:
            slot.append(function(first, *others, **named))
        return slot[0]

    return remembering
