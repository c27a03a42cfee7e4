"""`check` finds planted damage at its frames and size, and leaves sound motion alone."""

import json
import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.base.axes import AXES, turn_roots
from humanoid_retarget.cli import main
from humanoid_retarget.report.checks.table import CHECKS
from support.corpus import (
    case_clip,
    case_file,
    corpus_clip,
    corpus_file,
    corpus_names,
    corpus_rig,
    need_module,
)
from support.faults import bent, copy_of, joints, moved

WALKS = [
    "bvh/bandai_walk.bvh",
    "bvh/cmu_12_01_walk.bvh",
    "bvh/fair_zombie.bvh",
    "bvh/pymo_figure8_walk.bvh",
    "smpl/smpl_asap_walk.npz",
]


@pytest.fixture(params=["standard", *WALKS])
def walk(request):
    clip = hr.load("standard") if request.param == "standard" else corpus_clip(request.param)
    return copy_of(clip[2:])


def quietly(function, *args, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        return function(*args, **options)


def only_finding(clip):
    """`evaluate` must tell the same, and lay it at the source."""
    checkup = hr.check(clip)
    assert len(checkup.findings) == 1, str(checkup)
    (finding,) = checkup.findings
    assert finding.cause in finding.message
    assert finding.remedy in finding.message
    assert finding.origin == "source"
    if finding.remedy != "Retargeting puts it on the floor.":
        assert finding in hr.evaluate(clip, quietly(hr.retarget, clip, "smpl")).findings
    return finding


def teleported(clip, frame, meters=1):
    return moved(clip, np.outer(np.arange(len(clip)) >= frame, [meters, 0, 0]))


def path_of(clip):
    """(frames, 3) level metres, as `moved` takes them."""
    (hips,) = joints(clip, "hips")
    return (hips - hips[0]) * [1, 0, 1] * clip.rig.meters_per_unit


def rotated(clip, axis, degrees):
    poses = clip.poses.copy()
    turn_roots(poses, clip.rig.parents < 0, Rotation.from_rotvec(axis * degrees, True).as_quat())
    return copy_of(clip, poses)


def joint_positions(clip):
    return quietly(hr.retarget, clip, "smpl").world()[:, :22, :3]


@pytest.mark.parametrize(
    ("name", "kind", "frame", "size", "words"),
    [
        ("mirror_image_joints.npy", "wrong_reading", None, 180, "mirrored=True"),
        ("simulator_joint_order.npz", "wrong_reading", None, 65, "joint order"),
        ("teleport.npz", "cut", 70, 200, "clip[:70]"),
        ("one_swapped_frame_joints.npy", "cut", 60, 50, "left and right"),
        ("skating.npz", "skate", None, 22, "repair()"),
        ("noisy_joints.npy", "jitter", None, 1, "repair()"),
        ("pitched_camera.npz", "support", None, 10, "tilted"),
    ],
)
def test_each_spoiled_file_has_one_finding(backend, name, kind, frame, size, words):
    finding = only_finding(case_clip(f"faults/{name}"))
    assert (finding.kind, finding.size) == (kind, pytest.approx(size, rel=0.15))
    assert words in finding.message
    assert frame is None or (finding.frame, finding.spans) == (frame, ((frame, frame + 1),))


def test_a_missing_translation_and_a_mirrored_capture_are_named():
    assert "translation" in only_finding(case_clip("faults/no_translation.npz")).cause
    assert "mirrored=True" in hr.check(case_clip("estimators/kinect_openni.bvh")).verdict


def test_a_sound_walk_has_no_findings(backend, walk):
    checkup = hr.check(walk)
    assert checkup.findings == ()
    assert not checkup.not_checked
    assert checkup.verdict == f"No faults were found by {len(CHECKS)} checks."


@pytest.mark.parametrize("meters", [0.3, 3])
def test_a_teleport(walk, meters):
    frame = len(walk) // 3
    finding = only_finding(teleported(walk, frame, meters))
    assert (finding.kind, finding.role, finding.spans) == ("cut", "hips", ((frame, frame + 1),))
    assert finding.size == pytest.approx(100 * meters, abs=5)


@pytest.mark.parametrize("frame", [1, 2, 127, 128, 129, -1])
def test_a_teleport_at_the_edge_of_a_clip_or_of_a_tile(backend, frame):
    walk = hr.load("standard")
    frame %= len(walk)
    damaged = teleported(walk, frame)
    assert [finding.spans for finding in hr.check(damaged).findings] == [((frame, frame + 1),)]


def test_glitches_of_one_arm_are_one_finding(walk):
    finding = only_finding(bent(walk, "left_upper_arm", "left_hand", [40, 90], 70))
    assert (finding.kind, finding.role) == ("cut", "left_hand")
    assert finding.spans == ((40, 41), (90, 91))


def test_a_frame_with_left_and_right_swapped(walk):
    points = joint_positions(walk)
    sides = [0, 2, 1, 3, 5, 4, 6, 8, 7, 9, 11, 10, 12, 14, 13, 15, 17, 16, 19, 18, 21, 20]
    points[77] = points[77, sides]
    finding = only_finding(hr.from_positions(points, fps=walk.fps, layout="smpl"))
    assert (finding.kind, finding.spans) == ("cut", ((77, 78),))


@pytest.mark.parametrize("cm", [0.5, 2])
def test_noise_in_the_second_half(walk, cm):
    points, half = joint_positions(walk), len(walk) // 2
    clean = hr.from_positions(points, fps=walk.fps, layout="smpl")
    points[half:] += np.random.default_rng(0).normal(0, cm / 100, points[half:].shape)
    noisy = hr.from_positions(points, fps=walk.fps, layout="smpl")
    deviation = (noisy.world() - clean.world())[half:, :22, :3].std()  # the fit adds to the noise
    finding = only_finding(noisy)
    assert (finding.kind, finding.size) == ("jitter", pytest.approx(100 * deviation, rel=0.3))
    assert finding.spans[0][0] == pytest.approx(half, abs=0.35 * walk.fps)
    assert finding.spans[-1][1] == len(walk)


@pytest.mark.parametrize("share", [-0.4, 0.2, 1])
def test_travel_that_does_not_match_the_steps(walk, share):
    path = path_of(walk)
    finding = only_finding(moved(walk, share * path))
    speeds = np.linalg.norm(np.diff(path, axis=0), axis=1) * walk.fps * 100 * abs(share)
    start, stop = max(finding.spans, key=lambda span: span[1] - span[0])
    assert finding.kind == "skate"
    assert finding.size == pytest.approx(speeds[start:stop].mean(), rel=0.4)


@pytest.mark.parametrize("share", [-0.25, 0.25])
@pytest.mark.parametrize("name", ["cmu_01_01_jumps", "sfu_two_feet_jump", "humanik_cartwheel"])
def test_wrong_travel_between_halts_and_flights(name, share):
    clip = copy_of(corpus_clip(f"bvh/{name}.bvh")[2:])
    spoiled = moved(clip, share * path_of(clip))
    assert [finding.kind for finding in hr.check(spoiled).findings] == ["skate"]
    assert hr.check(spoiled.repair()).findings == ()


@pytest.mark.parametrize("shift", [-3, -2, -1, 1, 2, 3, 4, 5])
def test_rotations_on_the_wrong_joints_are_no_mirror_image(shift):
    clip = hr.retarget(hr.load("standard"), "smpl")
    clip.poses[:, 1:, 3:] = np.roll(clip.poses[:, 1:, 3:], shift, axis=1)
    assert "mirror" not in " ".join(finding.message for finding in hr.check(clip).findings)


def test_a_walk_in_place_is_no_skating(walk):
    checkup = hr.check(moved(walk, -path_of(walk)))
    assert checkup.findings == ()
    assert checkup.not_checked == {"skate": "the clip stays in place"}


@pytest.mark.parametrize("degrees", [5, -12, 18])
def test_a_pitched_camera(walk, degrees):
    path = path_of(walk)
    left, _, ahead = path[np.linalg.norm(path, axis=1).argmax()]
    up, forward = AXES[walk.rig.up], AXES[walk.rig.forward]
    axis = (ahead * np.cross(up, forward) - left * forward) / np.hypot(left, ahead)
    finding = only_finding(rotated(walk, axis, degrees))
    assert (finding.kind, finding.unit) == ("support", "deg")
    assert finding.size == pytest.approx(abs(degrees), rel=0.2)


@pytest.mark.parametrize("meters", [0.4, -0.4])
def test_drift_in_height(walk, meters):
    found = hr.check(moved(walk, np.outer(np.linspace(0, meters, len(walk)), [0, 1, 0]))).findings
    assert {(f.kind, f.remedy) for f in found} == {("support", "clip.repair() levels it.")}


@pytest.mark.parametrize("meters", [0.4, -0.4])
@pytest.mark.parametrize("seconds", [2.5, 3.3, 5.2])
def test_drift_in_a_short_clip_on_the_spot(seconds, meters):
    rig, frames = hr.load_rig("standard"), round(30 * seconds)
    still = hr.Clip(rig, np.tile(rig.reference, (frames, 1, 1)), 30)
    finding = only_finding(moved(still, np.outer(np.linspace(0, meters, frames), [0, 1, 0])))
    assert (finding.kind, finding.remedy) == ("support", "clip.repair() levels it.")


def test_a_long_arm_in_the_floor_is_no_drift():
    assert "hand is up to" in hr.check(case_clip("pairs/kaya/getting_up.bvh")).verdict


@pytest.mark.parametrize("cm", [20, -20])
def test_a_body_that_hovers_or_sinks_throughout(walk, cm):
    finding = only_finding(moved(walk, np.tile([0, cm / 100, 0], (len(walk), 1))))
    assert (finding.kind, finding.size) == ("support", pytest.approx(20, abs=4))


@pytest.mark.parametrize(("about", "degrees"), [(0, 90), (0, -90), (0, 180), (1, 90)])
def test_a_wrong_up_axis(walk, about, degrees):
    axis = np.eye(3)[AXES[walk.rig.up] == 0][about]
    up = Rotation.from_rotvec(axis * degrees, True).apply(AXES[walk.rig.up].copy())
    name = next(name for name, vector in AXES.items() if vector @ up > 0.9)
    assert only_finding(rotated(walk, axis, degrees)).remedy == f'Load it with up="{name}".'


@pytest.mark.parametrize(("degrees", "up"), [(90, "+z"), (-90, "-z"), (180, "-y")])
@pytest.mark.parametrize("name", ["humanik_cartwheel", "lafan1_fall_getup"])
def test_a_wrong_up_axis_in_a_tumble_shows_by_its_floor(name, degrees, up):
    turned = rotated(corpus_clip(f"bvh/{name}.bvh")[2:], np.eye(3)[0], degrees)
    assert f'Load it with up="{up}".' in [finding.remedy for finding in hr.check(turned).findings]


def test_wxyz_order(walk):
    found = hr.check(copy_of(walk, walk.poses[..., [0, 1, 2, 6, 3, 4, 5]])).findings
    assert ["wxyz" in finding.cause for finding in found] == [True]


def test_a_mirror_image(walk):
    mirrored = quietly(
        hr.from_positions, joint_positions(walk) * [-1, 1, 1], fps=walk.fps, layout="smpl"
    )
    assert "mirrored=True" in only_finding(mirrored).remedy


def test_a_mirror_image_without_arms():
    points = joint_positions(hr.load("standard")) * [-1, 1, 1]
    clip = quietly(hr.from_positions, points, fps=30, layout="smpl")
    arms = [role for role in clip.rig.roles if role.endswith(("arm", "hand"))]
    rig = quietly(clip.rig.with_roles, dict.fromkeys(arms))
    assert "mirrored=True" in hr.check(hr.Clip(rig, clip.poses, 30)).verdict


def in_a_simulators_order(source):
    clip = quietly(hr.retarget, source, "smpl")
    order = [0, 1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12, 15, 13, 16, 18, 20, 22, 14, 17, 19, 21, 23]
    clip.poses[..., 3:] = clip.poses[:, order, 3:]
    return clip


def test_a_simulators_joint_order(walk):
    assert "joint order" in only_finding(in_a_simulators_order(walk)).cause


def test_a_simulators_joint_order_in_a_cartoons_gestures():
    takes = quietly(hr.load_clips, corpus_file("gltf/robotexpressive_clips.glb"))
    verdicts = {take.name: hr.check(in_a_simulators_order(take)).verdict for take in takes}
    assert [name for name in verdicts if "joint order" not in verdicts[name]] == ["Wave"]


def test_knees_that_bend_backward_for_a_while():
    clip = copy_of(hr.load("standard"))
    for side in ("left", "right"):
        knee = clip.rig.index(f"{side}_lower_leg")
        angles = np.interp(np.arange(len(clip)), [50, 65, 85, 100], [0, -110, -110, 0])
        turn = Rotation.from_rotvec(np.outer(angles, [1, 0, 0]), True)
        clip.poses[:, knee, 3:] = (Rotation.from_quat(clip.poses[:, knee, 3:]) * turn).as_quat()
    finding = hr.check(clip).findings[0]
    assert finding.kind == "impossible_pose"
    assert "bends backward" in finding.message
    assert "left_lower_leg" in finding.message
    assert "right_lower_leg" in finding.message
    assert 50 < finding.spans[0][0] <= 65
    assert 85 <= finding.spans[-1][1] < 100


@pytest.mark.parametrize("factor", [0.5, 2])
@pytest.mark.parametrize("name", ["bvh/cmu_01_01_jumps.bvh", "bvh/sfu_two_feet_jump.bvh"])
def test_a_wrong_rate_shows_in_flight(name, factor):
    clip = corpus_clip(name)[1:]
    finding = only_finding(hr.Clip(clip.rig, clip.poses, clip.fps * factor))
    assert (finding.unit, finding.size) == ("g", pytest.approx(factor**2, rel=0.3))


def test_features_whose_first_columns_are_absolute():
    features = quietly(hr.as_features, hr.load("standard"), "humanml3d")[:80]
    features[:, :3] = features[:, :3].cumsum(axis=0)
    assert "absolute" in hr.check(hr.from_features(features, "humanml3d")).findings[0].cause


@pytest.mark.parametrize("sides", [["left"], ["left", "right"]])
def test_a_map_that_is_off_by_one_bone(walk, sides):
    roles, changes = walk.rig.roles, {}
    for side in sides:
        chain = [f"{side}_{part}" for part in ("clavicle", "upper_arm", "lower_arm", "hand")]
        changes |= dict(zip(chain, [None, *map(roles.get, chain)], strict=False))
    rig = quietly(walk.rig.with_roles, changes)
    finding = only_finding(hr.Clip(rig, walk.poses, walk.fps))
    assert "off by one bone" in finding.cause
    assert repr(roles["left_hand"]) in finding.remedy
    source = hr.load("standard")
    found = hr.evaluate(source, quietly(hr.retarget, source, rig)).findings
    assert [each.origin for each in found if each.kind == "wrong_reading"] == ["result"]


@pytest.mark.parametrize(
    ("clip", "kind", "frame"),
    [
        (lambda: corpus_clip("bvh/humanik_cartwheel.bvh"), "support", 130),
        (lambda: case_clip("pairs/aj/male_sitting_pose.bvh"), "collision", 0),
    ],
)
def test_evaluate_finds_what_the_clean_up_would_have_mended(clip, kind, frame):
    source, target = clip(), corpus_rig("gltf/readyplayerme_tpose.glb")
    bare = hr.retarget(source, target, cleanup=hr.Cleanup(supports=False, collisions=False))
    (finding,) = (each for each in hr.evaluate(source, bare).findings if each.kind == kind)
    assert finding.origin == "result"
    assert finding.role.endswith("hand")
    assert any(start <= frame < stop for start, stop in finding.spans)
    assert kind not in [f.kind for f in hr.evaluate(source, hr.retarget(source, target)).findings]


def test_each_cut_has_its_own_origin():
    walk = hr.load("standard")
    source = teleported(walk, 30)
    result = hr.retarget(source, "smpl")
    result = teleported(result, 90, 2)
    found = [each for each in hr.evaluate(source, result).findings if each.kind == "cut"]
    assert [(each.origin, each.frame) for each in found] == [("source", 30), ("result", 90)]


def test_few_sound_clips_have_a_finding(record_property):
    names = corpus_names("bvh/*", "smpl/*", "asf_amc/*.amc", "gltf/*.glb", "gltf/rigify*/*.gltf")
    clips = [clip for name in names for clip in quietly(hr.load_clips, corpus_file(name))]
    share = np.mean([bool(hr.check(clip).findings) for clip in clips])
    record_property("share_with_findings", float(share))
    assert len(clips) > 150
    assert share <= 0.1


@pytest.mark.parametrize(
    "name", ["laying_idle", "laying_mild_cough", "fall_b_loop", "jazz_dancing"]
)
def test_lying_falling_and_dancing_are_ordinary(name):
    assert hr.check(case_clip(f"pairs/aj/{name}.bvh")).findings == ()


def test_a_calibration_pose_is_no_cut_and_shifts_no_frame():
    clip = corpus_clip("bvh/cmu_12_01_walk.bvh")
    assert "calibration pose" in hr.check(clip).verdict
    assert only_finding(teleported(clip, 99)).frame == 99


@pytest.mark.parametrize("frames", [0, 1, 2, 4, 31])
def test_a_short_clip_gets_the_checks_that_apply(backend, frames):
    checkup = hr.check(hr.load("standard")[:frames])
    assert checkup.findings == ()
    assert "level_floor" in checkup.not_checked
    assert ("cuts" in checkup.not_checked) == (frames < 4)
    assert ("joint_ranges" in checkup.not_checked) == (frames == 0)
    assert ("No faults" in checkup.verdict) == (frames > 0)
    assert json.loads(json.dumps(checkup.to_dict(), allow_nan=False))["frames"] == frames


@pytest.mark.parametrize(
    ("parts", "skipped"),
    [(("foot", "toe"), "skate"), (("arm", "hand"), "body_collision")],
)
def test_a_rig_without_feet_or_arms(parts, skipped):
    walk = hr.load("standard_body")
    rig = walk.rig.with_roles({role: None for role in walk.rig.roles if role.endswith(parts)})
    clip = hr.Clip(rig, walk.poses, walk.fps)
    checkup = hr.check(clip)
    assert checkup.findings == ()
    assert skipped.replace("_", " ") in checkup.verdict
    assert skipped in checkup.not_checked
    assert skipped in hr.evaluate(walk, clip).not_checked
    damaged = teleported(clip, 50)
    assert [finding.frame for finding in hr.check(damaged).findings] == [50]


@pytest.mark.parametrize("name", ["booster_t1", "engineai_pm01", "amp_humanoid"])
def test_a_robot_gets_the_checks_of_its_motion(name):
    need_module("mujoco")
    rig = quietly(hr.load_rig, next(case_file(f"robots/{name}").glob("*.xml")))
    clip = quietly(hr.retarget, hr.load("standard"), rig)
    checkup = hr.check(clip)
    assert checkup.findings == ()
    assert "robot" in checkup.not_checked["joint_ranges"]
    (finding,) = hr.check(moved(clip, 0.5 * path_of(clip))).findings
    assert finding.kind == "skate"
    assert "before it goes onto the robot" in finding.remedy


def test_bad_input_is_named(backend):
    clip = copy_of(hr.load("standard"))
    clip.poses[5, 0, 3] = np.nan
    with pytest.raises(hr.PoseError, match=r"\b5\b"):
        hr.check(clip)
    with pytest.raises(hr.RetargetError, match="load"):
        hr.check("walk.bvh")


def test_the_layout_of_the_poses_does_not_matter(backend):
    clip = case_clip("faults/skating.npz")
    spread = np.asfortranarray(clip.poses.astype(np.float64))
    assert hr.check(copy_of(clip, spread)).to_dict() == hr.check(clip).to_dict()


def test_the_views_show_the_findings_as_text():
    walk = hr.load("standard")
    checkup = hr.check(teleported(walk, 30))
    assert "at frame 30" in str(checkup)
    assert "1 finding" in repr(checkup)
    assert "clip[:30]" in checkup._repr_html_()
    assert checkup.to_dict()["figures"]["cuts"] == 1


def test_inspect_prints_the_findings(tmp_path, capsys):
    teleported(hr.load("standard"), 30).save(path := tmp_path / "cut.npz")
    assert main(["inspect", str(path)]) == 0
    assert "Findings    The body jumps by 100 cm at frame 30." in capsys.readouterr().out
    assert main(["inspect", str(path), "--json"]) == 0
    assert [each["frame"] for each in json.loads(capsys.readouterr().out)["findings"]] == [30]
