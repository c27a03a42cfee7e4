"""The flags that several commands share, and the library's keywords that they stand for."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace, _ArgumentGroup
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, cast

from ..base.limits import Limits
from ..formats.loading import load_rig
from ..formats.options import LoadOptions, SaveOptions
from ..formats.registry import Format
from ..model.rig import Rig
from ..retargeting.cleanup.options import ROOT_MOTIONS, Cleanup
from ..retargeting.plan import MODES
from . import values
from .messages import TARGET_FLAGS, UsageError, flag_of, naming

_FILE_KEYWORDS = ("roles", "reference", "skeleton", "body_model")
_POSITIONS = ("replace", "add")
# Each is a keyword of LoadOptions, and a flag for the source and for the target.
_RIG_FLAGS: dict[str, dict[str, Any]] = {
    "roles": {"metavar": "FILE", "help": "a JSON map from role to bone, to amend the detected one"},
    "role": {
        "metavar": "ROLE=BONE",
        "type": values.role_bone,
        "action": "append",
        "help": "map one role, or unmap it with ROLE=; repeatable",
    },
    "up": {"metavar": "AXIS", "type": values.axis, "help": "the up axis, such as +y or +z"},
    "forward": {"metavar": "AXIS", "type": values.axis, "help": "the axis that the rig faces"},
    "meters_per_unit": {"metavar": "M", "type": values.number, "help": "0.01 for centimetres"},
    "reference": {
        "metavar": "FRAME_OR_FILE",
        "type": values.index_or_name,
        "help": "where to find a neutral standing pose",
    },
    "root_positions": {
        "choices": _POSITIONS,
        "help": "BVH: what the root's position channels do to its OFFSET",
    },
    "joint_positions": {"choices": _POSITIONS, "help": "BVH: the same, for the other joints"},
    "encoding": {"metavar": "NAME", "help": "BVH, ASF, AMC: of the bone names, such as shift_jis"},
    "skeleton": {"metavar": "FILE", "help": "AMC: the .asf file"},
    "body_model": {"metavar": "FILE", "help": "SMPL family: your model's .npz, for exact joints"},
}
_LIMIT_FLAGS: dict[str, dict[str, Any]] = {
    "max_bones": {"metavar": "N", "type": values.count, "help": "bones in a rig"},
    "max_depth": {"metavar": "N", "type": values.count, "help": "levels of hierarchy"},
    "max_bytes": {"metavar": "N", "type": values.size, "help": "decoded bytes, such as 16G"},
    "max_seconds": {"metavar": "S", "type": values.number, "help": "time to read an FBX file"},
}
_CLEANUP_HELP = {
    "ground": "do not move the clip onto the floor",
    "soles": "do not level the soles",
    "feet": "do not pin planted feet",
    "hands": "do not keep hands that meet together",
    "twist": "do not drive twist bones",
    "markers": "do not move IK marker bones",
}


def add_load_flags(parser: ArgumentParser) -> None:
    """The flags of `load_options`, and --clip, which is `args.clip`."""
    group = parser.add_argument_group("source", "What is not given is detected.")
    group.add_argument(
        "--clip", metavar="TAKE", type=values.index_or_name, help="a take's name, or index from 0"
    )
    group.add_argument(
        "--source-fps", metavar="FPS", type=values.number, help="the rate it was recorded at"
    )
    for keyword, settings in _RIG_FLAGS.items():
        group.add_argument(flag_of(keyword), **settings)
    group.add_argument("--mean", metavar="FILE", help="HumanML3D: the mean it is normalised with")
    group.add_argument("--std", metavar="FILE", help="HumanML3D: the deviation, likewise")
    limits = parser.add_argument_group("input limits")
    for keyword, settings in _LIMIT_FLAGS.items():
        text = f"{settings['help']} (default: {getattr(Limits, keyword):,.0f})"
        limits.add_argument(flag_of(keyword), **{**settings, "help": text})


def load_options(args: Namespace) -> LoadOptions:
    own = {"fps": args.source_fps, "mean": args.mean, "std": args.std}
    return cast(LoadOptions, _rig_options(args, "") | given(own))


def add_target_flags(parser: ArgumentParser) -> None:
    flags = ", ".join(flag_of(keyword, "target_") for keyword in _RIG_FLAGS)
    group = parser.add_argument_group("target", f"These work as they do for the source: {flags}.")
    group.add_argument(
        "--to",
        metavar="RIG",
        required=True,
        help="a file, or a built-in rig: standard, standard_body, smpl, smplh or smplx",
    )
    for keyword, settings in _RIG_FLAGS.items():
        group.add_argument(flag_of(keyword, "target_"), **{**settings, "help": SUPPRESS})


def target_rig(args: Namespace) -> Rig:
    from ..model.rig import require_humanoid

    with naming(TARGET_FLAGS):
        rig = load_rig(args.to, **cast(LoadOptions, _rig_options(args, "target_")))
        require_humanoid(rig)
    return rig


def add_retarget_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("retargeting")
    group.add_argument("--preset", choices=("default", "classic"), default="default")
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
        cleanup.add_argument(
            flag_of(switch.name, "no_"), action="store_true", help=_CLEANUP_HELP[switch.name]
        )


def retarget_options(args: Namespace) -> dict[str, Any]:
    """Keywords for Retargeter and retarget."""
    off = {switch.name: False for switch in fields(Cleanup) if getattr(args, f"no_{switch.name}")}
    return {
        "preset": args.preset,
        "modes": dict(args.mode) if args.mode else None,
        "hip_scale": args.hip_scale,
        "fingers": not args.no_fingers,
        "cleanup": False if args.no_cleanup else Cleanup(**off),
        "root_motion": args.root_motion,
    }


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {keyword: value for keyword, value in options.items() if value is not None}


def _rig_options(args: Namespace, prefix: str) -> dict[str, Any]:
    options = given({keyword: getattr(args, prefix + keyword) for keyword in _RIG_FLAGS})
    if single_roles := options.pop("role", None):
        from ..detect.roles.role_file import read_role_map

        from_file = read_role_map(options["roles"]) if "roles" in options else {}
        options["roles"] = {**from_file, **dict(single_roles)}
    if limits := given({keyword: getattr(args, keyword, None) for keyword in _LIMIT_FLAGS}):
        options["limits"] = Limits(**limits)
    return options


def add_save_flags(group: _ArgumentGroup) -> None:
    group.add_argument("--output-mean", metavar="FILE", help="HumanML3D: normalise with this mean")
    group.add_argument("--output-std", metavar="FILE", help="HumanML3D: and with this deviation")


def save_options(args: Namespace, format: Format) -> SaveOptions:
    uses_model = format.name != "npz" and "body_model" in format.keywords
    body_model = args.target_body_model if uses_model else None
    keywords = {"body_model": body_model, "mean": args.output_mean, "std": args.output_std}
    return cast(SaveOptions, given(keywords))


def named_files(args: Namespace) -> list[str]:
    """The files that the target and the other flags name. Like the sources, they are inputs."""
    names = ["to", "files_from", "mean", "std", "output_mean", "output_std"]
    names += [prefix + name for prefix in ("", "target_") for name in _FILE_KEYWORDS]
    return [path for name in names if isinstance(path := getattr(args, name, None), str)]


def refuse_overwriting(output: Path, inputs: Iterable[str]) -> None:
    for path in inputs if output.exists() else ():
        if os.path.exists(path) and output.samefile(path):
            raise UsageError(
                f"{output} is an input, and is never overwritten. Name another output."
            )
