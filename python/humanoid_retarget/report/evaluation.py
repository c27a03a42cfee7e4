"""evaluate: judges a result from the two clips alone."""

from typing import Any

from ..model.clip import Clip
from .assessment import Assessment
from .checks.checkup import FIGURE_KEYS
from .checks.origins import check_both
from .comparison import DIRECTION, check_comparable, compare
from .pairing import LIMB_SEGMENTS, LIMBS, pairing_of
from .report import Report
from .robots.likeness import as_humans
from .totals import count_flips, mean_of, totals
from .travel import measure_travel

HEADLINE_KEYS = (
    "limb_error_mean_deg",
    "limb_error_max_deg",
    "foot_slide_cm_s",
    "floating_cm",
    "penetration_cm",
    "added_jerk_m_s3",
    "drift_cm",
    "flips",
)
QUALITY_KEYS = (*HEADLINE_KEYS, *FIGURE_KEYS, "findings")
# The segments come first, so that their errors are one slice.
_HEADLINE_ROLES = (*LIMB_SEGMENTS, *(limb[2] for limb in LIMBS), "hips", "head")
_STORED = ("kind", "role", "frame", "origin", "message")


def evaluate(source: Clip, result: Clip) -> Report:
    """Measure how faithfully `result` follows `source`, per role and frame.

    The result may come from any tool, on any humanoid rig, in any axes and units. Both clips
    need the same number of frames and the same rate.
    """
    return Report(Assessment(source, result))


def quality_of(source: Clip, result: Clip) -> dict[str, Any]:
    """What a manifest's row says of a result: a figure for each of QUALITY_KEYS, and its faults."""
    figures = headline(source, result)
    checked, findings = check_both(source, result)
    cuts = sorted({start for each in findings if each.kind == "cut" for start, _ in each.spans})
    figures |= checked._figures | {"cuts": len(cuts), "findings": len(findings)}
    return {
        "quality": {key: round(value, 4) for key, value in figures.items()},
        "cuts": cuts,
        "findings": [{key: getattr(each, key) for key in _STORED} for each in findings],
    }


def headline(source: Clip, result: Clip) -> dict[str, float]:
    """A figure for each of HEADLINE_KEYS, from limbs, hips and head alone. Lower is better."""
    check_comparable(source, result)
    source, result = as_humans(source, result)
    pairing = pairing_of(source.rig, result.rig, _HEADLINE_ROLES)
    compared = compare(source, result, pairing, pairing.table)
    travel = measure_travel(source, result, pairing, compared)
    limbs = compared.errors[DIRECTION, : sum(role in pairing.row for role in LIMB_SEGMENTS)]
    whole = totals(travel, pairing.figures[1].leg_meters, source.fps)
    return {
        "limb_error_mean_deg": float(limbs.sum()) / limbs.size,
        "limb_error_max_deg": float(limbs.max()),
        **{key: mean_of(total) for key, total in whole.items()},
        "flips": float(count_flips(pairing, compared)),
    }
