"""Supports and collisions: their laws on made rigs, and their figures on real meshes."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.bodies.standard import Proportions, standard_rig
from support.bodies import Skin, winding_numbers
from support.body_cases import character_named, clip_named, figures_of
from support.planting import Motion, direction_error

RIG = hr.load("standard_body").rig
WITHOUT = hr.Cleanup(supports=False, collisions=False)
ARMS_UP = {"left_upper_arm": (0, 0, 80), "right_upper_arm": (0, 0, -80)}


def held(**turns):
    pose = RIG.reference.copy()
    for role, degrees in turns.items():
        pose[RIG.index(role), 3:] = Rotation.from_rotvec(np.radians(degrees)).as_quat()
    return hr.Clip(RIG, np.tile(pose, (20, 1, 1)), 30)


def handstand():
    clip = held(hips=(0, 0, 180), **ARMS_UP)
    poses = clip.poses.copy()
    poses[:, RIG.index("hips"), 1] += 0.17 - Motion(clip)["left_hand"][0, 1]
    return hr.Clip(RIG, poses, clip.fps)


def test_the_winding_number_tells_inside_from_outside():
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
    faces = corners[[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]]
    points = np.array([[0.2, 0.2, 0.2], [0.5, 0.5, 0.5], [9, 0, 0]])
    np.testing.assert_allclose(winding_numbers(points, faces), [1, 0, 0], atol=1e-3)


@pytest.mark.parametrize("forearm", [0.14, 0.4])
def test_a_handstand_stays_on_the_floor_with_other_arms(backend, forearm):
    clip, target = handstand(), standard_rig(Proportions(forearm=forearm, fingers=False))
    source, plain, clean = (
        Motion(each)["left_hand"][:, 1]
        for each in (clip, hr.retarget(clip, target, cleanup=WITHOUT), hr.retarget(clip, target))
    )
    assert np.abs(plain - source).min() > 0.1
    np.testing.assert_allclose(clean, source, atol=0.015)


@pytest.mark.parametrize("forearm", [0.14, 0.4])
def test_a_hand_that_bears_a_swaying_handstand_does_not_slide(backend, forearm):
    sway = Rotation.from_rotvec(np.outer(np.sin(np.linspace(0, 2 * np.pi, 120)), [0.2, 0, 0]))
    poses, hips = np.tile(handstand().poses[0], (120, 1, 1)), RIG.index("hips")
    poses[:, hips, 3:] = (sway * Rotation.from_quat(poses[0, hips, 3:])).as_quat()
    wrist = hr.Clip(RIG, poses, 30).world()[:, RIG.index("left_hand"), :3]
    poses[:, hips, :3] += [0, 0.17, 0] - wrist
    clip, target = (
        hr.Clip(RIG, poses, 30),
        standard_rig(Proportions(forearm=forearm, fingers=False)),
    )
    plain, clean = (
        np.ptp(Motion(hr.retarget(clip, target, cleanup=c))["left_hand"][:, 2])
        for c in (WITHOUT, True)
    )
    assert plain > 0.04
    assert clean < 0.005


@pytest.mark.parametrize("width", [0.24, 0.46])
def test_a_hand_at_the_thigh_stays_there_on_other_shoulders(backend, width):
    clip = held(left_upper_arm=(0, 0, -90), right_upper_arm=(0, 0, 90))
    target = standard_rig(Proportions(shoulder_width=width, fingers=False))
    source, plain, clean = (
        Motion(each)["left_hand"][:, 0]
        for each in (clip, hr.retarget(clip, target, cleanup=WITHOUT), hr.retarget(clip, target))
    )
    assert np.abs(plain - source).min() > 0.045
    np.testing.assert_allclose(clean, source, atol=0.02)


def test_guessed_volumes_add_no_clearance(backend):
    inside = held(left_upper_arm=(0, 0, -100), right_upper_arm=(0, 0, 100))
    target = standard_rig(Proportions(thigh=0.431, fingers=False))
    plain, clean = (Motion(hr.retarget(inside, target, cleanup=c)) for c in (WITHOUT, True))
    np.testing.assert_allclose(clean.positions, plain.positions, atol=0.003)


@pytest.mark.parametrize("name", ["cartwheel", "get_up"])
def test_turning_and_moving_the_source_turns_and_moves_the_result(name):
    clip, target = clip_named(name), character_named("readyplayerme")
    turn, poses = Rotation.from_euler("y", 70, degrees=True), clip.poses.copy()
    poses[:, 0, :3] = turn.apply(poses[:, 0, :3]) + np.array([30, 0, -20])
    poses[:, 0, 3:] = (turn * Rotation.from_quat(poses[:, 0, 3:])).as_quat()
    first, second = (
        Motion(hr.retarget(each, target)).positions[:, [*map(target.index, target.roles)]]
        for each in (clip, hr.Clip(clip.rig, poses, clip.fps))
    )
    moved = second - first @ turn.as_matrix().T
    assert np.abs(moved - moved[0, 0]).max() < 0.002
    assert abs(moved[0, 0, 1]) < 0.002


def test_a_goal_out_of_reach_is_reported_and_the_corrections_are_not():
    clip = clip_named("cartwheel")
    result = hr.retarget(clip, character_named("mage"))
    assert np.isfinite(result.poses).all()
    kinds = {finding.role: finding.kind for finding in hr.evaluate(clip, result).findings}
    assert kinds["left_hand"] == "reach"
    assert sum(result.info["bent"]["left_upper_arm"].values()) > 10
    assert not [role for role in kinds if role.endswith("arm")]


@pytest.mark.parametrize(("character", "mean"), [("bunny", 14), ("mage", 21)])
def test_a_stout_walker_neither_crouches_nor_flings_its_arms(character, mean):
    """Its hands are far higher than the source's, and its elbows can never leave its body."""
    clip, target = clip_named("walk"), character_named(character)
    plain, clean = (hr.retarget(clip, target, cleanup=c) for c in (WITHOUT, True))
    assert (Motion(clean)["hips"] - Motion(plain)["hips"])[:, 1].min() > -0.005
    assert direction_error(Motion(clip), Motion(clean)) < mean


