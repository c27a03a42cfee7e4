"""The capsules of each part of a statue. They hug its skin, or fill a box that is guessed.

Lengths are in legs. The guesses are those of a slim adult.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...skeleton.roles import FINGERS, SIDES, TRUNK
from .hull import EVERY_WAY, THINNEST, Rows, box_of, fewest_hugging, filling, hugging
from .statue import Statue

_X, _Y, _Z = _AXES = np.eye(3)
_ORIGIN = np.zeros(3)
_HEIGHTS = np.array([*_Y, *_Y, 0])  # in a capsule's row
_FEWEST_POINTS = 4
_TOLERANCE = 0.03  # a trunk or a head that one capsule misses by more takes several
_LEVEL_WAYS = EVERY_WAY[EVERY_WAY[:, 1] == 0]
_FOOT_WAYS = np.vstack([EVERY_WAY, *[EVERY_WAY[EVERY_WAY[:, 1] < -0.6]] * 4])  # soles count most
# From the seat to the shoulders: half the width, and half the depth.
_TRUNK = ((0.19, 0.115), (0.18, 0.115), (0.16, 0.11), (0.16, 0.115), (0.17, 0.12), (0.18, 0.11))
_SEAT_DROP, _SHOULDER_RISE = 0.1, 0.06  # beyond the joints
_LIMBS = {  # the usual length, and a radius for each piece
    "upper_arm": (0.33, (0.05,)),
    "lower_arm": (0.3, (0.044, 0.033)),
    "upper_leg": (0.5, (0.09, 0.075, 0.062)),
    "lower_leg": (0.5, (0.06, 0.043)),
}
_NECK = (0.1, (0.06,))  # only a skin gives one
_HEAD = np.array([[-0.09, -0.04, -0.1], [0.09, 0.22, 0.12]])  # about its joint
_BENT_JOINT = 0.5  # of a radius; skin shrinks by so much around a bent knee or elbow
_HAND_LENGTH, _PALM_LENGTH, _PALM_WIDTH, _PALM_THICKNESS = 0.2, 0.11, 0.095, 0.036
_FINGER_LENGTH, _FINGER_RADIUS = 0.025, 0.01
_MITTEN = 0.06  # no single finger is so wide
_HEEL, _BALL, _TOES, _FOOT_WIDTH, _SOLE_RADIUS = 0.06, 0.15, 0.07, 0.1, 0.022


class Capsule(NamedTuple):
    role: str
    ends: Float64s  # (2, 3)
    radius: float
    fitted: bool


def capsules_of(statue: Statue) -> Iterator[Capsule]:
    yield from _trunk(statue)
    if "head" in statue.bone:
        if len(statue.skin("neck")) >= _FEWEST_POINTS:
            yield from _limb(statue, "neck", *_NECK)
        yield from _head(statue)
    for side in SIDES:
        for part, (length, radii) in _LIMBS.items():
            if (role := f"{side}_{part}") in statue.bone:
                yield from _limb(statue, role, length, radii)
        # Some fingers hang from the forearm.
        for wrist in statue.mapped(f"{side}_hand", f"{side}_lower_arm")[:1]:
            yield from _palm(statue, side, wrist)
            yield from _fingers(statue, side, wrist)
        if f"{side}_foot" in statue.bone:
            yield from _foot(statue, side)


def _placed(
    role: str, rows: Rows, fitted: bool, origin: Float64s = _ORIGIN, axes: Float64s = _AXES
) -> Iterator[Capsule]:
    for row in rows:
        yield Capsule(role, origin + row[:6].reshape(2, 3) @ axes, float(row[6]), fitted)


def _slab(points: Float64s, axis: int, middle: float, half: float, least: int = 12) -> Float64s:
    """The points near a plane. A coarse mesh has none there, so the slab grows to a whole ring."""
    distances = np.abs(points[:, axis] - middle)
    ring = min(least, len(points)) - 1
    return np.asarray(points[distances <= max(half, np.partition(distances, ring)[ring])])


def _trunk(statue: Statue) -> Iterator[Capsule]:
    """Capsules from left to right, one above the other."""
    roles = statue.mapped(*TRUNK[:-2])
    thighs = [f"{side}_upper_leg" for side in SIDES]
    tops = [role for side in SIDES if (role := f"{side}_upper_arm") in statue.bone]
    tops = tops or statue.mapped(*TRUNK)[-1:]
    hips, top = (np.mean([statue.joint(role) for role in each], axis=0) for each in (thighs, tops))
    points = statue.skin(*roles, *(f"{side}_clavicle" for side in SIDES))
    low, high = hips[1] - _SEAT_DROP, max(top[1], hips[1]) + _SHOULDER_RISE
    if fitted := len(points) >= 2 * _FEWEST_POINTS:
        high = max(high, float(np.quantile(points[:, 1], 0.99)))
        buttocks = statue.skin(*thighs)
        points = np.concatenate([points, buttocks[buttocks[:, 1] > hips[1] - _SEAT_DROP / 2]])
    half = (high - low) / len(_TRUNK) / 2
    heights = np.array([statue.joint(role)[1] for role in roles])
    for level, (width, depth) in enumerate(_TRUNK):
        height = low + (2 * level + 1) * half
        middle = hips + (top - hips) * level / (len(_TRUNK) - 1)
        rows = filling(middle + np.outer([-1, 1], [width, 0, depth]), 0, depth)
        if fitted:
            ring = _slab(points, 1, height, half)
            rows = fewest_hugging(ring, 0, _TOLERANCE, 2, ways=_LEVEL_WAYS)
        inset = min(rows[:, 6].max(), (high - low) / 2)
        rows[:, [1, 4]] = height = min(max(height, low + inset), high - inset)
        below = np.flatnonzero(heights <= height)
        yield from _placed(roles[below[-1] if level and len(below) else 0], rows, fitted)


def _head(statue: Statue) -> Iterator[Capsule]:
    points, sizes = statue.skin("head"), _HEAD[1] - _HEAD[0]
    rows = filling(statue.joint("head") + _HEAD, 1, (sizes[0] + sizes[2]) / 4)
    if fitted := len(points) >= _FEWEST_POINTS:
        longest, *others = np.argsort(-np.ptp(points, axis=0)).tolist()
        rows = fewest_hugging(points, longest, _TOLERANCE, *others)
    return _placed("head", rows, fitted)


def _axes_along(direction: Float64s) -> Float64s:
    """(3, 3) rows: the direction, the one nearest to forward, and a third."""
    along = quaternions.normalize(direction)
    hint = _Z if abs(along[2]) < 0.9 else _Y
    ahead = quaternions.normalize(hint - along * (hint @ along))
    return np.array([along, ahead, quaternions.cross(along, ahead)])


def _outward(role: str) -> Float64s:
    return np.asarray(-_Y if role.endswith("leg") else _X if role.startswith("left") else -_X)


def _limb(statue: Statue, role: str, usual: float, radii: tuple[float, ...]) -> Iterator[Capsule]:
    """Pieces in a row, which follow the taper."""
    joint, segment = statue.joint(role), statue.segment(role)
    if np.linalg.norm(segment) < THINNEST:
        segment = usual * _outward(role)
    axes, length = _axes_along(segment), float(np.linalg.norm(segment))
    points, piece = (statue.skin(role) - joint) @ axes.T, length / len(radii)
    fitted = len(points) >= _FEWEST_POINTS
    for number, radius in enumerate(radii):
        ends = np.zeros((2, 3))
        if fitted:
            box = box_of(_slab(points, 0, (number + 0.5) * piece, piece / 5))
            ends[:], radius = box.mean(axis=0), max((box[1] - box[0])[1:].sum() / 4, THINNEST)
        # The rounded ends must not reach past a wrist, an ankle or the seat.
        first = min(radius, piece) / 2 if "upper" in role else 0
        last = length - (0 if "upper" in role else min(radius, piece))
        if fitted and "upper" in role:
            last -= _BENT_JOINT * min(radius, piece)
        elif fitted:
            first += _BENT_JOINT * min(radius, piece)
        ends[:, 0] = max(number * piece, first), min((number + 1) * piece, last)
        yield Capsule(role, joint + ends @ axes, radius, fitted)


def _flat_axes(points: Float64s, along: Float64s) -> Float64s:
    """(3, 3) rows: `along`, and the directions across it in which points spread most and least."""
    axes = _axes_along(along)
    spreads = np.linalg.eigh(np.cov(axes[1:] @ points.T))[1].T[::-1]
    return np.vstack([axes[0], spreads @ axes[1:]])


def _palm(statue: Statue, side: str, wrist: str) -> Iterator[Capsule]:
    """Two capsules side by side, so that it lies flat. They take in fingers that have no roles."""
    role, fingers = f"{side}_hand", [FINGERS[key] for key in FINGERS if key[0] == side]
    joint, axes = statue.joint(wrist), _axes_along(_outward(role))
    bases = statue.mapped(*(finger[1] for finger in fingers[1:]))
    length = _HAND_LENGTH
    if bases:
        length = float(np.linalg.norm(np.mean([*map(statue.joint, bases)], axis=0) - joint))
    points = statue.skin(role, *(finger[0] for finger in fingers)) - joint
    if fitted := len(points) >= _FEWEST_POINTS:
        if len(knuckles := statue.skin(*bases) - joint):
            points = np.vstack([points, _slab(knuckles @ axes.T, 0, length, 0) @ axes])
        axes = _flat_axes(points, axes[0])
        points = points @ axes.T
        rows = hugging(filling(box_of(points), 0, np.ptp(points[:, 2]) / 2.5, 1), points)
    elif role == wrist:
        half = np.array([_PALM_WIDTH, _PALM_THICKNESS]) * min(length / _PALM_LENGTH, 1) / 2
        rows = filling(np.array([[0, *-half], [length, *half]]), 0, half[1], 1)
    else:
        return
    yield from _placed(wrist, rows, fitted, joint, axes)


def _fingers(statue: Statue, side: str, wrist: str) -> Iterator[Capsule]:
    """The tips, and on a skin the middle joints, which are the front of a fist."""
    chains = [statue.mapped(*FINGERS[key][1:]) for key in FINGERS if key[0] == side]
    if all(chains):
        del chains[3]  # the ring finger stays between its neighbours
    for chain in filter(None, chains):
        joint, points = statue.joint(chain[-1]), statue.skin(*chain)
        away = quaternions.normalize(joint - statue.joint(wrist))
        if len(points) < _FEWEST_POINTS:
            if not len(statue.skin(wrist)):  # or else this finger has no flesh
                tip = joint + away * (_FINGER_LENGTH - _FINGER_RADIUS)
                yield Capsule(chain[-1], np.array([tip, tip]), _FINGER_RADIUS, False)
            continue
        along = points.mean(axis=0) - statue.joint(chain[0])
        along = joint - statue.joint(chain[0]) if len(chain) > 1 else along
        axes = _flat_axes(points, along if np.linalg.norm(along) > THINNEST else _outward(wrist))
        points = (points - joint) @ axes.T
        yield from _placed(chain[-1], _across_finger(points, np.inf), True, joint, axes)
        if len(chain) > 1:
            place = (statue.joint(chain[1]) - joint) @ axes[0]
            yield from _placed(chain[0], _across_finger(points, place), True, joint, axes)


def _across_finger(points: Float64s, place: float) -> Rows:
    """A sphere; or a capsule, where one chain of bones moves a whole mitten."""
    tip = points[:, 0].max()
    box = box_of(_slab(points, 0, min(place, tip), np.ptp(points[:, 0]) / 4, _FEWEST_POINTS))
    width, thickness = (box[1] - box[0])[1:]
    radius = max(thickness / 2 if width > _MITTEN else (width + thickness) / 4, _FINGER_RADIUS)
    box[:, 0] = min(place, tip - radius)
    return filling(box, 1 if width > _MITTEN else 0, radius)


def _foot(statue: Statue, side: str) -> Iterator[Capsule]:
    """Capsules across the sole at heel, ball and tip, one for the instep, and one on thick toes."""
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
    rows = np.empty((4, 7))
    for row, place in zip(rows, (heel + radius, ball, tip - radius), strict=False):
        box = np.outer([-1, 1], _X * _FOOT_WIDTH / 2)
        if fitted:
            box = box_of(ring := _slab(points, 2, place, 1.5 * radius))
            if place >= ball:  # the sole curves up here, so its lowest point is at the slab's edge
                box[0, 1] = np.median(ring[ring[:, 1] < box[0, 1] + radius / 2, 1])
        box[:, 1:] = box[0, 1] + radius, place
        row[:] = filling(box, 0, radius)[0]
    instep = (rows[:2, :3] + rows[:2, 3:6]) / 2 + radius * np.array([_Y + _Z, _Y - _Z])
    instep[0, 1] = max(instep[0, 1], ankle[1] - radius)
    rows[3] = *instep.ravel(), 1.8 * radius
    if fitted:
        points = points[points[:, 1] <= max(ankle[1], np.median(points[:, 1])) + 2 * radius]
        if np.ptp((cap := _slab(points, 2, tip, (tip - ball) / 2))[:, 1]) > 3 * radius:
            rows = np.vstack([rows, rows[2] + (cap[:, 1].max() - radius - rows[2, 1]) * _HEIGHTS])
        held = np.zeros_like(rows)
        held[:3] = _HEIGHTS + np.eye(7)[6]  # the sole stays as flat and as low as it is
        held[1] = 1
        rows = hugging(rows, points, _FOOT_WAYS, held)
        lowest = rows[:3, 1].min() - radius + rows[3:, 6:]
        rows[3:, [1, 4]] = np.maximum(rows[3:, [1, 4]], lowest + radius / 2)
    for role, row in zip((foot, foot, toe, foot, toe), rows, strict=False):
        yield from _placed(role, row[None], fitted, origin, axes)
