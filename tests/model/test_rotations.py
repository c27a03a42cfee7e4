import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.geometry import matrices
from support.ml import walk

LAYOUTS = {
    "xyzw": lambda r: r.as_quat(),
    "wxyz": lambda r: np.roll(r.as_quat(), 1, axis=1),
    "matrix": lambda r: r.as_matrix(),
    "axis_angle": lambda r: r.as_rotvec(),
    "6d_columns": lambda r: np.hstack([r.as_matrix()[:, :, 0], r.as_matrix()[:, :, 1]]),
    "6d_rows": lambda r: np.hstack([r.as_matrix()[:, 0], r.as_matrix()[:, 1]]),
    "6d_interleaved": lambda r: r.as_matrix()[:, :, :2].reshape(-1, 6),
}
EXTREMES = Rotation.from_rotvec([[1e-9, 0, 0], [0, 3.14159, 0], [0, 0, -3.14159], [2.2, 2.2, 0]])
ROTATIONS = Rotation.concatenate([Rotation.random(56, random_state=0), EXTREMES])
POSES = np.hstack([np.ones((60, 3)), ROTATIONS.as_quat()]).reshape(3, 4, 5, 7)


def expected(layout):
    values = LAYOUTS[layout](ROTATIONS)
    return values.reshape(3, 4, 5, *values.shape[1:])


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 1e-12)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_both_directions_agree_with_scipy(layout, dtype, tolerance, backend):
    rotations = hr.as_rotations(POSES.astype(dtype), layout)
    poses = hr.from_rotations(expected(layout).astype(dtype), layout)
    assert rotations.dtype == poses.dtype == dtype
    np.testing.assert_allclose(rotations, expected(layout), atol=tolerance, rtol=0)
    np.testing.assert_allclose(matrices(poses[..., 3:]), matrices(POSES[..., 3:]), atol=tolerance)
    assert not poses[..., :3].any()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_strided_scaled_and_empty_input(layout):
    values = hr.as_rotations((POSES * 3)[::-1, :, ::2], layout)
    np.testing.assert_allclose(values, expected(layout)[::-1, :, ::2], atol=1e-12)
    assert hr.from_rotations(hr.as_rotations(POSES[:0], layout), layout).shape == (0, 4, 5, 7)


@pytest.mark.parametrize("length", [1e-25, 0.01, 3, 1e25])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_float32_rotations_of_any_length(layout, length, backend):
    values = hr.as_rotations((POSES * length).astype(np.float32), layout)
    np.testing.assert_allclose(values, expected(layout), atol=1e-6, rtol=0)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_rotation_gives_the_same_bits_wherever_it_stands(layout, backend):
    poses = POSES.reshape(-1, 1, 7).astype(np.float32)
    alone = [hr.as_rotations(pose, layout) for pose in poses]
    np.testing.assert_array_equal(hr.as_rotations(poses, layout), alone)


def test_raw_6d_output_keeps_its_first_vector_and_its_plane():
    first, second = np.split(expected("6d_rows"), 2, axis=-1)
    poses = hr.from_rotations(np.concatenate([3 * first, 0.5 * second + first], -1), "6d_rows")
    np.testing.assert_allclose(matrices(poses[..., 3:]), matrices(POSES[..., 3:]), atol=1e-12)


def test_whole_poses_come_back():
    clip = walk()
    rotations = hr.as_rotations(clip.poses, "wxyz")
    for extra in (
        {"translations": clip.poses[..., :3]},
        {"rig": clip.rig, "root_translation": clip.poses[:, 0, :3]},
    ):
        np.testing.assert_allclose(
            hr.from_rotations(rotations, "wxyz", **extra), clip.poses, atol=1e-6
        )


@pytest.mark.parametrize(
    ("values", "layout", "options", "message"),
    [
        (np.ones((2, 6)), "6d", {}, "6d_columns.*6d_rows.*6d_interleaved"),
        (np.ones((2, 3)), "axisangle", {}, "Did you mean 'axis_angle'"),
        (np.ones((2, 72)), "axis_angle", {}, r"reshape\(frames, -1, 3\)"),
        (np.zeros((2, 3, 4)), "wxyz", {}, "Frame 0, bone 0.*pad"),
        (np.ones((2, 6)), "6d_rows", {}, "Bone 0.*degenerate"),
        (np.diag([1.0, 1, -1])[None], "matrix", {}, "reflection"),
        ([[[0, 0, 1]], [[0, np.nan, 1]]], "axis_angle", {}, "Frame 1, bone 0.*not finite"),
        (np.ones((2, 4), complex), "xyzw", {}, "real numbers"),
        (np.ones((2, 4)), "xyzw", {"translations": np.ones((3, 3))}, r"need \(2, 3\)"),
        (np.ones((2, 4)), "xyzw", {"root_translation": [0, np.inf, 0]}, "not finite"),
        (np.ones((2, 4)), "xyzw", {"rig": "smpl"}, "load_rig"),
    ],
)
def test_bad_rotations(values, layout, options, message):
    with pytest.raises(hr.RetargetError, match=message):
        hr.from_rotations(values, layout, **options)


def test_rotations_for_another_rig():
    with pytest.raises(hr.PoseError, match=r"22 bones.*24"):
        hr.from_rotations(np.ones((5, 22, 3)), "axis_angle", rig=hr.load_rig("smpl"))


def test_a_bad_pose_is_located():
    poses = POSES[0].copy()
    poses[2, 3, 3:] = 0
    with pytest.raises(hr.PoseError, match="Frame 2, bone 3"):
        hr.as_rotations(poses, "matrix")
