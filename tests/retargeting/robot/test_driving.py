"""The robot's solver on the example robot, and on edited copies of it."""

import pickle

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget import _core
from humanoid_retarget.base import backend as backends
from humanoid_retarget.base import quaternions
from support.robot_files import (
    EXAMPLE,
    as_urdf,
    assert_obeys,
    assert_same_poses,
    edited,
    example,
    example_walk,
    mujoco,
)
from support.robot_judge import judge

WALK = hr.load("standard")


def turned(clip, role, vectors):
    """A copy in which a bone is turned further, in its own frame."""
    poses, bone = clip.poses.copy(), clip.rig.index(role)
    turns = quaternions.from_rotation_vector(np.broadcast_to(vectors, (len(clip), 3)))
    poses[:, bone, 3:] = quaternions.multiply(poses[:, bone, 3:], turns)
    return hr.Clip(clip.rig, poses, clip.fps)


def flailing(fps):
    poses = WALK.poses[:60].copy()
    poses[..., 3:] = quaternions.normalize(
        np.random.default_rng(0).normal(size=poses[..., 3:].shape)
    )
    return hr.Clip(WALK.rig, poses, fps)


def judged(clip, result, path=EXAMPLE):
    return judge(mujoco().MjModel.from_xml_path(str(path)), clip, result)


def test_a_walk_as_mujoco_judges_it(backend):
    found = judged(WALK, hr.retarget(WALK, example()))
    assert found["limb"] < 0.7
    assert found["slide"] < 0.4
    assert found["sole"] < 0.5
    assert found["deepest_body"] < 0.5
    assert found["colliding"] == found["illegal"] == 0


def test_the_number_of_lanes_changes_only_the_rounding(backend, monkeypatch):
    crossed = turned(WALK, "left_upper_arm", [0, -0.6, -0.7])
    ours = hr.as_qpos(hr.retarget(crossed, example()))
    monkeypatch.setattr(backends, "active", _core.BACKENDS["scalar"])
    errors = abs(ours - hr.as_qpos(hr.retarget(crossed, example())))
    assert np.quantile(errors, 0.99) < 1e-4
    assert errors.max() < 0.02  # a frame may count as settled one iteration sooner


def test_an_arm_is_kept_out_of_the_body():
    crossed = turned(WALK, "left_upper_arm", [0, -0.6, -0.7])
    free = hr.retarget(crossed, example(), cleanup=hr.Cleanup(collisions=False))
    assert judged(crossed, free)["colliding"] > 30
    assert judged(crossed, hr.retarget(crossed, example()))["colliding"] == 0


@pytest.mark.parametrize("fps", [0.5, 10, 30, 240, 2000])
@pytest.mark.parametrize("cleanup", [True, False])
def test_any_motion_at_any_rate_is_legal(tmp_path, backend, fps, cleanup):
    assert_obeys(hr.retarget(flailing(fps), as_urdf(tmp_path, speed=1.5), cleanup=cleanup))


def test_no_motion_goes_through_the_floor():
    result = hr.retarget(flailing(5), example())
    result.contacts = np.ones((len(result), 4), bool)
    assert judged(flailing(5), result)["deepest_body"] < 1


@pytest.mark.parametrize("frames", [0, 1, 2, 3, 17])
@pytest.mark.parametrize("root_motion", ["keep", "in_place", "treadmill"])
def test_a_very_short_clip(backend, frames, root_motion):
    result = hr.retarget(WALK[100 : 100 + frames], example(), root_motion=root_motion)
    assert result.poses.shape == (frames, len(example().names), 7)
    assert_obeys(result)
    errors = hr.as_qpos(result)[:, 7:] - hr.as_qpos(example_walk())[100 : 100 + frames, 7:]
    assert np.degrees(abs(errors).sum()) <= 3 * errors.size


