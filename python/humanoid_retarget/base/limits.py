"""Bounds on what a file may ask for."""

from dataclasses import dataclass, fields

from .arrays import positive_number
from .errors import FormatError
from .public import public


@public
@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on what a file may ask for, each checked before memory is allocated."""

    max_bones: int = 4096
    max_depth: int = 512
    max_bytes: int = 8 << 30  # of decoded arrays
    max_seconds: float = 120.0  # to read an FBX file or a pickle

    def __post_init__(self) -> None:
        for limit in fields(self):
            positive_number(getattr(self, limit.name), limit.name)


def check_limit(limits: Limits, name: str, amount: float, place: object = None) -> None:
    """`name` is a field of Limits, and `place` names the file and the spot in it."""
    if amount > (limit := getattr(limits, name)):
        what = {"max_bones": "bones", "max_depth": "levels of hierarchy", "max_bytes": "bytes"}
        raise over_limit(
            name, f"needs {amount:,.0f} {what[name]}, over the limit of {limit:,}", place
        )


def over_limit(name: str, problem: str, place: object) -> FormatError:
    remedy = f"If the file is sound, raise the limit with limits=Limits({name}=...)."
    return FormatError(problem, place=place, remedy=remedy, keywords=["limits", name])
