"""view: plays a source and its result in 3D, in a notebook or as a page of its own."""

import json
import os
from pathlib import Path

from ..base.files import replacing
from ..model.clip import Clip
from .assessment import Assessment
from .markup import Html, asset, card, duration, join, tag
from .recording import record
from .tables import details, overview

_SCRIPTS = ("recording.js", "stage.js", "charts.js", "player.js")
_FRAME_HEIGHT_PX = 540
# The page fetches nothing, and this has the browser see to it.
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"


def view(source: Clip, result: Clip | None = None) -> "View":
    """Play both clips side by side, with the result's bones coloured by error.

    It shows as the last value of a notebook cell, and needs no server or network. Without
    `result`, it plays `source` alone. ``view(source, result).save("report.html")`` writes the
    playback and the whole report as one file.
    """
    clips = [source] if result is None else [source, result]
    return View(clips, Assessment(clips[0], clips[-1]))


class View:
    """What `view` returns."""

    def __init__(self, clips: list[Clip], facts: Assessment) -> None:
        self._facts = facts
        self._titles = " → ".join(facts.titles[: len(clips)])
        self._is_comparison = len(clips) > 1
        # With no "<" left in it, no name can end the script element.
        self._data = Html(json.dumps(record(clips, facts)).replace("<", "\\u003c"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one self-contained HTML file: the verdict, the playback, the charts and tables."""
        body = self._player()
        if self._is_comparison:
            body = card(overview(self._facts), body, details(self._facts))
        with replacing(Path(path)) as file:
            file.write(self._document(body, "page").encode())

    def _player(self) -> Html:
        data = tag("script", self._data, type="application/json", id="recording")
        code = Html("\n".join(map(asset, _SCRIPTS)))
        return join([asset("player.html"), data, tag("script", code, type="module")])

    def _document(self, body: Html, kind: str) -> str:
        settings = Html(
            '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        )
        head = tag("head", settings, tag("title", self._titles), tag("style", asset("player.css")))
        return "<!doctype html>" + tag("html", head, tag("body", body, class_=kind), lang="en")

    def _repr_html_(self) -> str:
        frame = tag(
            "iframe",
            srcdoc=self._document(self._player(), "framed"),
            sandbox="allow-scripts",
            title=self._titles,
            style=f"width: 100%; height: {_FRAME_HEIGHT_PX}px; border: 0",
        )
        return tag("div", frame)

    def __repr__(self) -> str:
        return f"<View: {self._titles}, {duration(self._facts.frames, self._facts.fps)}>"
