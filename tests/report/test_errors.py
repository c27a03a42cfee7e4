"""The per-role errors, against float64 geometry and against laws."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.bodies.standard import Proportions, standard_rig
from humanoid_retarget.report.evaluation import HEADLINE_KEYS, headline
from support.corpus import corpus_clip, corpus_rig
from support.faults import bent, copy_of, joints, moved, walk_pair
from support.geometry import (
    degrees_between_directions,
    degrees_between_rotations,
    forward_kinematics,
)

SEGMENTS = [
    ("hips", "spine0"),
    ("neck", "head"),
    ("left_clavicle", "left_upper_arm"),
    ("left_upper_arm", "left_lower_arm"),
    ("right_lower_arm", "right_hand"),
    ("right_upper_leg", "right_lower_leg"),
    ("left_lower_leg", "left_foot"),
    ("left_foot", "left_toe"),
]
ERRORS = ("direction_error", "rotation_error", "position_error", "real_error")


def random_clip(rig, frames, seed):
    random = np.random.default_rng(seed)
    poses = np.tile(rig.rest, (frames, 1, 1))
    poses[..., 3:] = random.normal(size=(frames, len(rig.names), 4))  # not of unit length
    poses[:, 0, :3] += random.normal(size=(frames, 3))
    return hr.Clip(rig, poses, 30)


def assert_directions_are_geometric(source, result, segments):
    report = hr.evaluate(source, result)
    for role, end in segments:
        theirs, ours = (np.subtract(*joints(clip, end, role)) for clip in (source, result))
        expected = degrees_between_directions(theirs, ours)
        np.testing.assert_allclose(report.direction_error[role], expected, atol=0.01)


@pytest.mark.parametrize("frames", [1, 7, 8, 9, 33])
def test_errors_match_a_float64_model(backend, frames):
    source = random_clip(hr.load_rig("standard"), frames, 1)
    result = random_clip(standard_rig(Proportions(thigh=0.3, shin=0.2, torso=0.7)), frames, 2)
    assert_directions_are_geometric(source, result, SEGMENTS)
    report = hr.evaluate(source, result)
    # Both rigs rest in a T-pose with identity rotations, so a world rotation is a change from rest.
    world = [forward_kinematics(clip.rig.parents, clip.poses) for clip in (source, result)]
    places = []
    for (positions, _), leg in zip(world, (0.85, 0.5), strict=True):
        thighs = [source.rig.index(f"{side}_upper_leg") for side in ("left", "right")]
        places.append((positions - positions[:, thighs].mean(axis=1, keepdims=True)) / leg)
    apart = np.linalg.norm(places[0] - places[1], axis=-1)
    turns = degrees_between_rotations(world[0][1], world[1][1])
    for role in source.rig.roles:
        bone = source.rig.index(role)
        np.testing.assert_allclose(report.position_error[role], apart[:, bone], atol=2e-3)
        np.testing.assert_allclose(report.rotation_error[role], turns[:, bone], atol=0.01)


def test_directions_are_geometric_across_axes_and_units():
    source = corpus_clip("bvh/mocopi_jump.bvh")
    result = hr.retarget(source, corpus_rig("gltf/cesiumman_walk.glb"))
    assert_directions_are_geometric(source, result, SEGMENTS[3:7])


def test_a_clavicle_keeps_its_anatomy_without_being_at_fault():
    report = hr.evaluate(*walk_pair())
    assert report.direction_error["left_clavicle"].min() > 20
    assert report.real_error["left_clavicle"].max() < 0.01
    assert report.to_dict()["roles"]["left_clavicle"]["intended"] == "keeps its own anatomy"


def test_a_clip_against_itself_has_no_error(backend):
    source, _ = walk_pair()
    report = hr.evaluate(source, source)
    assert max(max(map(np.max, getattr(report, name).values())) for name in ERRORS) < 1e-3
    assert max(headline(source, source).values()) < 0.05


def test_errors_are_as_exact_far_from_the_origin():
    near = walk_pair()
    far = [moved(clip, [5000.0, 0, 0]) for clip in near]
    role = "left_index_intermediate"
    errors = [hr.evaluate(*clips).direction_error[role] for clips in (near, far)]
    np.testing.assert_allclose(*errors, atol=0.01)


def test_nothing_depends_on_axes_units_signs_or_layout():
    source, clean = walk_pair()
    result = bent(clean, "left_lower_arm", "left_hand", slice(40, 50), 20)
    rig, z_up = result.rig, Rotation.from_euler("x", 90, degrees=True)

    def converted(poses):
        poses = np.array(poses, np.float64)
        poses[..., :3] *= 100
        poses[..., 0, :3] = z_up.apply(poses[..., 0, :3])
        poses[..., 0, 3:] = (z_up * Rotation.from_quat(poses[..., 0, 3:])).as_quat()
        return poses

    facts = {"roles": rig.roles, "up": "+z", "forward": "-y", "meters_per_unit": 0.01}
    reference = converted(rig.reference)
    other = hr.Rig(
        rig.names, rig.parents, reference, reference=reference, tips=rig.tips * 100, **facts
    )
    poses = converted(result.poses)
    poses[::2, :, 3:] *= -1
    expected = hr.evaluate(source, result)
    report = hr.evaluate(source, hr.Clip(other, np.asfortranarray(poses), result.fps))
    for name in ERRORS:
        for role, errors in getattr(expected, name).items():
            np.testing.assert_allclose(getattr(report, name)[role], errors, atol=0.05)
    assert [(f.kind, f.role, f.spans) for f in report.findings] == [
        ("pose", "left_lower_arm", ((40, 50),))
    ]


def test_the_headline_agrees_with_the_report(backend):
    source, clean = walk_pair()
    result = moved(bent(clean, "left_lower_arm", "left_hand", slice(40, 50), 100), [0, 0.05, 0])
    figures, whole = headline(source, result), hr.evaluate(source, result).to_dict()["clip"]
    assert tuple(figures) == HEADLINE_KEYS
    assert figures["limb_error_max_deg"] == pytest.approx(100, abs=0.1)
    assert figures["flips"] == whole.pop("flips") == 2
    for key, statistics in whole.items():
        assert figures[key] == pytest.approx(statistics["mean"], rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("function", [hr.evaluate, hr.view, headline])
def test_clips_that_do_not_match_get_a_clear_error(function):
    source, result = walk_pair()
    with pytest.raises(hr.RetargetError, match=r"source has 241 frames, and the result 200"):
        function(source, result[:200])
    with pytest.raises(hr.RetargetError, match=r"30 fps, but the result 60 fps.*resample\(60\)"):
        function(source, hr.Clip(result.rig, result.poses, 60))
    with pytest.raises(hr.RetargetError, match="no frames"):
        function(source[:0], result[:0])
    with pytest.raises(hr.RetargetError, match="result must be a Clip, not ndarray"):
        function(source, result.poses)


def test_a_rate_that_a_file_rounded_is_the_same_rate():
    source, result = walk_pair()
    assert not hr.evaluate(source, hr.Clip(result.rig, result.poses, 1 / 0.03333)).findings


@pytest.mark.parametrize("frame", [0, 123, 240])
@pytest.mark.parametrize(("numbers", "value"), [(1, np.nan), (5, np.inf), (slice(3, 7), 0)])
def test_a_bad_pose_is_named(backend, frame, numbers, value):
    source, result = walk_pair()
    broken = copy_of(result)
    broken.poses[frame, broken.rig.index("left_hand"), numbers] = value
    with pytest.raises(hr.PoseError, match=f"result: Frame {frame}, bone 'left_wrist'"):
        hr.evaluate(source, broken)


def test_what_is_no_humanoid_is_refused():
    source, result = walk_pair()
    legless = result.rig.with_roles({"left_upper_leg": None})
    with pytest.raises(hr.MappingError, match="left_upper_leg"):
        hr.evaluate(source, hr.Clip(legless, result.poses, result.fps))
