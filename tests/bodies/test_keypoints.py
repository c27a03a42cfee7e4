import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from support.corpus import case_file, corpus_clip

pytestmark = pytest.mark.filterwarnings("error::humanoid_retarget.RetargetWarning")

WALK = hr.retarget(hr.load("standard"), "smpl")
JOINTS = WALK.world()[:, :22, :3]
# In the words of each layout's own documentation, shortened.
ORDERS = {
    "coco": "nose Leye Reye Lear Rear Lsho Rsho Lelb Relb Lwri Rwri Lhip Rhip Lkne Rkne Lank Rank",
    "h36m": "pelvis Rhip Rkne Rank Lhip Lkne Lank spine neck nose top Lsho Lelb Lwri "
    "Rsho Relb Rwri",
    "openpose": "nose neck Rsho Relb Rwri Lsho Lelb Lwri pelvis Rhip Rkne Rank Lhip Lkne Lank Reye "
    "Leye Rear Lear Ltoe Ltoe Lank Rtoe Rtoe Rank",
    "openpose 18": "nose neck Rsho Relb Rwri Lsho Lelb Lwri Rhip Rkne Rank Lhip Lkne Lank Reye "
    "Leye Rear Lear",
    "mediapipe": "nose Leye Leye Leye Reye Reye Reye Lear Rear nose nose Lsho Rsho Lelb Relb Lwri "
    "Rwri Lpinky Rpinky Lindex Rindex Lwri Rwri Lhip Rhip Lkne Rkne Lank Rank Lank Rank Ltoe Rtoe",
    "kit": "pelvis waist spine neck head Lsho Lelb Lwri Rsho Relb Rwri Lhip Lkne Lank Ltoe Ltoe "
    "Rhip Rkne Rank Rtoe Rtoe",
}
SIDED = {
    "sho": "upper_arm",
    "elb": "lower_arm",
    "wri": "hand",
    "hip": "upper_leg",
    "kne": "lower_leg",
    "ank": "foot",
    "toe": "toe",
    "index": "index_proximal",
    "pinky": "pinky_proximal",
}
CENTRAL = {"pelvis": "hips", "waist": "spine0", "spine": "spine1", "neck": "neck", "head": "head"}
ON_THE_HEAD = {
    "nose": (0, 0.02, 0.11),
    "top": (0, 0.16, 0),
    "Leye": (0.03, 0.06, 0.09),
    "Reye": (-0.03, 0.06, 0.09),
    "Lear": (0.07, 0.04, 0),
    "Rear": (-0.07, 0.04, 0),
}
LIMBS = [
    (f"{side}_{start}", f"{side}_{end}")
    for side in ("left", "right")
    for limb in (("upper_arm", "lower_arm", "hand"), ("upper_leg", "lower_leg", "foot"))
    for start, end in (limb[:2], limb[1:])
]


def keypoints(clip, order):
    """From a clip on smplh, whose rest has no rotations."""
    world, columns = clip.world().astype(float), []
    head = world[:, clip.rig.index("head")]
    for word in ORDERS[order].split():
        if word in ON_THE_HEAD:
            columns.append(head[:, :3] + Rotation.from_quat(head[:, 3:]).apply(ON_THE_HEAD[word]))
        else:
            side = "left" if word[0] == "L" else "right"
            role = CENTRAL.get(word) or f"{side}_{SIDED[word[1:]]}"
            columns.append(world[:, clip.rig.index(role), :3])
    return np.stack(columns, axis=1)


def directions(clip):
    world, index = clip.world()[..., :3].astype(float), clip.rig.index
    lines = np.stack([world[:, index(end)] - world[:, index(start)] for start, end in LIMBS])
    return lines / np.linalg.norm(lines, axis=-1, keepdims=True)


def degrees_apart(first, second):
    return np.degrees(np.linalg.norm(directions(first) - directions(second), axis=-1)).max()


def head_error(clip, truth):
    ours, theirs = (
        Rotation.from_quat(c.world()[:, c.rig.index("head"), 3:]) for c in (clip, truth)
    )
    return np.degrees((ours.inv() * theirs).magnitude())


