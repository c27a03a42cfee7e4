import numpy as np
import pytest

from humanoid_retarget.base.arrays import settle_signs


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (35, 3), (33, 16), (40, 37)])
def test_settled_signs_never_jump_and_nothing_else_changes(backend, shape, dtype):
    given = np.random.default_rng(0).normal(size=(*shape, 7)).astype(dtype)
    expected, last = given.copy(), [0, 0, 0, 1]
    for rotations in expected[..., 3:]:
        rotations[(rotations * last).sum(axis=-1) < 0] *= -1
        last = rotations
    settle_signs(given)
    np.testing.assert_array_equal(given, expected)
