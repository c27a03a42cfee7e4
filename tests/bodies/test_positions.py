import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import corpus_clip
from support.geometry import (
    degrees_between_directions,
    degrees_between_rotations,
    forward_kinematics,
    matrices,
)
from support.ml import BODY_PARENTS, MOVING_CLIPS, SIDES, joints_of, limb_vectors, on_smpl, walk

ROLLED = [f"{side}_{part}" for part in ("upper_arm", "upper_leg", "lower_leg") for side in SIDES]
REQUIRED = ["hips", *(f"{side}_upper_{limb}" for side in SIDES for limb in ("arm", "leg"))]
# Pinned as measured: these elbows bend sideways or backwards, which positions take for a roll.
SHORTFALLS_DEG = {"bvh/arena_louise.bvh": 19.9, "bvh/neuron_freya.bvh": 47.9}


def fit(positions, fps=30, **options):
    return hr.from_positions(positions, layout="smpl", fps=fps, **options)


def layout_of(rig, keep=hr.ROLES):
    by_name = {name: role for role, name in rig.roles.items() if role in keep}
    return [by_name.get(name) for name in rig.names]


def rotations_of(clip, roles):
    world = forward_kinematics(clip.rig.parents, clip.poses)[1]
    return world[:, [clip.rig.index(role) for role in roles]]


def steps(rotations):
    return degrees_between_rotations(rotations[1:], rotations[:-1])


def posed(frames=1, **vectors):
    rig = hr.load_rig("smpl")
    poses = np.tile(rig.reference, (frames, 1, 1))
    for role, vector in vectors.items():
        poses[:, rig.index(role), 3:] = Rotation.from_rotvec(vector, degrees=True).as_quat()
    return hr.Clip(rig, poses, 30)


@pytest.mark.parametrize("name", MOVING_CLIPS)
def test_real_clips_on_smpl_come_back(name):
    clip = on_smpl(name)
    positions = joints_of(clip)[:, :22]
    result = fit(positions, clip.fps, up=clip.rig.up)
    assert np.abs(joints_of(result) - positions).max() < 1e-4
    assert degrees_between_directions(limb_vectors(result), limb_vectors(clip)).max() < 0.05
    ours, truth = rotations_of(result, ROLLED), rotations_of(clip, ROLLED)
    assert (steps(ours) - steps(truth)).max() < 30
    assert (np.sum(result.poses[1:, :, 3:] * result.poses[:-1, :, 3:], axis=-1) >= 0).all()


@pytest.mark.parametrize("name", MOVING_CLIPS)
def test_real_limb_rotations_come_back_within_15_degrees(name):
    clip = on_smpl(name)
    result = fit(joints_of(clip)[:, :22], clip.fps, up=clip.rig.up)
    errors = degrees_between_rotations(rotations_of(result, ROLLED), rotations_of(clip, ROLLED))
    if name in SHORTFALLS_DEG:
        assert SHORTFALLS_DEG[name] - 1 < errors.mean() < SHORTFALLS_DEG[name]
    else:
        assert errors.mean() < 15


@pytest.mark.parametrize("name", MOVING_CLIPS)
def test_real_clips_by_their_roles_keep_their_limb_directions(name):
    clip = corpus_clip(name)[:1500]
    layout = layout_of(clip.rig)
    result = hr.from_positions(joints_of(clip), layout=layout, fps=clip.fps, up=clip.rig.up)
    assert result.rig.names == tuple(filter(None, layout))
    assert degrees_between_directions(limb_vectors(result), limb_vectors(clip)).max() < 0.05
    assert (steps(rotations_of(result, ROLLED)) - steps(rotations_of(clip, ROLLED))).max() < 30