@pytest.fixture(scope="module")
def dance():
    return hr.retarget(corpus_clip("bvh/rokoko_dance.bvh")[:400], "smplh", cleanup=False)


@pytest.mark.parametrize("order", ORDERS)
def test_a_layout_keeps_the_limbs_of_a_real_clip_and_is_recognised(dance, order, tmp_path):
    points = keypoints(dance, order)
    clip = hr.from_positions(points, layout=order.split()[0], fps=dance.fps)
    assert degrees_apart(clip, dance) < 0.01
    assert degrees_apart(hr.retarget(clip, "smplh", cleanup=False), dance) < 1
    np.save(tmp_path / "points.npy", points)
    assert np.array_equal(hr.load(tmp_path / "points.npy", fps=dance.fps).poses, clip.poses)


@pytest.mark.parametrize(
    ("order", "degrees"), [("coco", 1), ("openpose", 1), ("mediapipe", 1), ("h36m", 14)]
)
def test_the_head_follows_the_face(order, degrees):
    clip = hr.retarget(hr.load("standard"), "smplh")
    turns = np.linspace(-1, 1, len(clip))[:, None] * [0.2, 1.0, 0]
    clip.poses[:, clip.rig.index("head"), 3:] = Rotation.from_rotvec(turns).as_quat()
    fitted = hr.from_positions(keypoints(clip, order), layout=order, fps=30)
    assert head_error(fitted, clip).mean() < degrees


def test_face_points_that_form_no_face_leave_the_head_on_its_neck():
    points = keypoints(hr.retarget(hr.load("standard"), "smplh"), "coco")
    points[:, :5] = points[:, 3:5].mean(axis=1, keepdims=True)
    clip = hr.from_positions(points, layout="coco", fps=30)
    assert np.abs(clip.poses[:, clip.rig.index("head"), 6]).min() > 0.9999


@pytest.mark.parametrize("model", ["smplh", "smplx"])
def test_the_smpl_layout_takes_fingers(model):
    truth = hr.retarget(hr.load("standard"), model)
    clip = hr.from_positions(truth.world()[..., :3], layout="smpl", fps=30)
    assert dict(clip.rig.roles) == dict(truth.rig.roles)
    tips = (c.world()[:, c.rig.index("left_ring_distal"), :3] for c in (clip, truth))
    assert np.abs(np.subtract(*tips)).max() < 0.01
    assert model == "smplh" or head_error(clip, truth).max() < 0.1


def test_joints_in_an_unknown_order_ask_for_the_layout(tmp_path):
    points = keypoints(hr.retarget(WALK, "smplh"), "coco")
    np.save(path := tmp_path / "points.npy", np.roll(points, 3, axis=1))
    with pytest.raises(hr.FormatError, match="layout= as 'h36m' or 'coco'"):
        hr.load(path)
    points[:, 7] += points[:, 7] - points[:, 5]
    np.save(path, points)
    command = ["convert", str(path), "--to", "smpl", "-o", str(tmp_path / "out.npz")]
    assert (main(command), main([*command, "--layout", "coco"])) == (1, 0)


@pytest.mark.parametrize("missing", ["NaN", "no confidence"])
def test_short_gaps_are_bridged_and_long_ones_refused(missing):
    points = keypoints(hr.retarget(WALK, "smplh"), "openpose")
    whole = hr.from_positions(points, layout="openpose", fps=30)
    points = np.pad(points, ((0, 0), (0, 0), (0, 1)), constant_values=0.9)
    lost = [np.nan] * 3 + [1] if missing == "NaN" else 0
    points[50:54, 4], points[70], points[:, 21] = lost, lost, lost  # nothing needs the heel
    with pytest.warns(hr.RetargetWarning, match="5 of 241 frames lack a joint, from frame 50"):
        assert degrees_apart(hr.from_positions(points, layout="openpose", fps=30), whole) < 5.5
    points[100:130, 4] = lost
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with pytest.raises(hr.PoseError, match=r"Frame 100, joint 4 \('right_hand'\)"):
            hr.from_positions(points, layout="openpose", fps=30)


