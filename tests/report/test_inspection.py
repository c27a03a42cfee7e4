import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from humanoid_retarget.report.inspection import calibration_frames, inspect
from humanoid_retarget.skeleton.roles import SIDES
from support.corpus import corpus_clip, corpus_file, corpus_names
from support.stance import IDENTITY, bone_aligned, detected

# Seen in drawings of each file's first frames: the least and the most that is a T-pose.
CALIBRATED = {
    "accad_pick_up_box.bvh": (1, 1),
    "arena_louise.bvh": (300, 600),
    "cmu_01_01_jumps.bvh": (1, 1),
    "cmu_01_01_jumps.fbx": (1, 1),
    "cmu_12_01_walk.bvh": (1, 1),
    "cmudaz_11_01_kick.bvh": (3, 7),
    "cmudaz_60_10_salsa.bvh": (3, 7),
    "fair_zombie.bvh": (16, 45),
    "lafan1_fall_getup.bvh": (90, 150),
    "mocopi_jump.bvh": (1, 1),
    "sfu_two_feet_jump.bvh": (1, 1),
}
WXYZ = [0, 1, 2, 6, 3, 4, 5]


@pytest.fixture(scope="module")
def walk():
    return hr.load("standard")


def joined(clip, *parts, fps=None):
    return hr.Clip(clip.rig, np.concatenate(parts, dtype=np.float32), fps or clip.fps)


def held(pose, frames):
    return np.tile(pose, (frames, 1, 1))


def blend(first, second, frames):
    share = np.linspace(0, 1, frames, endpoint=False)[:, None, None]
    return first * (1 - share) + second * share


def flags_of(clip):
    return {flag["kind"]: flag for flag in inspect("clip", clip.rig, [clip])["flags"]}


def run(capsys, *words):
    status = main(["inspect", *map(str, words)])
    return status, *capsys.readouterr()


@pytest.mark.parametrize("count", [1, 2, 70])
def test_t_pose_frames_spliced_in_front(walk, count):
    clip = joined(walk, held(walk.rig.rest, count), walk.poses)
    assert calibration_frames(clip) == count
    assert flags_of(clip)["calibration"]["frames"] == count


def test_a_spliced_frame_that_a_filter_has_smeared(walk):
    smooth = walk.resample(120).poses
    assert (
        calibration_frames(joined(walk, blend(walk.rig.rest, smooth[0], 3), smooth, fps=120)) == 3
    )


def test_the_zero_pose_of_a_bone_aligned_rig_in_front(walk):
    clip = detected(*bone_aligned(walk))
    assert calibration_frames(joined(clip, clip.rig.rest[None], clip.poses)) == 1


def test_a_t_pose_that_the_actor_holds_and_then_leaves(walk):
    lowering = blend(walk.rig.rest, walk.poses[0], 30)
    assert (
        30 <= calibration_frames(joined(walk, held(walk.rig.rest, 30), lowering, walk.poses)) < 50
    )


def loosened(clip, droop, elbow):
    """The LAFAN1 actor's T-pose, with the arms lowered and bent by so many more degrees."""
    rig, poses = clip.rig, clip.poses[45:400].copy()
    across = np.subtract(*(rig.world(poses[0])[rig.index(f"{s}_upper_leg"), :3] for s in SIDES))
    ahead = np.cross(across / np.linalg.norm(across), [0, 1, 0])
    fading = np.interp(np.arange(len(poses)), [58, 70], [1, 0])[:, None]
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        for part, turn in (("upper_arm", droop * ahead), ("lower_arm", [0, elbow, 0])):
            bone = rig.index(f"{side}_{part}")
            own = Rotation.from_quat(rig.world(poses)[:, bone, 3:]).inv()
            extra = Rotation.from_rotvec(own.apply(sign * fading * turn), degrees=True)
            poses[:, bone, 3:] = (Rotation.from_quat(poses[:, bone, 3:]) * extra).as_quat()
    return hr.Clip(rig, poses, clip.fps)