@pytest.mark.parametrize("name", [name for name in MOVING_CLIPS if name.startswith("smpl/")])
def test_smpl_is_recognised_in_a_list_of_roles(name):
    clip = corpus_clip(name)
    positions, layout = joints_of(clip)[:, ::-1] * 100, layout_of(clip.rig)[::-1]
    result = hr.from_positions(positions, layout=layout, fps=clip.fps, up=clip.rig.up)
    errors = degrees_between_rotations(rotations_of(result, ROLLED), rotations_of(clip, ROLLED))
    assert errors.mean() < 15


def test_a_tilted_elbow_hinge_has_the_positions_of_a_rolled_arm():
    """This bounds what any method can recover of an upper arm."""
    rig = hr.load_rig("smpl")
    along = rig.rest[rig.index("left_lower_arm"), :3]
    roll = Rotation.from_rotvec(30 * along / np.linalg.norm(along), degrees=True)
    bend = Rotation.from_rotvec([0, -70, 0], degrees=True)
    tilted = posed(left_lower_arm=(roll * bend).as_rotvec(degrees=True))
    rolled = posed(left_upper_arm=roll.as_rotvec(degrees=True), left_lower_arm=[0, -70, 0])
    ours = [fit(joints_of(clip)).poses for clip in (tilted, rolled)]
    np.testing.assert_allclose(*ours, atol=1e-5)


@pytest.mark.parametrize("by_roles", [False, True])
@pytest.mark.parametrize("name", [None, "bvh/humanik_cartwheel.bvh", "smpl/smpl_asap_walk.npz"])
def test_turning_about_any_axis_changes_only_the_hips(name, by_roles):
    clip = on_smpl(name) if name else walk("smplh")
    layout = layout_of(clip.rig) if by_roles else "smpl"
    positions = joints_of(clip)[:, : None if by_roles else 22]
    before = matrices(hr.from_positions(positions, layout=layout, fps=30).poses[..., 3:])
    half_turns = Rotation.from_rotvec(np.pi * np.eye(3))
    for turn in Rotation.concatenate([half_turns, Rotation.random(4, random_state=1)]).as_matrix():
        poses = hr.from_positions(positions @ turn.T + (1, 2, 3), layout=layout, fps=30).poses
        after = matrices(poses[..., 3:])
        assert degrees_between_rotations(after[:, 1:], before[:, 1:]).max() < 0.05
        assert degrees_between_rotations(after[:, 0], turn @ before[:, 0]).max() < 0.05


@pytest.mark.parametrize("frames", [1, 2, 7, 8, 9, 32, 33, 100])
def test_lengths_are_exact_medians_and_directions_are_exact(backend, frames):
    positions = joints_of(walk())[:frames] + np.random.default_rng(0).normal(
        0, 0.01, (frames, 24, 3)
    )
    result = fit(positions)
    parents = result.rig.parents[1:]
    bones = positions[:, 1:] - positions[:, parents]
    lengths = np.linalg.norm(result.rig.rest[1:, :3], axis=1)
    np.testing.assert_allclose(lengths, np.median(np.linalg.norm(bones, axis=2), axis=0), atol=1e-6)
    np.testing.assert_allclose(result.poses[:, 1:, :3] - result.rig.rest[1:, :3], 0, atol=1e-7)
    ours = joints_of(result)[:, 1:] - joints_of(result)[:, parents]
    only_children = [list(parents).count(parent) == 1 for parent in parents]
    assert degrees_between_directions(ours, bones)[:, only_children].max() < 0.01


def test_every_backend_finds_the_walk(backend):
    clip = walk()
    result = fit(joints_of(clip))
    assert result.rig.names == clip.rig.names
    errors = degrees_between_rotations(rotations_of(result, ROLLED), rotations_of(clip, ROLLED))
    assert errors.mean(axis=0).max() < 15
    np.testing.assert_allclose(joints_of(result), joints_of(clip), atol=1e-5)


