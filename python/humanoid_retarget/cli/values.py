"""Parsers of flag values, for argparse's `type`."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from ..base.arrays import positive_number
from ..base.axes import axis_name
from ..base.errors import RetargetError, check_choice
from ..dataset.arguments import checked_limits
from ..retargeting.plan import MODES
from ..skeleton.roles import ROLES

_Value = TypeVar("_Value")
_BYTE_SUFFIXES = "KMGT"


def parser(parse: Callable[[str], _Value]) -> Callable[[str], _Value]:
    """Lets a RetargetError through, whose text argparse would replace with its own."""

    @wraps(parse)
    def checked(text: str) -> _Value:
        try:
            return parse(text)
        except RetargetError as error:
            raise ArgumentTypeError(str(error)) from None

    return checked


@parser
def number(text: str) -> float:
    return positive_number(float(text), "It")


@parser
def count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise RetargetError(f"It must be a whole number above zero, not {text!r}.")
    return int(text)


@parser
def size(text: str) -> int:
    """Bytes, with an optional K, M, G or T."""
    match = re.fullmatch(rf"(.+?)(?:([{_BYTE_SUFFIXES}])(?:I?B)?)?", text.upper())
    digits, suffix = match.groups() if match else ("", None)
    power = _BYTE_SUFFIXES.index(suffix) + 1 if suffix else 0
    return max(1, int(number(digits) * 1024**power))


@parser
def axis(text: str) -> str:
    return axis_name(text, "axis")


def index_or_name(text: str) -> int | str:
    return int(text) if re.fullmatch(r"-?[0-9]+", text) else text


@parser
def hip_scale(text: str) -> float | tuple[float, float]:
    first, *second = (positive_number(float(n), "It", or_zero=True) for n in text.split(",", 1))
    return (first, second[0]) if second else first


@parser
def role_mode(text: str) -> tuple[str, str]:
    role, _, mode = text.rpartition("=")
    check_choice("role", role or "*", [*ROLES, "*"])
    check_choice("mode", mode, MODES)
    return role or "*", mode


@parser
def figure_limit(text: str) -> tuple[str, float]:
    name, equals, limit = text.partition("=")
    if not equals:
        raise RetargetError(f"It must be FIGURE=LIMIT, as in foot_slide_cm_s=1, not {text!r}.")
    return name, checked_limits({name: float(limit)}, quality=True)[name]


@parser
def role_bone(text: str) -> tuple[str, str | None]:
    role, equals, bone = text.partition("=")
    if not equals:
        raise RetargetError(f"It must be ROLE=BONE, as in left_hand=LeftWrist, not {text!r}.")
    check_choice("role", role, ROLES)
    return role, bone or None
