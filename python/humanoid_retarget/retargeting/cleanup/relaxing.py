"""Cleanup(relax_hands=True): constant local rotations for the digits that the source lacks."""

import math

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.axes import AXES
from ...model.rig import Rig, description_of
from ...skeleton.relaxed import RELAXED_CURL_DEG, RELAXED_SPLAY
from ...skeleton.roles import DIGITS, FINGERS, SIDES


def relaxed_rotations(source: Rig, target: Rig) -> dict[int, Float64s]:
    """By bone of the target."""
    world = target.world(target.reference).astype(float)
    dummies = description_of(source).traits.dummy_digits
    rotations = {}
    for side in SIDES:
        digits = {digit: bones for digit in DIGITS if (bones := _phalanges(target, side, digit))}
        if not digits or f"{side}_hand" not in target.roles:
            continue
        along, palm = _hand_axes(target, world, side, digits)
        for digit, bones in digits.items():
            if digit in dummies or not _phalanges(source, side, digit):
                turns = _curl(digit, _directions(target, world, bones, along), along, palm)
                for bone, turn in zip(bones, turns, strict=True):
                    seen = quaternions.rotate(quaternions.inverse(world[bone, 3:]), turn[:3])
                    rotations[bone] = quaternions.multiply(
                        target.reference[bone, 3:], [*seen, turn[3]]
                    )
    return rotations


def _phalanges(rig: Rig, side: str, digit: str) -> list[int]:
    return [rig.index(role) for role in FINGERS[side, digit][1:] if role in rig.roles]


def _hand_axes(
    rig: Rig, world: Float64s, side: str, digits: dict[str, list[int]]
) -> tuple[Float64s, Float64s]:
    """The direction of the fingers, and that in which the palm faces."""
    knuckles = world[[bones[0] for bones in digits.values()], :3]
    fingers = knuckles[int("thumb" in digits and len(digits) > 1) :]
    along = quaternions.normalize(fingers.mean(axis=0) - world[rig.index(f"{side}_hand"), :3])
    row = fingers if len(fingers) > 1 else knuckles
    palm = np.cross(along, row[0] - row[-1]) * (1 if side == "left" else -1)
    if not palm.any():  # a mitten, whose palm is down in a T-pose
        palm = np.cross(along, np.cross(along, AXES[rig.up]))
    return along, quaternions.normalize(palm)


def _directions(rig: Rig, world: Float64s, bones: list[int], along: Float64s) -> Float64s:
    """Of each phalanx. The last goes on as the one before, unless it has a tip."""
    spans = [*np.diff(world[bones, :3], axis=0)]
    tip = quaternions.rotate(world[bones[-1], 3:], rig.tips[bones[-1]])
    return quaternions.normalize([*spans, tip if tip.any() else [along, *spans][-1]])


def _curl(digit: str, directions: Float64s, along: Float64s, palm: Float64s) -> Float64s:
    """Each joint's turn in the reference's world. A bend that it was modelled with counts."""
    flat = quaternions.normalize(directions[0] - (directions[0] @ palm) * palm)
    hinge = np.cross(flat, palm)
    dips = np.unwrap(np.arctan2(directions @ palm, directions @ flat))
    missing = np.radians(RELAXED_CURL_DEG[digit][: len(dips)]) - np.diff(dips, prepend=0)
    turns = quaternions.from_rotation_vector(np.maximum(missing, 0)[:, None] * hinge)
    spread = math.atan2(np.cross(flat, along) @ palm, flat @ along)
    closing = quaternions.from_rotation_vector(spread * (1 - RELAXED_SPLAY) * palm)
    turns[0] = quaternions.multiply(closing, turns[0])
    return turns
