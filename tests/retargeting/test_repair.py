"""Clip.repair, judged against the unspoiled truth."""

import functools
import json

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from humanoid_retarget.retargeting.repair.filters import smooth_rows
from support import damage
from support.corpus import case_clip, case_file, case_rig, corpus_clip, corpus_file, need_module

OFF = dict.fromkeys(("glitches", "jitter", "level", "skate"), False)
WALKS = ["walk", "bvh/bandai_walk.bvh", "smpl/smpl_asap_walk.npz", "bvh/lafan1_fall_getup.bvh"]
JUMPS = ["bvh/cmu_01_01_jumps.bvh", "bvh/sfu_two_feet_jump.bvh"]
OTHERS = ["bvh/humanik_cartwheel.bvh", "bvh/mocopi_jump.bvh", "bvh/accad_pick_up_box.bvh"]
UNEVEN = ["bvh/cmu_12_01_walk.bvh", "bvh/pymo_figure8_walk.bvh", "bvh/fair_zombie.bvh"]
# The first sinks by that much itself. Planting the second's feet moves its hips.
DRIFT_SHORTFALLS = {"bvh/cmu_12_01_walk.bvh": 0.037, "bvh/fair_zombie.bvh": 0.033}
CLIPS = WALKS + JUMPS + OTHERS + UNEVEN


@functools.cache
def truth_of(name):
    if name == "walk":
        return hr.retarget(hr.load("standard"), "smpl")[:120]
    clip = corpus_clip(name)
    return clip[1 : round(30 * clip.fps)]  # without a calibration frame


@pytest.fixture
def walk():
    return damage.moved(truth_of("walk"), np.zeros((1, 3)))


@pytest.mark.parametrize("name", [*CLIPS, "bvh/arena_louise.bvh", "bvh/cmudaz_60_10_salsa.bvh"])
def test_a_sound_clip_stays_and_keeps_its_jumps(name):
    truth = truth_of(name)
    mended = truth.repair()
    assert damage.distance(mended, truth).mean() < 0.007
    start = 400 * ("salsa" in name)  # until then, the tracker's noise makes the highest peak
    peaks = [damage.hips(clip)[start:, 1].max() for clip in (mended, truth)]
    assert abs(peaks[0] - peaks[1]) < 0.01
    assert damage.knee_jerk(mended) < 1.3 * damage.knee_jerk(truth)


@pytest.mark.parametrize("name", ["fbx/pab_run.fbx", "gltf/kaykit_mage.glb"])
def test_keyed_runs_and_sitting_and_lying_down_stay(name):
    clips = [clip for clip in hr.load_clips(corpus_file(name)) if len(clip) > 5]
    moved = [clip.name for clip in clips if damage.distance(clip.repair(), clip).mean() > 0.02]
    assert moved in ([], ["Death_B"])  # its feet do slide, all one way
    loops = [clip.repair() for clip in clips if clip.looping]
    assert all(loop.looping and loop.info["repair"]["bridged"] == [] for loop in loops)


@pytest.mark.parametrize("name", ["braced_hang_hop_up", "getting_up"])
@pytest.mark.parametrize("character", ["aj", "kaya", "sportygranny"])
def test_a_climb_and_getting_up_stay(character, name):
    clip = case_clip(f"pairs/{character}/{name}.bvh")
    assert damage.distance(clip.repair(), clip).mean() < 0.02


def test_a_hopping_dance_keeps_its_path():
    dance = truth_of("bvh/rokoko_dance.bvh")
    assert damage.distance(dance.repair(level=False), dance).mean() < 0.01
    assert damage.distance(dance.repair(), dance).mean() < 0.1  # its floor is out of level


@pytest.mark.parametrize("root_motion", ["in_place", "treadmill"])
@pytest.mark.parametrize("name", [*JUMPS, *OTHERS, "bvh/neuron_freya.bvh"])
def test_a_capture_in_place_gains_no_path(name, root_motion):
    clip = hr.retarget(truth_of(name), "smpl", root_motion=root_motion)
    assert (
        np.abs(damage.hips(clip.repair(**OFF | {"skate": True})) - damage.hips(clip))[:, ::2].max()
        < 0.01
    )