@pytest.mark.parametrize(
    ("role", "changes"),
    [
        ("head", []),
        ("head", [('name="neck_pitch" axis="0 1 0" range="-40 40"', 'type="ball" range="0 60"')]),
        ("left_hand", []),
    ],
)
def test_a_head_and_a_wrist_turn_as_the_source_does(tmp_path, role, changes):
    rig = hr.load_rig(edited(tmp_path, *changes))
    still = hr.Clip(WALK.rig, WALK.poses[[0] * 30], 30)
    result = hr.retarget(turned(still, role, np.outer(np.linspace(0, 0.4, 30), [1, 0, 0])), rig)
    first, last = result.world()[[0, -1], rig.index(role), 3:]
    turn = quaternions.multiply(last, quaternions.inverse(first))
    assert quaternions.angle(turn) == pytest.approx(0.4, abs=0.08)


def test_a_ball_keeps_to_its_cone(tmp_path):
    change = 'name="neck_pitch" axis="0 1 0" range="-40 40"', 'type="ball" range="0 10"'
    rig = hr.load_rig(edited(tmp_path, change))
    turns = hr.retarget(flailing(5), rig).poses[:, rig.index("head"), 3:]
    assert np.degrees(quaternions.angle(turns).max()) == pytest.approx(10, abs=0.01)


def test_a_walk_on_a_treadmill_does_not_lurch():
    belt = hr.retarget(WALK, WALK.rig, root_motion="in_place")
    result = hr.as_qpos(hr.retarget(belt, example()))
    assert np.ptp(result[:, :2], axis=0).max() < 0.07
    assert np.degrees(abs(result - hr.as_qpos(example_walk()))[:, 7:].mean()) < 1


def test_a_loop_stays_closed():
    squat = np.outer(1 - np.cos(np.linspace(1, 1 + 2 * np.pi, 41)), [0.3, 0, 0])
    loop = turned(hr.Clip(WALK.rig, WALK.poses[[0] * 41], 30), "left_lower_leg", squat)
    loop.looping = True
    result = hr.retarget(loop, example())
    assert result.looping
    assert_obeys(result)
    np.testing.assert_allclose(*hr.as_qpos(result)[[0, -1]], atol=1e-4)


def test_a_robot_is_a_source_for_a_human_and_for_a_robot(tmp_path):
    back = hr.retarget(example_walk(), WALK.rig).world()[..., :3]
    start, end = (WALK.rig.index(role) for role in ("left_upper_leg", "left_foot"))
    ours, theirs = (
        quaternions.normalize(w[:, end] - w[:, start]) for w in (back, WALK.world()[..., :3])
    )
    assert np.degrees(np.arccos((ours * theirs).sum(axis=1).clip(-1, 1))).mean() < 2
    again = hr.retarget(example_walk(), as_urdf(tmp_path, speed=20))
    assert np.degrees(abs(hr.as_qpos(again) - hr.as_qpos(example_walk()))[:, 7:].mean()) < 1
    solved = hr.Retargeter(example(), WALK.rig).solve(example_walk().poses)
    assert_same_poses(solved, hr.retarget(example_walk(), WALK.rig, cleanup=False).poses)


def test_solve_refuses_a_robot_and_names_the_call():
    with pytest.raises(hr.RetargetError, match=r"retargeter\(Clip\("):
        hr.Retargeter(WALK.rig, example()).solve(WALK.poses)


@pytest.mark.parametrize("root_motion", ["extract", "smooth_root"])
def test_a_robot_has_no_root_bone(root_motion):
    with pytest.raises(hr.MappingError, match="treadmill"):
        hr.Retargeter(WALK.rig, example(), root_motion=root_motion)


def test_a_pickled_retargeter_gives_the_same_poses():
    retargeter = pickle.loads(pickle.dumps(hr.Retargeter(WALK.rig, example())))
    np.testing.assert_array_equal(retargeter(WALK).poses, hr.retarget(WALK, example()).poses)


def test_long_fingers_make_no_elbow_of_the_wrist(tmp_path):
    tree, changes = EXAMPLE.read_text("utf-8"), []
    for side in ("left", "right"):
        hand = example().roles[f"{side}_hand"]
        start = tree[tree.index(f'<body name="{hand}"') :].split(">")[0]
        finger = '<body pos="0 {} -0.03"><joint range="0 9"/>'
        finger += '<geom size="0.005" fromto="0 0 0 0.4 0 -0.4" type="capsule"/></body>'
        changes.append((f"{start}>", f"{start}>{finger.format(0.02)}{finger.format(-0.02)}"))
    assert hr.load_rig(edited(tmp_path, *changes)).roles == example().roles
