import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.model.rig import origin_of
from support.corpus import corpus_clip, corpus_names
from support.geometry import degrees_between_rotations, forward_kinematics
from support.text_files import (
    SIX,
    THREE,
    assert_same_poses,
    bvh_text,
    joint_positions,
    load_quietly,
    plain_reading,
    some_rows,
    written,
)

ORDERS = ["".join(order) for order in itertools.permutations("XYZ")]


def saved(clip, folder):
    clip.save(folder / "out.bvh")
    return folder / "out.bvh"


def rows_of(path):
    return np.loadtxt(path.read_text().partition("Frame Time")[2].splitlines()[1:], ndmin=2)


def hinge(folder, order, angles):
    """A clip of one joint that has this Euler order."""
    root = " ".join(f"{axis}rotation" for axis in order)
    rig = hr.load_rig(written(folder, bvh_text([], root=root, bones=[("a", 0, (0, 0, 0))])))
    poses = np.zeros((len(angles), 1, 7))
    poses[:, 0, 3:] = Rotation.from_euler(order, angles, degrees=True).as_quat()
    poses[::3] *= -2.5  # neither sign nor length may matter
    return hr.Clip(rig, poses, 30)


@pytest.mark.parametrize("name", corpus_names("bvh/*.bvh"))
def test_a_real_file_keeps_its_rig_and_motion(tmp_path, name):
    clip = corpus_clip(name)[:300]
    back = hr.load(saved(clip, tmp_path))
    assert (back.rig.names, origin_of(back.rig), back.fps) == (
        clip.rig.names,
        origin_of(clip.rig),
        clip.fps,
    )
    np.testing.assert_array_equal(back.rig.rest, clip.rig.rest)
    np.testing.assert_array_equal(back.rig.tips, clip.rig.tips)
    assert_same_poses(back.poses, clip.poses)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("sign", [1, -1])
def test_angles_are_continuous_and_exact_through_gimbal_lock(tmp_path, backend, order, sign):
    steps = np.arange(2401)[:, None]
    angles = [20, 0, -35] + steps * np.array([0.3, 0.25 * sign, -0.45])  # meets the lock exactly
    clip = hinge(tmp_path, order, angles)
    path = saved(clip, tmp_path)
    assert np.abs(rows_of(path) - angles).max() < 0.5
    assert_same_poses(plain_reading(path.read_text()), clip.poses)


@pytest.mark.parametrize("order", ORDERS)
def test_resting_in_gimbal_lock_does_not_jitter(tmp_path, backend, order):
    angles = [[50, 89, 10], *[[50, 90 + tiny, 10] for tiny in (0, 1e-5, -1e-5, 0) * 5]]
    assert np.abs(rows_of(saved(hinge(tmp_path, order, angles), tmp_path)) - angles).max() < 0.01


def test_angles_stay_continuous_over_a_long_clip(tmp_path):
    angles = np.arange(20_000)[:, None] * np.array([0.5, 0, 0])
    rows = rows_of(saved(hinge(tmp_path, "YXZ", angles), tmp_path))
    np.testing.assert_allclose(rows, angles, atol=1e-4)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 2**32),
    bones=st.integers(1, 12),
    frames=st.sampled_from([0, 1, 7, 8, 9]),
    size=st.sampled_from([1e-4, 1, 1e3, 1e8]),
)
def test_any_rig_keeps_its_world_motion(tmp_path, backend, seed, bones, frames, size):
    """Turned rests, any bone order, several roots and sliding bones."""
    random = np.random.default_rng(seed)
    order = random.permutation(bones)
    parents = np.full(bones, -1)
    for step in range(1, bones):
        parents[order[step]] = [-1, *order][random.integers(step + 1)]
    rest, reference, poses = (random.normal(size=(*n, bones, 7)) for n in ((), (), (frames,)))
    rest[:, :3] *= size
    reference[:, :3] = rest[:, :3]
    poses[..., :3] = rest[:, :3] + poses[..., :3] * size * (random.random((bones, 1)) < 0.3)
    rig = hr.Rig([f"b{bone}" for bone in range(bones)], parents, rest, reference=reference)
    clip = hr.Clip(rig, poses, 24)
    back = hr.load(saved(clip, tmp_path))
    found = joint_positions(back, rig.names)
    np.testing.assert_allclose(found, joint_positions(clip), rtol=0, atol=1e-4 * size)
    turned = forward_kinematics(parents, poses)[1] @ forward_kinematics(parents, reference)[
        1
    ].swapaxes(-1, -2)
    bone_of = [back.rig.names.index(name) for name in rig.names]
    found = forward_kinematics(back.rig.parents, back.poses)[1][:, bone_of]
    assert degrees_between_rotations(found, turned).max(initial=0) < 1e-3


