"""Turns series of errors into findings: what is wrong, where, when and by how much."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Flags, Float32s
from ..base.frames import runs_of
from ..skeleton.roles import SIDES
from . import tolerances
from .comparison import DIRECTION, REAL, Comparison
from .pairing import Pairing
from .travel import Travel

Spans = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Finding:
    """One fault.

    Attributes:
        kind: Of one clip: "wrong_reading", "impossible_pose", "cut", "jitter", "skate", "support"
            or "collision". Between two: "pose", "flip", "slide", "floating", "penetration",
            "drift", "jerk" or "reach".
        role: Where it arises; "hips" stands for the whole body.
        frame: The worst frame.
        spans: Each (start, stop) range of frames in which it shows.
        size, unit: How large it is at its worst.
        message: All of this in plain words.
        origin: "source" if it came with the motion, "result" if from retargeting.
        cause, remedy: What likely made it, and what mends it; empty where nothing can be told.
    """

    kind: str
    role: str
    frame: int
    spans: Spans
    size: float
    unit: str
    message: str
    origin: str = "result"
    cause: str = ""
    remedy: str = ""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"spans": [list(span) for span in self.spans]}


class Inquiry:
    """Looks for each kind of finding in one comparison."""

    def __init__(self, pairing: Pairing, compared: Comparison, travel: Travel, fps: float) -> None:
        self.pairing, self.compared, self.travel, self.fps = pairing, compared, travel, fps
        self.cm_per_leg = 100 * pairing.figures[1].leg_meters

    def findings(self) -> tuple[Finding, ...]:
        """Roles first, worst first; then the feet, the path and the smoothness."""
        peaks = self.compared.errors[REAL].max(axis=1)
        suspect = (peaks > self.pairing.error_limits) | (self.compared.flip_counts > 0)
        of_roles = filter(None, map(self._of_role, suspect.nonzero()[0].tolist()))
        found = sorted(of_roles, key=lambda finding: -finding.size)
        found += self._slides()
        found += self._heights("floating", self.travel.floating, tolerances.FLOATING_LEGS)
        found += self._heights("penetration", self.travel.penetration, tolerances.PENETRATION_LEGS)
        found += self._drift()
        return (*found, *self._jerk(found))

    def _spans(self, flagged: Flags) -> Spans:
        return tuple(map(tuple, runs_of(flagged, tolerances.SPAN_GAP_S * self.fps).tolist()))

    def _worst(self, series: Float32s, flagged: Flags) -> tuple[int, Spans, str]:
        frame, spans = int(np.where(flagged, series, -1).argmax()), self._spans(flagged)
        return frame, spans, when_in_words(frame, spans)

    def _of_role(self, row: int) -> Finding | None:
        role, errors = self.pairing.roles[row], self.compared.errors
        limit = tolerances.error_limit_deg(role)
        error, flips = errors[REAL, row], own_flips(self.pairing, self.compared, row)
        wrong = error > limit
        if ancestors := self.pairing.ancestors[row]:
            above = errors[REAL, ancestors].max(axis=0)
            wrong &= (above <= tolerances.ERROR_DEG) | (error > above + tolerances.INHERITED_DEG)
        if flips.any():
            jumps = self.compared.flips[row]
            frame = int((jumps * flips).argmax())
            spans = self._spans(wrong | flips)
            message = f"{role} flips by {jumps[frame]}° at frame {frame}"
            if (count := int(flips.sum())) > 1:
                message += f", and {_times(count - 1)} more"
            return Finding("flip", role, frame, spans, float(jumps[frame]), "deg", message + ".")
        if not wrong.any():
            return None
        frame, spans, when = self._worst(error, wrong)
        size = float(error[frame])
        how = "twisted" if errors[DIRECTION, row, frame] < size / 2 else "off"
        message = f"{role} is {how} by up to {size:.0f}° {when}."
        return Finding("pose", role, frame, spans, size, "deg", message)

    def _slides(self) -> Iterator[Finding]:
        for side, planted, slide in zip(SIDES, self.travel.planted, self.travel.slide, strict=True):
            if not np.maximum(slide, 0).sum() > tolerances.SLIDE_LEGS:
                continue
            starts, stops = runs_of(planted, tolerances.CONTACT_GAP_S * self.fps).T
            slid = np.add.reduceat(slide, starts)
            speeds = slid * self.fps / (stops - starts)
            wrong = (slid > tolerances.SLIDE_LEGS) & (speeds > tolerances.SLIDE_LEGS_S)
            if not wrong.any():
                continue
            worst = int(np.where(wrong, slid, 0).argmax())
            frame = int(starts[worst] + slide[starts[worst] : stops[worst]].argmax())
            spans = tuple(zip(starts[wrong].tolist(), stops[wrong].tolist(), strict=True))
            size = float(slid[worst]) * self.cm_per_leg
            message = (
                f"{side}_foot slides {size:.1f} cm while planted, {when_in_words(frame, spans)}."
            )
            yield Finding("slide", f"{side}_foot", frame, spans, size, "cm", message)

    def _shows(self, heights: Float32s, limit: float) -> bool:
        """A brief excess must be larger to count, unless the feet are never down for longer."""
        if not (high_frames := np.count_nonzero(heights > limit)):
            return False
        planted_frames = np.count_nonzero(self.travel.touching.any(axis=0)) or len(heights)
        brief_frames = min(tolerances.BRIEF_S * self.fps, int(planted_frames))
        return bool(high_frames >= brief_frames or heights.max() > tolerances.BRIEF_FACTOR * limit)

    def _heights(self, kind: str, heights: Float32s, limit: float) -> Iterator[Finding]:
        sides = [side for side, own in zip(SIDES, heights, strict=True) if self._shows(own, limit)]
        if not sides:
            return
        role, subject = ("hips", "Each foot") if len(sides) == 2 else (f"{sides[0]}_foot",) * 2
        series = heights.max(axis=0)
        frame, spans, when = self._worst(series, series > limit)
        size = float(series[frame]) * self.cm_per_leg
        what = (
            "floats up to {:.1f} cm above" if kind == "floating" else "sinks up to {:.1f} cm into"
        )
        message = f"{subject} {what.format(size)} the floor {when}."
        yield Finding(kind, role, frame, spans, size, "cm", message)

    def _drift(self) -> Iterator[Finding]:
        drift = self.travel.drift
        wrong = drift > tolerances.DRIFT_LEGS + tolerances.DRIFT_PER_TRAVEL * self.travel.reach
        if wrong.any():
            frame, spans, when = self._worst(drift, wrong)
            size = float(drift[frame]) * self.cm_per_leg
            message = f"The path strays up to {size:.0f} cm from the source's, scaled, {when}."
            yield Finding("drift", "hips", frame, spans, size, "cm", message)

    def _jerk(self, found: list[Finding]) -> Iterator[Finding]:
        """The jolts with which another finding starts and ends are not counted again."""
        theirs, ours = self.travel.jerks
        counted = np.ones(len(ours), bool)
        for edge in (edge for finding in found for span in finding.spans for edge in span):
            counted[max(edge - 1, 0) : edge + 4] = False
        before, after = ((self.travel.jerks * counted).sum(axis=1) / len(ours)).tolist()
        if after > tolerances.JERK_RATIO * before and after - before > tolerances.JERK_LEGS:
            added = (ours - theirs) * counted
            frame, spans, when = self._worst(added, added > (after - before) / 2)
            size = float(added[frame]) * self.cm_per_leg / 100 * self.fps**3
            message = f"The motion shakes, with up to {size:,.0f} m/s³ of added jerk {when}."
            yield Finding("jerk", "hips", frame, spans, size, "m/s^3", message)


def findings_in_words(findings: tuple[Finding, ...]) -> str:
    count, message = len(findings), findings[0].message
    lead = "One fault was found:" if count == 1 else f"{count} faults were found. The first:"
    return f"{lead} {message[0].lower()}{message[1:]}"


def unreached(role: str, frame: int, cm: float) -> Finding:
    message = f"{role} stays {cm:.0f} cm from its place on the floor or the body at frame {frame}."
    return Finding("reach", role, frame, ((frame, frame + 1),), cm, "cm", message)


def own_flips(pairing: Pairing, compared: Comparison, row: int) -> Flags:
    """The frames at which a role flips, unless it only follows a parent that flips."""
    flips = compared.flips[row] > 0
    for parent in pairing.ancestors[row][:1]:
        flips &= compared.flips[parent] == 0
    return np.asarray(flips)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def when_in_words(frame: int, spans: Spans) -> str:
    start, stop = next(span for span in spans if span[0] <= frame < span[1])
    words = f"at frame {frame}"
    if stop - start > 1:
        words = f"in frames {start} to {stop - 1} (worst at {frame})"
    return words if len(spans) == 1 else f"{words}, and {_times(len(spans) - 1)} more"
