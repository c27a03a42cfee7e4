"""What each option and each degenerate case means for the motion."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.comparison import assert_same_motion
from support.geometry import (
    degrees_between_directions,
    degrees_between_rotations,
    forward_kinematics,
    matrices,
    quaternions_of,
)
from support.rigs import Build, builds, make_rig, random_poses, rebuilt, turn
from support.solver_model import Figure, Model

MODES = st.sampled_from(["absolute", "delta", "character_delta"])

STANDARD = hr.load_rig("standard")


def retargeter(source, target, **options):
    return hr.Retargeter(source, target, cleanup=False, **options)


def joints(rig, poses):
    return forward_kinematics(rig.parents, poses)[0]


def changed(rig, **offsets):
    rest = rig.rest.copy()
    for name, offset in offsets.items():
        rest[rig.index(name), :3] = offset
    return rebuilt(rig, rest=rest, reference=rest)


@pytest.mark.parametrize("preset", ["default", "classic"])
@settings(max_examples=25)
@given(builds, builds, st.dictionaries(st.sampled_from(["*", *hr.ROLES[:34]]), MODES, max_size=12))
def test_any_modes_agree_with_the_model(preset, source, target, modes):
    source, target = make_rig(source), make_rig(replace(target, seed=source.seed + 1))
    poses = random_poses(source, 3)
    result = retargeter(source, target, preset=preset, modes=modes).solve(poses)
    assert_same_motion(target, result, Model(source, target, preset, modes).solve(poses))


@pytest.mark.parametrize("preset", ["default", "classic"])
@pytest.mark.parametrize(
    ("spines", "phalanges"), [((7, 2), (3, 2)), ((1, 5), (2, 3)), ((3, 7), (1, 3))]
)
def test_unequal_spines_and_fingers_agree_with_the_model(backend, preset, spines, phalanges):
    source, target = (
        make_rig(Build(seed, spine, neck=1 + seed, phalanges=(count,) * 5, metacarpals=seed == 0))
        for seed, (spine, count) in enumerate(zip(spines, phalanges, strict=True))
    )
    prepared, poses = retargeter(source, target, preset=preset), random_poses(source, 9)
    assert "interpolated" in prepared.reasons["spine0"]
    assert "curl" in prepared.reasons["left_index_proximal"]
    assert_same_motion(target, prepared.solve(poses), Model(source, target, preset).solve(poses))


def test_a_fist_curls_as_far_with_fewer_phalanges():
    target = STANDARD.with_roles({"left_index_distal": None})
    pose = STANDARD.rest.copy()
    for joint in ("proximal", "intermediate", "distal"):
        pose[STANDARD.index(f"left_index_{joint}"), 3:] = quaternions_of(turn((0, 0, 1), -50))
    rotations = forward_kinematics(target.parents, retargeter(STANDARD, target).solve(pose))[1]
    assert (
        degrees_between_rotations(
            rotations[target.index("left_index_intermediate")], turn((0, 0, 1), -150)
        )
        < 0.01
    )


def hips_height(rig):
    return Figure(rig, classic=False).pelvis_height


def turned(rig, **degrees):
    """The rig with a reference in which some roles are turned, by rotation vectors."""
    reference = rig.reference.copy()
    for role, vector in degrees.items():
        reference[rig.index(role), 3:] = Rotation.from_rotvec(vector, degrees=True).as_quat()
    return hr.Rig(rig.names, rig.parents, rig.rest, roles=rig.roles, reference=reference)


A_POSE = {"left_upper_arm": (0, 0, -45), "right_upper_arm": (0, 0, 45)}
STRIDE = {"left_upper_leg": (-25, 0, 0)}


@pytest.mark.parametrize(
    ("stance", "mode"),
    [
        ({"neck": (45, 0, 0)}, "character_delta"),
        ({"neck": (45, 0, 25), **STRIDE}, "character_delta"),
        ({"neck": (45, 0, 0), **A_POSE}, "character_delta"),
        ({"neck": (-35, 0, 0), **A_POSE}, "character_delta"),
        ({"neck": (0, 0, 9), **A_POSE}, "character_delta"),
        ({"neck": (0, 0, 25), **A_POSE}, "absolute"),
        ({"neck": (45, 0, 0), **A_POSE, **STRIDE}, "absolute"),
        ({"neck": (45, 0, 0), **A_POSE, "left_lower_arm": (0, -60, 0)}, "absolute"),
    ],
)
def test_a_leaning_head_is_a_pose_only_on_a_lopsided_body_out_of_the_t_pose(stance, mode):
    source = turned(STANDARD, **stance)
    assert retargeter(source, "smplx").modes["head"] == mode
    assert retargeter(source, "smplx", preset="classic").modes["head"] == "absolute"


def test_travel_scales_with_the_height_of_the_hips():
    raised = STANDARD.rest.copy()
    raised[0, 1] += 0.04
    raised[[STANDARD.index("left_toe"), STANDARD.index("right_toe")], 1] -= 0.04
    in_heels = hr.Rig(STANDARD.names, STANDARD.parents, raised, tips=STANDARD.tips)
    scale = hr.retarget(hr.load("standard"), in_heels).info["hip_scale"][0]
    assert scale == pytest.approx(raised[0, 1] / STANDARD.rest[0, 1])


def test_a_named_role_escapes_the_heuristics():
    source = make_rig(Build(head_lean=50, toes=False))
    guessed = retargeter(source, STANDARD, preset="classic")
    assert (guessed.modes["head"], guessed.modes["left_foot"]) == ("absolute", "delta")
    assert "pose" in guessed.reasons["head"]
    named = retargeter(
        source, STANDARD, preset="classic", modes={"*": "character_delta", "neck": "delta"}
    )
    assert {role for role, mode in named.modes.items() if mode != "character_delta"} == {"neck"}
    assert "left_toe" not in named.modes


@pytest.mark.parametrize(
    ("hip_scale", "expected"),
    [(2, (2, 2)), ((0.5, 3), (0.5, 3)), ((None, 3), (None, 3)), ((0, 1), (0, 1)), ((1, 0), (1, 0))],
)
def test_hip_scale_is_a_ratio_of_real_lengths(hip_scale, expected):
    target = make_rig(Build(unit=0.01))
    poses = np.tile(STANDARD.rest, (2, 1, 1))
    poses[1, 0, :3] += (1, 0.1, 0)
    hips = joints(target, retargeter(STANDARD, target, hip_scale=hip_scale).solve(poses))[
        :, target.index("hips")
    ]
    automatic = hips_height(target) * 0.01 / hips_height(STANDARD)
    horizontal = automatic if expected[0] is None else expected[0]
    np.testing.assert_allclose(
        (hips[1] - hips[0]) * 0.01, (horizontal, 0.1 * expected[1], 0), atol=1e-5
    )


def test_a_hip_scale_of_zero_stops_travel_even_between_equal_rigs():
    poses = np.tile(STANDARD.rest, (2, 1, 1))
    poses[1, 0, :3] += (1, 0.1, 0)
    result = retargeter(STANDARD, STANDARD, hip_scale=(0, 1)).solve(poses)
    np.testing.assert_allclose(result[1, 0, :3] - result[0, 0, :3], (0, 0.1, 0), atol=1e-6)


def test_the_manuals_recipe_for_the_original_method():
    """There a map of modes is exact, travel scales in file units, and nothing follows the solve."""
    clip, target = hr.load("standard"), make_rig(Build(unit=0.01))
    options = {"preset": "classic", "modes": {"neck": "delta", "*": "absolute"}}
    options["hip_scale"] = 80 * target.meters_per_unit / clip.rig.meters_per_unit
    prepared = retargeter(clip.rig, target, **options)
    assert {role for role, mode in prepared.modes.items() if mode != "absolute"} == {"neck"}
    poses = prepared(clip).poses
    solved = prepared.solve(clip.poses)
    solved[..., 3:] *= np.sign((solved * poses)[..., 3:].sum(axis=-1, keepdims=True))
    assert np.array_equal(poses, solved)
    assert not np.allclose(poses, hr.retarget(clip, target, **options).poses, atol=1e-3)
    source_path = joints(clip.rig, clip.poses)[:, clip.rig.index("hips")]
    path = joints(target, poses)[:, target.index("hips")]
    travel = np.linalg.norm(source_path[-1] - source_path[0])
    assert np.linalg.norm(path[-1] - path[0]) == pytest.approx(80 * travel, rel=1e-4)


def test_without_fingers_they_stay_at_rest_even_between_equal_rigs():
    prepared = retargeter(STANDARD, STANDARD, fingers=False)
    result = prepared.solve(random_poses(STANDARD, 2))
    finger = STANDARD.index("right_ring_proximal")
    np.testing.assert_allclose(result[:, finger], STANDARD.rest[[finger] * 2], atol=1e-7)
    assert "right_ring_proximal" not in prepared.modes


def test_only_the_hips_translation_moves_and_unmapped_bones_keep_their_reference():
    source, target = make_rig(Build(1)), make_rig(Build(2, root=True, connectors=True))
    result = retargeter(source, target).solve(random_poses(source, 4))
    same = result == target.reference.astype(np.float32)
    assert np.flatnonzero(~same[..., :3].all(axis=(0, 2))).tolist() == [target.index("hips")]
    assert same[:, [target.index(name) for name in ("root", "left_twist", "right_connector")]].all()


@pytest.mark.parametrize("offset", [(0, 0, 0), (4, 1.07, -3)])
def test_a_root_offset_at_zero_or_far_away_neither_hovers_nor_shifts(offset):
    source, target = (
        changed(STANDARD, hips=offset),
        changed(hr.load_rig("standard_body"), hips=offset),
    )
    standing = STANDARD.rest.copy()
    standing[0, :3] = (1, 0.97, 2)  # the toes touch the floor
    toe = joints(target, retargeter(source, target).solve(standing))[target.index("left_toe")]
    np.testing.assert_allclose(toe, (1.09, 0, 2.13), atol=1e-5)


def test_a_character_keeps_the_gap_under_its_toe_joints():
    source = changed(STANDARD, hips=(0, 0, 0))
    standing = STANDARD.rest.copy()
    standing[0, 1] = 0.97
    toe = joints(STANDARD, retargeter(source, STANDARD).solve(standing))[STANDARD.index("left_toe")]
    assert toe[1] == pytest.approx(0.02, abs=1e-5)


@pytest.mark.parametrize("preset", ["default", "classic"])
def test_a_spine_of_zero_length_keeps_the_travel(preset):
    flat = changed(STANDARD, spine0=0, spine1=0, spine2=0, neck=0).with_roles({"spine1": None})
    poses = random_poses(flat, 3)
    assert_same_motion(
        STANDARD,
        retargeter(flat, STANDARD, preset=preset).solve(poses),
        Model(flat, STANDARD, preset).solve(poses),
    )


def test_a_rest_arm_that_points_across_the_body_gets_a_half_turn():
    source = changed(
        hr.load_rig("standard_body"), left_lower_arm=(-0.3, 0, 0), left_hand=(-0.3, 0, 0)
    )
    for preset in ("default", "classic"):
        result = joints(STANDARD, retargeter(source, STANDARD, preset=preset).solve(source.rest))
        arm = result[STANDARD.index("left_hand")] - result[STANDARD.index("left_upper_arm")]
        assert degrees_between_directions(arm, np.array([-1, 0, 0])) < 0.05


def test_a_phalanx_curled_past_straight_down_is_not_twisted():
    rest = STANDARD.rest.copy()
    for joint in ("proximal", "intermediate", "distal"):
        rest[STANDARD.index(f"left_index_{joint}"), 3:] = quaternions_of(turn((0, 0, 1), -55))
    result = retargeter(rebuilt(STANDARD, reference=rest), STANDARD).solve(STANDARD.rest)
    assert degrees_between_rotations(matrices(result[:, 3:]), np.eye(3)).max() < 0.01


def test_the_least_map_still_carries_the_hips():
    roles = {role: role for role in ("hips", "neck", "left_upper_leg", "right_upper_leg")}
    poses = random_poses(STANDARD, 2)
    result = retargeter(rebuilt(STANDARD, roles=roles), STANDARD).solve(poses)
    assert (
        degrees_between_rotations(matrices(result[:, 0, 3:]), matrices(poses[:, 0, 3:])).max()
        < 0.01
    )
    assert np.isfinite(result).all()


@pytest.mark.parametrize("name", ["smpl", "smplh", "smplx"])
def test_a_body_models_neutral_head_is_no_pose(name):
    assert retargeter(name, STANDARD).modes["head"] == "character_delta"
