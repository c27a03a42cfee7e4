"""The seven laws of docs/solver.md, on generated and on real rigs, on every backend."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import humanoid_retarget as hr
from support.comparison import assert_same_motion, leg_length
from support.corpus import corpus_names, corpus_rig
from support.geometry import (
    axis_vector,
    character_axes,
    degrees_between_directions,
    degrees_between_rotations,
    forward_kinematics,
    local_poses,
    matrices,
)
from support.rigs import builds, make_rig, random_poses, rebuilt, stored_otherwise, turn
from support.solver_model import Figure, Model

FRAME_COUNTS = (0, 1, 7, 8, 9)
PRESETS = ("default", "classic")
RIG_FILES = [
    *corpus_names("bvh/*.bvh"),
    "gltf/robotexpressive_clips.glb",
    "gltf/readyplayerme_tpose.glb",
    "gltf/cesiumman_walk.glb",
    "vrm/vrm0_cryptovoxels.vrm",
    "smpl/smplx_apose_to_hands_front.npz",
]


def solver(source, target, **options):
    return hr.Retargeter(source, target, cleanup=False, **options).solve


def moved_in_world(rig, poses, rotation, shift):
    """Moves the hips and all that has a role; a root above them stays."""
    positions, rotations = forward_kinematics(rig.parents, poses)
    moving = np.ones(len(rig.names), bool)
    bone = rig.index("hips")
    while (bone := rig.parents[bone]) >= 0:
        moving[bone] = False
    positions[:, moving] = positions[:, moving] @ rotation.T + shift
    rotations[:, moving] = rotation @ rotations[:, moving]
    return local_poses(rig.parents, positions, rotations)


def a_rig_onto_itself_returns_the_input(source, target, poses):
    mapped = [source.index(role) for role in source.roles]
    expected = forward_kinematics(source.parents, poses)[1][:, mapped]
    for preset in PRESETS:
        result = solver(source, source, preset=preset)(poses)
        rotations = forward_kinematics(source.parents, result)[1][:, mapped]
        assert degrees_between_rotations(rotations, expected).max(initial=0) < 0.01
    np.testing.assert_array_equal(solver(source, rebuilt(source))(poses), poses)


def layout_changes_no_bit_and_the_model_agrees(source, target, poses):
    for preset in PRESETS:
        solve = solver(source, target, preset=preset)
        whole = solve(poses)
        assert whole.shape == (len(poses), len(target.names), 7)
        variants = [
            np.concatenate([solve(poses[:3]), solve(poses[3:4]), solve(poses[4:])]),
            solve(poses, threads=3),
            solve(poses.astype(np.float64)),
            solve(np.asfortranarray(poses)),
            solve(poses[::-1])[::-1],
            solve(np.stack([poses, poses], axis=1))[:, 1],
            solve(poses, out=np.empty(whole.shape, np.float32, order="F")),
        ]
        for variant in variants:
            assert variant.tobytes() == whole.tobytes()
        if len(poses) and (preset == "classic" or source != target):
            assert_same_motion(target, whole, Model(source, target, preset).solve(poses))


def bad_numbers_are_named_and_odd_lengths_normalised(source, target, poses):
    rng = np.random.default_rng(len(poses))
    for preset in PRESETS:
        solve = solver(source, target, preset=preset)
        scaled = poses.copy()
        scaled[..., 3:] *= 10.0 ** rng.choice([-25, -1, 0, 2, 25], size=(*poses.shape[:2], 1))
        result = solve(scaled)
        np.testing.assert_allclose(np.linalg.norm(result[..., 3:], axis=-1), 1, atol=1e-5)
        assert_same_motion(target, result, solve(poses))
        any_bone, hips = rng.integers(len(source.names)), source.index("hips")
        faults = [
            (any_bone, 4, np.nan),
            (any_bone, 6, -np.inf),
            (any_bone, slice(3, 7), 0),
            (hips, 1, np.inf),
        ]
        for bone, column, value in faults if len(poses) else []:
            broken, frame = poses.copy(), rng.integers(len(poses))
            broken[frame:, bone, column] = value
            with pytest.raises(hr.PoseError) as raised:
                solve(broken)
            assert f"Frame {frame}, bone {source.names[bone]!r}" in str(raised.value)


def absolute_roles_point_where_the_source_points(source, target, poses):
    retargeter = hr.Retargeter(source, target, cleanup=False)
    before = forward_kinematics(source.parents, poses)[0] @ character_axes(source)
    after = forward_kinematics(target.parents, retargeter.solve(poses))[0] @ character_axes(target)
    checked = 0
    for role, child in pairwise(hr.ROLES):
        adjacent = all(
            child in rig.roles
            and role in rig.roles
            and rig.parents[rig.index(child)] == rig.index(role)
            for rig in (source, target)
        )
        if (
            adjacent
            and retargeter.modes.get(role) == "absolute"
            and "curl" not in retargeter.reasons[role]
        ):
            a, b = (
                joints[:, rig.index(child)] - joints[:, rig.index(role)]
                for joints, rig in ((before, source), (after, target))
            )
            assert degrees_between_directions(a, b).max(initial=0) < 0.05, role
            checked += 1
    assert checked > 0 or not all(_has_whole_thigh(rig) for rig in (source, target))


def _has_whole_thigh(rig):
    return rig.parents[rig.index("left_lower_leg")] == rig.index("left_upper_leg")


def turning_and_moving_the_source_only_turns_and_moves_the_result(source, target, poses):
    solve = solver(source, target)
    step = np.array([3.0, 0, -2.0])

    def walked(rig, motion):
        shift = character_axes(rig) @ step * Figure(rig, classic=False).pelvis_height
        return moved_in_world(rig, motion, turn(axis_vector(rig.up), 137), shift)

    mapped = [target.index(role) for role in target.roles]
    assert_same_motion(target, solve(walked(source, poses)), walked(target, solve(poses)), mapped)


def level_travel_stays_level(source, target, poses):
    solve = solver(source, target)
    heights = []
    for step in ([0, 0, 0], [12, 0, 0], [-7, 0, 10]):
        far = moved_in_world(
            source, poses, np.eye(3), character_axes(source) @ step * leg_length(source)
        )
        heights.append(forward_kinematics(target.parents, solve(far))[0] @ axis_vector(target.up))
    assert np.ptp(heights, axis=0).max(initial=0) < 1e-4 * leg_length(target)


def storage_and_lowered_rest_arms_change_nothing(source, target, poses):
    source = rebuilt(source)
    if source == target:
        return
    expected = solver(source, target)(poses)
    other, other_poses = stored_otherwise(source, poses, seed=len(poses))
    assert_same_motion(target, solver(other, target)(other_poses), expected)

    joints, rotations = forward_kinematics(source.parents, source.reference)
    left = joints[source.index("left_upper_leg")] - joints[source.index("right_upper_leg")]
    forward = np.cross(left, axis_vector(source.up))
    lowered = source.reference.copy()
    for role, degrees in (("left_upper_arm", -40), ("right_upper_arm", 25)):
        bone = source.index(role)
        parent = rotations[source.parents[bone]]
        local = (
            parent.T
            @ turn(forward / np.linalg.norm(forward), degrees)
            @ parent
            @ matrices(lowered[bone, 3:])
        )
        lowered[bone, 3:] = local_poses([-1], np.zeros((1, 3)), local[None])[0, 3:]
    assert_same_motion(target, solver(rebuilt(source, reference=lowered), target)(poses), expected)


LAWS = [
    a_rig_onto_itself_returns_the_input,
    layout_changes_no_bit_and_the_model_agrees,
    bad_numbers_are_named_and_odd_lengths_normalised,
    absolute_roles_point_where_the_source_points,
    turning_and_moving_the_source_only_turns_and_moves_the_result,
    level_travel_stays_level,
    storage_and_lowered_rest_arms_change_nothing,
]


@pytest.mark.parametrize("frames", FRAME_COUNTS)
@pytest.mark.parametrize("law", LAWS)
@settings(max_examples=8)
@given(source=builds, target=builds, seed=st.integers(0, 999))
def test_on_generated_rigs(backend, law, frames, source, target, seed):
    rig = make_rig(source)
    law(rig, make_rig(target), random_poses(rig, frames, seed))


@pytest.mark.parametrize("number", range(len(RIG_FILES)), ids=RIG_FILES)
@pytest.mark.parametrize("law", LAWS)
def test_on_corpus_rigs(backend, law, number):
    """Each rig is the source for five others, one for each frame count."""
    source = corpus_rig(RIG_FILES[number])
    for step, frames in enumerate(FRAME_COUNTS):
        target = corpus_rig(RIG_FILES[(number + 3 + 5 * step) % len(RIG_FILES)])
        law(source, target, random_poses(source, frames, number))
