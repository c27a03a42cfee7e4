"""Whether the result of a take depends on where it was cut.

Every two-second run of rows of a BVH file is loaded as a file of its own and put on the standard
rig. It is compared with the same frames of the whole file's result.
"""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.base.arrays import Floats

from .inputs import CORPUS, NO_CORPUS
from .timing import Row

SECONDS = 2.0
LIMIT_DEG = 10.0


class Excerpt(NamedTuple):
    start: int
    warned: bool
    same_facts: bool  # roles, axes, unit and the reading of position channels
    solved_deg: float  # the worst world rotation of any role in any frame, without clean-up
    cleaned_deg: float  # with clean-up: the worst role's mean over the frames
    floor_m: float

    @property
    def is_silently_wrong(self) -> bool:
        return not self.warned and not (self.same_facts and self.solved_deg <= LIMIT_DEG)


def excerpts(path: Path, starts: slice = slice(None)) -> Iterator[Excerpt]:
    whole = hr.load(path)
    solved, cleaned, floor = _results(whole)
    lines = [line for line in path.read_bytes().splitlines() if line.strip()]
    head, rows = lines[: -len(whole)], lines[-len(whole) :]
    length = round(SECONDS * whole.fps)
    head[-2] = b"Frames: %d" % length
    with tempfile.TemporaryDirectory() as folder:
        cut = Path(folder, path.name)
        for start in range(len(rows) - length + 1)[starts]:
            frames = slice(start, start + length)
            cut.write_bytes(b"\n".join([*head, *rows[frames], b""]))
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                clip = hr.load(cut)
                own_solved, own_cleaned, own_floor = _results(clip)
            yield Excerpt(
                start,
                bool(caught),
                _facts(clip) == _facts(whole),
                _degrees(own_solved, solved[frames]).max(),
                _degrees(own_cleaned, cleaned[frames]).mean(axis=0).max(),
                abs(own_floor - floor),
            )


def _results(clip: hr.Clip) -> tuple[Floats, Floats, float]:
    """World rotations without and with the clean-up, and the floor in metres."""
    solved, cleaned = (hr.retarget(clip, "standard", cleanup=on) for on in (False, True))
    floor = cleaned.info["floor"] * clip.rig.meters_per_unit
    return solved.world()[..., 3:], cleaned.world()[..., 3:], floor


def _facts(clip: hr.Clip) -> tuple[object, ...]:
    rig, readings = clip.rig, [clip.info.get(f"{part}_positions") for part in ("root", "joint")]
    return dict(rig.roles), rig.up, rig.forward, rig.meters_per_unit, readings


def _degrees(first: Floats, second: Floats) -> Floats:
    cosines = np.abs(np.einsum("fbi,fbi->fb", first, second))
    return np.asarray(np.degrees(2 * np.arccos(cosines.clip(0, 1))))


def run() -> Iterator[Row]:
    found = [each for path in sorted(CORPUS.glob("bvh/*.bvh")) for each in excerpts(path)]
    if not found:
        yield Row("excerpts", None, "the whole file", note=NO_CORPUS)
        return
    silent = [each for each in found if not each.warned]
    wrong = sum(each.is_silently_wrong for each in found)
    cleaned = [each.cleaned_deg for each in silent]
    for work, count, worst, goal in (
        ("that warn", len(found) - len(silent), "", None),
        ("detected otherwise in silence", wrong, f"{max(e.solved_deg for e in silent):.1f}°", 0),
        (
            f"over {LIMIT_DEG:g}° off after clean-up",
            sum(degrees > LIMIT_DEG for degrees in cleaned),
            f"{max(cleaned):.1f}°, and {max(each.floor_m for each in silent):.2f} m of floor",
            None,
        ),
    ):
        note = f"{count} of them" + (f"; at worst {worst}" if worst else "")
        yield Row(f"Excerpts {work}", count / len(found), f"all {len(found)}", goal, note=note)