@pytest.mark.parametrize(("up", "degrees"), [("+z", 90), ("-y", 180)])
@pytest.mark.parametrize("travel", [0, 1])
def test_the_up_axis_is_detected_or_else_doubted(up, degrees, travel, tmp_path):
    turn = Rotation.from_rotvec([degrees, 0, 0], degrees=True).as_matrix()
    points = (JOINTS - JOINTS[:, :1] * (1 - travel)) @ turn.T
    assert hr.from_positions(points, layout="smpl", fps=30, up=None).rig.up == up
    np.save(tmp_path / "points.npy", points)
    assert hr.load(tmp_path / "points.npy").rig.up == up
    with pytest.warns(hr.RetargetWarning, match=f"up='\\{up}'"):
        assert hr.from_positions(points, layout="smpl", fps=30).rig.up == "+y"


@pytest.mark.parametrize("name", ["laying_idle", "end_plank", "getting_up", "fall_b_loop"])
def test_a_body_that_lies_on_its_floor_stays_y_up(name, tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        hr.load(case_file(f"pairs/aj/{name}.bvh")).save(
            tmp_path / "a.npy", format="humanml3d_joints"
        )
    assert hr.load(tmp_path / "a.npy").rig.up == "+y"
    hr.from_positions(np.load(tmp_path / "a.npy"), layout="smpl", fps=20)


def test_a_mirror_image_of_positions_is_seen_and_undone(tmp_path):
    np.save(path := tmp_path / "mirror.npy", JOINTS * [-1, 1, 1])
    with pytest.warns(hr.RetargetWarning, match="mirrored=True"):
        hr.from_positions(np.load(path), layout="smpl", fps=30)
    with pytest.warns(hr.RetargetWarning, match="mirror.npy.*mirrored=True"):
        hr.load(path)
    assert degrees_apart(hr.load(path, mirrored=True), WALK) < 0.01
    with pytest.warns(hr.RetargetWarning, match="Drop mirrored=True"):
        hr.from_positions(JOINTS, layout="smpl", fps=30, mirrored=True)


@pytest.mark.parametrize("suffix", [".bvh", ".glb", ".npz"])
def test_any_format_can_be_reflected_and_back(suffix, tmp_path):
    walk, path = hr.load("standard"), tmp_path / f"walk{suffix}"
    walk.save(path)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        image = hr.load(path, mirrored=True)
        image.save(path)
    assert any("Drop mirrored=True" in str(warning.message) for warning in caught)
    assert np.allclose(directions(image), directions(walk) * [-1, 1, 1], atol=1e-4)
    assert degrees_apart(hr.load(path, mirrored=True), walk) < 0.01


def test_a_real_kinect_recording_is_a_mirror_image():
    path = case_file("estimators/kinect_openni.bvh")
    with pytest.warns(hr.RetargetWarning, match="mirrored=True"):
        hr.load(path)
    result = hr.retarget(hr.load(path, mirrored=True), "smpl")
    knees = hr.as_rotations(result.poses, "axis_angle")[:, [4, 5], 0]
    assert np.median(knees) > 0.1


def test_real_video_keypoints_load_upright():
    with pytest.warns(hr.RetargetWarning, match="no frame rate"):
        clip = hr.load(case_file("estimators/video2bvh_h36m17.npy"))
    assert (clip.rig.up, clip.rig.meters_per_unit) == ("+z", 0.001)


def test_an_elbow_that_gives_way_backward_does_not_spin_the_shoulder(backend):
    poses = np.tile(WALK.rig.reference, (60, 1, 1))
    angle = np.interp(np.arange(60), [15, 30, 32], [0, -2.9, 0])  # the way in which it bends
    bend = Rotation.from_rotvec(0.8 * np.stack([0 * angle, -np.cos(angle), -np.sin(angle)], 1))
    poses[:, WALK.rig.index("left_lower_arm"), 3:] = bend.as_quat()
    clip = hr.from_positions(WALK.rig.world(poses)[:, :22, :3], layout="smpl", fps=20)
    roll = np.degrees(hr.as_rotations(clip.poses, "axis_angle")[:, 16, 0])
    assert 60 < np.abs(roll).max() < 125
    assert np.abs(np.diff(roll)).max() < 37
