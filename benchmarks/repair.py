"""Clip.repair against the solve, on a long sound clip, and on one that needs each repair."""

from collections.abc import Iterator

import numpy as np

import humanoid_retarget as hr

from .inputs import rig_pair, walking_clip
from .timing import Row, best_times

FRAMES = 100_000


def spoiled(clip: hr.Clip) -> hr.Clip:
    """With glitches, noise, a drift in height and too much travel."""
    poses = clip.poses.copy()
    poses[:, 0, :3] *= [1.2, 1, 1.2]
    poses[:, 0, 1] += 0.2 * np.sin(np.arange(len(poses)) / 300)
    poses[..., 3:] += np.random.default_rng(0).standard_normal((*poses.shape[:2], 4), "f4") / 200
    poses[500::1000, 0, :3] += 1
    return hr.Clip(clip.rig, poses, clip.fps)


def run() -> Iterator[Row]:
    sound = walking_clip(FRAMES)
    retargeter = hr.Retargeter(*rig_pair())
    solve, *repairs = best_times(
        lambda: retargeter.solve(sound.poses, threads=1), sound.repair, spoiled(sound).repair
    )
    for name, seconds in zip(("sound", "spoiled"), repairs, strict=True):
        work = f"repair, {FRAMES:,} {name} frames"
        yield Row(work, seconds / solve, "solve, one thread", at_most=15)