def test_a_burst_of_glitches_does_not_part_the_floor():
    truth = truth_of("bvh/cmudaz_60_10_salsa.bvh")
    assert damage.climb(damage.drifting(truth, 0.4).repair(), truth.repair()) < 0.03


@pytest.mark.parametrize("factor", [1.2, 0.75, 1.5])
@pytest.mark.parametrize("name", WALKS + JUMPS + UNEVEN)
def test_wrong_travel_is_mended(name, factor):
    truth = truth_of(name)
    spoiled = damage.with_travel(truth, factor)
    mended = spoiled.repair()
    assert damage.skate(mended, truth) < 0.01 < damage.skate(spoiled, truth) / 5
    assert damage.path_length(mended) / damage.path_length(truth) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("name", OTHERS)
def test_feet_are_planted_where_there_is_little_travel(name):
    truth = truth_of(name)
    assert damage.skate(damage.with_travel(truth, 1.2).repair(), truth) < 0.01


@pytest.mark.parametrize("height", [0.4, -0.25])
@pytest.mark.parametrize("name", CLIPS)
def test_a_drift_in_height_is_removed(name, height):
    truth = truth_of(name)
    left = damage.climb(damage.drifting(truth, height).repair(), truth)
    assert left < DRIFT_SHORTFALLS.get(name, 0.03)


@pytest.mark.parametrize("name", ["baseball_pitching", "running"])
def test_a_body_that_leans_into_its_drift_is_not_tilted(name):
    truth = case_clip(f"pairs/aj/{name}.bvh")
    mended = damage.drifting(truth, -0.4).repair()
    assert "tilt_deg" not in mended.info["repair"]
    assert damage.climb(mended, truth) < 0.02


def test_a_wandering_height_is_removed():
    truth = hr.load("standard")
    wander = 0.2 * np.sin(np.arange(len(truth)) / 40)[:, None] * [0, 1, 0]
    assert damage.climb(damage.moved(truth, wander).repair(), truth) < 0.03


@pytest.mark.parametrize("degrees", [12, -20])
@pytest.mark.parametrize("name", CLIPS)
def test_a_pitched_camera_is_levelled(name, degrees):
    truth = truth_of(name)
    mended = damage.pitched(truth, degrees).repair()
    if ("cartwheel" in name, degrees) == (True, -20):  # too seldom upright to confirm the slope
        assert damage.climb(mended, truth) < 0.21
        return
    assert damage.climb(mended, truth) < 0.05
    assert mended.info["repair"]["tilt_deg"] == pytest.approx(abs(degrees), abs=1.5)


def test_a_pitched_clip_that_stands_only_in_its_first_frame():
    clip = damage.pitched(hr.load("standard")[:5], 12)
    thighs = [clip.rig.index(f"{side}_upper_leg") for side in ("left", "right")]
    clip.poses[1:, thighs, 3:] = [-0.707, 0, 0, 0.707]
    mended = hr.Clip(clip.rig, clip.poses, 4).repair(glitches=False)
    assert mended.info["repair"]["tilt_deg"] == pytest.approx(12, abs=3)


def test_a_jump_onto_a_box_is_no_drift():
    truth = truth_of(JUMPS[1])
    feet = damage.joints(truth, *damage.FEET)[..., 1].min(axis=1)
    flies = feet > np.median(feet) + 0.08
    first_flight = flies & (np.cumsum(np.diff(flies, prepend=False) & flies) == 1)
    onto = damage.moved(truth, np.cumsum(first_flight / first_flight.sum())[:, None] * [0, 0.35, 0])
    assert damage.climb(onto.repair(), onto) < 0.02


@pytest.mark.parametrize("name", CLIPS)
def test_a_missing_path_is_rebuilt(name):
    truth = truth_of(name)
    mended = damage.without_translation(truth).repair()
    error = abs(damage.path_length(mended) / damage.path_length(truth) - 1)
    assert error < 0.15


@pytest.mark.parametrize("name", CLIPS)
def test_noise_is_smoothed(name):
    truth, noisy = (damage.as_estimated(truth_of(name), noise) for noise in (0, 0.01))
    mended = noisy.repair()
    assert damage.knee_jerk(mended) < 1.5 * damage.knee_jerk(truth) < damage.knee_jerk(noisy)
    assert damage.limb_degrees(mended, truth).mean() < 2.5
    assert mended.info["repair"]["cuts"] == []


