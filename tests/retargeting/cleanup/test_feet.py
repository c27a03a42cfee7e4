from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.bodies.standard import Proportions, standard_rig
from support.planting import Motion, added_slide, height_errors, measure
from support.rigs import Build, builds, make_rig, random_poses, stored_otherwise

UNLIKE = standard_rig(Proportions(thigh=0.52, shin=0.3, hip_width=0.26, fingers=False))
WALK = hr.load("standard_body")
RIG = WALK.rig


def with_poses(poses, fps=WALK.fps):
    return hr.Clip(RIG, poses, fps)


def raised(height):
    poses = WALK.poses.copy()
    poses[:, 0, 1] += height
    return with_poses(poses)


def standing(frames):
    return np.tile(RIG.reference, (frames, 1, 1))


def pitch(poses, part, radians):
    turn = Rotation.from_rotvec(np.outer(np.broadcast_to(radians, len(poses)), [1, 0, 0]))
    for side in ("left", "right"):
        bone = RIG.index(f"{side}_{part}")
        poses[:, bone, 3:] = (Rotation.from_quat(poses[:, bone, 3:]) * turn).as_quat()


def test_a_walk_stays_planted_on_an_unlike_body(backend):
    figures = measure(WALK, UNLIKE)
    assert figures.plain_slide > 0.03
    assert figures.slide < 0.002
    assert figures.worst_height < 0.01
    assert figures.knee_jerk < 1.25
    assert figures.direction < 4


def test_bone_lengths_do_not_change():
    poses = hr.retarget(WALK, UNLIKE).poses
    assert (poses[:, 1:, :3] == UNLIKE.reference[1:, :3].astype(np.float32)).all()


@pytest.mark.parametrize("options", [{"preset": "classic"}, {"hip_scale": 1.2}])
def test_feet_stay_planted_and_on_the_floor_under_other_solver_options(options):
    target = make_rig(Build(seed=3, root=True))
    source, result = Motion(WALK), Motion(hr.retarget(WALK, target, **options))
    assert added_slide(source, result) < 0.01
    assert height_errors(source, result).mean() < 0.01


def test_a_vertical_scale_of_zero_is_the_limit_of_small_ones(backend):
    zero, small = (hr.retarget(WALK, UNLIKE, hip_scale=(1, scale)) for scale in (0, 1e-6))
    assert np.abs(Motion(zero).positions - Motion(small).positions).max() < 1e-3


def test_without_horizontal_travel_the_legs_keep_their_stride():
    result = hr.retarget(WALK, UNLIKE, hip_scale=(0, 1), cleanup=hr.Cleanup(supports=False))
    world = result.world()
    thighs = world[:, [UNLIKE.index("left_upper_leg"), UNLIKE.index("right_upper_leg")]]
    assert np.abs(thighs.mean(axis=1)[:, [0, 2]]).max() < 1e-5
    assert "hip_scale" in result.info["skipped"]["feet"]
    assert hr.evaluate(WALK, result).direction_error["left_lower_leg"].max() < 0.01


def test_feet_that_hang_from_the_root_go_where_attached_ones_do():
    attached = Build(seed=1, root=True, connectors=True)
    a, b = (
        Motion(hr.retarget(WALK, make_rig(build)))
        for build in (attached, replace(attached, loose_feet=True))
    )
    np.testing.assert_allclose(a["left_toe"], b["left_toe"], atol=1e-3)


def test_a_squat_keeps_its_feet():
    bend = 1.1 * np.sin(np.linspace(0, np.pi, 120)) ** 2
    poses = standing(120)
    for part, share in (("upper_leg", -1), ("lower_leg", 2), ("foot", -1)):
        pitch(poses, part, share * bend)
    toe = Motion(with_poses(poses))["left_toe"]
    poses[:, 0, :3] -= toe - toe[0]
    plain, clean = (Motion(hr.retarget(with_poses(poses), UNLIKE, cleanup=c)) for c in (0, 1))
    assert np.ptp(plain["left_toe"], axis=0).max() > 0.1
    assert np.ptp(clean["left_toe"], axis=0).max() < 0.005


