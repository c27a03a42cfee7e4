"""Each source's layout, made from the built-in walk as that source's code would store it."""

import contextlib
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.base.errors import hearing
from humanoid_retarget.formats.pickles.files import read_pickle
from support.corpus import case_clip, case_file
from support.geometry import axis_vector, matrices
from support.ml import joints_of, walk

pytestmark = pytest.mark.filterwarnings("error")

FRAMES = 40
CAMERA = Rotation.from_euler("x", 180, degrees=True)


def stored(model="smpl", turn=Rotation.identity()):  # noqa: B008
    """Axis-angle poses, the translation, and the joints that they must give."""
    clip = walk(model)[:FRAMES]
    turns = clip.poses[..., 3:].copy()
    turns[:, 0] = (turn * Rotation.from_quat(turns[:, 0])).as_quat()
    joints = joints_of(clip) @ turn.as_matrix().T
    poses = Rotation.from_quat(turns.reshape(-1, 4)).as_rotvec().reshape(FRAMES, -1)
    return poses, joints[:, 0] - clip.rig.rest[0, :3], joints[:, :22]


def as_matrices(poses):
    return Rotation.from_rotvec(poses.reshape(-1, 3)).as_matrix().reshape(len(poses), -1, 3, 3)


def assert_joints(clip, joints, up="+y"):
    np.testing.assert_allclose(joints_of(clip)[:, :22], joints, atol=1e-4)
    assert clip.rig.up == up


@pytest.fixture
def load(tmp_path):
    def load(data, **options):
        (tmp_path / "a.pkl").write_bytes(pickle.dumps(data))
        return hr.load_clips(tmp_path / "a.pkl", **options)

    return load


def test_gvhmr_is_smplx_in_the_world_or_else_in_the_camera(load):
    def split(poses, trans, _):
        return {"global_orient": poses[:, :3], "body_pose": poses[:, 3:66], "transl": trans}

    world, camera = stored("smplx"), stored("smplx", CAMERA)
    data = {"smpl_params_incam": split(*camera), "net_outputs": {"decode_dict": split(*camera)}}
    (clip,) = load({**data, "smpl_params_global": split(*world)}, fps=30)
    assert_joints(clip, world[2])
    assert_joints(*load(data, fps=30), camera[2], "-y")


def test_wham_has_a_take_for_each_person_in_the_world(load):
    (poses, trans, joints), (seen, seen_trans, _) = stored(), stored(turn=CAMERA)
    person = {"pose": seen, "trans": seen_trans, "pose_world": poses, "trans_world": trans}
    turns = as_matrices(poses[:9])
    early = {"poses_body": turns[:, 1:], "poses_root_world": turns[:, 0], "trans_world": trans[:9]}
    first, second = load({np.int64(0): person, 3: early}, fps=30)
    assert (first.name, second.name) == ("0", "3")
    assert_joints(first, joints)
    assert_joints(second, joints[:9])


def test_vibe_stays_in_place_with_y_down(load):
    poses, trans, joints = stored(turn=CAMERA)
    person = {"pose": poses, "orig_cam": np.ones((FRAMES, 4)), "joints2d": None}
    with pytest.warns(hr.RetargetWarning, match="stays in place"):
        (clip,) = load({1: person}, fps=30)
    assert_joints(clip, joints - trans[:, None], "-y")


def test_4d_humans_has_a_take_for_each_track(load):
    poses, trans, joints = stored(turn=CAMERA)
    frames = {}
    for time, turns in enumerate(as_matrices(poses)):
        tracks = [] if time == 0 else [2, 1] if time in (5, 6, 9) else [1]
        smpl = {"global_orient": turns[:1], "body_pose": turns[1:], "betas": np.ones(10)}
        lists = {"smpl": [smpl] * len(tracks), "camera": [trans[time] + n for n in tracks]}
        frames[f"{time}.jpg"] = {"time": time, "tid": tracks, "tracked_ids": tracks, **lists}
        frames[f"{time}.jpg"]["pose"] = [np.zeros(229)] * len(tracks)
    with pytest.warns(hr.RetargetWarning, match="focal length|lost.*after frame 1") as caught:
        first, second = load(frames, fps=30)
    assert sum("lost" in str(warning.message) for warning in caught) == 1
    assert_joints(first, joints[1:] + 1, "-y")
    assert_joints(second, joints[[5, 6, 9]] + 2, "-y")


