"""The `humanoid-retarget` command. A command is a module with `add_arguments` and `run`."""

import argparse
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress

from ..base.errors import RetargetError
from ..dataset.failures import describe_error
from ..formats.features import LAYOUTS
from ..version import VERSION
from .messages import PROGRAM, UsageError, keywords_of, plain_warnings, show

COMMANDS = {
    "convert": "Retarget a file, or whole folders of files.",
    "inspect": "Show how a file's rig is understood, and what looks wrong in its motion.",
    "report": "Retarget a clip, and report its errors per role.",
    "demo": "Retarget a built-in walk, with no data needed.",
}
FAILED, WRONG_USAGE, INTERRUPTED, BROKEN_PIPE = 1, 2, 130, 141
_NEGATIVE_AXIS = re.compile(r"-[xyzXYZ]")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # names may not fit the terminal's encoding
            stream.reconfigure(errors="backslashreplace")
    try:
        with plain_warnings():
            status = _run(sys.argv[1:] if argv is None else argv)
        if sys.stdout is not None:
            sys.stdout.flush()
    except BrokenPipeError:
        status = BROKEN_PIPE
    except KeyboardInterrupt as interrupt:
        show("interrupted", " ".join(getattr(interrupt, "__notes__", ["Stopped by Ctrl-C."])))
        status = INTERRUPTED
    except (RetargetError, OSError, MemoryError) as error:
        show("error", describe_error(error), keywords_of(error))
        status = WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        advice = "This is a fault in the library. Set PYTHONDEVMODE=1 to see where."
        show("error", f"{describe_error(error).rstrip('.')}. {advice}")
        status = FAILED
    _drop_unwritable_output()
    return status


def _run(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Put the motion of any humanoid rig onto any other.",
        allow_abbrev=False,  # or a new flag could break a script that abbreviates an old one
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name in words[:1]:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    try:
        args = parser.parse_args(_attach_values(words))
    except SystemExit as stop:
        return int(stop.code or 0)
    return int(args.run(args))


def _attach_values(words: Sequence[str]) -> list[str]:
    """argparse would take the value in `--forward -z` for a flag, and the source in
    `--statistics data` for a layout."""
    attached: list[str] = []
    for word in words:
        flag = attached[-1] if attached else ""
        if flag.endswith(("-up", "-forward")) and _NEGATIVE_AXIS.fullmatch(word):
            attached[-1] += f"={word}"
        elif flag == "--statistics=" and word in LAYOUTS and not os.path.exists(word):
            attached[-1] += word
        else:
            attached.append(f"{word}=" if word == "--statistics" else word)
    return attached


def _drop_unwritable_output() -> None:
    """Python flushes again at exit, and would print a second complaint."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
