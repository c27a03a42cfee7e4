"""The products that are done in C, against SciPy and NumPy."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from humanoid_retarget.base import quaternions

FIRST, SECOND = (Rotation.random(6, seed) for seed in (1, 2))
VECTORS = np.random.default_rng(3).normal(size=(6, 3))


@pytest.mark.parametrize("stored", [np.array, np.asfortranarray, np.float32, np.ndarray.tolist])
def test_products_read_any_layout(stored):
    a, b = stored(FIRST.as_quat()), stored(SECOND.as_quat())
    product = quaternions.as_matrix(quaternions.multiply(a, b))
    np.testing.assert_allclose(product, (FIRST * SECOND).as_matrix(), atol=1e-6)
    rotated = quaternions.rotate(a, stored(VECTORS))
    np.testing.assert_allclose(rotated, FIRST.apply(VECTORS), atol=1e-6)
    crossed = quaternions.cross(stored(VECTORS), VECTORS[::-1])
    np.testing.assert_allclose(crossed, np.cross(VECTORS, VECTORS[::-1]), atol=1e-6)


def test_normalize_takes_any_width_and_leaves_zero():
    assert quaternions.normalize([[3, 4], [0, 0]]).tolist() == [[0.6, 0.8], [0, 0]]
    np.testing.assert_allclose(quaternions.normalize(3 * FIRST.as_quat()), FIRST.as_quat())


def test_products_broadcast():
    rotated = quaternions.rotate(FIRST.as_quat()[:, None], VECTORS)
    np.testing.assert_allclose(rotated, [turn.apply(VECTORS) for turn in FIRST], atol=1e-12)
    assert quaternions.multiply(np.empty((0, 4)), quaternions.IDENTITY).shape == (0, 4)