@pytest.mark.parametrize(("droop", "elbow"), [(0, 0), (25, 0), (0, 25), (20, 20)])
def test_two_seconds_of_a_loosely_held_t_pose(droop, elbow):
    clip = loosened(corpus_clip("bvh/lafan1_fall_getup.bvh"), droop, elbow)
    assert 57 <= flags_of(clip)["calibration"]["frames"] <= 66


def test_walking_with_the_arms_loosely_out_is_no_calibration(walk):
    poses = walk.poses.copy()
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        lowered = Rotation.from_euler("z", 35 * sign, degrees=True)
        poses[:120, walk.rig.index(f"{side}_upper_arm"), 3:] = lowered.as_quat()
    legs = [walk.rig.index(role) for role in walk.rig.roles if "leg" in role]
    poses[:120, legs] = (poses[:120, legs] + walk.rig.rest[legs]) / 2  # short steps
    assert calibration_frames(joined(walk, poses)) == 0


def test_what_is_no_calibration(walk):
    rest, stride = walk.rig.rest, walk.poses[20]
    clips = {
        "walking": [walk.poses],
        "a T-pose throughout": [held(rest, 90)],
        "a pause in mid-stride": [held(stride, 30), walk.poses[20:]],
        "a cut in mid-stride": [stride[None], walk.poses[35:]],
        "arms that swing through a T-pose": [blend(rest, stride, 10), walk.poses[20:]],
        "one frame": [rest[None]],
        "no frames": [walk.poses[:0]],
        "not finite": [held(rest * np.nan, 1), walk.poses],
    }
    counts = {name: calibration_frames(joined(walk, *parts)) for name, parts in clips.items()}
    assert counts == dict.fromkeys(clips, 0)


def test_fingers_that_never_move_are_flagged_by_side(walk):
    poses = walk.poses.copy()
    poses[:, [walk.rig.index(role) for role in walk.rig.roles if role in hr.ROLES[24:]], 3:] = (
        IDENTITY
    )
    assert flags_of(joined(walk, poses))["still_fingers"]["sides"] == ["left", "right"]
    poses[-1, walk.rig.index("right_ring_distal"), 3:] = Rotation.from_euler("z", 0.1).as_quat()
    assert flags_of(joined(walk, poses))["still_fingers"]["sides"] == ["left"]
    assert not flags_of(hr.load("standard_body"))
    assert not flags_of(joined(walk, held(walk.poses[5], 9)))


@pytest.mark.parametrize("aligned", [False, True])
def test_wxyz_order_is_flagged(aligned):
    clip = hr.load("standard_body")
    clip = detected(*bone_aligned(clip)) if aligned else clip
    assert list(flags_of(joined(clip, clip.poses[..., WXYZ]))) == ["wxyz"]


@pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")
def test_wxyz_order_in_the_rest_too():
    clip = hr.load("standard_body")
    rig = hr.Rig(clip.rig.names, clip.rig.parents, clip.rig.rest[:, WXYZ], roles=clip.rig.roles)
    assert list(flags_of(hr.Clip(rig, clip.poses[..., WXYZ], 30))) == ["wxyz"]


@pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")
@pytest.mark.parametrize("flip", [[-1, 1, 1, 1, -1, -1, 1], [1, 1, -1, -1, -1, 1, 1]], ids="xz")
def test_a_negated_axis_is_flagged_as_mirrored(flip):
    clip = hr.load("standard_body")
    rig = hr.Rig(clip.rig.names, clip.rig.parents, clip.rig.rest * flip, roles=clip.rig.roles)
    flags = flags_of(hr.Clip(rig, clip.poses * flip, 30))
    assert flags["mirrored"]["parts"] == ["knees", "feet"]
    assert [flag["kind"] for flag in inspect("rig", rig, [])["flags"]] == ["mirrored"]


