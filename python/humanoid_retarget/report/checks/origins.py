"""The checks of a source and its result together: which of the two a fault comes from."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np

from ...model.clip import Clip
from ..findings import Finding
from . import limits
from .checkup import Checkup, check
from .motion import MeasuredMotion
from .probes import FEET, GROUPS
from .table import CHECKS, Check

_TWINS = {  # the kinds that tell of the same fault, by comparing
    "cut": ("flip",),
    "jitter": ("jerk",),
    "skate": ("slide",),
    "support": ("floating", "penetration"),
    "collision": ("penetration",),
}
_RETARGETING = "the retargeting, as the source has no such fault"
_REMEDY = "Check both maps and reference poses with the inspect command."


def check_both(source: Clip, result: Clip) -> tuple[Checkup, list[Finding]]:
    """The result's checkup, and the findings of both clips, which have the same length."""
    theirs = check(source)
    ours = Checkup(MeasuredMotion(result, theirs._motion.first))
    return ours, _traced(theirs, ours)


def merged(traced: list[Finding], *compared: Finding) -> tuple[Finding, ...]:
    """Wrong readings come first. What comparing the clips has found is not told again."""
    readings = [finding for finding in traced if finding.kind == "wrong_reading"]
    others = (each for each in traced if each not in readings and not _is_told(each, compared))
    return (*readings, *compared, *others)


def _is_told(finding: Finding, compared: tuple[Finding, ...]) -> bool:
    twins = [
        other
        for other in compared
        if other.kind in _TWINS.get(finding.kind, ())
        and (finding.kind == "cut" or finding.role in ("hips", *FEET, other.role))
    ]
    return finding.origin == "result" and bool(twins) and _is_within(finding, twins)


def _traced(source: Checkup, result: Checkup) -> list[Finding]:
    """A fault that both clips have is told once, as the source's."""
    theirs, ours = source._found, result._found
    misread = [name for name in theirs if theirs[name][0].kind == "wrong_reading"]
    found: list[Finding] = []
    for row in CHECKS:
        told = theirs.get(row.name, []) if "source" in row.matters_in else []
        found += told
        is_explained = misread or not theirs.keys().isdisjoint(row.explained_by)
        if is_explained or row.name not in ours or "result" not in row.matters_in:
            continue
        inherited = _nearly_found(source, row)
        for finding in ours[row.name]:
            if not _is_within(finding, inherited):
                found.append(_of_result(finding))
            elif not told:
                found.append(finding)
    return found if misread else [*found, *_missed_supports(source, result)]


def _nearly_found(source: Checkup, row: Check) -> list[Finding]:
    motion = copy(source._motion)
    motion.strictness = limits.LENIENCE
    applies = row.name not in source._skipped
    return [*source._found.get(row.name, ()), *(row.run(motion) if applies else ())]


def _is_within(finding: Finding, others: list[Finding]) -> bool:
    """Each cut stands alone. What lasts may start and end elsewhere on another body."""
    known = np.zeros(finding.spans[-1][1], bool)
    for start, stop in (span for other in others for span in other.spans):
        known[start:stop] = True
    met = [bool(known[start:stop].any()) for start, stop in finding.spans]
    return all(met) if finding.kind == "cut" else 2 * sum(met) >= len(met)


def _of_result(finding: Finding) -> Finding:
    """What a check blames on a tracker or a file is here the retargeting's."""
    if finding.kind in ("collision", "wrong_reading"):
        return replace(finding, origin="result")
    what = finding.message.partition(" Likely cause: ")[0]
    message = f"{what} Likely cause: {_RETARGETING}. {_REMEDY}"
    return replace(finding, origin="result", cause=_RETARGETING, remedy=_REMEDY, message=message)


def _missed_supports(source: Checkup, result: Checkup) -> Iterator[Finding]:
    """The source rests on a part while its feet are off the floor, and the result is in mid-air."""
    theirs, ours = source._motion, result._motion
    if not theirs.frames:
        return
    heights, floor = theirs.heights, theirs.floor
    rests = theirs.lowest < floor + limits.SUPPORT_LEGS
    rests &= heights[:2].min(axis=0) > floor + limits.SUPPORT_LEGS
    if not rests.any():
        return
    level = (
        0 if abs(ours.floor) < limits.UNEVEN_LEGS or abs(floor) < limits.UNEVEN_LEGS else ours.floor
    )
    gaps = (ours.lowest - level) * rests
    if where := ours.stretches(gaps, limits.MISSED_LEGS, limits.SUPPORT_S):
        role = GROUPS[heights[:, where.frame].argmin()]
        part = "The trunk" if role == "hips" else role
        what = f"{part} bears the source, but the result is up to {{size:.0f}} cm above the floor"
        cause, remedy = "other proportions", "Retarget it with Cleanup(supports=True)."
        yield replace(
            ours.finding("support", role, where, "cm", what, cause, remedy), origin="result"
        )
