import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.model.rig import description_of, skeleton_of
from humanoid_retarget.skeleton.hierarchy import Skeleton
from support.corpus import corpus_clip, corpus_names, corpus_rig
from support.geometry import (
    character_axes,
    degrees_between_directions,
    degrees_between_rotations,
    forward_kinematics,
    matrices,
)
from support.rigs import random_rotations, rebuilt
from support.stance import (
    bone_aligned,
    bone_directions,
    detected,
    differences_on_standard,
    guessed,
    moved,
    posed_at_rest,
    redetected,
    renamed,
    strict,
    with_bone_axes,
)

pytestmark = strict
BONE_ALIGNED = ["bvh/lafan1_fall_getup.bvh", "bvh/bandai_walk.bvh", "bvh/rokoko_dance.bvh"]
CONVENTIONS = [{}, {"axis": 1}, {"axis": 2}, {"mirrored": True}, {"roll": "shortest"}]


@pytest.fixture(scope="module")
def walk():
    return hr.load("standard")


def source_of(rig):
    return description_of(rig).provenance.reference


def worst(first, second):
    return max(differences_on_standard(first, second).values())


def joints_of(rig):
    """The reference's joints as (left, up, forward), by role."""
    positions = forward_kinematics(rig.parents, rig.reference)[0] @ character_axes(rig)
    return {role: positions[rig.index(role)] for role in rig.roles}


def turned_joints(rig, pose, **degrees_about_x):
    pose = pose.copy()
    for part, degrees in degrees_about_x.items():
        for role in (f"left_{part}", f"right_{part}"):
            pose[rig.index(role), 3:] = Rotation.from_euler("x", degrees, degrees=True).as_quat()
    return pose


def degrees_between_references(first, second):
    rotations = [forward_kinematics(rig.parents, rig.reference)[1] for rig in (first, second)]
    return degrees_between_rotations(*rotations).max()


def test_an_upright_rest_on_the_floor_is_the_reference_as_it_is(walk):
    rig = redetected(walk).rig
    np.testing.assert_array_equal(rig.reference, rig.rest)
    assert not rig.reference.flags.writeable


def test_a_root_offset_of_zero_or_far_away_gives_one_reference_on_the_floor(walk):
    references = []
    for offset in ([0, 0, 0], [2.3, 0.91, -4.0], [-7.0, 0.99, 1.0]):
        rest = walk.rig.rest.copy()
        rest[walk.rig.index("hips"), :3] = offset
        rig = hr.Rig(walk.rig.names, walk.rig.parents, rest)
        joints = joints_of(rig)
        assert min(joint[1] for joint in joints.values()) == pytest.approx(0, abs=1e-9)
        assert np.abs(joints["hips"][[0, 2]]).max() < 0.05
        references.append(rig.reference)
    np.testing.assert_allclose(references[1], references[2], atol=1e-12)


def test_lengths_that_are_only_in_the_frames_reach_the_reference(walk):
    skeleton = Skeleton(walk.rig.names, walk.rig.parents, walk.rig.rest * [0, 0, 0, 1, 1, 1, 1])
    clip = detected(skeleton, walk.poses)
    assert clip.rig.meters_per_unit == 1
    assert worst(walk, clip) < 0.01


@pytest.mark.parametrize("convention", CONVENTIONS, ids=str)
def test_bone_aligned_offsets_give_the_same_result(walk, convention):
    skeleton, poses = bone_aligned(walk, **convention)
    clip = detected(skeleton, poses)
    differences = list(differences_on_standard(walk, clip).values())
    assert source_of(clip.rig) == "motion"
    assert np.mean(differences) < 12
    assert max(differences) < 30
    np.testing.assert_array_equal(clip.rig.reference[1:, :3], skeleton.rest[1:, :3])
    assert rebuilt(clip.rig) == clip.rig


@pytest.mark.parametrize("seed", range(3))
def test_arbitrary_rolls_about_the_bones(walk, seed):
    clip = detected(*bone_aligned(walk, roll="random", seed=seed))
    differences = list(differences_on_standard(walk, clip).values())
    assert np.mean(differences) < 12
    assert max(differences) < 30


def test_a_bone_aligned_rig_serves_as_a_target(walk):
    target = detected(*bone_aligned(walk, axis=1, mirrored=True)).rig
    result = hr.retarget(walk, target, cleanup=False, hip_scale=1)
    assert np.linalg.norm(result.world()[..., :3] - walk.world()[..., :3], axis=-1).max() < 0.1


