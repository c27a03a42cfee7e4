"""Mends a T-pose whose hands hang at a right angle, as OptiTrack Arena writes them.

Without fingers, only a hand's tip tells where it points, and other exporters make tips up. So the
tip counts only if the motion keeps it in line with the forearm.
"""

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, Floats
from ...skeleton.cache import remembered
from ...skeleton.roles import SIDES
from .figure import Figure, sample_frames

_SAMPLES = 16
_HANGING_COSINE = 0.35  # between tip and forearm at rest; either way from a right angle
_IN_LINE_COSINE = 0.6  # the same, on average over the motion


def with_straight_wrists(figure: Figure, motion: Floats | None) -> Float64s | None:
    """The rest with its hanging hands raised, or None if there is nothing to mend."""
    hands = _hanging_hands(figure)
    if not hands or motion is None or not len(motion):
        return None
    rest, tips = figure.skeleton.rest.copy(), figure.skeleton.tips[hands]
    if not _cosines(sample_frames(motion, _SAMPLES)[:, hands], tips).mean() > _IN_LINE_COSINE:
        return None
    swings = quaternions.swing(quaternions.rotate(rest[hands, 3:], tips), rest[hands, :3])
    rest[hands, 3:] = quaternions.multiply(swings, rest[hands, 3:])
    return rest


@remembered
def _hanging_hands(figure: Figure) -> list[int]:
    skeleton = figure.skeleton
    names = [figure.roles.get(f"{side}_hand") for side in SIDES]
    hands = [skeleton.index[name] for name in names if name is not None]
    hands = [hand for hand in hands if not skeleton.children[hand] and skeleton.tips[hand].any()]
    if not hands:
        return []
    hang = np.abs(_cosines(skeleton.rest[hands], skeleton.tips[hands])) < _HANGING_COSINE
    return hands if hang.all() else []


def _cosines(hands: Float64s, tips: Float64s) -> Float64s:
    """A hand's translation is the forearm's direction, in the frame that its rotation leads to."""
    pointing = quaternions.normalize(quaternions.rotate(hands[..., 3:], tips))
    return np.asarray((pointing * quaternions.normalize(hands[..., :3])).sum(axis=-1))
