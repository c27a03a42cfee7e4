"""`convert`: its flags, and whether they ask for one file or for a dataset."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from ..base.errors import FormatError
from ..base.files import read_bytes
from ..base.text import decode
from ..dataset.sources import is_pattern
from ..formats.features import LAYOUTS
from ..formats.registry import BY_SUFFIX, WRITABLE, Format, output_format
from . import options, values
from .convert_file import convert_to_file
from .convert_folder import convert_to_folder
from .flags import flag_of
from .messages import UsageError

_FOLDER_FLAGS = ("scheduler", "min_frames", "reject", "statistics")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE... --to RIG -o FILE_OR_FOLDER [options]"
    parser.add_argument("sources", metavar="SOURCE", nargs="*", help="a file, a folder or a glob")
    parser.add_argument(
        "--files-from", metavar="LIST", help="more sources, one a line; - is standard input"
    )
    parser.add_argument(
        "-o", "--output", metavar="PATH", required=True, help="a file, or a dataset's folder"
    )
    options.add_target_flags(parser)
    _add_output_flags(parser)
    _add_dataset_flags(parser)
    options.add_retarget_flags(parser)
    options.add_load_flags(parser)


def _add_output_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--format", help=f"{', '.join(WRITABLE)} (default: the suffix, or npz)")
    group.add_argument("--fps", type=values.number, help="resample to this rate")
    group.add_argument(
        "--all-clips", action="store_true", help="every take, into one glTF file, as in a dataset"
    )
    group.add_argument(
        "--trim-calibration",
        action=BooleanOptionalAction,
        help="drop leading T-pose frames (default: only in a dataset)",
    )
    group.add_argument(
        "--repair", action="store_true", help="first mend glitches, jitter, the floor and skating"
    )
    group.add_argument(
        "--mirror", action="store_true", help="swap left and right; a dataset gets both versions"
    )
    group.add_argument("--center", action="store_true", help="start at the origin, facing forward")
    options.add_save_flags(group)


def _add_dataset_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("datasets")
    group.add_argument(
        "-j", "--jobs", metavar="N", type=values.count, help="workers (default: all cores)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    group.add_argument(
        "--min-frames", metavar="N", type=values.count, help="fail the shorter clips"
    )
    group.add_argument(
        "--statistics",
        metavar="LAYOUT",
        type=lambda layout: layout or True,
        default=False,
        help=f"write mean.npy and std.npy. LAYOUT is optional: {' or '.join(LAYOUTS)}",
    )
    group.add_argument("--no-progress", action="store_true", help="show no progress bar")
    quality = group.add_mutually_exclusive_group()
    quality.add_argument("--no-quality", action="store_true", help="skip the quality figures")
    quality.add_argument(
        "--reject",
        metavar="FIGURE=LIMIT",
        type=values.figure_limit,
        action="append",
        help="fail the clips beyond a limit, such as foot_slide_cm_s=1; repeatable",
    )


def run(args: Namespace) -> int:
    sources = [*args.sources, *(_listed(args.files_from) if args.files_from else ())]
    if not sources:
        raise UsageError("No source is given. Name a file, a folder or a glob.")
    if not args.output:
        raise UsageError("The output path is empty. Name a file or a folder.")
    if args.all_clips and args.clip is not None:
        raise UsageError("--all-clips and --clip exclude each other. Use one of them.")
    one_file = len(sources) == 1 and not os.path.isdir(sources[0]) and not is_pattern(sources[0])
    if _is_folder(args.output, one_file and not args.files_from):
        return convert_to_folder(sources, _format(args.output, args.format or "npz"), args)
    for name in _FOLDER_FLAGS:
        if getattr(args, name):
            raise UsageError(f"{flag_of(name)} is for datasets. Name a folder as the output.")
    return convert_to_file(sources, _format(args.output, args.format), args)


def _is_folder(output: str, from_one_file: bool) -> bool:
    if output.endswith(("/", os.sep)) or os.path.isdir(output):
        return True
    suffix = Path(output).suffix.lower()
    if from_one_file:  # then walk.bhv is a slip of the hand, and no folder
        return not suffix and not os.path.exists(output)
    return suffix not in BY_SUFFIX


def _format(output: str, name: str | None) -> Format:
    try:
        return output_format(Path(output), name)
    except FormatError as error:
        raise UsageError(str(error), keywords=error.keywords) from None


def _listed(path: str) -> list[str]:
    data = sys.stdin.buffer.read() if path == "-" else read_bytes(Path(path))
    text, guess = decode(data, path)
    listed = data if guess else text.encode()  # a path may be any bytes
    lines = listed.split(b"\0") if b"\0" in listed else listed.splitlines()  # as `find -print0`
    return [_unquoted(os.fsdecode(line)) for line in lines if line.strip()]


def _unquoted(line: str) -> str:
    """File managers, spreadsheets and `ls` put paths in quotes. A name that has its own wins."""
    path = line.strip()
    if len(path) > 2 and path[0] + path[-1] in ('""', "''", "\u201c\u201d", "\u2018\u2019"):
        path = path[1:-1]
    return line if os.path.lexists(line) else path
