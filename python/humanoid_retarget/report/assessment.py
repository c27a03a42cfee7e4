"""Assessment: everything that is measured about a result, for the Report and the viewer to show."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Float32s, Float64s, frozen
from ..model.clip import Clip
from ..model.rig import label_of
from .checks.origins import check_both, merged
from .comparison import REAL, check_comparable, compare
from .corrections import Bends, account_for_bends, bend_in_words, unreached_goals
from .findings import Finding, Inquiry, Spans, unreached
from .guidance import Guidance, guidance_of
from .intent import ABSOLUTE, driven_roles, read_intent
from .pairing import figure_of, pairing_of
from .redistribution import untransferred_roles
from .robots.likeness import as_humans, bones_of
from .robots.limits import JointInquiry
from .statistics import WORST_FRAME, summarize
from .totals import Total, count_flips, totals
from .travel import Travel, measure_travel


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


@dataclass(frozen=True)
class Assessment:
    titles: tuple[str, str]
    fps: float
    roles: list[str]
    bones: list[tuple[str, str]]  # for each role: the source's name and the result's
    modes: list[str]
    intended: list[str]  # for each role: why it may differ, or ""
    bends: Bends
    errors: Float32s  # (measures, roles, frames)
    figures: Float64s  # (measures, roles, 4)
    clip: dict[str, ClipMeasure]
    flips: int
    travel: Travel
    leg_meters: float  # of the result
    findings: tuple[Finding, ...]
    not_transferred: dict[str, str]
    joint_limits: dict[str, Spans]
    not_checked: dict[str, str]

    @property
    def frames(self) -> int:
        return int(self.errors.shape[-1])


def assess(source: Clip, result: Clip) -> Assessment:
    check_comparable(source, result)
    given, robot, rigs = (source, result), result, (source.rig, result.rig)
    names = [bones_of(rig) for rig in rigs]
    source, result = as_humans(source, result)
    wanted = (
        role for role in driven_roles(source, result) if role in names[0] and role in names[1]
    )
    pairing = pairing_of(source.rig, result.rig, tuple(wanted))
    guidance = guidance_of(source.rig, pairing, result.info.get("preset") == "classic")
    modes, table = read_intent(source, result, guidance)
    compared = compare(source, result, pairing, table)
    travel = measure_travel(source, result, pairing, compared)
    joints = JointInquiry(pairing, compared, travel, source, robot) if robot.rig.joints else None
    bends = (
        {} if joints else account_for_bends(source, result, pairing.roles, compared.errors[REAL])
    )
    figures = summarize(compared.errors)
    whole = totals(travel, pairing.figures[1].leg_meters, source.fps)
    checked, traced = check_both(*given)
    return Assessment(
        titles=(_title(source, "source"), _title(result, "result", named=False)),
        fps=source.fps,
        roles=pairing.roles,
        bones=[(names[0][role], names[1][role]) for role in pairing.roles],
        modes=modes,
        intended=[
            _intended(*row, guidance, bends) for row in zip(pairing.roles, modes, strict=True)
        ],
        bends=bends,
        errors=frozen(compared.errors),
        figures=figures,
        clip={key: ClipMeasure(t.label, t.unit, _figures_of(t)) for key, t in whole.items()},
        flips=count_flips(pairing, compared),
        travel=travel,
        leg_meters=pairing.figures[1].leg_meters,
        findings=merged(
            traced,
            *(joints or Inquiry(pairing, compared, travel, source.fps)).findings(figures[REAL]),
            *(unreached(*miss) for miss in unreached_goals(result, pairing.roles)),
        ),
        not_transferred=untransferred_roles(figure_of(rigs[0]), figure_of(rigs[1]), pairing.roles),
        joint_limits=joints.joint_limits() if joints else {},
        not_checked=dict(checked.not_checked),
    )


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


def _intended(role: str, mode: str, guidance: Guidance, bends: Bends) -> str:
    bent = bend_in_words(bends.get(role, {}))
    reasons = {
        "shares a curl; not judged": role in guidance.unjudged,
        "shares a chain's bend": role in guidance.chained,
        "keeps its own anatomy": mode != ABSOLUTE,
    }
    words = [reason for reason, holds in reasons.items() if holds][:1]
    return "; ".join(words + [f"the clean-up bent this by {bent}"] * bool(bent))