def test_aist_and_edge_share_keys_but_not_the_rate(load):
    poses, trans, joints = stored()
    (aist,) = load({"smpl_poses": poses, "smpl_trans": trans * 93, "smpl_scaling": np.array([93])})
    (edge,) = load({"smpl_poses": poses, "smpl_trans": trans, "full_pose": joints})
    assert (aist.fps, edge.fps) == (60, 30)
    assert_joints(aist, joints)
    assert_joints(edge, joints)


def test_a_batch_is_takes_and_a_list_of_frames_is_one(load):
    poses, trans, joints = stored()
    _, second = load({"poses": [poses, poses], "trans": [trans, trans + 1], "fps": 30})
    assert_joints(second, joints + 1)
    frames = [{"poses": p[None], "trans": t, "fps": 30} for p, t in zip(poses, trans, strict=True)]
    assert_joints(*load(frames), joints)


def test_mdm_samples_are_cut_to_their_lengths(tmp_path):
    joints = stored()[2]
    motion = np.stack([joints, joints * 1.1]).transpose(0, 2, 3, 1)
    motion[1, ..., 25:] = 0
    np.save(tmp_path / "results.npy", {"motion": motion, "lengths": [40, 25], "text": ["a", "b"]})
    assert_joints(hr.load(tmp_path / "results.npy"), joints)
    assert_joints(hr.load(tmp_path / "results.npy", clip="b"), joints[:25] * 1.1)


def poselib(is_local):
    clip = walk()[:FRAMES]
    turns = (clip.poses if is_local else clip.world())[..., 3:]
    tree = {"parent_indices": clip.rig.parents, "local_translation": clip.rig.rest[:, :3]}
    return {
        "rotation": {"arr": turns},
        "root_translation": {"arr": clip.poses[:, 0, :3]},
        "skeleton_tree": {"node_names": clip.rig.names, **{k: {"arr": v} for k, v in tree.items()}},
        "is_local": is_local,
        "fps": 24,
    }


@pytest.mark.parametrize("is_local", [True, False])
def test_poselib(load, is_local):
    (clip,) = load(poselib(is_local))
    assert_joints(clip, stored()[2])
    assert clip.fps == 24


def test_bare_arrays_by_their_width(tmp_path):
    poses, trans, joints = stored("smplx")
    poses[:, 66:69], poses[:, 75:] = 0.1, 0.2
    face, betas = np.ones((FRAMES, 150)), np.full((FRAMES, 10), 0.5)
    np.save(
        path := tmp_path / "a.npy",
        np.hstack([poses[:, :66], poses[:, 75:], poses[:, 66:69], face, trans, betas]),
    )
    assert_joints(clip := hr.load(path), joints)
    np.testing.assert_allclose(matrices(clip.poses[..., 3:]), as_matrices(poses), atol=1e-5)
    assert clip.info["betas"] == [0.5] * 10
    np.save(path, np.hstack([trans, poses[:, :66]]))
    assert_joints(hr.load(path), joints)
    np.save(path, stored()[0][:, 3:])
    with pytest.warns(hr.RetargetWarning, match="body pose alone"):
        hr.load(path, up="+y")


def test_unknown_keys_are_listed_with_the_call_that_takes_arrays(load):
    with pytest.raises(hr.FormatError, match=r"'weight': array\(3, 4\).*'poses'.*from_smpl\("):
        load({"model": {"weight": np.ones((3, 4))}, "poses": np.ones((5, 4, 4))})