def test_a_jump_keeps_its_flight():
    time = np.arange(90) / 30 - 1.5
    flight = np.maximum(0.45 - 4.9 * time**2, 0)
    poses = standing(90)
    poses[:, 0, 1] += flight
    result = hr.retarget(with_poses(poses), UNLIKE)
    np.testing.assert_allclose(Motion(result).clearance("left_toe"), flight, atol=0.005)
    assert not result.contacts[flight > 0].any()
    assert result.contacts[:30].all()


@pytest.mark.parametrize("speed", [0.05, 1.0])
def test_a_real_slide_survives(speed):
    poses = standing(60)
    poses[:, 0, 2] += speed * np.arange(60) / 30
    result = Motion(hr.retarget(with_poses(poses), UNLIKE))
    np.testing.assert_allclose(result.ground_speed("left_toe"), speed, rtol=0.01)


def test_a_walk_in_place_stays_in_place_and_has_contacts():
    straight = hr.retarget(WALK[15:75], RIG)
    poses = straight.poses.copy()
    poses[:, 0, [0, 2]] = 0
    result = hr.retarget(with_poses(poses), UNLIKE)
    assert np.abs(result.poses[:, 0, [0, 2]]).max() < 0.02
    assert (result.contacts == straight.contacts).mean() > 0.8