def test_rotations_of_the_other_handedness_are_flagged_but_a_proper_mirror_is_not():
    clip = hr.load("standard_body")
    assert "mirrored" in flags_of(joined(clip, clip.poses * [1, 1, 1, -1, -1, 1, 1]))
    assert not flags_of(clip.mirror())


@pytest.mark.parametrize(
    "name",
    corpus_names("bvh/*", "*/*.glb", "gltf/*/*.gltf", "fbx/[bcp]*", "vrm/*", "smpl/*", "asf_amc/*"),
)
def test_the_corpus_raises_no_false_alarm(name, capsys):
    status, out, _ = run(capsys, corpus_file(name), "--json")
    facts = json.loads(out)
    flags = {flag["kind"]: flag for flag in facts["flags"]}
    least, most = CALIBRATED.get(name.rpartition("/")[2], (0, 0))
    assert (status, facts["humanoid"]) == (0, "nonhuman" not in name)
    assert least <= flags.get("calibration", {"frames": 0})["frames"] <= most
    assert not {"mirrored", "wxyz"} & set(flags)


def test_the_command_in_words(walk, tmp_path, capsys):
    joined(walk, walk.rig.rest[None], walk.poses).save(tmp_path / "walk.bvh")
    status, out, err = run(capsys, tmp_path / "walk.bvh")
    words = " ".join(out.split())
    assert (status, err) == (0, "")
    for expected in (
        "up is +y, from the motion; forward is +z",
        "the standard unit that fits a person",
        "Reference the rest pose",
        f"{len(walk) + 1} frames at {walk.fps:g} fps",
        "The first frame is a calibration pose. Drop it with convert --trim-calibration.",
        f"left_foot {walk.rig.roles['left_foot']}",
    ):
        assert expected in words


def test_the_json_is_a_whole_map_file(walk, tmp_path, capsys):
    walk.save(path := tmp_path / "walk.bvh")
    _, out, _ = run(capsys, path, "--json", "--role", "left_toe=", "--role", "right_toe=")
    (tmp_path / "map.json").write_text(out)
    facts = json.loads(out)
    assert facts["decided_by"]["roles"] == "user"
    assert walk.rig.roles["left_toe"] in facts["unmapped"]
    wanted = walk.rig.with_roles({"left_toe": None, "right_toe": None}).roles
    assert hr.load(path, roles=tmp_path / "map.json").rig.roles == wanted


def test_takes_are_listed_and_one_can_be_picked(walk, tmp_path, capsys):
    takes = [hr.Clip(walk.rig, walk.poses[:n], 30, name=name) for n, name in ((9, "a"), (20, "b"))]
    hr.save_clips(takes, path := tmp_path / "takes.glb")
    listed = json.loads(run(capsys, path, "--json")[1])["takes"]
    assert [(take["name"], take["frames"]) for take in listed] == [("a", 9), ("b", 20)]
    assert json.loads(run(capsys, path, "--json", "--clip", "b")[1])["takes"] == listed[1:]


def test_a_rig_without_motion(capsys):
    status, out, _ = run(capsys, "smpl")
    assert status == 0
    assert "holds only a rig" in out


def test_a_prop_is_described_and_said_to_be_no_humanoid(tmp_path, capsys):
    rig = hr.Rig(["box", "lid"], [-1, 0], [[0, 0, 0, *IDENTITY], [0, 1, 0, *IDENTITY]])
    hr.Clip(rig, held(rig.rest, 3), 24).save(path := tmp_path / "box.bvh")
    status, out, _ = run(capsys, path)
    assert status == 0
    assert "no bone has the role hips" in " ".join(out.split())
    assert json.loads(run(capsys, path, "--json")[1])["unmapped"] == ["box", "lid"]


def test_a_missing_file_is_one_line(tmp_path, capsys):
    status, out, err = run(capsys, tmp_path / "absent.bvh")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "absent.bvh" in err
