"""The report on a robot's clip."""

import json

import numpy as np
import pytest

import humanoid_retarget as hr
from support.browser import changed_pixels, chromium, console_errors, find, open_player, picture
from support.robot_files import ODD_JOINTS, as_urdf, edited, example, example_walk

WALK = hr.load("standard")
STIFF = (
    'name="left_elbow" axis="0 1 0" range="-145 3"',
    'name="left_elbow" axis="0 1 0" range="-60 3"',
)


def with_joint(clip, name, frames, value):
    qpos = hr.as_qpos(clip)
    qpos[frames, 7 + [joint.name for joint in clip.rig.joints].index(name)] = value
    return hr.from_qpos(qpos, clip.rig, fps=clip.fps)


def test_a_walk_has_no_faults_in_either_direction():
    report = hr.evaluate(WALK, example_walk())
    assert report.findings == ()
    assert report.direction_error["left_lower_leg"].mean() < 3
    assert report.to_dict()["roles"]["spine2"]["target_bone"] == "torso"
    assert report.not_transferred["left_toe"] == "the target has no such bone"
    assert hr.evaluate(example_walk(), hr.retarget(example_walk(), "smpl")).findings == ()


@pytest.mark.parametrize("mode", ["in_place", "treadmill"])
def test_a_walk_on_the_spot_does_not_slide_unless_it_does(mode):
    assert hr.evaluate(WALK, hr.retarget(WALK, example(), root_motion=mode)).findings == ()
    loose = hr.retarget(WALK, example(), root_motion=mode, cleanup=False)
    assert "slide" in {finding.kind for finding in hr.evaluate(WALK, loose).findings}


def test_it_tells_where_a_motion_was_out_of_reach_and_which_joint_held_it(tmp_path):
    frames = np.arange(len(WALK))
    bend = np.radians(np.interp(frames, [80, 100, 140, 160], [10, 130, 130, 10]))
    source = with_joint(example_walk(), "left_elbow", frames, -bend)
    result = hr.retarget(source, edited(tmp_path, STIFF))
    report = hr.evaluate(source, result)
    ((start, stop),) = report.joint_limits["left_elbow"]
    assert (start, stop) == pytest.approx((89, 152), abs=3)  # where the source passes 60°
    reach = [finding for finding in report.findings if finding.kind in ("reach", "pose")]
    assert {(finding.kind, finding.role[:4], finding.role[-3:]) for finding in reach} == {
        ("reach", "left", "arm")
    }
    assert all(start <= f.spans[0][0] and f.spans[-1][1] <= stop for f in reach)
    assert any(finding.message.endswith("At a limit: left_elbow.") for finding in reach)
    assert report.real_error[reach[0].role][120] > 20
    assert json.loads(json.dumps(report.to_dict()))["joint_limits"]["left_elbow"] == [[start, stop]]
    assert f"left_elbow ({(stop - start) / len(WALK):.1%})" in str(report)
    assert f"{start} to {stop - 1}" in report._repr_html_()


def test_a_wrong_pose_that_the_robot_could_avoid_is_a_fault():
    report = hr.evaluate(WALK, with_joint(example_walk(), "right_elbow", slice(50, 70), -1.1))
    found = [(f.kind, f.role, f.spans) for f in report.findings if f.kind != "jerk"]
    assert found == [("pose", "right_lower_arm", ((50, 70),))]


def test_a_joint_beyond_its_range_or_its_speed_is_a_fault(tmp_path):
    clip = hr.retarget(WALK, as_urdf(tmp_path, speed=12))
    clip = with_joint(clip, "left_wrist_yaw", slice(None), 0)
    report = hr.evaluate(WALK, with_joint(clip, "left_wrist_yaw", slice(50, None), np.radians(110)))
    outside, fast = (finding for finding in report.findings if finding.kind == "joint")
    assert (outside.spans, outside.size) == (((50, 241),), pytest.approx(10))
    assert (fast.spans, fast.size) == (((50, 51),), pytest.approx(110 * 30 - np.degrees(12)))


def test_a_ball_at_the_edge_of_its_cone_is_at_its_limit(tmp_path):
    narrow = ('type="ball" range="0 20"', 'type="ball" range="0 10"')
    result = hr.retarget(WALK, edited(tmp_path, *ODD_JOINTS, narrow))
    angles = np.degrees(2 * np.arccos(abs(hr.as_qpos(result)[:, -4])))
    held = [f for span in hr.evaluate(WALK, result).joint_limits["skull"] for f in range(*span)]
    assert angles[held].min() > 9.8
    assert set(np.flatnonzero(angles > 9.99)) <= set(held)


def test_a_humans_report_has_no_joints():
    report = hr.evaluate(WALK, WALK)
    assert report.joint_limits == {}
    assert "joint_limits" not in report.to_dict()


@pytest.mark.external
def test_the_viewer_plays_a_robot(tmp_path):
    assert "<svg" in example()._repr_html_()
    assert "<svg" in example_walk()._repr_html_()
    hr.view(WALK, example_walk()).save(tmp_path / "page.html")
    with chromium() as browser:
        open_player(browser, tmp_path / "page.html")
        before = picture(find(browser, "#stage"))
        find(browser, "#time").click()
        after = picture(find(browser, "#stage"))
        right = slice(before.shape[1] // 2, None)
        assert changed_pixels(before[:, right], after[:, right]) > 1000
        assert console_errors(browser) == []
