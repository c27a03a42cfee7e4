"""Which flag stands for which of the library's keywords."""

from collections.abc import Mapping
from dataclasses import fields

from ..base.limits import Limits
from ..formats.options import LOAD_OPTIONS, SAVE_OPTIONS
from ..retargeting.cleanup.options import Cleanup

# From the keywords of loading and saving to the names of their flags, as argparse stores them.
SOURCE = {key: option.flag or key for key, option in LOAD_OPTIONS.items() if option.value}
TARGET = {key: f"target_{key}" for key in SOURCE if LOAD_OPTIONS[key].of_rig}
OUTPUT = {
    key: option.flag or TARGET.get(key, f"output_{key}") for key, option in SAVE_OPTIONS.items()
}

_SAME_NAME = (
    "clip",
    "format",
    "preset",
    "hip_scale",
    "root_motion",
    "jobs",
    "min_frames",
    "reject",
    "statistics",
)
_SWITCHES = ("fingers", "cleanup", "quality", *(on.name for on in fields(Cleanup) if on.default))


def flag_of(name: str, prefix: str = "") -> str:
    return f"--{prefix}{name}".replace("_", "-")


def _hints(names: Mapping[str, str]) -> dict[str, str]:
    return {keyword: f"{keyword}= is {flag_of(name)}" for keyword, name in names.items()}


# From a keyword to the words that name its flag.
SOURCE_FLAGS = {
    **_hints({name: name for name in (*_SAME_NAME, *(limit.name for limit in fields(Limits)))}),
    **_hints(SOURCE),
    **{switch: f"{switch}=False is {flag_of(switch, 'no_')}" for switch in _SWITCHES},
    "relax_hands": "relax_hands=True is --relax-hands",
    "mirrored": "mirrored=True is --mirrored",
    "modes": "modes= is --mode ROLE=MODE",
}
TARGET_FLAGS = SOURCE_FLAGS | _hints(TARGET)
OUTPUT_FLAGS = SOURCE_FLAGS | _hints(OUTPUT)
