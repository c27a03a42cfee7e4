"""A part inside the floor or the body."""

from collections.abc import Iterator

from ... import _core
from ..findings import Finding
from . import limits
from .motion import MeasuredMotion
from .probes import GROUPS, HANDS

_REMEDY = "Retarget it with Cleanup({}=True) onto a character that has a mesh."


def part_in_floor(motion: MeasuredMotion) -> Iterator[Finding]:
    floor = 0 if abs(motion.floor) < limits.UNEVEN_LEGS else motion.floor
    limit = limits.SINK_LEGS[motion.probes.is_measured]
    if where := motion.stretches(floor - motion.lowest, limit, limits.COLLISION_S):
        role = GROUPS[motion.heights[:, where.frame].argmin()]
        what = f"{'The trunk' if role == 'hips' else role} is up to {{size:.0f}} cm in the floor"
        cause, remedy = "a body of other proportions than the motion's", _REMEDY.format("supports")
        yield motion.finding("collision", role, where, "cm", what, cause, remedy)


def hand_in_body(motion: MeasuredMotion) -> Iterator[Finding]:
    sides = motion.probes.hands
    depths = motion.series[_core.HAND_DEPTHS :][sides[0] : sides[-1] + 1]
    limit = limits.HAND_DEPTH_LEGS[motion.probes.is_measured]
    if where := motion.stretches(depths.max(axis=0), limit, limits.COLLISION_S):
        role = HANDS[sides[depths[:, where.frame].argmax()]]
        what = f"{role} is up to {{size:.0f}} cm inside the body"
        cause, remedy = "a stouter body than the motion's", _REMEDY.format("collisions")
        yield motion.finding("collision", role, where, "cm", what, cause, remedy)