def test_two_clips_of_a_bone_aligned_skeleton_get_one_reference():
    skeleton, poses = bone_aligned(hr.load("standard_body"))
    first, second = (detected(skeleton, half).rig for half in np.array_split(poses, 2))
    assert first == second


def test_a_z_up_motion_on_bone_aligned_offsets(walk):
    skeleton, poses = bone_aligned(walk)
    clip = detected(skeleton, moved(walk.rig, poses, Rotation.from_euler("x", 90, degrees=True)))
    assert (clip.rig.up, clip.rig.forward) == ("+z", "-y")
    assert worst(detected(skeleton, poses), clip) < 0.01


@pytest.mark.parametrize("heading", [0, 130])
def test_a_calibration_frame_is_the_reference(walk, heading):
    pose = moved(walk.rig, walk.rig.rest[None], Rotation.from_euler("y", heading, degrees=True))
    clip = hr.Clip(walk.rig, np.concatenate([pose, walk.poses]), walk.fps)
    restored = detected(*bone_aligned(clip, roll="random"))
    assert source_of(restored.rig) == "calibration"
    assert worst(clip, restored) < 0.01


def test_the_zero_pose_in_front_of_a_bone_aligned_clip_is_not_taken_for_a_stance(walk):
    skeleton, poses = bone_aligned(walk)
    rig = detected(skeleton, np.concatenate([skeleton.rest[None], poses])).rig
    assert degrees_between_references(rig, detected(skeleton, poses).rig) < 1


@pytest.mark.parametrize("convention", CONVENTIONS[:4], ids=str)
def test_offsets_alone_give_a_stance_and_a_warning(walk, convention):
    skeleton, _ = bone_aligned(walk, **convention)
    with pytest.warns(hr.RetargetWarning, match="no body.*reference="):
        rig = hr.Rig(skeleton.names, skeleton.parents, skeleton.rest, tips=skeleton.tips)
    wanted = joints_of(walk.rig)
    for role, joint in joints_of(rig).items():
        assert np.linalg.norm(joint - wanted[role]) < 0.1, role


def test_of_node_pose_and_bind_pose_the_more_neutral_is_taken(walk):
    changes = random_rotations(np.random.default_rng(0), len(walk.rig.names))
    bound, poses = with_bone_axes(walk, changes, rest_rotations=True)
    posed = Skeleton(bound.names, bound.parents, poses[20], bound.tips)
    for skeleton, bind_pose, source in ((posed, bound.rest, "bind"), (bound, posed.rest, "rest")):
        clip = detected(skeleton, poses, bind_pose=bind_pose, forward="+z")
        assert source_of(clip.rig) == source
        assert worst(walk, clip) < 0.01


def test_a_posed_rest_gives_way_to_a_zero_pose_that_stands(walk):
    clip = detected(*posed_at_rest(walk, 20, baked=False))
    assert source_of(clip.rig) == "zero"
    assert worst(walk, clip) < 0.01


@pytest.mark.parametrize("frame", [12, 20, 33])
@pytest.mark.parametrize("with_motion", [False, True])
def test_a_rest_in_mid_stride_is_straightened(frame, with_motion):
    walk = hr.load("standard_body")
    skeleton, poses = bone_aligned(walk, axis=1)
    skeleton = Skeleton(skeleton.names, skeleton.parents, poses[frame], skeleton.tips)
    rig = detected(skeleton, poses if with_motion else poses[:0]).rig
    differences = list(differences_on_standard(walk, hr.Clip(rig, poses, walk.fps)).values())
    assert np.mean(differences) < 12
    assert max(differences) < 30


def test_a_seated_rest_gets_straight_legs_and_keeps_its_upper_body(walk):
    seated = turned_joints(walk.rig, walk.rig.rest, upper_leg=-90, lower_leg=90)
    changes = random_rotations(np.random.default_rng(1), len(seated))
    clip = detected(*with_bone_axes(walk, changes, rest_rotations=True, rest=seated))
    assert source_of(clip.rig) == "straightened"
    for role, degrees in differences_on_standard(walk, clip).items():
        assert degrees < (5 if role.endswith(("leg", "foot", "toe")) else 0.01), role


def test_a_given_reference_that_lies_is_kept_with_a_warning(walk):
    lying = moved(walk.rig, walk.rig.rest[None], Rotation.from_euler("x", 90, degrees=True))[0]
    with pytest.warns(hr.RetargetWarning, match=r"stands along \+y.*reference="):
        rig = redetected(walk, reference=lying).rig
    np.testing.assert_array_equal(rig.reference, lying)


