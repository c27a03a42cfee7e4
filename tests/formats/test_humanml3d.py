import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.geometry import character_axes
from support.ml import (
    BODY_PARENTS,
    MOVING_CLIPS,
    dataset_encode,
    dataset_normalize,
    dataset_skeleton,
    joints_of,
    on_smpl,
    walk,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "motion.npy"


def circling(turns):
    """The walk at 20 fps, far from the origin, while the world turns under it."""
    clip = walk().resample(20)
    spin = Rotation.from_rotvec(
        np.linspace(2, 2 + 2 * np.pi * turns, len(clip))[:, None] * (0, 1, 0)
    )
    poses = np.array(clip.poses, np.float64)
    poses[:, 0, :3] = spin.apply(poses[:, 0, :3]) + np.array([3, 0.4, -2])
    poses[:, 0, 3:] = (spin * Rotation.from_quat(poses[:, 0, 3:])).as_quat()
    return hr.Clip(clip.rig, poses, 20)


def normalized_joints(clip):
    return dataset_normalize(joints_of(clip)[:, :22] @ character_axes(clip.rig))


@pytest.mark.parametrize("turns", [0, 1.5, -2])
def test_features_match_the_model_and_decode(path, turns):
    clip = circling(turns)
    clip.save(path, format="humanml3d")
    features, expected = np.load(path), normalized_joints(clip)
    assert (features.shape, features.dtype) == ((len(clip) - 1, 263), np.float32)
    np.testing.assert_allclose(features, dataset_encode(expected), atol=1e-5)
    back = hr.load(path)
    assert (back.fps, back.rig.up, back.rig.meters_per_unit) == (20, "+y", 1)
    np.testing.assert_allclose(joints_of(back), expected[:-1], atol=1e-5)
    np.testing.assert_array_equal(back.contacts, features[:, 259:] == 1)


@pytest.mark.parametrize("name", MOVING_CLIPS)
def test_real_clips_decode_within_a_millimetre(path, name):
    clip = on_smpl(name)
    clip.save(path)
    expected = normalized_joints(clip.resample(20))[:-1]
    assert np.linalg.norm(joints_of(hr.load(path)) - expected, axis=-1).max() < 1e-4


def test_a_real_clip_matches_the_model(path):
    clip = on_smpl("bvh/humanik_cartwheel.bvh").resample(20)
    clip.save(path)
    np.testing.assert_allclose(np.load(path), dataset_encode(normalized_joints(clip)), atol=1e-4)


@pytest.mark.parametrize("kind", ["features", "joints"])
def test_any_file_of_the_dataset_lends_its_skeleton(path, tmp_path, kind):
    clip, lengths = circling(0), np.random.default_rng(0).uniform(0.2, 0.4, 22)
    sample = dataset_normalize(dataset_skeleton(joints_of(clip)[:, :22], lengths))
    np.save(tmp_path / "sample.npy", dataset_encode(sample) if kind == "features" else sample)
    clip.save(path, body_model=tmp_path / "sample.npy")
    np.testing.assert_allclose(np.load(path), dataset_encode(sample), atol=1e-5)
    joints = joints_of(hr.load(path))
    bones = joints[:, 1:] - joints[:, BODY_PARENTS[1:]]
    np.testing.assert_allclose(np.linalg.norm(bones, axis=2) - lengths[1:], 0, atol=1e-5)


def test_a_file_of_the_dataset_is_a_target_with_its_bone_lengths(path):
    lengths = np.linalg.norm(walk().rig.rest[:22, :3], axis=1) * np.linspace(0.9, 1.15, 22)
    np.save(path, dataset_normalize(dataset_skeleton(joints_of(walk())[:, :22], lengths)))
    hr.retarget(hr.load("standard"), path).save(path)
    joints = joints_of(hr.load(path))
    bones = joints[:, 1:] - joints[:, BODY_PARENTS[1:]]
    np.testing.assert_allclose(np.linalg.norm(bones, axis=2) - lengths[1:], 0, atol=1e-5)


@pytest.mark.parametrize("turns", [0, 1.5])
def test_encoding_a_decoded_file_gives_its_rows_back(path, turns):
    before = dataset_encode(normalized_joints(circling(turns))).astype(np.float32)
    np.save(path, before)
    hr.load(path).save(path)
    np.testing.assert_allclose(np.load(path), before[:-1], atol=1e-4)


@pytest.mark.parametrize("sinks", [0, 0.01])
def test_the_datasets_joint_files_pass_through(path, sinks):
    """They are decoded features, so they lack the last frame, which may have set the floor."""
    whole = normalized_joints(circling(0.2))
    whole[-8:, :, 1] -= sinks * np.arange(8)[:, None]
    whole = dataset_normalize(whole)
    assert (whole[:-1, :, 1].min() > 0.001) == bool(sinks)
    np.save(path, whole[:-1].astype(np.float32))
    clip = hr.load(path)
    clip.save(path, format="humanml3d_joints")
    np.testing.assert_allclose(np.load(path), whole[:-1], atol=1e-5)
    clip.save(path, format="humanml3d")
    np.testing.assert_allclose(np.load(path), dataset_encode(whole[:-1]), atol=1e-4)


def test_joints_are_written_normalised(path):
    (clip := circling(1)).save(path, format="humanml3d_joints")
    assert np.load(path).dtype == np.float32
    np.testing.assert_allclose(np.load(path), normalized_joints(clip), atol=1e-5)


def test_a_cut_clip_forgets_its_files_ending(path):
    circling(1).save(path)
    cut = hr.load(path)[:40]
    cut.save(path)
    np.testing.assert_allclose(np.load(path), dataset_encode(normalized_joints(cut)), atol=1e-4)


@pytest.mark.parametrize("batched", [False, True])
def test_joints_with_wavering_lengths_are_not_moved(path, batched):
    joints = joints_of(walk())[:, :22]
    joints += np.random.default_rng(0).normal(0, 0.01, joints.shape)
    np.save(path, joints[None] if batched else joints)
    clip = hr.load(path, fps=30)
    assert clip.fps == 30
    np.testing.assert_allclose(joints_of(clip), joints, atol=1e-5)


def test_mean_and_std(path, tmp_path):
    clip = circling(0)
    clip.save(path)
    plain, joints = np.load(path), joints_of(hr.load(path))
    mean, std = plain.mean(axis=0), plain.std(axis=0) + 0.01
    np.save(tmp_path / "Mean.npy", mean)
    clip.save(path, mean=tmp_path / "Mean.npy", std=std)
    np.testing.assert_allclose(np.load(path), (plain - mean) / std, atol=1e-4)
    back = hr.load(path, mean=mean, std=std.tolist())
    np.testing.assert_allclose(joints_of(back), joints, atol=1e-5)
    with pytest.warns(hr.RetargetWarning, match="pass mean= and std="):
        hr.load(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mean": np.zeros(263)}, "go together"),
        ({"mean": np.zeros(251), "std": np.ones(263)}, r"mean has shape \(251,\)"),
        ({"mean": np.ones(263), "std": np.zeros(263)}, "swapped"),
    ],
)
def test_bad_statistics(path, options, message):
    np.save(path, np.ones((5, 263)))
    with pytest.raises(hr.FormatError, match=message):
        hr.load(path, **options)


