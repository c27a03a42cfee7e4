"""An assessment as HTML."""

from collections import defaultdict
from collections.abc import Mapping

from ..base.arrays import Float64s
from ..skeleton.roles import FINGER_ROLES
from . import tolerances
from .assessment import MEASURES, Assessment
from .comparison import DIRECTION, POSITION, REAL, ROTATION
from .markup import Html, card, count, duration, folded, join, tag
from .robots.words import limits_html
from .statistics import MAXIMUM
from .verdict import verdict

_COLUMNS = (REAL, DIRECTION, ROTATION, POSITION)
_STATISTICS = ("mean", "95%", "max", "frame")
_LEGEND = (
    "Real error is what remains once the intended difference is allowed for. The other three are "
    'plain differences, and include anatomy and proportions. "frame" is the worst frame.'
)


def report_html(facts: Assessment) -> Html:
    return card(overview(facts), details(facts))


def overview(facts: Assessment) -> Html:
    state = "hr-verdict hr-bad" if facts.findings else "hr-verdict"
    others = [tag("li", finding.message) for finding in facts.findings[1:]]
    return join(
        [
            tag("h4", " → ".join(facts.titles), tag("small", duration(facts.frames, facts.fps))),
            tag("div", verdict(facts), tag("ul", *others) if others else "", class_=state),
        ]
    )


def details(facts: Assessment) -> Html:
    fingers = [row for row, role in enumerate(facts.roles) if role in FINGER_ROLES]
    body = [row for row in range(len(facts.roles)) if row not in fingers]
    parts = [_clip_table(facts), _role_table(facts, body), tag("p", _LEGEND, class_="hr-note")]
    if fingers:
        at_fault = any(finding.role in FINGER_ROLES for finding in facts.findings)
        title = count(len(fingers), "finger role")
        parts.append(folded(title, _role_table(facts, fingers), is_open=at_fault))
    return join([*parts, limits_html(facts), not_transferred_html(facts.not_transferred)])


def not_transferred_html(reasons: Mapping[str, str]) -> Html:
    if not reasons:
        return tag("p", "Every role was transferred.", class_="hr-note")
    by_reason = defaultdict(list)
    for role, reason in reasons.items():
        by_reason[reason].append(role)
    lines = [
        tag("p", tag("b", f"{reason.capitalize()}: "), ", ".join(roles))
        for reason, roles in by_reason.items()
    ]
    of_body = any(role not in FINGER_ROLES for role in reasons)
    return folded(f"{count(len(reasons), 'role')} not transferred", *lines, is_open=of_body)


def _cells(figures: Float64s, decimals: int, is_wrong: bool = False) -> list[Html]:
    *values, frame = figures
    words = [f"{value:,.{decimals}f}" for value in values]
    words.append(f"{frame:.0f}" if round(values[MAXIMUM], decimals) else "·")
    classes = ["hr-first", "", "hr-bad" if is_wrong else "", "hr-faint"]
    return [
        tag("td", word, class_=f"hr-number {extra}".strip())
        for word, extra in zip(words, classes, strict=True)
    ]


def _statistic_heads() -> list[Html]:
    return [tag("th", word, class_="hr-number") for word in _STATISTICS]


def _clip_table(facts: Assessment) -> Html:
    rows = [
        tag("tr", tag("td", f"{measure.label} ({measure.unit})"), *_cells(measure.figures, 2))
        for measure in facts.clip.values()
    ]
    flips = tag("td", facts.flips, colspan=4, class_="hr-first" + " hr-bad" * bool(facts.flips))
    head = tag("tr", tag("th", "Whole clip"), *_statistic_heads())
    body = tag("tbody", *rows, tag("tr", tag("td", "Sudden flips"), flips))
    return tag("table", tag("thead", head), body)


def _role_table(facts: Assessment, rows: list[int]) -> Html:
    groups = [
        tag("th", f"{MEASURES[at].label} ({MEASURES[at].unit})", colspan=4, class_="hr-group")
        for at in _COLUMNS
    ]
    head = tag(
        "thead",
        tag("tr", tag("th", colspan=2), *groups),
        tag("tr", tag("th", "Role"), tag("th", "Intended difference"), *_statistic_heads() * 4),
    )
    body = tag("tbody", *(_role_row(facts, row) for row in rows))
    return tag("div", tag("table", head, body), class_="hr-wide")


def _role_row(facts: Assessment, row: int) -> Html:
    role = facts.roles[row]
    is_wrong = facts.figures[REAL, row, MAXIMUM] > tolerances.error_limit_deg(role)
    cells = [
        cell
        for at in _COLUMNS
        for cell in _cells(facts.figures[at, row], 1 + (at == POSITION), is_wrong and at == REAL)
    ]
    name = tag("td", role, title=f"{' → '.join(facts.bones[row])} ({facts.modes[row]})")
    return tag("tr", name, tag("td", facts.intended[row], class_="hr-faint hr-words"), *cells)
