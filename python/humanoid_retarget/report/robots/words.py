"""A robot's joints at their limits, as a sentence and as a table."""

from collections.abc import Iterator

from ..assessment import Assessment
from ..findings import Spans
from ..markup import Html, count, folded, table

_MOST_NAMED, _MOST_SPANS = 5, 8


def limits_in_words(facts: Assessment) -> Iterator[str]:
    if limits := list(facts.joint_limits.items()):
        named = [f"{name} ({_share(spans, facts)})" for name, spans in limits[:_MOST_NAMED]]
        yield f"At a limit, by share of the frames: {_listed(named, len(limits))}."


def limits_html(facts: Assessment) -> Html:
    rows = [
        (name, _share(spans, facts), _listed(list(map(_frames, spans[:_MOST_SPANS])), len(spans)))
        for name, spans in facts.joint_limits.items()
    ]
    title = f"{count(len(rows), 'joint')} at a limit"
    return (
        folded(title, table(("Joint", "Share", "Frames"), rows), is_open=True) if rows else Html()
    )


def _share(spans: Spans, facts: Assessment) -> str:
    return f"{sum(stop - start for start, stop in spans) / facts.frames:.1%}"


def _frames(span: tuple[int, int]) -> str:
    return f"{span[0]} to {span[1] - 1}" if span[1] - span[0] > 1 else str(span[0])


def _listed(words: list[str], total: int) -> str:
    return ", ".join(words) + (f", and {total - len(words)} more" if total > len(words) else "")
