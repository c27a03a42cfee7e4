"""Batched xyzw quaternions in double precision, for work on rigs and for file conversion."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .arrays import Float64s, frozen

IDENTITY = frozen(np.array([0.0, 0.0, 0.0, 1.0]))
WXYZ, XYZW = [3, 0, 1, 2], [1, 2, 3, 0]  # the indices that give each order from the other
_CONJUGATE = frozen(np.array([-1.0, -1.0, -1.0, 1.0]))


def _parts(values: ArrayLike) -> list[Float64s]:
    array = np.asarray(values, np.float64)
    return [array[..., part] for part in range(array.shape[-1])]


def normalize(vectors: ArrayLike) -> Float64s:
    """Unit quaternions or vectors; zero stays zero."""
    return _core.normalize_vectors(np.asarray(vectors, np.float64))


def multiply(a: ArrayLike, b: ArrayLike) -> Float64s:
    """Applies `b` first."""
    return _core.multiply_quaternions(np.asarray(a, np.float64), np.asarray(b, np.float64))


def inverse(q: ArrayLike) -> Float64s:
    return np.asarray(np.asarray(q, np.float64) * _CONJUGATE)


def rotate(q: ArrayLike, vectors: ArrayLike) -> Float64s:
    return _core.rotate_vectors(np.asarray(q, np.float64), np.asarray(vectors, np.float64))


def cross(a: ArrayLike, b: ArrayLike) -> Float64s:
    """As np.cross, whose call alone takes longer than a rig's worth of these."""
    return _core.cross_vectors(np.asarray(a, np.float64), np.asarray(b, np.float64))


def angle(q: ArrayLike) -> Float64s:
    """Radians, in [0, pi]."""
    x, y, z, w = _parts(q)
    return np.asarray(2 * np.arctan2(np.sqrt(x * x + y * y + z * z), np.abs(w)))


def apart(a: ArrayLike, b: ArrayLike) -> Float64s:
    """The angle between two rotations."""
    return angle(multiply(inverse(a), b))


def from_rotation_vector(vectors: ArrayLike) -> Float64s:
    array = np.asarray(vectors, np.float64)
    half = np.linalg.norm(array, axis=-1, keepdims=True) / 2
    return np.concatenate([array * np.sinc(half / np.pi) / 2, np.cos(half)], axis=-1)


def as_matrix(q: ArrayLike) -> Float64s:
    """(..., 3, 3) matrices that act on column vectors."""
    return np.ascontiguousarray(rotate(np.asarray(q)[..., None, :], np.eye(3)).swapaxes(-1, -2))


def from_matrix(matrices: ArrayLike) -> Float64s:
    m = np.asarray(matrices, np.float64)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = (_parts(m[..., row, :]) for row in range(3))
    # Each row is the quaternion times one of its components; the largest is the most exact.
    rows = [
        [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
        [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
    ]
    table = np.stack([np.stack(row, axis=-1) for row in rows], axis=-2)
    best = np.diagonal(table, axis1=-2, axis2=-1).argmax(axis=-1)
    return normalize(np.take_along_axis(table, best[..., None, None], axis=-2)[..., 0, :])


def swing(start: ArrayLike, end: ArrayLike) -> Float64s:
    """The shortest rotation between two directions; opposite ones give some half turn."""
    a, b = np.broadcast_arrays(normalize(start), normalize(end))
    w = 1 + (a * b).sum(axis=-1, keepdims=True)
    sideways = cross(a, np.eye(3)[np.abs(a).argmin(axis=-1)])
    return normalize(np.concatenate([np.where(w < 1e-12, sideways, cross(a, b)), w], axis=-1))
