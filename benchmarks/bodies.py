"""Supports and collisions, measured on the skinned mesh by tests/support/bodies.py.

`PYTHONPATH=tests python -m benchmarks.bodies` prints every pair, without and with the two passes.
Name characters or clips to see only those.
"""

import sys
import tempfile
from dataclasses import astuple
from pathlib import Path

import numpy as np

import humanoid_retarget as hr

_HEADINGS = (
    "Hand inside, %",
    "Thigh gap, cm",
    "Support, cm",
    "Sole depth, cm",
    "Body depth, cm",
    "Direction, °",
    "Wrist jerk",
    "Hand slide, cm/s",
)
_UNITS = (100, 100, 100, 100, 100, 1, 1, 100)


def _line(*labels: str, figures: list[list[float]]) -> str:
    cells = (
        "" if np.isnan(new) else f"{old:.2f} → {new:.2f}" for old, new in zip(*figures, strict=True)
    )
    return f"| {' | '.join([*labels, *cells])} |"


def main(names: list[str]) -> None:
    from support.body_cases import CHARACTERS, CLIPS, figures_of

    characters, clips = ([n for n in each if n in names] or [*each] for each in (CHARACTERS, CLIPS))
    options = (hr.Cleanup(supports=False, collisions=False), hr.Cleanup())
    print(f"| Clip | Character | {' | '.join(_HEADINGS)} |\n{'|---' * (2 + len(_HEADINGS))}|")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for clip in clips:
            for character in characters:
                found = [figures_of(clip, character, Path(folder), cleanup=o) for o in options]
                rows.append(np.multiply([*map(astuple, found)], _UNITS))
                print(_line(clip, character, figures=rows[-1].tolist()), flush=True)
    known = np.ma.masked_invalid(rows)
    for label, summary in (("Mean", known.mean(axis=0)), ("Worst", known.max(axis=0))):
        print(_line(label, "", figures=summary.filled(np.nan).tolist()))


if __name__ == "__main__":
    main(sys.argv[1:])