def test_a_mirrored_rest_is_kept_with_a_warning(walk):
    rest = walk.rig.rest * [-1, 1, 1, 1, 1, 1, 1]
    with pytest.warns(hr.RetargetWarning, match="mirrored.*roles="):
        rig = hr.Rig(walk.rig.names, walk.rig.parents, rest, roles=walk.rig.roles)
    np.testing.assert_array_equal(rig.reference, rig.rest)


def test_what_was_loaded_before_does_not_matter(walk):
    skeleton, poses = bone_aligned(walk, roll="random", seed=9)
    twin = renamed(skeleton, [f"other:{name}" for name in skeleton.names])
    detected(skeleton, poses[:40])
    after, alone = (detected(each, poses[40:]).rig for each in (skeleton, twin))
    np.testing.assert_array_equal(after.reference, alone.reference)


@pytest.mark.parametrize("role", ["neck", "head", "left_clavicle", "left_foot", "right_lower_leg"])
def test_a_missing_role_still_gives_a_finite_stance(walk, role):
    roles = {key: bone for key, bone in walk.rig.roles.items() if key != role}
    joints = joints_of(detected(*bone_aligned(walk), roles=roles).rig)
    assert joints["right_upper_arm"][1] > joints["hips"][1] > joints["right_toe"][1]


@pytest.mark.parametrize("name", corpus_names("*/*.bvh", "*/*.glb", "*/*.fbx", "vrm/*", "*/*.asf"))
def test_every_corpus_reference_stands_on_the_floor_above_the_origin(name):
    joints = joints_of(corpus_rig(name))
    hips = (joints["left_upper_leg"] + joints["right_upper_leg"]) / 2
    shoulders = (joints["left_upper_arm"] + joints["right_upper_arm"]) / 2
    assert degrees_between_directions(shoulders - hips, np.array([0, 1, 0])) < 20
    assert joints["left_upper_arm"][0] > joints["right_upper_arm"][0]
    assert -0.1 < min(joint[1] for joint in joints.values()) / hips[1] < 0.2
    assert np.abs(hips[[0, 2]]).max() < 0.25 * hips[1]


def test_the_two_bandai_clips_get_the_same_reference():
    rigs = [corpus_rig(f"bvh/bandai_{gait}.bvh") for gait in ("walk", "dash")]
    assert degrees_between_references(*rigs) < 3


def test_two_files_with_different_posed_rests_get_the_same_body_reference():
    rigs = [corpus_rig(f"fbx/pab_{name}.fbx") for name in ("run", "locomotions")]
    first, second = (
        matrices(
            rig.world(rig.reference)[
                [rig.index(role) for role in hr.ROLES[:24] if role in rig.roles], 3:
            ]
        )
        for rig in rigs
    )
    assert degrees_between_rotations(first, second).max() < 3


@pytest.mark.parametrize("name", BONE_ALIGNED)
def test_a_family_gives_one_reference_to_any_excerpt_and_to_the_bare_skeleton(name):
    clip = corpus_clip(name)
    rig = clip.rig
    assert hr.Rig(rig.names, rig.parents, rig.rest, tips=rig.tips) == rig
    for excerpt in np.array_split(clip.poses, 50):
        assert redetected(clip, excerpt, up="+y").rig == rig


@pytest.mark.parametrize("name", BONE_ALIGNED)
def test_the_motion_alone_agrees_with_the_family(name):
    clip = corpus_clip(name)[::5]
    roles = {role: str(clip.rig.index(role)) for role in clip.rig.roles if role in hr.ROLES[:24]}
    nameless = detected(renamed(skeleton_of(clip.rig)), clip.poses, roles=roles)
    differences = list(differences_on_standard(nameless, clip).values())
    assert source_of(nameless.rig) == "motion"
    assert np.mean(differences) < 12
    assert max(differences) < 30


def test_other_bone_axes_under_a_familys_names_overrule_the_family():
    clip = corpus_clip("bvh/lafan1_fall_getup.bvh")[200::40]
    quarter_turn = Rotation.from_euler("x", 90, degrees=True).as_matrix()
    changes = np.tile(quarter_turn, (len(clip.rig.names), 1, 1))
    rolled = detected(*with_bone_axes(clip, changes, rest_rotations=False))
    assert source_of(rolled.rig) == "motion"
    assert worst(clip, rolled) < 30


def test_hands_that_hang_at_rest_but_not_in_motion_are_raised():
    clip = corpus_clip("bvh/arena_louise.bvh")[:100]
    result = hr.retarget(clip, "standard", cleanup=False)
    joints = result.world()[50, :, :3]
    roles = ("left_lower_arm", "left_hand", "left_middle_proximal")
    elbow, wrist, knuckle = (joints[result.rig.index(role)] for role in roles)
    assert degrees_between_directions(wrist - elbow, knuckle - wrist) < 40