def test_noise_on_a_body_that_hardly_moves_is_smoothed():
    idle = case_clip("pairs/aj/laying_idle.bvh")
    truth, noisy = (damage.as_estimated(idle, noise) for noise in (0, 0.01))
    assert damage.knee_jerk(noisy.repair()) < 1.5 * damage.knee_jerk(truth)


@pytest.mark.parametrize("name", WALKS)
def test_a_burst_of_noise_is_smoothed_and_the_rest_stays(name):
    truth, noisy = (damage.as_estimated(truth_of(name), noise) for noise in (0, 0.01))
    poses = truth.poses.copy()
    poses[40:85] = noisy.poses[40:85]
    mended = hr.Clip(truth.rig, poses, truth.fps).repair(level=False, skate=False)
    jerks = [damage.knee_jerk(clip[40:85]) for clip in (mended, truth, noisy)]
    assert jerks[0] < jerks[1] + 0.2 * jerks[2]
    assert damage.distance(mended, truth)[105:].max() < 1e-4


@pytest.mark.parametrize(
    "name", ["gvhmr_hmr4d_results.pt", "kinect_openni.bvh", "video2bvh_h36m17.npy"]
)
def test_an_estimators_jitter_is_gone_after_it(name):
    clip = case_clip(f"estimators/{name}")
    assert "repair()" in str(hr.check(clip))
    assert "repair()" not in str(hr.check(clip.repair()))


def test_every_fault_at_once(backend):
    truth = damage.as_estimated(hr.load("standard"))
    spoiled = damage.swapped(damage.as_estimated(hr.load("standard"), 0.01), [100])
    mended = damage.drifting(damage.pitched(damage.with_travel(spoiled, 1.2), 12), 0.2).repair()
    assert mended.info["repair"]["bridged"] == [100]
    assert damage.skate(mended, truth) < 0.01
    assert damage.climb(mended, truth) < 0.05
    assert damage.limb_degrees(mended, truth).mean() < 3


@pytest.mark.parametrize("frames", [[60], [0], [119], [43, 44], [25, 27, 95]])
def test_swapped_frames_are_bridged(walk, frames):
    spoiled = damage.swapped(walk, frames)
    mended = spoiled.repair()
    assert mended.info["repair"] == {"bridged": frames, "cuts": []}
    limit = 0.15 if {0, 119} & {*frames} else 0.05  # an end can only repeat its neighbour
    assert damage.distance(mended, walk).max() < limit < damage.distance(spoiled, walk).max() / 2


@pytest.mark.parametrize("noise", [0, 0.01])
def test_nothing_blends_across_a_cut(walk, noise):
    walk = damage.as_estimated(walk, noise)
    jump = (np.arange(len(walk)) >= 70)[:, None] * [2.0, 0, 0]
    spoiled = damage.moved(walk, jump)
    mended = spoiled.repair()
    assert (mended.info["repair"]["cuts"], mended.info["repair"]["bridged"]) == ([70], [])
    shots = (
        hr.Clip(walk.rig, part, walk.fps, looping=False) for part in np.split(spoiled.poses, [70])
    )
    apart = np.concatenate([shot.repair().poses for shot in shots])
    assert damage.distance(mended, hr.Clip(walk.rig, apart, walk.fps)).max() < 1e-4


def test_the_spoiled_files():
    truth = case_clip("faults/sound.npz")
    assert damage.skate(case_clip("faults/skating.npz").repair(), truth) < 0.002
    assert damage.climb(case_clip("faults/pitched_camera.npz").repair(), truth) < 0.015
    rebuilt = case_clip("faults/no_translation.npz").repair()
    assert damage.distance(rebuilt, truth).mean() < 0.05
    assert case_clip("faults/teleport.npz").repair().info["repair"]["cuts"] == [70]
    truth = case_clip("faults/sound_joints.npy")
    smoothed = case_clip("faults/noisy_joints.npy").repair()
    assert damage.knee_jerk(smoothed) < 1.5 * damage.knee_jerk(truth)
    assert damage.limb_degrees(smoothed, truth).mean() < 3
    bridged = case_clip("faults/one_swapped_frame_joints.npy").repair()
    assert bridged.info["repair"]["bridged"] == [60]
    assert damage.distance(bridged, truth.repair()).max() < 0.03


