"""Marks the classes of the public interface."""

from typing import TypeVar

_Class = TypeVar("_Class", bound=type)


def public(cls: _Class) -> _Class:
    """Pickles and tracebacks then name the class as users import it, wherever its file lies."""
    cls.__module__ = __name__.partition(".")[0]
    return cls
