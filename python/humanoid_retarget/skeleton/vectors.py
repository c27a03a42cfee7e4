"""Single 3-vectors as tuples, for which NumPy's calls would cost more than the sums."""

import math
from collections.abc import Sequence

Vector = Sequence[float]


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def unit(a: Vector) -> Vector:
    """Zero stays zero."""
    length = math.hypot(*a) or 1.0
    return a[0] / length, a[1] / length, a[2] / length


def cosine(a: Vector, b: Vector) -> float:
    return dot(unit(a), unit(b))


def mean(points: Sequence[Vector]) -> Vector:
    return tuple(sum(axis) / len(points) for axis in zip(*points, strict=True))


def rejection(a: Vector, axis: Vector) -> Vector:
    """The part of `a` that is orthogonal to `axis`."""
    axis = unit(axis)
    along = dot(a, axis)
    return a[0] - along * axis[0], a[1] - along * axis[1], a[2] - along * axis[2]