@pytest.mark.parametrize("seed", range(40))
def test_any_rest_roles_and_motion_give_a_finite_reference(walk, seed):
    random = np.random.default_rng(seed)
    poses = random.normal(size=(random.integers(1, 5), *walk.rig.rest.shape))
    poses[..., :3] *= random.random(poses.shape[:2])[..., None] < random.choice([0.1, 0.7, 1])
    poses[1:, :, :3] *= random.choice([0, 1, 1e30, np.nan])
    if seed % 2:
        poses[0, :, 3:] = [0, 0, 0, 1]
        poses[0, :, :3] = np.eye(3)[random.integers(3, size=len(poses[0]))]
    roles = {role: bone for role, bone in walk.rig.roles.items() if random.random() < 0.9}
    rig = guessed(Skeleton(walk.rig.names, walk.rig.parents, poses[0]), poses[1:], roles=roles).rig
    assert np.isfinite(rig.reference).all()
    np.testing.assert_allclose(np.linalg.norm(rig.reference[:, 3:], axis=1), 1, atol=1e-6)


@pytest.fixture(scope="module")
def toeless(walk):
    rig = hr.load_rig("standard_body")
    kept = [bone for bone, name in enumerate(rig.names) if "toe" not in name]
    parents = [kept.index(parent) if parent >= 0 else -1 for parent in rig.parents[kept]]
    names = [rig.names[bone] for bone in kept]
    return hr.retarget(walk, hr.Rig(names, parents, rig.rest[kept]), cleanup=False)


@pytest.mark.parametrize("arm_degrees", [0, 90])
def test_a_short_foot_tip_that_points_straight_down_is_only_the_ankles_height(toeless, arm_degrees):
    rig, pose = toeless.rig, toeless.rig.rest.copy()
    for side, sign in (("left", -1), ("right", 1)):
        turn = Rotation.from_euler("z", sign * arm_degrees, degrees=True)
        pose[rig.index(f"{side}_upper_arm"), 3:] = turn.as_quat()
    skeleton, poses = posed_at_rest(hr.Clip(rig, [pose, *toeless.poses], 30), 0, baked=True)
    tips = {rig.roles[f"{side}_foot"]: (0, -0.08, 0) for side in ("left", "right")}
    clip = detected(Skeleton(rig.names, rig.parents, skeleton.rest, tips), poses[1:])
    assert source_of(clip.rig) == "rest"
    assert worst(clip, detected(skeleton, poses[1:])) < 1


@pytest.mark.parametrize(
    ("parts", "direction"), [(("clavicle", "arm", "hand"), [0, 1, 0]), (("leg",), [1, 0, 0])]
)
def test_a_rest_is_no_body_if_only_its_arms_or_only_its_legs_lie_along_one_axis(parts, direction):
    clip = hr.load("standard_body")
    rig, along = clip.rig, bone_directions(clip.rig)
    changes = np.tile(np.eye(3), (len(rig.names), 1, 1))
    for bone in (rig.index(role) for role in rig.roles if role.endswith(parts)):
        changes[bone] = Rotation.align_vectors([along[bone]], [direction])[0].as_matrix()
    skeleton, poses = with_bone_axes(clip, changes, rest_rotations=False)
    stored = detected(skeleton, poses)
    assert source_of(stored.rig) == "motion"
    assert worst(stored, clip) < 15
    with pytest.warns(hr.RetargetWarning, match="is no body"):
        hr.Rig(rig.names, rig.parents, skeleton.rest)


@pytest.mark.parametrize("frames", [1, 3])
def test_frames_that_only_repeat_a_zero_pose_teach_no_stance(walk, frames):
    skeleton, _ = bone_aligned(walk)
    with pytest.warns(hr.RetargetWarning, match="is no body"):
        clip = detected(skeleton, [skeleton.rest] * frames, up="+y")
    assert source_of(clip.rig) == "geometry"


def test_a_square_trunk_tells_forward_whatever_the_limbs_do(walk):
    rig = walk.rig
    seated = turned_joints(rig, rig.rest, upper_leg=-90, lower_leg=90)
    poses = moved(rig, seated[None], Rotation.from_euler("y", 90, degrees=True))
    skeleton, _ = posed_at_rest(hr.Clip(rig, poses, 30), 0, baked=True)
    assert hr.Rig(rig.names, rig.parents, skeleton.rest).forward == "+x"