@pytest.mark.parametrize("suffix", [".c3d", ".trc"])
def test_marker_files_are_named_for_what_they_are(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_bytes(b"PathFileType\t4")
    with pytest.raises(hr.FormatError, match=rf"{suffix[1:].upper()}.*markers.*from_positions"):
        hr.load(path)


def test_a_folder_passes_over_pickles_without_motion(tmp_path):
    walk()[:9].save(tmp_path / "in/walk.bvh")
    poses, trans, _ = stored()
    motion = pickle.dumps({"poses": poses, "trans": trans, "fps": 30})
    files = {
        "walk.pkl": pickle.dumps({"labels": [1], "poses": np.ones((5, 4, 4))}),
        "empty.pt": b"",
        "paths.pth": b"/usr/lib\n",
        "short.pkl": pickle.dumps({"weight": np.ones(99)})[:-99],
        "motion.pkl": motion,
        "short_motion.pkl": motion[:-99],
    }
    for name, content in files.items():
        (tmp_path / "in" / name).write_bytes(content)
    options = {"jobs": 1, "progress": False}
    summary = hr.convert_dataset(tmp_path / "in", "smpl", tmp_path / "out", **options)
    assert sorted(path.stem for path in (tmp_path / "out").glob("*.npz")) == ["motion", "walk"]
    assert ["short_motion.pkl" in failure.error for failure in summary.failed] == [True]
    named = hr.convert_dataset(tmp_path / "in/walk.pkl", "smpl", tmp_path / "named", **options)
    assert "holds no motion" in named.failed[0].error


def places(data, path=()):
    for key, value in data.items():
        yield (*path, key)
        yield from places(value, (*path, key)) if isinstance(value, dict) else ()


ODD_VALUES = [
    None,
    "x",
    -1,
    np.nan,
    1 << 70,
    [],
    {},
    [[1], []],
    ["x", 1],
    [{}],
    np.zeros((0, 3)),
    np.array(["x"]),
]
ODD_VALUES += [
    np.ones(shape) for shape in ((), 3, (2, 3), (2, 72), (2, 2, 72), (2, 3, 3), (2, 276))
]


@settings(max_examples=150)
@given(data=st.data())
def test_any_value_under_a_known_key(tmp_path_factory, data):
    poses, trans, joints = (array[:2] for array in stored())
    turns = as_matrices(poses)
    smpl = {"global_orient": turns[0, :1], "body_pose": turns[0, 1:]}
    records = [
        poselib(False),
        {"motion": joints.transpose(1, 2, 0)[None], "lengths": [2], "text": ["a"]},
        {"motion": np.random.default_rng(0).normal(size=(2, 276)), "trans2joint": 0, "betas": [1]},
        {"0.jpg": {"tid": [1], "smpl": [smpl], "camera": [trans[0]], "time": 0}},
        {"poses": poses, "Rh": trans, "Th": trans, "frame_ids": [0, 1], "gender": "male"},
        {"smpl_poses": poses, "smpl_trans": trans, "smpl_scaling": 1, "fps": 1},
        {"smpl_params_global": {**smpl, "transl": trans, "left_hand_pose": np.zeros(45)}},
    ]
    record = inner = data.draw(st.sampled_from(records))
    *outer, key = data.draw(st.sampled_from(list(places(record))))
    for step in outer:
        inner = inner[step]
    inner[key] = ODD_VALUES[data.draw(st.integers(0, len(ODD_VALUES) - 1))]
    (path := tmp_path_factory.getbasetemp() / "odd.pkl").write_bytes(pickle.dumps(record))
    with hearing(), contextlib.suppress(hr.RetargetError):
        assert all(np.isfinite(clip.poses).all() for clip in hr.load_clips(path))


@pytest.mark.parametrize(
    ("name", "frames", "up"),
    [
        ("aist_style_sample.pkl", 127, "+y"),
        ("gvhmr_hmr4d_results.pt", 105, "+y"),
        ("mdm_results.npy", 120, "+y"),
        ("motionx_aerial_kick_322.npy", 165, "-z"),
        ("omomo_largebox.pkl", 120, "+z"),
        ("poselib_amp_walk.npy", 40, "+z"),
    ],
)
def test_real_files_start_upright_on_another_rig(name, frames, up):
    clip = case_clip(f"estimators/{name}")
    assert (len(clip), clip.rig.up) == (frames, up)
    with hearing():
        result = hr.retarget(clip, "standard_body")
    head, foot = joints_of(result)[0, [result.rig.index("head"), result.rig.index("left_foot")]]
    assert (head - foot) @ axis_vector(result.rig.up) > 0.8


def test_real_acrobatics_before_a_camera_have_y_down():
    data = read_pickle(case_file("estimators/gvhmr_hmr4d_results.pt"), hr.Limits(), {"transl"})
    assert hr.from_smpl(data["smpl_params_incam"], fps=30).rig.up == "-y"


def test_omomo_rotations_give_the_joints_that_it_stores():
    stored = pickle.loads(case_file("estimators/omomo_largebox.pkl").read_bytes())["motion"]
    joints = joints_of(case_clip("estimators/omomo_largebox.pkl"))[:, :22]
    errors = np.linalg.norm(joints - stored[:, :66].reshape(-1, 22, 3), axis=-1)
    assert errors[:, 0].max() < 1e-6
    assert errors.max() < 0.1  # the subject's own proportions are not ours
