"""from_positions against solve on as many frames, both allocating their result."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import humanoid_retarget as hr

from .timing import Row, ratio

_NOISE_M = 0.003  # as a generator leaves; equal lengths would make their median too easy


def run() -> Iterator[Row]:
    walk = hr.retarget(hr.load("standard_body"), "smpl", cleanup=False)
    joints = walk.world()[:, :22, :3]
    for frames in (300, 200_000):
        positions = np.resize(joints, (frames, 22, 3))
        positions += np.random.default_rng(0).normal(0, _NOISE_M, positions.shape)
        fit = partial(hr.from_positions, positions, layout="smpl", fps=walk.fps)
        clip = fit()
        solve = partial(hr.Retargeter(clip.rig, "standard_body").solve, clip.poses, threads=1)
        work = f"`from_positions`, 22 joints, {frames:,} frames"
        yield Row(work, ratio(fit, solve), "`solve` on as many frames, one thread", at_most=10)
