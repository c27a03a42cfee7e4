"""check, and the Checkup that it returns."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from ... import _core
from ...base.arrays import Float32s
from ...model.clip import Clip, checked_clip
from ..calibration import calibration_frames
from ..findings import Finding, findings_in_words
from ..markup import card, count, duration, folded, table, tag
from ..statistics import quantile
from . import limits
from .jitter import noise_of
from .motion import MeasuredMotion
from .skate import bearing_frames
from .support import slope_of
from .table import CHECKS, run_checks

FIGURE_KEYS = ("skate_cm_s", "jitter_cm", "floor_tilt_deg", "hand_depth_cm", "cuts")
_SPLICED_FRAMES = 3


def check(clip: Clip) -> "Checkup":
    """Find what a person could not do in one clip, with its likely cause and its remedy."""
    checked_clip(clip)
    motion = MeasuredMotion(clip)
    opening = motion.series[_core.HIPS_STEP : _core.POSE_STEP + 1, : _SPLICED_FRAMES + 1]
    jumps = opening.max(initial=0) > limits.POSE_CUT_LEGS
    if jumps and 0 < (first := calibration_frames(clip)) < len(clip):
        motion = MeasuredMotion(clip, first)
    return Checkup(motion)


class Checkup:
    """What `check` returns."""

    def __init__(self, motion: MeasuredMotion) -> None:
        self._motion = motion
        self._found, self._skipped = run_checks(motion)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The faults, each with kind, role, frame, spans, size, unit, cause, remedy and message."""
        return tuple(finding for findings in self._found.values() for finding in findings)

    @property
    def not_checked(self) -> Mapping[str, str]:
        """The checks that did not apply, each with the reason."""
        return MappingProxyType(self._skipped)

    @property
    def verdict(self) -> str:
        """The outcome in plain words."""
        if self._found:
            return findings_in_words(self.findings)
        ran, first = len(CHECKS) - len(self._skipped), self._motion.first
        if not ran:
            return "Nothing was checked, as the clip has no frames."
        words = f"No faults were found by {ran} checks.{skipped_in_words(self._skipped)}"
        return words + f" The calibration pose before frame {first} was left out." * bool(first)

    def to_dict(self) -> dict[str, Any]:
        """The verdict, the findings and the clip's figures, ready for JSON."""
        return {
            "frames": self._motion.frames + self._motion.first,
            "fps": self._motion.fps,
            "verdict": self.verdict,
            "findings": [finding.to_dict() for finding in self.findings],
            "figures": dict(self._figures),
            "not_checked": dict(self._skipped),
        }

    @cached_property
    def _figures(self) -> dict[str, float]:
        """One for each of FIGURE_KEYS. It is 0 where there is nothing to measure."""
        motion = self._motion
        if not motion.frames:
            return dict.fromkeys(FIGURE_KEYS, 0.0)
        slips = motion.series[_core.SLIP][bearing_frames(motion)]
        lasts = motion.frames >= limits.SHORTEST_S * motion.fps
        travels = lasts and motion.extent > limits.IN_PLACE_LEGS
        depths = motion.series[_core.HAND_DEPTHS :][motion.probes.hands]
        figures = (
            _median(slips) * motion.fps / motion.lag * motion.cm * travels,
            _median(noise_of(motion)) * motion.cm * lasts,
            slope_of(motion)[0],
            float(depths.max(initial=0)) * motion.cm,
            sum(len(finding.spans) for finding in self._found.get("cuts", ())),
        )
        return dict(zip(FIGURE_KEYS, figures, strict=True))

    def __repr__(self) -> str:
        found = count(len(self.findings), "finding") if self._found else "no findings"
        return f"<Checkup: {self._motion.frames + self._motion.first} frames, {found}>"

    def __str__(self) -> str:
        return "\n".join([self.verdict, *(f"- {each.message}" for each in self.findings[1:])])

    def _repr_html_(self) -> str:
        motion, others = self._motion, [tag("li", each.message) for each in self.findings[1:]]
        state = "hr-verdict hr-bad" if self._found else "hr-verdict"
        skipped = table(("Check", "Reason"), self._skipped.items())
        return card(
            tag("h4", "Checks", tag("small", duration(motion.frames + motion.first, motion.fps))),
            tag("div", self.verdict, tag("ul", *others) if others else "", class_=state),
            table(FIGURE_KEYS, [[f"{value:.3g}" for value in self._figures.values()]]),
            folded(f"{count(len(self._skipped), 'check')} not made", skipped)
            if self._skipped
            else "",
        )


def skipped_in_words(skipped: Mapping[str, str]) -> str:
    names: dict[str, list[str]] = {}
    for name, reason in skipped.items():
        names.setdefault(reason, []).append(name.replace("_", " "))
    lists = "; ".join(f"{', '.join(each)} ({reason})" for reason, each in names.items())
    return f" Not checked: {lists}." if skipped else ""


def _median(values: Float32s) -> float:
    return quantile(values, 0.5) if len(values) else 0.0