def test_a_staircase_keeps_its_steps_and_starts_on_the_floor():
    time = np.arange(180) / 30
    height = 0.18 * (time // 1 + np.clip((time % 1 - 0.6) / 0.3, 0, 1))
    poses = standing(180)
    poses[:, 0, 1] += height + 0.5
    result = hr.retarget(with_poses(poses), UNLIKE)
    np.testing.assert_allclose(Motion(result).clearance("left_toe"), height, atol=0.005)
    assert result.contacts[8::30].all()
    assert not result.contacts[22::30].any()


@pytest.mark.parametrize("height", [-0.93, 0.04, 3.0])
def test_grounding_is_one_shift_that_bad_frames_do_not_move(height):
    clip = raised(height)
    clip.poses[100:105, 0, 1] -= 0.4
    result = hr.retarget(clip, RIG)
    assert result.info["floor"] == pytest.approx(height, abs=1e-3)
    np.testing.assert_allclose(result.poses[:, 0, 1], clip.poses[:, 0, 1] - height, atol=1e-3)
    np.testing.assert_array_equal(np.abs(result.poses[:, 1:]), np.abs(clip.poses[:, 1:]))
    kept = hr.retarget(clip, RIG, cleanup=hr.Cleanup(ground=False))
    np.testing.assert_array_equal(kept.poses[..., :3], clip.poses[..., :3])


def test_a_constant_tilt_of_the_soles_is_removed():
    poses = WALK.poses.copy()
    pitch(poses, "foot", np.radians(12))
    standing_flat = hr.retarget(WALK, RIG).contacts[:, :2].all(axis=1)
    for soles, expected in ((True, 0), (False, 12)):
        result = hr.retarget(with_poses(poses), UNLIKE, cleanup=hr.Cleanup(soles=soles))
        tilt = np.degrees(np.arcsin(Motion(result).sole_up("left")[standing_flat, 2]))
        assert abs(np.median(tilt)) == pytest.approx(expected, abs=0.5)


def test_turning_and_moving_the_source_only_turns_and_moves_the_result():
    turn, move = Rotation.from_rotvec([0, 2.1, 0]), np.array([5.0, 0, -3.0])
    poses = WALK.poses.copy()
    poses[:, 0, :3] = turn.apply(poses[:, 0, :3]) + move
    poses[:, 0, 3:] = (turn * Rotation.from_quat(poses[:, 0, 3:])).as_quat()
    a, b = hr.retarget(WALK, UNLIKE), hr.retarget(with_poses(poses), UNLIKE)
    expected = (
        Motion(a).positions @ turn.as_matrix().T + move * a.info["hip_scale"][0] * Motion(a).scale
    )
    np.testing.assert_allclose(Motion(b).positions, expected, atol=5e-4)
    np.testing.assert_array_equal(a.contacts, b.contacts)


def test_how_the_source_is_stored_does_not_matter(backend):
    rig, poses = stored_otherwise(RIG, WALK.poses, seed=2)
    poses[..., 3:] *= 3
    other = hr.retarget(hr.Clip(rig, np.asfortranarray(poses), WALK.fps), UNLIKE)
    expected = Motion(hr.retarget(WALK, UNLIKE)).positions
    np.testing.assert_allclose(Motion(other).positions, expected, atol=1e-3)


@pytest.mark.parametrize("step", [2, 4])
def test_the_result_agrees_across_rates(step):
    fast = WALK.resample(120)
    a, b = hr.retarget(fast, UNLIKE)[::step], hr.retarget(fast[::step], UNLIKE)
    gaps = np.linalg.norm(Motion(a).positions - Motion(b).positions, axis=-1)
    assert gaps.max() < 0.015
    assert gaps.mean() < 0.001
    assert (a.contacts == b.contacts).mean() > 0.97


@settings(max_examples=30)
@given(builds, builds)
def test_any_pair_of_rigs_gives_finite_unit_rotations_of_continuous_sign(a, b):
    source, target = make_rig(a), make_rig(b)
    for frames in (0, 1, 2, 19):
        result = hr.retarget(hr.Clip(source, random_poses(source, frames), 30), target)
        turns = result.poses[..., 3:]
        assert np.isfinite(result.poses).all()
        assert result.contacts.shape == (frames, 4)
        np.testing.assert_allclose(np.linalg.norm(turns, axis=-1), 1, atol=1e-4)
        assert ((turns[1:] * turns[:-1]).sum(axis=-1) >= -1e-6).all()


def test_one_frame_stands_on_the_floor():
    result = Motion(hr.retarget(raised(0.5)[:1], UNLIKE))
    lowest = min(
        result.clearance(f"{s}_{p}")[0] for s in ("left", "right") for p in ("foot", "toe")
    )
    assert abs(lowest) < 0.005


def test_skipped_passes_are_recorded():
    info = hr.retarget(WALK, make_rig(Build(toes=False, hands=False))).info
    assert set(info["skipped"]) == {"toes", "hands", "collisions", "twist", "markers"}


def test_a_position_that_is_not_finite_is_named():
    poses = WALK.poses.copy()
    poses[17, RIG.index("left_toe"), 1] = np.nan
    with pytest.raises(hr.PoseError, match=r"Frame 17, bone 'left_toe'"):
        hr.retarget(with_poses(poses), UNLIKE)


def test_a_switch_must_be_a_bool():
    with pytest.raises(hr.RetargetError, match="feet must be True or False"):
        hr.Cleanup(feet="no")


def test_a_few_still_frames_on_tiptoe_set_neither_floor_nor_soles():
    poses = standing(40)
    poses[:32, 0, 2] += 0.1 * np.arange(32, 0, -1)
    poses[32:, 0, 1] += 0.15
    pitch(poses[32:], "foot", np.radians(24))
    info = hr.retarget(with_poses(poses), UNLIKE).info
    assert abs(info["floor"]) < 0.005
    assert max(info["sole_tilt"]) < 0.1


def test_one_foot_alone_does_not_show_that_the_soles_are_tilted():
    poses = standing(60)
    pitch(poses, "foot", np.radians(17))
    poses[:, RIG.index("right_lower_leg"), 3:] = Rotation.from_rotvec([1.5, 0, 0]).as_quat()
    assert hr.retarget(with_poses(poses), UNLIKE).info["sole_tilt"] == [0, 0]


@pytest.mark.parametrize(("ankle_raised", "levelled"), [(0, 12), (0.03, 0)])
def test_a_raised_heel_is_told_from_a_tilted_reference_by_the_ankles(ankle_raised, levelled):
    poses = standing(60)
    poses[:, RIG.index("left_foot"), 3:] = Rotation.from_euler("x", 12, degrees=True).as_quat()
    poses[:, RIG.index("left_foot"), 1] += ankle_raised
    tilts = hr.retarget(with_poses(poses), UNLIKE).info["sole_tilt"]
    assert tilts == pytest.approx([levelled, 0], abs=0.5)


def test_a_result_does_not_depend_on_the_clips_before_it():
    retargeter = hr.Retargeter(RIG, UNLIKE)
    clips = [WALK[:40], raised(0.3), WALK[100:103], WALK.resample(240), WALK[:40]] * 4
    with ThreadPoolExecutor(3) as pool:
        for clip, result in zip(clips, pool.map(retargeter, clips), strict=True):
            np.testing.assert_array_equal(result.poses, hr.retarget(clip, UNLIKE).poses)
