"""`convert`: its flags, and the conversion into one file."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ..clip import Clip
from ..dataset.edits import prepare
from ..formats.loading import load, load_clips
from ..formats.options import SaveOptions
from ..formats.registry import WRITABLE, output_format
from ..formats.saving import save_clips
from ..rig import Rig
from . import options, values
from .messages import OUTPUT_FLAGS, UsageError, naming


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sources", metavar="SOURCE", nargs="+", help="a file")
    parser.add_argument("-o", "--output", metavar="PATH", required=True, help="a file")
    options.add_target_flags(parser)
    group = parser.add_argument_group("output")
    group.add_argument("--format", help=f"{', '.join(WRITABLE)} (default: the suffix, or npz)")
    group.add_argument("--fps", type=values.number, help="resample to this rate")
    group.add_argument("--all-clips", action="store_true", help="every take, into one glTF file")
    group.add_argument("--trim-calibration", action=BooleanOptionalAction)
    group.add_argument("--mirror", action="store_true")
    group.add_argument("--center", action="store_true", help="start at the origin, facing forward")
    group.add_argument("--output-mean", metavar="FILE", help="HumanML3D: normalise with this mean")
    group.add_argument("--output-std", metavar="FILE", help="HumanML3D: and with this deviation")
    options.add_retarget_flags(parser)
    options.add_load_flags(parser)


def run(args: Namespace) -> int:
    output = Path(args.output)
    output_format(output, args.format)
    for path in [*args.sources, args.to]:
        if output.exists() and os.path.exists(path) and output.samefile(path):
            raise UsageError(
                f"{output} is an input, and is never overwritten. Name another output."
            )
    target = options.target_rig(args)
    results = [result for source in args.sources for result in _convert(source, target, args)]
    saving = {
        "body_model": args.target_body_model,
        "mean": args.output_mean,
        "std": args.output_std,
    }
    with naming(OUTPUT_FLAGS):
        save_clips(results, output, format=args.format, **cast(SaveOptions, options.given(saving)))
    print(f"Wrote {output}")
    return 0


def _convert(source: str, target: Rig, args: Namespace) -> Iterator[Clip]:
    from ..retargeter import Retargeter

    loading = options.load_options(args)
    clips = (
        load_clips(source, **loading)
        if args.all_clips
        else [load(source, clip=args.clip, **loading)]
    )
    for clip in clips:
        retargeter = Retargeter(clip.rig, target, **options.retarget_options(args))
        result = retargeter(prepare(clip, bool(args.trim_calibration), args.fps)[0])
        result = result.mirror() if args.mirror else result
        yield result.centered() if args.center else result
