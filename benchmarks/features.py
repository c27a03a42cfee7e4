"""as_features against solve on the same clip, both allocating their result."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import humanoid_retarget as hr

from .timing import Row, ratio


def run() -> Iterator[Row]:
    walk = hr.retarget(hr.load("standard"), "smplh")
    for frames in (300, 100_000):
        poses = np.resize(walk.poses, (frames, *walk.poses.shape[1:]))
        contacts = np.resize(walk.contacts, (frames, 4))
        solve = partial(hr.Retargeter(walk.rig, "standard").solve, poses, threads=1)
        for given, words in ((contacts, ""), (None, ", finding the contacts too")):
            clip = hr.Clip(walk.rig, poses, walk.fps, contacts=given)
            yield Row(
                f'"relative" features, {frames:,} frames{words}',
                ratio(partial(hr.as_features, clip, "relative"), solve),
                "`solve`, one thread",
                at_most=10,
            )