@pytest.mark.parametrize("model", ["smpl", "smplx"])
def test_a_models_rest_pose_has_no_rotations(model):
    rig = hr.load_rig(model)
    result = fit(rig.world(rig.reference)[None, :22, :3])
    assert list(result.rig.parents) == BODY_PARENTS
    assert degrees_between_rotations(matrices(result.poses[..., 3:]), np.eye(3)).max() < 1
    np.testing.assert_allclose(result.rig.rest, rig.rest[:22], atol=1e-5)


@pytest.mark.parametrize("roll", [-100, -60, 60, 100])
def test_a_rolled_arm_keeps_its_roll_while_it_is_straight(roll):
    bend = np.interp(np.arange(45), [0, 15, 30, 44], [80, 0, 0, 80])
    clip = posed(45, left_upper_arm=[roll, 0, 0], left_lower_arm=bend[:, None] * [0, -1, 0])
    noisy = joints_of(clip) + np.random.default_rng(0).normal(0, 0.002, (45, 24, 3))
    ours, truth = (rotations_of(each, ["left_upper_arm"]) for each in (fit(noisy), clip))
    assert steps(ours).max() < 6
    assert degrees_between_rotations(ours, truth).max() < 30


def test_overstretched_joints_do_not_flip():
    bend = np.linspace(60, -15, 40)[:, None]
    clip = posed(40, left_lower_leg=bend * [1, 0, 0], right_lower_arm=bend * [0, 1, 0])
    ours, truth = rotations_of(fit(joints_of(clip)), ROLLED), rotations_of(clip, ROLLED)
    assert degrees_between_rotations(ours, truth).max() < 20


def test_an_elbow_that_bends_through_to_the_other_side_rolls_over_gradually():
    clip = posed(60, left_lower_arm=np.linspace(60, -60, 60)[:, None] * [0, -1, 0])
    assert steps(rotations_of(fit(joints_of(clip)), ["left_upper_arm"])).max() < 15


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 0, 1)])
def test_a_straight_arm_swings_full_circle_without_a_flip(axis):
    circle = Rotation.from_rotvec(np.linspace(0, 2 * np.pi, 121)[:, None] * axis)
    swing = circle * Rotation.from_rotvec([0, 0, -90], degrees=True)
    clip = posed(121, left_upper_arm=swing.as_rotvec(degrees=True))
    assert steps(rotations_of(fit(joints_of(clip)), ["left_upper_arm"])).max() < 15


@pytest.mark.parametrize("by_roles", [False, True])
@pytest.mark.parametrize("up", ["+y", "+z"])
def test_the_stance_carries_head_feet_and_clavicles_onto_a_character(by_roles, up):
    clip = walk("standard_body" if by_roles else "smpl")
    positions = joints_of(clip) * 100
    positions = positions if up == "+y" else positions[..., [0, 2, 1]] * (1, -1, 1)
    layout = layout_of(clip.rig) if by_roles else "smpl"
    result = hr.from_positions(positions, layout=layout, fps=clip.fps, up=up)
    assert (result.rig.up, result.rig.meters_per_unit) == (up, 0.01)
    ours, direct = (hr.retarget(each, "standard", cleanup=False) for each in (result, clip))
    roles = ["hips", "spine2", "neck", "head", "left_clavicle", "left_foot", "right_toe"]
    errors = degrees_between_rotations(rotations_of(ours, roles), rotations_of(direct, roles))
    assert errors.mean(axis=0).max() < 10
    hips = ours.rig.index("hips")
    assert np.abs(joints_of(ours) - joints_of(direct))[:, hips].max() < 0.03


def test_knuckles_give_the_hand_its_roll():
    rig = hr.load_rig("smplh")
    poses = np.tile(rig.reference, (3, 1, 1))
    poses[:, rig.index("left_hand"), 3:] = Rotation.from_rotvec([1.2, 0.3, 0]).as_quat()
    clip = hr.Clip(rig, poses, 30)
    result = hr.from_positions(joints_of(clip), layout=layout_of(rig), fps=30)
    hands = [rotations_of(each, ["left_hand"]) for each in (result, clip)]
    assert degrees_between_rotations(*hands).max() < 1


