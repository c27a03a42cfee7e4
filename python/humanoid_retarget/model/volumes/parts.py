"""The capsules of each part of a statue. Each fills a box, which the skin gives or is guessed.

Lengths are in legs. The guesses are those of a slim adult.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...skeleton.roles import FINGERS, SIDES, TRUNK
from .statue import Statue

_X, _Y, _Z = np.eye(3)
_FEWEST_POINTS = 4
_THINNEST = 0.008
# From the seat to the shoulders: half the width, and half the depth.
_TRUNK = ((0.19, 0.115), (0.18, 0.115), (0.16, 0.11), (0.16, 0.115), (0.17, 0.12), (0.18, 0.11))
_SEAT_DROP, _SHOULDER_RISE = 0.1, 0.06  # beyond the joints
_LIMBS = {  # the usual length, and a radius for each piece
    "upper_arm": (0.33, (0.05,)),
    "lower_arm": (0.3, (0.044, 0.033)),
    "upper_leg": (0.5, (0.09, 0.075, 0.062)),
    "lower_leg": (0.5, (0.06, 0.043)),
}
_HEAD = np.array([[-0.09, -0.04, -0.1], [0.09, 0.22, 0.12]])  # about its joint
_TALLEST_HEAD = 1.8  # of its width; the rest is a hat
_DEEPEST = 1.25  # of the width of a head or a trunk; the rest is hair, a tail or a load
_HAND_LENGTH, _PALM_LENGTH, _PALM_WIDTH, _PALM_THICKNESS = 0.2, 0.11, 0.095, 0.036
_FINGER_LENGTH, _FINGER_RADIUS = 0.025, 0.01
_HEEL, _BALL, _TOES, _FOOT_WIDTH, _SOLE_RADIUS = 0.06, 0.15, 0.07, 0.1, 0.022


class Capsule(NamedTuple):
    role: str
    ends: Float64s  # (2, 3)
    radius: float
    fitted: bool


def capsules_of(statue: Statue) -> Iterator[Capsule]:
    yield from _trunk(statue)
    if "head" in statue.bone:
        yield _head(statue)
    for side in SIDES:
        for part, (length, radii) in _LIMBS.items():
            if (role := f"{side}_{part}") in statue.bone:
                yield from _limb(statue, role, length, radii)
        if f"{side}_hand" in statue.bone:
            yield from _palm(statue, side)
            yield from _finger_tips(statue, side)
        if f"{side}_foot" in statue.bone:
            yield from _foot(statue, side)


def _box(points: Float64s) -> Float64s:
    return np.array([points.min(axis=0), points.max(axis=0)])


def _slab(points: Float64s, axis: int, middle: float, half: float) -> Float64s:
    """The points near a plane. A coarse mesh has none there, so the slab grows to a whole ring."""
    distances = np.abs(points[:, axis] - middle)
    ring = min(3 * _FEWEST_POINTS, len(points)) - 1
    return np.asarray(points[distances <= max(half, np.partition(distances, ring)[ring])])


def _filling(box: Float64s, axis: int, radius: float) -> tuple[Float64s, float]:
    """The ends and the radius of a capsule through the middle of a box."""
    radius = max(radius, _THINNEST)
    reach = max((box[1, axis] - box[0, axis]) / 2 - radius, 0) * np.eye(3)[axis]
    middle = (box[0] + box[1]) / 2
    return np.array([middle - reach, middle + reach]), radius


def _trunk(statue: Statue) -> Iterator[Capsule]:
    """Capsules from left to right, one above the other."""
    roles = [role for role in TRUNK[:-2] if role in statue.bone]
    thighs = [f"{side}_upper_leg" for side in SIDES]
    tops = [role for side in SIDES if (role := f"{side}_upper_arm") in statue.bone]
    tops = tops or [role for role in TRUNK if role in statue.bone][-1:]
    hips, top = (np.mean([statue.joint(role) for role in each], axis=0) for each in (thighs, tops))
    points = statue.skin(*roles, *(f"{side}_clavicle" for side in SIDES))
    low, high = hips[1] - _SEAT_DROP, max(top[1], hips[1]) + _SHOULDER_RISE
    if fitted := len(points) >= 2 * _FEWEST_POINTS:
        buttocks = statue.skin(*thighs)
        points = np.concatenate([points, buttocks[buttocks[:, 1] > hips[1] - _SEAT_DROP / 2]])
    half = (high - low) / len(_TRUNK) / 2
    heights = np.array([statue.joint(role)[1] for role in roles])
    for level, (width, depth) in enumerate(_TRUNK):
        height = low + (2 * level + 1) * half
        middle = hips + (top - hips) * level / (len(_TRUNK) - 1)
        box = middle + np.outer([-1, 1], [width, 0, depth])
        if fitted:
            box = _box(_slab(points, 1, height, half))
            box[0, 2] = max(box[0, 2], box[1, 2] - _DEEPEST * (box[1, 0] - box[0, 0]))
        ends, radius = _filling(box, 0, (box[1, 2] - box[0, 2]) / 2)
        inset = min(radius, (high - low) / 2)
        ends[:, 1] = height = min(max(height, low + inset), high - inset)
        below = np.flatnonzero(heights <= height)
        yield Capsule(roles[below[-1] if level and len(below) else 0], ends, radius, fitted)


def _head(statue: Statue) -> Capsule:
    points, box = statue.skin("head"), statue.joint("head") + _HEAD
    if fitted := len(points) >= _FEWEST_POINTS:
        box = _box(points)
        # A brim, ears and horns are few of the points, though they reach far.
        box[:, ::2] = np.quantile(points[:, ::2], [0.03, 0.97], axis=0)
        width = box[1, 0] - box[0, 0]
        box[0, 1] = max(box[0, 1], statue.joint("head")[1] - width / 2)
        box[1, 1] = min(box[1, 1], box[0, 1] + _TALLEST_HEAD * width)
        box[0, 2] = max(box[0, 2], box[1, 2] - _DEEPEST * width)
    sizes = box[1] - box[0]
    radius = (sizes.sum() - sizes.max()) / 4
    return Capsule("head", *_filling(box, int(sizes.argmax()), radius), fitted)


def _axes_along(direction: Float64s) -> Float64s:
    """(3, 3) rows: the direction, the one nearest to forward, and a third."""
    along = direction / np.linalg.norm(direction)
    hint = _Z if abs(along[2]) < 0.9 else _Y
    (x, y, z), (u, v, w) = along, (ahead := quaternions.normalize(hint - along * (hint @ along)))
    return np.array([along, ahead, [y * w - z * v, z * u - x * w, x * v - y * u]])


def _outward(role: str) -> Float64s:
    return np.asarray(-_Y if role.endswith("leg") else _X if role.startswith("left") else -_X)


def _limb(statue: Statue, role: str, usual: float, radii: tuple[float, ...]) -> Iterator[Capsule]:
    """Pieces in a row, which follow the taper."""
    joint, segment = statue.joint(role), statue.segment(role)
    if np.linalg.norm(segment) < _THINNEST:
        segment = usual * _outward(role)
    axes, length = _axes_along(segment), float(np.linalg.norm(segment))
    points, piece = (statue.skin(role) - joint) @ axes.T, length / len(radii)
    fitted = len(points) >= _FEWEST_POINTS
    for number, radius in enumerate(radii):
        ends = np.zeros((2, 3))
        if fitted:
            box = _box(_slab(points, 0, (number + 0.5) * piece, piece / 3))
            ends[:], radius = box.mean(axis=0), max((box[1] - box[0])[1:].sum() / 4, _THINNEST)
        # The rounded ends must not reach past a wrist, an ankle or the seat.
        first = min(radius, piece) / 2 if "upper" in role else 0
        last = length - (0 if "upper" in role else min(radius, piece))
        ends[:, 0] = max(number * piece, first), min((number + 1) * piece, last)
        yield Capsule(role, joint + ends @ axes, radius, fitted)


def _palm(statue: Statue, side: str) -> Iterator[Capsule]:
    """Two capsules side by side, so that it lies flat. They take in fingers that have no roles."""
    role, fingers = f"{side}_hand", [FINGERS[key] for key in FINGERS if key[0] == side][1:]
    joint, axes = statue.joint(role), _axes_along(_outward(role))
    knuckles = [statue.joint(finger[1]) for finger in fingers if finger[1] in statue.bone]
    length = float(np.linalg.norm(np.mean(knuckles, axis=0) - joint)) if knuckles else _HAND_LENGTH
    size = min(length / _PALM_LENGTH, 1)
    half = np.array([_PALM_WIDTH, _PALM_THICKNESS]) * size / 2
    box = np.array([[0, *-half], [length, *half]])
    points = statue.skin(role, *(finger[0] for finger in fingers)) - joint
    if fitted := len(points) >= _FEWEST_POINTS:
        if len(knuckles) < 2:  # nothing has levelled this hand, so its own shape gives its plane
            axes = np.linalg.eigh(np.cov(points.T))[1].T[::-1]
        points = points @ axes.T
        box = _box(points)
        box[:, 2] = np.quantile(points[:, 2], [0.05, 0.95])
    radius = max(min((box[1] - box[0])[1:]) / 2, _THINNEST)
    ends, _ = _filling(box, 0, radius)
    aside = max((box[1, 1] - box[0, 1]) / 2 - radius, 0) * _Y
    for shift in (-aside, aside):
        yield Capsule(role, joint + (ends + shift) @ axes, radius, fitted)


def _finger_tips(statue: Statue, side: str) -> Iterator[Capsule]:
    for digit in ("thumb", "index", "middle", "pinky"):
        for role in [role for role in FINGERS[side, digit][1:] if role in statue.bone][-1:]:
            joint, points = statue.joint(role), statue.skin(role)
            away = quaternions.normalize(joint - statue.joint(f"{side}_hand"))
            tip = joint + away * (_FINGER_LENGTH - _FINGER_RADIUS)
            if fitted := len(points) > 0:
                reach = points[np.linalg.norm(points - joint, axis=1).argmax()] - joint
                tip = joint + reach - quaternions.normalize(reach) * _FINGER_RADIUS
            yield Capsule(role, np.array([tip, tip]), _FINGER_RADIUS, fitted)


def _foot(statue: Statue, side: str) -> Iterator[Capsule]:
    """Capsules across the sole at heel, ball and tip, and one for the instep."""
    foot = f"{side}_foot"
    toe = f"{side}_toe" if f"{side}_toe" in statue.bone else foot
    ankle = statue.joint(foot)
    ahead = (statue.joint(toe) - ankle) * (1 - _Y)
    if np.linalg.norm(ahead) < _HEEL / 2:
        ahead = _BALL * _Z
    ball, forward = float(np.linalg.norm(ahead)), quaternions.normalize(ahead)
    axes, origin = np.array([[forward[2], 0, -forward[0]], _Y, forward]), ankle * (1 - _Y)
    points = (statue.skin(*dict.fromkeys((foot, toe))) - origin) @ axes.T
    heel, tip, radius = -_HEEL, ball + _TOES, _SOLE_RADIUS
    if fitted := len(points) >= _FEWEST_POINTS:
        heel, tip = points[:, 2].min(), points[:, 2].max()
        ball = ball if toe != foot and heel < ball < tip else heel + 0.7 * (tip - heel)
    middles = []
    for role, place in ((foot, heel + radius), (foot, ball), (toe, tip - radius)):
        box = np.outer([-1, 1], _X * _FOOT_WIDTH / 2)
        if fitted:
            box = _box(_slab(points, 2, place, 1.5 * radius))
        ends, _ = _filling(box, 0, radius)
        ends[:, 1:] = box[0, 1] + radius, place
        middles.append(ends.mean(axis=0))
        yield Capsule(role, origin + ends @ axes, radius, fitted)
    instep = np.array([middles[0], middles[1]]) + radius * np.array([_Y + _Z, _Y - _Z])
    instep[0, 1] = max(instep[0, 1], ankle[1] - radius)
    yield Capsule(foot, origin + instep @ axes, 1.8 * radius, fitted)