@pytest.mark.parametrize(
    "name",
    ["skating.npz", "noisy_joints.npy", "one_swapped_frame_joints.npy", "pitched_camera.npz"],
)
def test_what_check_offers_repair_for_is_gone_after_it(name):
    clip = case_clip(f"faults/{name}")
    assert "repair" in str(hr.check(clip))
    assert hr.check(clip.repair()).findings == ()


@pytest.mark.parametrize("root_motion", ["in_place", "treadmill"])
def test_a_walk_in_place_stays_in_place(root_motion):
    clip = hr.retarget(hr.load("standard"), "smpl", root_motion=root_motion)
    assert damage.distance(clip.repair(), clip).mean() < 0.005


def test_a_loop_stays_closed():
    stride = hr.load("standard").resample(40)[:47]  # two steps take 1.15 s
    loop = damage.with_travel(stride, 1.3)
    loop.looping = True
    mended = loop.repair()
    assert mended.looping
    assert np.abs(mended.poses[0, 1:] - mended.poses[-1, 1:]).max() < 1e-4
    assert damage.distance(mended, stride).mean() < 0.03


def test_labels_tell_the_bearing_foot(walk):
    labels = truth_of("walk").contacts
    spoiled = damage.without_translation(walk)
    wrong = hr.Clip(walk.rig, spoiled.poses, walk.fps, contacts=~labels)
    right = hr.Clip(walk.rig, spoiled.poses, walk.fps, contacts=labels)
    assert damage.skate(right.repair(), walk) < damage.skate(wrong.repair(), walk)
    assert (right.repair().contacts == labels).all()


@pytest.mark.parametrize(
    ("switch", "key"), [("jitter", "noise_meters"), ("level", "tilt_deg"), ("skate", "path_meters")]
)
def test_each_switch_works_alone(walk, switch, key):
    spoiled = damage.pitched(damage.with_travel(damage.as_estimated(walk, 0.01), 1.4), 6)
    assert {*spoiled.repair(**OFF | {switch: True}).info["repair"]} == {"bridged", "cuts", key}


def test_with_all_off_it_is_a_copy(walk):
    spoiled = damage.swapped(walk, [60])
    assert damage.distance(spoiled.repair(**OFF), spoiled).max() < 1e-5
    assert damage.distance(spoiled.repair(glitches=False), spoiled).max() < 0.04


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_clip_is_left_alone_and_its_facts_are_kept(walk, dtype):
    poses = np.asfortranarray(damage.with_travel(walk, 1.2).poses.astype(dtype))
    poses[::2, :, 3:] *= -3
    poses.flags.writeable = False
    mended = hr.Clip(walk.rig, poses, walk.fps, name="walk").repair()
    assert (mended.name, mended.fps, mended.poses.dtype) == ("walk", walk.fps, dtype)
    assert damage.distance(mended, walk).mean() < 0.03
    assert json.loads(json.dumps(mended.info)) == mended.info


@pytest.mark.parametrize("fps", [0.01, 5, 30, 1e4])
@pytest.mark.parametrize("frames", [0, 1, 2, 3, 4, 5, 13, 120])
def test_any_length_and_rate(walk, frames, fps):
    for clip in (walk, damage.without_translation(walk)):
        mended = hr.Clip(walk.rig, clip.poses[:frames], fps).repair()
        assert len(mended) == frames
        assert np.isfinite(mended.poses).all()
        assert frames > 2 or np.allclose(mended.poses, clip.poses[:frames], atol=1e-6)


@pytest.mark.parametrize("parts", [("toe",), ("toe", "foot"), ("toe", "foot", "hand", "lower_arm")])
def test_a_rig_without_feet(walk, parts):
    rig = walk.rig.with_roles({role: None for role in walk.rig.roles if role.endswith(parts)})
    spoiled = damage.drifting(damage.swapped(walk, [60]), 0.4)
    mended = hr.Clip(rig, spoiled.poses, walk.fps).repair()
    assert mended.info["repair"]["bridged"] == [60]
    assert damage.climb(mended, walk) < 0.05


