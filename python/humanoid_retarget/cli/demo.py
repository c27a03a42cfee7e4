"""Retarget a generated walk onto a body of other proportions. Needs no data."""

import argparse
from pathlib import Path

from ..bodies.standard import Proportions, standard_rig
from ..formats.loading import load
from ..retargeting.retargeter import retarget
from .messages import say

_STOCKY = Proportions(thigh=0.27, shin=0.31, hip_width=0.24, torso=0.56, shoulder_width=0.5)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("demo"), metavar="FOLDER", help="default: demo"
    )


def run(args: argparse.Namespace) -> int:
    source = load("standard")
    result = retarget(source, standard_rig(_STOCKY))
    args.output.mkdir(parents=True, exist_ok=True)
    say(f"Retargeted a walk with a turn ({len(source)} frames) onto a short, broad body.")
    for clip, name, what in (
        (source, "source.bvh", "The source"),
        (result, "result.bvh", "The result"),
        (result, "result.glb", "The result, for any glTF viewer"),
    ):
        clip.save(args.output / name)
        say(f"{what}: {args.output / name}")
    return 0