def test_the_rig_is_an_ordinary_rig(tmp_path):
    clip = fit(joints_of(walk()))
    assert pickle.loads(pickle.dumps(clip.rig)) == clip.rig
    clip.save(tmp_path / "fit.npz")
    assert hr.load(tmp_path / "fit.npz").rig == clip.rig


def test_joints_come_in_any_order_and_skipped_ones_may_be_nan():
    clip = walk()
    positions, layout = joints_of(clip), layout_of(clip.rig)
    positions[:, 22:] = np.nan
    forward = hr.from_positions(positions, layout=layout, fps=30)
    backward = hr.from_positions(positions[:, ::-1], layout=layout[::-1], fps=30)
    np.testing.assert_array_equal(backward.poses[:, ::-1], forward.poses)


@settings(max_examples=150)
@given(st.sets(st.sampled_from(hr.ROLES)), st.integers(0, 2**31), st.sampled_from([1e-6, 1, 1e9]))
def test_any_roles_on_degenerate_joints_give_unit_rotations(roles, seed, scale):
    layout = sorted({*roles, *REQUIRED})
    # On so small a grid, joints often coincide, line up and fold back.
    positions = np.random.default_rng(seed).integers(0, 2, (9, len(layout), 3))
    positions[:, layout.index("left_upper_leg"), 0] = 2
    positions[:, layout.index("right_upper_leg"), 0] = -1
    result = hr.from_positions(
        positions[[0] * 9 if seed % 2 else slice(None)] * scale, layout=layout, fps=30
    )
    assert np.isfinite(result.poses).all()
    assert np.isfinite(result.rig.reference).all()
    np.testing.assert_allclose(np.linalg.norm(result.poses[..., 3:], axis=-1), 1, atol=1e-4)


@pytest.mark.parametrize("value", [np.inf, 1e30, 1e300])
@pytest.mark.parametrize(("frame", "joint"), [(0, 0), (17, 21), (40, 10)])
def test_a_bad_position_is_located(backend, value, frame, joint):
    positions = joints_of(walk())[:41, :22]
    positions[frame, joint, 2] = value
    with pytest.raises(hr.PoseError, match=f"Frame {frame}, joint {joint} .*interpolate"):
        fit(positions)


def test_zero_padding_is_refused():
    positions = joints_of(walk())
    positions[50:] = 0
    with pytest.raises(hr.PoseError, match=r"Frame 50.*padding"):
        fit(positions)


@pytest.mark.parametrize(
    ("shape", "layout", "message"),
    [
        ((1, 22, 3, 60), "smpl", r"array\[i\].transpose\(2, 0, 1\)"),
        ((22, 3, 60), "smpl", r"array.transpose\(2, 0, 1\)"),
        ((4, 60, 22, 3), "smpl", "one sample at a time"),
        ((22, 3), "smpl", r"array\[None\]"),
        ((60, 66), "smpl", "reshape"),
        ((60, 263), "smpl", r"load\(\)"),
        ((60, 45, 3), "smpl", r"positions\[:, :22\]"),
        ((0, 22, 3), "smpl", "no frames"),
        ((60, 22, 3), "cocoa", "Unknown layout 'cocoa'.*'coco'"),
        ((60, 22, 3), REQUIRED, "22 joints, but the layout names 5"),
        ((60, 6, 3), [*REQUIRED, "left_fot"], "Joint 5.*'left_foot'"),
        ((60, 6, 3), [*REQUIRED, "hips"], "'hips' twice"),
        ((60, 4, 3), REQUIRED[1:], "lacks hips.*midpoint"),
    ],
)
def test_bad_shapes_and_layouts_get_a_remedy(shape, layout, message):
    with pytest.raises(hr.RetargetError, match=message):
        hr.from_positions(np.ones(shape), layout=layout, fps=20)
