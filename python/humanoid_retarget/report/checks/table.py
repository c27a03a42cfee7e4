"""The checks, in the order in which they run. A new one is a function and a row here."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..findings import Finding
from . import collisions, cuts, jitter, limits, pose, proportions, reading, skate, support
from .motion import MeasuredMotion
from .probes import FEET


class Need(NamedTuple):
    is_met: Callable[[MeasuredMotion], object]
    otherwise: str


class Check(NamedTuple):
    name: str
    run: Callable[[MeasuredMotion], Iterable[Finding]]
    needs: tuple[Need, ...] = ()
    explained_by: tuple[str, ...] = ()  # earlier checks whose finding would be this one's cause
    # Of a source and its result. The clean-up mends some faults, and others it cannot cause.
    matters_in: tuple[str, ...] = ("source", "result")


def _lasts(seconds: float) -> Need:
    return Need(lambda m: m.frames >= max(seconds * m.fps, 7 * m.lag), "the clip is too short")


_PERSON = Need(lambda m: not m.rig.joints, "a robot has joints and proportions of its own")
_STEPS = Need(lambda m: m.frames >= 4, "the clip is too short")
_FEET = Need(lambda m: set(FEET) <= m.probes.figure.bone.keys(), "the rig lacks a foot")
_HANDS = Need(lambda m: m.probes.hands, "the rig has no hands")
_TRAVEL = Need(lambda m: m.extent > limits.IN_PLACE_LEGS, "the clip stays in place")
_BRIEF, _LONG = _lasts(limits.SHORTEST_S), _lasts(2 * limits.FLOOR_WINDOW_S)

_ORDER = ("wxyz_order", "joint_order")
_READING = (*_ORDER, "map", "mirror_image", "up_axis")
_PATH = (*_READING, "speed")

CHECKS = (
    Check("map", proportions.wrong_map, (_PERSON,)),
    Check("wxyz_order", reading.wxyz_order, (_PERSON,), ("map",)),
    Check("joint_order", reading.joint_order, (_PERSON,), ("map", "wxyz_order")),
    Check("mirror_image", reading.mirror_image, (_PERSON, _FEET), _READING),
    Check("up_axis", reading.wrong_up, (), _ORDER),
    Check("speed", cuts.impossible_speed, (_BRIEF,)),
    Check("joint_ranges", pose.impossible_poses, (_PERSON,), _READING[:-1]),
    Check("cuts", cuts.cuts, (_STEPS,), _ORDER),
    Check("jitter", jitter.jitter, (_BRIEF,), _ORDER),
    Check("translation", support.missing_translation, (_FEET, _BRIEF), _PATH),
    Check("skate", skate.skate, (_FEET, _BRIEF, _TRAVEL), _PATH),
    Check("level_floor", support.uneven_floor, (_FEET, _LONG), _PATH),
    Check(
        "floor_height",
        support.off_the_floor,
        (_FEET, _BRIEF),
        (*_PATH, "translation", "level_floor"),
        ("result",),
    ),
    Check(
        "gravity", support.gravity, (_FEET, _BRIEF), (*_PATH, "level_floor", "cuts"), ("source",)
    ),
    Check("floor_collision", collisions.part_in_floor, (), (*_PATH, "level_floor"), ("result",)),
    Check("body_collision", collisions.hand_in_body, (_HANDS,), _READING[:-1], ("result",)),
)


class Outcomes(NamedTuple):
    found: dict[str, list[Finding]]  # by the name of each check that found something
    skipped: dict[str, str]  # with the reason


def run_checks(motion: MeasuredMotion) -> Outcomes:
    found: dict[str, list[Finding]] = {}
    skipped = {}
    for name, run, needs, explained_by, _ in CHECKS:
        if not motion.frames:
            skipped[name] = "the clip has no frames"
        elif unmet := [need for need in needs if not need.is_met(motion)]:
            skipped[name] = unmet[0].otherwise
        elif found and not found.keys().isdisjoint(explained_by):
            skipped[name] = "another finding must be mended first"
        elif findings := list(run(motion)):
            found[name] = findings
    return Outcomes(found, skipped)
