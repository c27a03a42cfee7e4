"""Bounds on what a file may ask for."""

from dataclasses import dataclass, fields

from .arrays import positive_number
from .errors import FormatError, RetargetError
from .public import public

HIGHEST_FPS = 100_000.0  # the fastest capture systems reach a tenth of it


@public
@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on what a file may ask for, each checked before memory is allocated."""

    max_bones: int = 4096
    max_depth: int = 512
    max_bytes: int = 8 << 30  # of decoded arrays
    max_seconds: float = 120.0  # to read an FBX file or a pickle
    max_frames: int = 1_000_000  # of a glTF or FBX take, where two keys can ask for any number

    def __post_init__(self) -> None:
        for limit in fields(self):
            positive_number(getattr(self, limit.name), limit.name)


def checked_rate(fps: object) -> float:
    """For work whose size grows with the rate."""
    if (rate := positive_number(fps, "fps")) > HIGHEST_FPS:
        raise RetargetError(
            f"A rate of {rate:g} fps is over the limit of {HIGHEST_FPS:,.0f}. Give it in frames "
            "per second, such as 30.",
            keywords=["fps"],
        )
    return rate


def check_limit(limits: Limits, name: str, amount: float, place: object = None) -> None:
    """`name` is a field of Limits, and `place` names the file and the spot in it."""
    if amount > (limit := getattr(limits, name)):
        what = "levels of hierarchy" if name == "max_depth" else name.removeprefix("max_")
        raise over_limit(name, f"needs {amount:,.0f} {what}, over the limit of {limit:,}", place)


def over_limit(name: str, problem: str, place: object) -> FormatError:
    remedy = f"If the file is sound, raise the limit with limits=Limits({name}=...)."
    return FormatError(problem, place=place, remedy=remedy, keywords=["limits", name])