@pytest.mark.parametrize("value", [np.nan, np.inf, 0, 1e30])
def test_lost_frames_are_bridged_or_named(walk, value):
    spoiled = hr.Clip(walk.rig, walk.poses.copy(), walk.fps)
    spoiled.poses[50:53, 7] = value
    assert spoiled.repair().info["repair"]["bridged"] == [50, 51, 52]
    assert damage.distance(spoiled.repair(), walk).max() < 0.05
    with pytest.raises(hr.PoseError, match=r"Frames? 50"):
        spoiled.repair(glitches=False)
    spoiled.poses[50:90] = value
    with pytest.raises(hr.PoseError, match=r"Frames 50 to 89.*clip\[:50\] and clip\[90:\]"):
        spoiled.repair()


def test_a_switch_must_be_a_bool(walk):
    with pytest.raises(hr.RetargetError, match="skate must be True or False, not 'no'"):
        walk.repair(skate="no")


@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_smoother_solves_its_least_squares_problem(order, backend):
    random = np.random.default_rng(order)
    rows, weights = random.normal(size=(40, 11)).astype("f4"), random.uniform(0.1, 1, 40)
    rows[:, 3] = 0.7
    differences = np.diff(np.eye(40), order, axis=0) / (2 * np.sin(np.pi * 0.1)) ** order
    system = np.diag(weights) + differences.T @ differences
    expected = np.linalg.solve(system, weights[:, None] * rows)
    smooth_rows(rows, 0.1, order, weights.astype("f4"))
    assert np.abs(rows - expected).max() < 1e-5
    assert (rows[:, 3] == np.float32(0.7)).all()


def test_the_flag_and_datasets(walk, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    damage.with_travel(walk, 1.2).save(source / "walk.npz")
    command = ["convert", str(source / "walk.npz"), "--to", "smpl", "--repair", "-o"]
    assert main([*command, str(tmp_path / "one.npz")]) == 0
    assert damage.skate(hr.load(tmp_path / "one.npz"), walk) < 0.01
    convert = functools.partial(hr.convert_dataset, source, "smpl", output, jobs=1, progress=False)
    convert()
    assert '"repair"' not in (output / "manifest.jsonl").read_text()
    assert damage.skate(hr.load(output / "walk.npz"), walk) > 0.1
    assert main([*command, str(output), "-j", "1"]) == 0
    assert damage.skate(hr.load(output / "walk.npz"), walk) < 0.01
    written = (output / "walk.npz").stat().st_mtime_ns
    convert(repair=True)
    assert (output / "walk.npz").stat().st_mtime_ns == written


def test_a_robot_is_refused_with_a_remedy_that_works(walk):
    need_module("mujoco")
    robot = hr.retarget(walk, case_rig("robots/unitree_g1/g1_mocap_29dof.xml"))
    with pytest.raises(hr.RetargetError, match="before it goes onto the robot"):
        robot.repair()
    assert hr.retarget(hr.retarget(robot, "standard").repair(), robot.rig).rig == robot.rig


@pytest.mark.parametrize("word", ["nan", "-nan(ind)", "NaN", "inf", "-1.#IND00"])
def test_bvh_rows_of_nan_are_bridged_on_request(walk, tmp_path, word):
    walk.save(path := tmp_path / "walk.bvh")
    sound, lines = hr.load(path), path.read_text().splitlines()

    def spoil(frames):
        for at in (frame - len(walk) for frame in frames):
            lines[at] = " ".join([*lines[at].split()[:4], word, *lines[at].split()[5:]])
        path.write_text("\n".join(lines))

    spoil([40, 41, 90])
    with pytest.raises(hr.FormatError, match=r"not a finite number.*bridge_gaps=True"):
        hr.load(path)
    with pytest.warns(hr.RetargetWarning, match="3 of 120 rows hold nan, from frame 40"):
        assert damage.distance(hr.load(path, bridge_gaps=True), sound).max() < 0.03
    spoil(range(60, 80))
    with pytest.raises(hr.FormatError, match="from frame 60 on, too many rows"):
        hr.load(path, bridge_gaps=True)


def test_a_real_file_with_rows_of_nan():
    with pytest.warns(hr.RetargetWarning) as caught:
        clip = hr.load(case_file("estimators/mdm2bvh_results.bvh"), bridge_gaps=True)
    assert any("17 of 120 rows" in str(warning.message) for warning in caught)
    assert np.isfinite(hr.retarget(clip, "smpl").poses).all()
