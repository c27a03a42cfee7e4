"""Mends a T-pose whose hands hang at a right angle, as OptiTrack Arena writes them.

Without fingers, only a hand's tip tells where it points, and other exporters make tips up. So the
tip counts only if the motion keeps it in line with the forearm.
"""

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, Floats
from ...base.errors import Doubt
from ...base.frames import sample_frames
from ...skeleton.cache import remembered
from ...skeleton.roles import SIDES
from .figure import Figure

_SAMPLES = 16
_HANGING_COSINE = 0.35  # between tip and forearm at rest; either way from a right angle
# The same, on average over the motion. A wrist seldom stays bent by over 55 degrees, so a true tip
# is above the band, and a made-up one below it.
_IN_LINE_COSINES = (0.35, 0.55)


def with_straight_wrists(
    figure: Figure, motion: Floats | None, label: str
) -> tuple[Float64s | None, Doubt | None]:
    """The rest with its hanging hands raised, or None if there is nothing to mend."""
    hands = _hanging_hands(figure)
    if not hands or motion is None or not len(motion):
        return None, None
    tips = figure.skeleton.tips[hands]
    cosine = _cosines(sample_frames(motion, _SAMPLES)[:, hands], tips).mean()
    low, high = _IN_LINE_COSINES
    doubt = Doubt(
        f"The hands of {label} hang at a right angle in its rest pose, and its motion does not "
        "show whether they really do, so the wrists may be off by 90 degrees. Settle it with "
        "reference=: a pose with straight wrists, or a longer take of this rig.",
        keywords=("reference",),
    )
    rest = _raised(figure, hands) if cosine > (low + high) / 2 else None
    return rest, doubt if low < cosine < high else None


def _raised(figure: Figure, hands: list[int]) -> Float64s:
    rest, tips = figure.skeleton.rest.copy(), figure.skeleton.tips[hands]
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
