"""What the detection of axes, unit and reference pose adds to a load."""

from collections.abc import Iterator

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.detect.detection import describe
from humanoid_retarget.model.rig import skeleton_of
from humanoid_retarget.skeleton.description import Evidence

from .timing import Row, ratio

_LONG_CLIP_REPEATS = 200


def run() -> Iterator[Row]:
    clip = hr.load("standard")
    skeleton = skeleton_of(clip.rig)
    short = Evidence(motion=clip.poses)
    long = Evidence(motion=np.tile(clip.poses, (_LONG_CLIP_REPEATS, 1, 1)))
    yield Row(
        f"Detection on a known skeleton, {_LONG_CLIP_REPEATS} times the frames",
        ratio(lambda: describe(skeleton, long), lambda: describe(skeleton, short)),
        "the same on the built-in walk",
        at_most=1.5,
    )
