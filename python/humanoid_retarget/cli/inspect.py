"""The `inspect` command: how a file's rig is understood, in words or as JSON."""

import json
import textwrap
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ..base.errors import MappingError, RetargetWarning
from ..formats.loading import load, load_clips, load_rig
from ..model.rig import Rig, body_of
from ..report.inspection import Facts, inspect
from ..report.robots.joints import joint_in_words
from .messages import keywords_of, say, show, with_flags
from .options import add_load_flags, load_options

_WIDTH, _INDENT = 100, 12
_MOST_TAKES_NAMED = 3
_REMEDY_KEYWORDS = ("roles", "reference", "mirrored", "up", "fps", "meters_per_unit")
_GIVEN = {"user": "as given", "file": "as the file states"}
# By the keys and values of "decided_by".
_WORDS = {
    "roles": {
        "user": "as given",
        "file": "from the map in the file",
        "family": "from the family's bone names",
        "names": "from the bones' names",
        "topology": "from topology and geometry",
        "none": "as no humanoid was found",
    },
    "up": {**_GIVEN, "motion": "from the motion", "rest": "from the rest pose"},
    "unit": {
        **_GIVEN,
        "family": "the family's unit",
        "standard": "the standard unit that fits a person",
        "estimate": "estimated from the body's size",
    },
    "reference": {
        **_GIVEN,
        "rest": "the rest pose",
        "bind": "the bind pose, which is more neutral than the rest pose",
        "zero": "the pose without rotations, which is more neutral than the rest pose",
        "straightened": "the rest pose, straightened into a neutral stance",
        "family": "what the family prescribes, as the rest pose is no body",
        "calibration": "the calibration frame at the start of the motion",
        "motion": "inferred from the motion, as the rest pose is no neutral stance",
        "geometry": "guessed from the offsets, as the rest pose is no body",
    },
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, or a built-in rig")
    parser.add_argument("--json", action="store_true", help="print JSON, which --roles can read")
    add_load_flags(parser)


def run(args: Namespace) -> int:
    options = load_options(args)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RetargetWarning)
        if args.clip is None:
            clips = load_clips(args.file, **options)
        else:
            clips = [load(args.file, clip=args.clip, **options)]
        rig = clips[0].rig if clips else load_rig(args.file, **options)
    doubts = {str(warning.message): keywords_of(warning.message) for warning in caught}
    for doubt, keywords in doubts.items():
        show("warning", doubt, keywords)
    facts = {**inspect(args.file, rig, clips), "warnings": list(doubts)}
    say(json.dumps(facts, indent=2) if args.json else "\n".join(_in_words(facts, rig)))
    return 0


def _in_words(facts: Facts, rig: Rig) -> Iterator[str]:
    how = {
        fact: _WORDS[fact].get(source, "by default") for fact, source in facts["decided_by"].items()
    }
    roles = {role: bone for role, bone in facts["roles"].items() if bone is not None}
    unit = f"{facts['meters_per_unit']:.6g} m" + (f" ({facts['unit']})" if facts["unit"] else "")
    legs = f"; a leg is then {facts['leg_meters']:.2f} m long" if facts["leg_meters"] else ""
    yield f"{facts['file']}: {_count(facts['bones'], 'bone')}"
    try:
        body_of(rig)
    except MappingError as refusal:
        yield _entry("Refused", with_flags(str(refusal), refusal.keywords))
    yield _entry("Family", facts["family"] or "none that is known")
    yield _entry("Map", f"{_count(len(roles), 'role')}, {how['roles']}")
    yield from (_entry("", reason) for reason in facts["reasons"])
    yield _entry("Axes", f"up is {facts['up']}, {how['up']}; forward is {facts['forward']}")
    yield _entry("Unit", f"{unit}, {how['unit']}{legs}")
    if rig.joints and facts["decided_by"]["reference"] == "geometry":
        how["reference"] = "a T-pose, built from the centres of the joints"
    yield _entry("Reference", how["reference"])
    if volumes := facts["volumes"]:
        guessed = "".join(f", {role}" for role in volumes["guessed"]).replace(
            ",", ", but guessed for", 1
        )
        fitted = f"fitted to the {volumes['from']}{guessed}"
        is_guess = volumes["from"] == "proportions"
        yield _entry("Volumes", "from human proportions" if is_guess else fitted)
        if trimmed := ", ".join(volumes["trimmed"]):
            yield _entry("", f"without the hair, clothes or props on {trimmed}")
    yield from _takes(facts["takes"])
    yield from _flags(facts)
    yield from _findings(facts)
    if roles:
        yield "Roles"
        yield from (f"  {role:<27}{_printable(bone)}" for role, bone in roles.items())
    if "joints" in facts:
        yield "Joints, by their column in qpos"
        for joint in facts["joints"]:
            words = _printable(", ".join(joint_in_words(joint)))
            yield f"  {joint['column']:<4}{_printable(joint['name']):<30} {words}"
    yield _entry("Unmapped", ", ".join(map(_printable, facts["unmapped"])) or "none")


def _takes(takes: list[Facts]) -> Iterator[str]:
    if not takes:
        yield _entry("Takes", "none: the file holds only a rig")
    for number, take in enumerate(takes):
        name = "" if take["name"] is None else f" {take['name']!r}"
        seconds = max(take["frames"] - 1, 0) / take["fps"]
        text = f"{number}{name}: {_count(take['frames'], 'frame')} at {take['fps']:g} fps"
        yield _entry("" if number else "Takes", f"{text} ({seconds:.1f} s)")


def _flags(facts: Facts) -> Iterator[str]:
    takes_by_message: dict[str, list[str | None]] = {}
    misread = {each["take"] for each in facts["findings"] if each["kind"] == "wrong_reading"}
    for flag in facts["flags"]:
        if flag["kind"] in ("wxyz", "mirrored") and flag["take"] in misread:
            continue  # the finding says it
        takes_by_message.setdefault(flag["message"], []).append(flag["take"])
    for message, names in takes_by_message.items():
        yield _entry("Check", message + _in_takes(facts, names))


def _findings(facts: Facts) -> Iterator[str]:
    """One that several takes share, as they do a fault of the rig, is told once."""
    takes_by_message: dict[str, list[str | None]] = {}
    for finding in facts["findings"]:
        takes_by_message.setdefault(finding["message"], []).append(finding["take"])
    for number, (message, names) in enumerate(takes_by_message.items()):
        keywords = [keyword for keyword in _REMEDY_KEYWORDS if f"{keyword}=" in message]
        text = with_flags(message, keywords) + _in_takes(facts, names)
        yield _entry("" if number else "Findings", text)
    if facts["humanoid"] and facts["takes"] and not takes_by_message:
        yield _entry("Findings", "none")


def _in_takes(facts: Facts, names: list[str | None]) -> str:
    if len(facts["takes"]) < 2:
        return ""
    few = len(names) <= _MOST_TAKES_NAMED and None not in names
    return f" (in {', '.join(map(repr, names)) if few else _count(len(names), 'take')})"


def _entry(label: str, text: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=label.ljust(_INDENT),
        subsequent_indent=" " * _INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _printable(name: str) -> str:
    return name if name and name.isprintable() else repr(name)
