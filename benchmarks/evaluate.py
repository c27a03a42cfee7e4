"""The report, against the solve whose result it judges."""

from collections.abc import Iterator

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.report.evaluation import quality_of

from .timing import Row, ratio


def _repeated(clip: hr.Clip, frames: int) -> hr.Clip:
    longer = hr.Clip(clip.rig, clip.poses[np.arange(frames) % len(clip)], clip.fps)
    longer.info = clip.info
    return longer


def run() -> Iterator[Row]:
    walk = hr.load("standard")
    retargeter = hr.Retargeter(walk.rig, "smplx")
    source, result = (_repeated(clip, 100_000) for clip in (walk, retargeter(walk)))
    yield Row(
        "evaluate, 100,000 frames",
        ratio(lambda: hr.evaluate(source, result), lambda: retargeter.solve(source.poses), 3),
        "solve",
        at_most=10,
    )
    yield Row(
        "check, 100,000 frames",
        ratio(lambda: hr.check(source), lambda: retargeter.solve(source.poses), 3),
        "solve",
        at_most=15,
    )
    short, short_result = source[:500], result[:500]
    yield Row(
        "a dataset's quality figures, 500 frames",
        ratio(lambda: quality_of(short, short_result), lambda: retargeter.solve(short.poses)),
        "solve",
    )
