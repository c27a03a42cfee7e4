"""Assessment: everything that is measured about a result, for the Report and the viewer to show."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Float32s, Float64s, frozen
from ..model.clip import Clip
from ..model.rig import label_of
from .checks.origins import check_both, merged
from .comparison import REAL, check_comparable, compare
from .corrections import account_for_bends, bend_in_words, unreached_goals
from .findings import Inquiry, unreached
from .guidance import guidance_of
from .intent import ABSOLUTE, driven_roles, read_intent, stated_preset
from .pairing import figure_of, pairing_of
from .redistribution import untransferred_roles
from .robots.likeness import as_humans, bones_of
from .robots.limits import JointInquiry
from .statistics import WORST_FRAME, summarize
from .totals import Total, count_flips, totals
from .travel import measure_travel


class Measure(NamedTuple):
    key: str
    label: str
    unit: str


# In the order of comparison.py's DIRECTION, ROTATION, POSITION and REAL.
MEASURES = (
    Measure("direction_error", "Direction error", "°"),
    Measure("rotation_error", "Rotation error", "°"),
    Measure("position_error", "Position error", "leg lengths"),
    Measure("real_error", "Real error", "°"),
)


class ClipMeasure(NamedTuple):
    label: str
    unit: str
    figures: Float64s  # as statistics.summarize gives them


class Assessment:
    """The findings are decided at once. What only a table shows is worked out when it is read, from
    series that belong to no clip.

    Attributes:
        errors: (measures, roles, frames).
        leg_meters: Of the result.
    """

    def __init__(self, source: Clip, result: Clip) -> None:
        check_comparable(source, result)
        given, robot, self._rigs = (source, result), result, (source.rig, result.rig)
        self._names = theirs, ours = [bones_of(rig) for rig in self._rigs]
        source, result = as_humans(source, result)
        wanted = [role for role in driven_roles(source, result) if role in theirs and role in ours]
        pairing = pairing_of(source.rig, result.rig, tuple(wanted))
        guidance = guidance_of(source.rig, pairing, stated_preset(result) == "classic")
        self._unjudged, self._chained = guidance.unjudged, guidance.chained
        self.titles = (_title(source, "source"), _title(result, "result", named=False))
        self.fps, self.frames, self.roles = source.fps, len(source), pairing.roles
        self.leg_meters = pairing.figures[1].leg_meters
        self.modes, table = read_intent(source, result, guidance)
        compared = compare(source, result, pairing, table)
        self.travel = travel = measure_travel(source, result, pairing, compared)
        joints = (
            JointInquiry(pairing, compared, travel, source, robot) if robot.rig.joints else None
        )
        real = compared.errors[REAL]
        self.bends = {} if joints else account_for_bends(source, result, self.roles, real)
        self.errors: Float32s = frozen(compared.errors)
        self.flips = count_flips(pairing, compared)
        checked, traced = check_both(*given)
        self.findings = merged(
            traced,
            *(joints or Inquiry(pairing, compared, travel, source.fps)).findings(),
            *(unreached(*miss) for miss in unreached_goals(result, self.roles)),
        )
        self.joint_limits = joints.joint_limits() if joints else {}
        self.not_checked = dict(checked.not_checked)

    @cached_property
    def figures(self) -> Float64s:
        """(measures, roles, 4), as statistics.summarize gives them."""
        return summarize(self.errors)

    @cached_property
    def clip(self) -> dict[str, ClipMeasure]:
        whole = totals(self.travel, self.leg_meters, self.fps)
        return {key: ClipMeasure(t.label, t.unit, _figures_of(t)) for key, t in whole.items()}

    @cached_property
    def bones(self) -> list[tuple[str, str]]:
        """For each role: the source's name and the result's."""
        return [(self._names[0][role], self._names[1][role]) for role in self.roles]

    @cached_property
    def intended(self) -> list[str]:
        """For each role: why it may differ, if it may."""
        return list(map(self._intended, self.roles, self.modes))

    @cached_property
    def not_transferred(self) -> dict[str, str]:
        return untransferred_roles(figure_of(self._rigs[0]), figure_of(self._rigs[1]), self.roles)

    def _intended(self, role: str, mode: str) -> str:
        bent = bend_in_words(self.bends.get(role, {}))
        reasons = {
            "shares a curl; not judged": role in self._unjudged,
            "shares a chain's bend": role in self._chained,
            "keeps its own anatomy": mode != ABSOLUTE,
        }
        words = [reason for reason, holds in reasons.items() if holds][:1]
        return "; ".join(words + [f"the clean-up bent this by {bent}"] * bool(bent))


def _title(clip: Clip, fallback: str, named: bool = True) -> str:
    """A result has its source's name, so only its rig tells it apart."""
    if label_of(clip.rig) != "the rig":
        return label_of(clip.rig)
    return str(clip.name) if named and clip.name else fallback


def _figures_of(total: Total) -> Float64s:
    series = total.series
    values = series if total.counted is None else series[total.counted]
    figures = summarize(values) * total.scale if values.size else np.zeros(4)
    figures[WORST_FRAME] = series.argmax() % series.shape[-1]
    return figures
