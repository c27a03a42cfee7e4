"""Hands, twist bones, markers and root motion."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.bodies.standard import Proportions, standard_rig
from support.geometry import degrees_between_directions, degrees_between_rotations
from support.planting import SEGMENTS, Motion
from support.rigs import Build, make_rig, rebuilt

WALK = hr.load("standard_body")
RIG = WALK.rig
ROOTED = make_rig(Build(root=True, axes=("+z", "-y"), unit=0.01))


def posed(**turns):
    frames = len(next(iter(turns.values())))
    poses = np.tile(RIG.reference, (frames, 1, 1))
    for role, vectors in turns.items():
        poses[:, RIG.index(role), 3:] = Rotation.from_rotvec(np.radians(vectors)).as_quat()
    return hr.Clip(RIG, poses, 60)


def with_bones(*bones):
    """Each is a name, a parent or None, and an offset."""
    names = [*RIG.names, *(bone[0] for bone in bones)]
    parents = [*RIG.parents, *(names.index(bone[1]) if bone[1] else -1 for bone in bones)]
    rest = np.vstack([RIG.rest, [[*bone[2], 0, 0, 0, 1] for bone in bones]])
    return rebuilt(RIG, names=names, parents=parents, rest=rest, reference=rest, tips=None)


@pytest.mark.parametrize(("shoulder", "elbow"), [(106, 0), (75, 58)])
@pytest.mark.parametrize("width", [0.54, 0.26])
def test_a_clap_closes_on_other_shoulders(backend, shoulder, elbow, width):
    turn = np.outer(np.linspace(0, 1, 60), [0, 1, 0])
    clip = posed(
        left_upper_arm=-shoulder * turn,
        right_upper_arm=shoulder * turn,
        left_lower_arm=-elbow * turn,
        right_lower_arm=elbow * turn,
    )
    target = standard_rig(Proportions(shoulder_width=width))
    results = [hr.retarget(clip, target, cleanup=hr.Cleanup(hands=on)) for on in (False, True)]
    source, plain, clean = (
        (m["left_hand"] - m["right_hand"])[:, 0] for m in map(Motion, [clip, *results])
    )
    assert abs(plain[-1] - source[-1]) > 0.09
    assert clean[-1] == pytest.approx(source[-1], abs=0.01)
    np.testing.assert_allclose(clean[:20], plain[:20], atol=1e-5)
    assert np.abs(np.diff(clean)).max() < 2 * np.abs(np.diff(plain)).max()


def roll_about_x(result, name):
    turns = Rotation.from_quat(result.poses[:, result.rig.index(name), 3:])
    return np.degrees(turns.as_rotvec()[:, 0])


TWISTED = with_bones(
    ("forearm_twist", "left_lower_arm", (0.13, 0, 0)),
    ("arm_twist", "left_upper_arm", (0.0725, 0, 0)),
    ("prop", "left_upper_arm", (0, 0, 0)),
)


def test_twist_bones_take_their_share(backend):
    roll = np.outer(np.linspace(-120, 120, 11), [1, 0, 0])
    result = hr.retarget(posed(left_hand=roll, left_upper_arm=roll / 2), TWISTED)
    np.testing.assert_allclose(roll_about_x(result, "forearm_twist"), roll[:, 0] / 2, atol=0.05)
    np.testing.assert_allclose(roll_about_x(result, "arm_twist"), -0.375 * roll[:, 0], atol=0.05)
    assert not roll_about_x(result, "prop").any()


def test_twist_does_not_jump_at_a_swing_of_a_half_turn():
    swing = Rotation.from_rotvec(np.outer(np.radians(np.arange(120, 240)), [0, 0, 1]))
    turns = Rotation.from_rotvec([0, 0.02, 0]) * swing
    result = hr.retarget(posed(left_upper_arm=np.degrees(turns.as_rotvec())), TWISTED)
    assert np.abs(np.diff(roll_about_x(result, "arm_twist"))).max() < 1


def test_a_twist_bone_inside_the_chain_leaves_the_hand_alone():
    clip = posed(left_hand=np.outer(np.linspace(0, 100, 5), [1, 0, 0]))
    rig = make_rig(Build(connectors=True))
    off, on = (Motion(hr.retarget(clip, rig, cleanup=hr.Cleanup(twist=t))) for t in (False, True))
    turned = degrees_between_rotations(on.rotations, off.rotations)
    np.testing.assert_allclose(on.positions, off.positions, atol=1e-5)
    assert turned[:, rig.index("left_hand")].max() < 0.01
    assert turned[:, rig.index("left_twist")].max() > 30


@pytest.mark.parametrize("root_motion", ["keep", "in_place"])
def test_markers_keep_their_offset(backend, root_motion):
    rest = RIG.world(RIG.rest)[:, :3]
    rig = with_bones(
        ("ik_foot_root", None, (0, 0, 0)),
        ("ik_foot_l", "ik_foot_root", rest[RIG.index("left_foot")] - [0, 0.05, 0]),
        ("ik_hand_gun", None, rest[RIG.index("right_hand")]),
        ("ik_hand_l", "ik_hand_gun", rest[RIG.index("left_hand")] * [2, 0, 0]),
    )
    result = Motion(hr.retarget(WALK, rig, root_motion=root_motion))
    below = result.rotations[:, rig.index("left_foot")] @ [0, -0.05, 0]
    np.testing.assert_allclose(result["ik_foot_l"], result["left_foot"] + below, atol=1e-4)
    np.testing.assert_allclose(result["ik_hand_l"], result["left_hand"], atol=1e-4)
    assert not result["ik_foot_root"].any()


@pytest.mark.parametrize("cleanup", [False, True])
def test_root_motion_moves_the_travel_and_nothing_else(backend, cleanup):
    keep, in_place, extract = (
        Motion(hr.retarget(WALK, ROOTED, root_motion=mode, cleanup=cleanup))
        for mode in ("keep", "in_place", "extract")
    )
    travel = keep["hips"] * [1, 0, 1]
    np.testing.assert_allclose(in_place["left_toe"], keep["left_toe"] - travel, atol=1e-4)
    np.testing.assert_allclose(extract["left_toe"], keep["left_toe"], atol=1e-4)
    np.testing.assert_allclose((extract["root"] - travel)[:, ::2], 0, atol=1e-4)
    assert np.ptp(extract["root"][:, 1]) < 1e-5


@pytest.mark.parametrize("axis", [(1, 0, 0.03), (0.03, 0, 1)])
def test_the_extracted_heading_is_stable_through_a_somersault(axis):
    flip = Rotation.from_rotvec(np.outer(np.linspace(0, 2 * np.pi, 90), axis))
    heading = np.linspace(0, 0.8, 90)
    turns = Rotation.from_rotvec(np.outer(heading, [0, 1, 0])) * flip
    result = hr.retarget(posed(hips=np.degrees(turns.as_rotvec())), ROOTED, root_motion="extract")
    root = Rotation.from_quat(result.poses[:, ROOTED.index("root"), 3:])
    expected = np.outer(heading, [0, 0, 1])
    np.testing.assert_allclose((root * root[0].inv()).as_rotvec(), expected, atol=0.02)


def test_extracting_needs_a_root_bone():
    with pytest.raises(hr.MappingError, match="needs a root bone above the hips"):
        hr.Retargeter(ROOTED, RIG, root_motion="extract")


def clap_gaps(closed, width):
    """Between the wrists of the source and of the result, and the largest turn of a segment."""
    turn = np.outer(closed, [0, 106, 0])
    clip = posed(left_upper_arm=-turn, right_upper_arm=turn)
    source = Motion(clip)
    result = Motion(hr.retarget(clip, standard_rig(Proportions(shoulder_width=width))))
    turns = [
        degrees_between_directions(source[b] - source[a], result[b] - result[a]).max()
        for a, b in SEGMENTS
    ]
    gaps = [(m["left_hand"] - m["right_hand"])[:, 0].min() for m in (source, result)]
    return *gaps, max(turns)


def test_repeated_claps_close_on_shoulders_twice_as_wide():
    source, result, turn = clap_gaps(np.abs(np.sin(np.arange(300) * np.pi / 60)), 0.72)
    assert result == pytest.approx(source, abs=0.01)
    assert turn < 25


def test_hands_that_are_held_for_long_close_only_at_a_moderate_cost():
    source, result, turn = clap_gaps(np.ones(600), 0.54)
    assert result == pytest.approx(source, abs=0.01)
    assert clap_gaps(np.ones(600), 0.9)[2] < 1.2 * turn