def test_the_zero_pose_stands_under_an_ancestor_with_a_quarter_turn(tmp_path):
    walk = hr.load("standard_body")
    quarter, root = Rotation.from_euler("x", 90, degrees=True), walk.rig.index("hips")
    assert walk.rig.parents[root] == -1

    def under_armature(poses):
        poses = np.array(poses, np.float64, ndmin=3)
        poses[:, root, :3] = quarter.inv().apply(poses[:, root, :3])
        poses[:, root, 3:] = (quarter.inv() * Rotation.from_quat(poses[:, root, 3:])).as_quat()
        return np.insert(poses, len(walk.rig.names), [0, 0, 0, *quarter.as_quat()], axis=1)

    parents = [*np.where(walk.rig.parents < 0, len(walk.rig.names), walk.rig.parents), -1]
    rig = hr.Rig([*walk.rig.names, "Armature"], parents, under_armature(walk.rig.rest)[0])
    back = hr.load(saved(hr.Clip(rig, under_armature(walk.poses), walk.fps), tmp_path))
    names = walk.rig.names
    np.testing.assert_allclose(joint_positions(back, names), joint_positions(walk), atol=1e-5)
    zero, standing = (hr.Clip(r, r.rest[None], 1) for r in (back.rig, walk.rig))
    np.testing.assert_allclose(joint_positions(zero, names), joint_positions(standing), atol=1e-5)


def test_hostile_names_do_not_break_the_file(tmp_path):
    names = ["a\nb", "a_b", "}", "", " x ", "End Site", "MOTION", "\ud800", "#左 手", "a\u2028b"]
    rest = np.tile([0, 1.0, 0, 0, 0, 0, 1], (len(names), 1))
    clip = hr.Clip(hr.Rig(names, np.arange(len(names)) - 1, rest), rest[None], 30)
    with pytest.warns(hr.RetargetWarning, match="cannot hold the bone name"):
        back = hr.load(saved(clip, tmp_path))
    assert back.rig.names[:5] == ("a_b", "a_b.001", "_", "node3", "_x_")
    assert back.rig.names[5:] == ("End Site", "MOTION", "_.001", "#左 手", "a_b.002")
    assert_same_poses(back.poses, clip.poses)


def test_channels_are_added_only_where_the_motion_needs_them(tmp_path):
    root = f"{THREE} Zposition Yposition Xposition Xscale Yscale Zscale"
    clip = hr.load(
        written(tmp_path, bvh_text([[0, 0, 0, 0, 90, 0, 1, 1, 1]], root=root, joints=""))
    )
    clip.poses[0, 1, 0] += 2
    clip.poses[0, 2, 3:] = 0.5
    back = load_quietly(saved(clip, tmp_path))
    channels = [" ".join(names) for names in origin_of(back.rig).channels]
    assert channels == [root, SIX.removesuffix(f" {THREE}"), THREE, "", "", ""]
    assert_same_poses(back.poses, clip.poses)


def test_positions_that_look_like_additions_still_read_back(tmp_path):
    clip = hr.load(written(tmp_path, bvh_text(some_rows())))
    clip.poses[:, 0, 1] -= 90
    assert_same_poses(load_quietly(saved(clip, tmp_path)).poses, clip.poses)


@pytest.mark.parametrize("fps", [120, 29.97, 59.94, 62.5, 7, 0.3, 1000])
def test_the_rate_reads_back(tmp_path, fps):
    clip = hr.load(written(tmp_path, bvh_text()), fps=fps)
    assert load_quietly(saved(clip, tmp_path)).fps == fps


def test_strided_float64_poses_give_the_same_file(tmp_path):
    clip = hr.load("standard_body")[:20]
    expected = saved(clip, tmp_path).read_bytes()
    other = hr.Clip(clip.rig, np.asfortranarray(clip.poses, np.float64), clip.fps)
    assert saved(other, tmp_path).read_bytes() == expected
