"""Building HTML. A plain str is always escaped; only what is typed as Html is not."""

import html
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import resources

from ..base.printing import printable


class Html(str):
    """Markup that is safe as it stands."""

    __slots__ = ()


def escape(value: object) -> Html:
    return value if isinstance(value, Html) else Html(html.escape(printable(str(value))))


def join(parts: Iterable[object]) -> Html:
    return Html("".join(map(escape, parts)))


def tag(name: str, /, *children: object, **attributes: object) -> Html:
    """`class_` stands for the attribute `class`; an attribute of None is left out."""
    pairs = "".join(
        f' {key.rstrip("_")}="{html.escape(printable(str(value)))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Html(f"<{name}{pairs}>{join(children)}</{name}>")


def table(heads: Sequence[str], rows: Iterable[Iterable[object]]) -> Html:
    head = tag("thead", tag("tr", *(tag("th", word) for word in heads)))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", head, tag("tbody", *body))


def facts_list(facts: dict[str, object]) -> Html:
    return tag("dl", *(join([tag("dt", name), tag("dd", value)]) for name, value in facts.items()))


def folded(title: str, *children: object, is_open: bool = False) -> Html:
    return tag("details", tag("summary", title), *children, open="" if is_open else None)


def card(*children: object) -> Html:
    """A styled block. The extra classes keep a notebook from reading `$` in names as maths."""
    style = tag("style", asset("card.css"))
    return tag("div", style, *children, class_="hr-card tex2jax_ignore mathjax_ignore")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(frames: int, fps: float) -> str:
    return f"{count(frames, 'frame')} at {fps:.5g} fps ({max(frames - 1, 0) / fps:.1f} s)"


@cache
def asset(name: str) -> Html:
    return Html((resources.files(__package__) / "assets" / name).read_text("utf-8"))