def test_another_rig_is_retargeted_with_a_warning(path):
    with pytest.warns(hr.RetargetWarning, match="--to smpl"):
        hr.load("standard").save(path)
    expected = normalized_joints(hr.retarget(hr.load("standard"), "smpl").resample(20))
    np.testing.assert_allclose(joints_of(hr.load(path)), expected[:-1], atol=1e-5)


def test_one_frame_cannot_be_written(path):
    with pytest.raises(hr.FormatError, match="at least two frames"):
        walk()[:1].save(path)
    assert not path.exists()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones((9, 100)), r"\(9, 100\).*\(frames, 263\).*from_positions"),
        (np.ones((9, 251)), "KIT-ML"),
        (np.ones((1, 22, 3, 60)), r"array\[i\].transpose\(2, 0, 1\)"),
        (np.ones((1, 263, 1, 60)), r"squeeze\(\).T"),
        (np.ones((4, 60, 263)), "one sample at a time"),
        (np.ones(263), "mean= or std="),
        (np.ones((0, 263)), "no frames"),
        (np.zeros((9, 22, 3)), "Frame 0.*padding"),
        (np.full((9, 22, 3), np.nan), "Frame 0.*NaN.*interpolate"),
        (np.full((9, 263), np.nan), "frame 0.*NaN.*repair"),
    ],
)
def test_bad_files_get_a_remedy(path, array, message):
    np.save(path, array)
    with pytest.raises(hr.FormatError, match=f"motion.npy.*{message}"):
        hr.load(path)


def test_limits(path):
    np.save(path, joints_of(walk())[:10].astype(np.float32))
    with pytest.raises(hr.FormatError, match="max_bytes"):
        hr.load(path, limits=hr.Limits(max_bytes=5000))
