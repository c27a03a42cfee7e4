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
    max_seconds: float = 120.0  # for the child process that reads an FBX file

    def __post_init__(self) -> None:
        for limit in fields(self):
            positive_number(getattr(self, limit.name), limit.name)


def excess(limits: Limits, name: str, amount: float) -> str | None:
    """What to tell the user, if `amount` is over the field `name` of the limits."""
    if amount <= (limit := getattr(limits, name)):
        return None
    what = {"max_bones": "bones", "max_depth": "levels of hierarchy", "max_bytes": "bytes"}
    return (
        f"needs {amount:,.0f} {what[name]}, over the limit of {limit:,}. "
        f"If the file is sound, raise it with limits=Limits({name}=...) "
        f"or --{name.replace('_', '-')}."
    )


def check_limit(limits: Limits, name: str, amount: float, place: object) -> None:
    """`name` is a field of Limits, and `place` names the file and the spot in it."""
    if problem := excess(limits, name, amount):
        raise FormatError(f"{problem}", place=place, keywords=["limits"])
