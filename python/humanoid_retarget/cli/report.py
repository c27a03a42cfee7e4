"""`report`: retargets a clip, and writes its errors and playback as HTML or JSON."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..base.files import replacing
from ..formats.loading import load
from ..report.assessment import Assessment
from ..report.report import Report
from ..report.viewer import View
from ..retargeting.retargeter import retarget
from . import options
from .messages import UsageError, say

_DEFAULT_PAGE = "report.html"
_PAGE_SUFFIXES = (".html", ".htm")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a motion file, or a built-in's name")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help=f"a .html or .json file (default: {_DEFAULT_PAGE})"
    )
    parser.add_argument("--json", action="store_true", help="write JSON: without -o, to stdout")
    options.add_target_flags(parser)
    options.add_retarget_flags(parser)
    options.add_load_flags(parser)


def run(args: Namespace) -> int:
    output = _output(args)
    source = load(args.source, clip=args.clip, **options.load_options(args))
    result = retarget(source, options.target_rig(args), **options.retarget_options(args))
    facts = Assessment(source, result)
    report = Report(facts)
    as_json = json.dumps(report.to_dict(), indent=2) + "\n"
    if output is None:
        print(as_json, end="")
        return 0
    if output.suffix.lower() in _PAGE_SUFFIXES:
        View([source, result], facts).save(output)
    else:
        with replacing(output) as file:
            file.write(as_json.encode())
    say(f"{report}\nWrote {output}")
    return 0


def _output(args: Namespace) -> Path | None:
    """None is the standard output. The suffixes keep a slip from overwriting a motion file."""
    if args.output is None:
        return None if args.json else Path(_DEFAULT_PAGE)
    output = Path(args.output)
    suffixes = (".json",) if args.json else (*_PAGE_SUFFIXES, ".json")
    if output.suffix.lower() not in suffixes:
        raise UsageError(f"the report's name must end in {' or '.join(suffixes)}.", place=output)
    options.refuse_overwriting(output, [args.source, *options.named_files(args)])
    return output
