"""The whole default clean-up against the solve, and its growth with the frames."""

from collections.abc import Callable, Iterator

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.bodies.standard import Proportions, standard_rig

from .timing import Row, best_times

UNLIKE = Proportions(thigh=0.5, shin=0.36, hip_width=0.24, shoulder_width=0.46)


def _seconds(frames: int) -> tuple[float, float]:
    """Of the solve, and of the clean-up. It edits in place, so each run needs a solve first."""
    walk = hr.load("standard")
    there_and_back = np.concatenate([walk.poses, walk.poses[::-1]])
    clip = hr.Clip(walk.rig, np.resize(there_and_back, (frames, *walk.poses.shape[1:])), walk.fps)
    retargeter = hr.Retargeter(clip.rig, standard_rig(UNLIKE))
    out = retargeter.solve(clip.poses)
    runs: list[Callable[[], object]] = [
        lambda: retargeter.solve(clip.poses, out=out, threads=1),
        lambda: retargeter._retarget(clip, out, 1),
    ]
    solve, both = best_times(*runs)
    return solve, both - solve


def run() -> Iterator[Row]:
    times = {frames: _seconds(frames) for frames in (20_000, 200_000)}
    for frames, (solve, cleanup) in times.items():
        yield Row(f"clean-up, {frames:,} frames", cleanup / solve, "solve, one thread", at_most=9)
    growth = times[200_000][1] / times[20_000][1]
    yield Row("clean-up, 200,000 frames", growth, "20,000 frames", at_most=15)
