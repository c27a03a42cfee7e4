"""Turns a head the way its face points show."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..base import quaternions
from ..base.arrays import Floats
from ..model.clip import Clip
from .keypoints import Face

_LEAST_SPREAD = 0.15  # of the second line from the first, in the first's length; less is noise
_FURTHEST_TURN = np.radians(100)  # from the neck, which the points of a real face stay within


def aim_head(clip: Clip, lines: Sequence[Floats], face: Face) -> None:
    """In place. Points that form no face, as when a skeleton's joints stand in, change nothing."""
    first, second = lines
    areas = np.linalg.norm(np.cross(first, second), axis=-1)
    if not np.median(areas) > _LEAST_SPREAD * np.median(np.square(first).sum(axis=-1)):
        return
    world = quaternions.multiply(_frame(*lines), quaternions.inverse(_frame(*face.directions)))
    head = clip.rig.index("head")
    neck = clip.world()[:, clip.rig.parents[head], 3:]
    local = quaternions.multiply(quaternions.inverse(neck), world)
    if np.median(quaternions.angle(local)) < _FURTHEST_TURN:
        local[areas == 0] = quaternions.IDENTITY
        clip.poses[:, head, 3:] = np.where(local[:, 3:] < 0, -local, local)


def _frame(first: ArrayLike, second: ArrayLike) -> Floats:
    x, z = quaternions.normalize(first), quaternions.normalize(np.cross(first, second))  # type: ignore[arg-type]
    return quaternions.from_matrix(np.stack([x, np.cross(z, x), z], axis=-1))
