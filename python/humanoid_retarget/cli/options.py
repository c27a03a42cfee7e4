"""The flags that several commands share, and the library's keywords that they stand for."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace, _ArgumentGroup
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, cast

from ..base.limits import Limits
from ..detect.roles.role_file import read_role_map
from ..formats.loading import load_rig
from ..formats.options import FILE_KEYWORDS, LOAD_OPTIONS, SAVE_OPTIONS, LoadOptions, SaveOptions
from ..formats.registry import Format, Use, formats_taking
from ..model.rig import Rig, require_humanoid
from ..retargeting.cleanup.options import ROOT_MOTIONS, Cleanup
from ..retargeting.plan import MODES, PRESETS
from . import values
from .flags import OUTPUT, SOURCE, TARGET, TARGET_FLAGS, flag_of
from .messages import UsageError, naming

# By Option.value.
_VALUES: dict[str | None, dict[str, Any]] = {
    "name": {"metavar": "NAME"},
    "choice": {},
    "switch": {"action": "store_const", "const": True},
    "number": {"metavar": "NUMBER", "type": values.number},
    "axis": {"metavar": "AXIS", "type": values.axis},
    "file": {"metavar": "FILE"},
    "frame_or_file": {"metavar": "FRAME_OR_FILE", "type": values.index_or_name},
}
_ONE_ROLE: dict[str, Any] = {"metavar": "ROLE=BONE", "type": values.role_bone, "action": "append"}
_LIMIT_FLAGS: dict[str, dict[str, Any]] = {
    "max_bones": {"metavar": "N", "type": values.count, "help": "bones in a rig"},
    "max_depth": {"metavar": "N", "type": values.count, "help": "levels of hierarchy"},
    "max_bytes": {"metavar": "N", "type": values.size, "help": "decoded bytes, such as 16G"},
    "max_seconds": {"metavar": "S", "type": values.number, "help": "time to read an FBX file"},
    "max_frames": {"metavar": "N", "type": values.count, "help": "frames of a glTF or FBX take"},
}
_CLEANUP_HELP = {
    "relax_hands": "curl the digits that the source lacks",
    "ground": "do not move the clip onto the floor",
    "soles": "do not level the soles",
    "feet": "do not pin planted feet",
    "hands": "do not keep hands that meet together",
    "supports": "do not put hands, knees, back and toes on the floor",
    "collisions": "do not keep hands and forearms out of the body",
    "twist": "do not drive twist bones",
    "markers": "do not move IK marker bones",
}


def add_load_flags(parser: ArgumentParser) -> None:
    """The flags of `load_options`, and --clip, which is `args.clip`."""
    group = parser.add_argument_group("source", "What is not given is detected.")
    group.add_argument(
        "--clip", metavar="TAKE", type=values.index_or_name, help="a take's name, or index from 0"
    )
    _add_declared(group, "load", SOURCE)
    group.add_argument(
        "--role", **_ONE_ROLE, help="map one role, or unmap it with ROLE=; repeatable"
    )
    limits = parser.add_argument_group("input limits")
    for keyword, settings in _LIMIT_FLAGS.items():
        text = f"{settings['help']} (default: {getattr(Limits, keyword):,.0f})"
        limits.add_argument(flag_of(keyword), **{**settings, "help": text})


def load_options(args: Namespace) -> LoadOptions:
    return _load_options(args, SOURCE, args.role)


def add_target_flags(parser: ArgumentParser) -> None:
    flags = ", ".join([*map(flag_of, TARGET.values()), "--target-role"])
    group = parser.add_argument_group("target", f"These work as they do for the source: {flags}.")
    group.add_argument(
        "--to",
        metavar="RIG",
        required=True,
        help="a file, or a built-in rig: standard, standard_body, smpl, smplh or smplx",
    )
    _add_declared(group, "load", TARGET, help=SUPPRESS)
    group.add_argument("--target-role", **_ONE_ROLE, help=SUPPRESS)


def target_rig(args: Namespace) -> Rig:
    with naming(TARGET_FLAGS):
        rig = load_rig(args.to, **_load_options(args, TARGET, args.target_role))
        require_humanoid(rig)
    return rig


def add_retarget_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("retargeting")
    group.add_argument("--preset", choices=PRESETS, default="default")
    group.add_argument(
        "--mode",
        metavar="[ROLE=]MODE",
        type=values.role_mode,
        action="append",
        help=f"a role's transfer mode, or that of all others: {', '.join(MODES)}",
    )
    group.add_argument(
        "--hip-scale",
        metavar="H[,V]",
        type=values.hip_scale,
        help="the scale of the hips' path, horizontal and vertical (default: from the legs)",
    )
    group.add_argument("--no-fingers", action="store_true", help="leave the fingers at rest")
    group.add_argument(
        "--root-motion",
        choices=ROOT_MOTIONS,
        default="keep",
        help="leave the travel as it is, remove it, or move it to the root bone",
    )
    cleanup = parser.add_argument_group("clean-up")
    cleanup.add_argument("--no-cleanup", action="store_true", help="the plain solve alone")
    for switch in fields(Cleanup):
        flag = flag_of(switch.name, "no_" if switch.default else "")
        action = "store_false" if switch.default else "store_true"
        cleanup.add_argument(flag, dest=switch.name, action=action, help=_CLEANUP_HELP[switch.name])


def retarget_options(args: Namespace) -> dict[str, Any]:
    """Keywords for Retargeter and retarget."""
    switches = {switch.name: getattr(args, switch.name) for switch in fields(Cleanup)}
    return {
        "preset": args.preset,
        "modes": dict(args.mode) if args.mode else None,
        "hip_scale": args.hip_scale,
        "fingers": not args.no_fingers,
        "cleanup": False if args.no_cleanup else Cleanup(**switches),
        "root_motion": args.root_motion,
    }


def _add_declared(group: _ArgumentGroup, use: Use, names: Mapping[str, str], **fixed: Any) -> None:
    for keyword, name in names.items():
        option = (LOAD_OPTIONS if use == "load" else SAVE_OPTIONS)[keyword]
        formats = ", ".join(formats_taking(use, keyword))
        text = f"{formats}: {option.help}" if formats else option.help
        settings = {"help": text, **_VALUES[option.value]}
        settings |= {"choices": option.choices} if option.choices else {}
        group.add_argument(flag_of(name), **settings | fixed)


def _given(args: Namespace, names: Mapping[str, str]) -> dict[str, Any]:
    found = {keyword: getattr(args, name, None) for keyword, name in names.items()}
    return {keyword: value for keyword, value in found.items() if value is not None}


def _load_options(
    args: Namespace, names: Mapping[str, str], single_roles: list[tuple[str, str | None]] | None
) -> LoadOptions:
    options = _given(args, names)
    if single_roles:
        from_file = read_role_map(options["roles"]) if "roles" in options else {}
        options["roles"] = {**from_file, **dict(single_roles)}
    if limits := _given(args, {keyword: keyword for keyword in _LIMIT_FLAGS}):
        options["limits"] = Limits(**limits)
    return cast(LoadOptions, options)


def add_save_flags(group: _ArgumentGroup) -> None:
    _add_declared(group, "save", {key: name for key, name in OUTPUT.items() if key not in TARGET})


def save_options(args: Namespace, format: Format) -> SaveOptions:
    """A flag of the target goes to the output too, if its format takes it."""
    names = {k: name for k, name in OUTPUT.items() if k not in TARGET or format.takes("save", k)}
    return cast(SaveOptions, _given(args, names))


def named_files(args: Namespace) -> list[str]:
    """The files that the target and the other flags name. Like the sources, they are inputs."""
    names = [of[key] for of in (SOURCE, TARGET, OUTPUT) for key in FILE_KEYWORDS if key in of]
    paths = (getattr(args, name, None) for name in dict.fromkeys(["to", "files_from", *names]))
    return [path for path in paths if isinstance(path, str)]


def refuse_overwriting(output: Path, inputs: Iterable[str]) -> None:
    for path in inputs if output.exists() else ():
        if os.path.exists(path) and output.samefile(path):
            raise UsageError(
                f"{output} is an input, and is never overwritten. Name another output."
            )
