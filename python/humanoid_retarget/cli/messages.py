"""Errors and warnings as plain lines, which name flags where the library names keywords."""

import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from ..base.errors import RetargetError, RetargetWarning, warn

PROGRAM = "humanoid-retarget"
_HINT = "On the command line,"

_RIG_KEYWORDS = (
    "roles",
    "up",
    "forward",
    "meters_per_unit",
    "reference",
    "root_positions",
    "joint_positions",
    "encoding",
    "skeleton",
    "body_model",
)
_SAME_NAME = (
    *("clip", "mean", "std", "format", "preset", "hip_scale", "root_motion"),
    *("jobs", "reject", "statistics"),
)


def flag_of(keyword: str, prefix: str = "") -> str:
    return f"--{prefix}{keyword}".replace("_", "-")


SOURCE_FLAGS = {
    **{f"{keyword}=": flag_of(keyword) for keyword in (*_RIG_KEYWORDS, *_SAME_NAME)},
    **{
        f"{keyword}=False": flag_of(keyword, "no_")
        for keyword in (
            "fingers",
            "cleanup",
            "ground",
            "soles",
            "feet",
            "hands",
            "twist",
            "markers",
        )
    },
    "quality=False": "--no-quality",
    "fps=": "--source-fps",
    "modes=": "--mode ROLE=MODE",
    "with_roles(": "--roles",
    "resample(": "--fps",
}
TARGET_FLAGS = {
    **{f"{keyword}=": flag_of(keyword, "target_") for keyword in _RIG_KEYWORDS},
    "with_roles(": "--target-roles",
}
OUTPUT_FLAGS = {
    "body_model=": "--target-body-model",
    "mean=": "--output-mean",
    "std=": "--output-std",
}


class UsageError(RetargetError):
    """The flags are wrong, whatever the files hold."""


def with_flags(message: str, flags: Mapping[str, str] = SOURCE_FLAGS) -> str:
    """Add the flag of each keyword in a message. Replacing it could garble a name."""
    hints = [
        f"{keyword.replace('(', '()')} is {flag}"
        for keyword, flag in flags.items()
        if re.search(rf"(?<![\w/-]){re.escape(keyword)}", message)
        and not re.search(rf"{flag}(?![\w-])", message)
    ]
    if not hints or _HINT in message:
        return message
    return f"{message} ({_HINT} {', '.join(hints)}.)"


def show(kind: str, message: str) -> None:
    with suppress(OSError):
        print(f"{PROGRAM}: {kind}: {with_flags(message)}", file=sys.stderr)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each distinct warning once, as one line."""
    seen: set[str] = set()

    def show_once(message: Warning | str, *_: object, **__: object) -> None:
        if (line := " ".join(str(message).splitlines())) not in seen:
            seen.add(line)
            show("warning", line)

    with warnings.catch_warnings():
        if not sys.warnoptions:
            warnings.simplefilter("always", RetargetWarning)
        warnings.showwarning = show_once
        yield


@contextmanager
def naming(flags: Mapping[str, str]) -> Iterator[None]:
    """Messages from this block name `flags`, not the source's."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except RetargetError as error:
        error.args = (with_flags(str(error), flags),)
        raise
    finally:
        for warning in caught:
            warn(with_flags(str(warning.message), flags))