def test_a_head_that_is_longer_than_the_arms_nods_to_let_them_bear(backend, tmp_path):
    result = hr.retarget(clip_named("cartwheel"), character_named("mage"))
    skin = Skin(result, range(126, 150, 4), tmp_path / "mage.glb")
    # Without the nod, the hands are 0.3 to 0.45 above the floor.
    assert max(np.abs(skin.lowest(f"{side}_hand")).max() for side in ("left", "right")) < 0.08
    assert skin.lowest("trunk").min() > -0.1
    assert 10 < result.info["bent"]["head"]["supports"] < 35


def test_a_head_that_only_lies_on_the_floor_does_not_nod():
    assert "head" not in hr.retarget(clip_named("cough"), character_named("zombie")).info["bent"]


def test_the_stout_bunny_cartwheels_on_the_floor(tmp_path):
    clip = clip_named("cartwheel")
    frames = range(0, len(clip), 8)
    skin = Skin(hr.retarget(clip, character_named("bunny")), frames, tmp_path / "bunny.glb")
    assert skin.lowest("hand", "arm", "leg", "foot").min() > -0.15


@pytest.mark.parametrize(
    ("clip", "character", "limits"),
    [
        ("sit", "readyplayerme", {"inside": 0, "thigh_gap": 0.04, "direction": 7}),
        ("walk", "readyplayerme", {"inside": 0, "sole_depth": 0.02, "direction": 3.5}),
        ("dance", "sintel", {"inside": 0.2, "sole_depth": 0.02, "wrist_jerk": 1.05}),
        ("cartwheel", "readyplayerme", {"support": 0.03, "direction": 6, "wrist_jerk": 1.1}),
        ("plank", "male", {"support": 0.02, "body_depth": 0.03, "wrist_jerk": 1.1}),
        ("get_up", "male", {"support": 0.03, "body_depth": 0.04, "sole_depth": 0.02}),
        ("get_up", "readyplayerme", {"support": 0.01, "hand_slide": 0.001, "direction": 5.5}),
        ("plank_2", "zombie", {"support": 0.015, "body_depth": 0.02, "direction": 8}),
        ("plank_2", "readyplayerme", {"hand_slide": 0.01, "wrist_jerk": 1.2}),
        ("fall", "zombie", {"support": 0.03, "body_depth": 0.04}),
        ("sit_2", "zombie", {"inside": 0, "thigh_gap": 0.02}),
        ("sit_2", "sintel", {"thigh_gap": 0.02}),  # this hand meets the belly first
    ],
)
def test_figures_on_the_mesh(tmp_path, clip, character, limits):
    figures = figures_of(clip, character, tmp_path, samples=12)
    assert {
        key: value for key in limits if not (value := getattr(figures, key)) <= limits[key]
    } == {}
