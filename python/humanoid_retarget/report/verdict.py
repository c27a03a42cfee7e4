"""The outcome of an assessment in plain words."""

from .assessment import Assessment
from .checks.checkup import skipped_in_words
from .comparison import DIRECTION
from .findings import findings_in_words
from .pairing import LIMB_SEGMENTS
from .statistics import MEAN
from .tolerances import FLOATING_LEGS


def verdict(facts: Assessment) -> str:
    unchecked = "" if facts.findings else skipped_in_words(facts.not_checked)
    return _outcome(facts) + _floor_note(facts) + unchecked


def _floor_note(facts: Assessment) -> str:
    """No fault of the transfer, but on a floor at height 0 the body will hover or sink."""
    if abs(floor := facts.travel.floors[1]) <= FLOATING_LEGS:
        return ""
    place = f"{100 * abs(floor) * facts.leg_meters:.1f} cm {'above' if floor > 0 else 'below'}"
    return f" The body stands {place} height 0, as the source does."


def _outcome(facts: Assessment) -> str:
    if facts.findings:
        return findings_in_words(facts.findings)
    rows = [row for row, role in enumerate(facts.roles) if role in LIMB_SEGMENTS]
    limbs = facts.figures[DIRECTION, rows, MEAN].mean()
    words = f"No faults were found. On average, limbs point {limbs:.1f}° from the source's"
    if not facts.travel.planted.any():
        return f"{words}. No foot is ever planted, so slide was not measured."
    slide = facts.clip["foot_slide_cm_s"].figures[MEAN]
    return f"{words}, and planted feet slide {slide:.1f} cm/s more."
