"""The formats csv, gmr, mjlab and amp, read as their consumers do and compared with MuJoCo."""

import pickle
import pickletools

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from support.corpus import case_file, corpus_file
from support.robot_files import (
    EXAMPLE,
    ODD_JOINTS,
    assert_same_poses,
    body_poses,
    edited,
    example,
    example_walk,
    mujoco,
)

pytestmark = pytest.mark.filterwarnings("error::humanoid_retarget.RetargetWarning")


def model_of(path=EXAMPLE):
    return mujoco().MjModel.from_xml_path(str(path))


def qpos_of(rows):
    return np.hstack([rows[:, :3], rows[:, [6, 3, 4, 5]], rows[:, 7:]])


@pytest.fixture
def table(tmp_path):
    example_walk()[:20].save(tmp_path / "walk.csv")
    return tmp_path / "walk.csv"


def read(path, **options):
    return hr.load(path, **{"skeleton": example(), "fps": 30} | options)


def test_a_csv_is_position_xyzw_and_joints(table):
    rows = np.loadtxt(table, delimiter=",")
    assert rows.shape == (20, 34)
    assert_same_poses(body_poses(model_of(), qpos_of(rows)), example_walk()[:20].world())
    assert_same_poses(read(table, skeleton=EXAMPLE).poses, example_walk().poses[:20])


def test_the_fall_on_g1_as_a_csv(tmp_path):
    mujoco()
    source = corpus_file("bvh/lafan1_fall_getup.bvh")
    robot, output = case_file("robots/unitree_g1/g1_mocap_29dof.xml"), tmp_path / "g1.csv"
    words = ["convert", source, "--to", robot, "--format", "csv", "-o", output]
    assert main(list(map(str, words))) == 0
    rows = np.loadtxt(output, delimiter=",")
    assert rows.shape == (len(hr.load(source)), 36)
    assert rows[:, 2].min() < 0.2 < 0.7 < rows[:, 2].max()


@pytest.mark.parametrize(("format", "fps"), [("csv", 30), ("mjlab", 50)])
def test_rounding_takes_no_joint_past_its_limit(tmp_path, format, fps):
    limits = np.array([joint.range for joint in example().joints]).T
    clip = hr.from_qpos(np.hstack([[[0, 0, 1, 1, 0, 0, 0]] * 2, limits]), example(), fps=fps)
    clip.save(path := tmp_path / "out", format=format)
    values = (
        np.loadtxt(path, delimiter=",")[:, 7:] if format == "csv" else np.load(path)["joint_pos"]
    )
    assert ((limits[0] <= values) & (values <= limits[1])).all()
    np.testing.assert_allclose(values, limits, atol=2e-6)


def test_a_rate_that_the_reader_cannot_know_is_warned_of(table):
    with pytest.warns(hr.RetargetWarning, match="30 fps is assumed. Pass fps="):
        assert read(table, fps=None).fps == 30
    with pytest.warns(hr.RetargetWarning, match="does not store its rate of 50 fps"):
        example_walk().resample(50).save(table)
    with pytest.warns(hr.RetargetWarning, match="--fps 50"):
        example_walk().save(table.with_suffix(".npz"), format="mjlab")


def cells(text, change):
    return "".join(",".join(change(line.split(","))) + "\n" for line in text.splitlines())


def with_names(text):
    return ",".join([*"xyzabcw", *(joint.name for joint in example().joints)]) + "\n" + text


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: ("sep=;\n" + text.replace(",", ";").replace(".", ",")).encode(),
        lambda text: text.replace(",", "  ").encode(),
        lambda text: ("Walk, take 3\n\n" + text.replace("\n", ",,\n\n") + "# end\n").encode(),
        lambda text: cells(text, lambda row: [f'"{c.replace(".", ",")}"' for c in row]).encode(),
        lambda text: (",".join(map(str, range(34))) + "\n" + text).encode(),
        lambda text: cells(with_names(text), lambda row: row[:7] + row[:6:-1]).encode(),
    ],
    ids=["excel", "utf-16", "german", "spaces", "title", "quoted", "pandas", "reordered"],
)
def test_a_csv_as_people_save_it(table, save):
    wanted = read(table).poses
    table.write_bytes(save(table.read_text()))
    np.testing.assert_array_equal(read(table).poses, wanted)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: cells(text, lambda row: row[:-2]), "32 values.*needs 34.*skeleton="),
        (lambda text: cells(text, lambda row: ["0.5", *row]), "35 values.*such as the time"),
        (lambda text: text[: text.rindex(",")], "line 20: it has 33 values, but line 1 has 34"),
        (lambda text: "#N/A" + text[text.index(",") :], "line 1: column 1 holds '#N/A'"),
        (lambda text: "nan" + text[text.index(",") :], "line 1: column 1 holds 'nan'"),
        (lambda text: text + ",".join("0" * 34), "in frame 20.*no unit quaternion"),
        (lambda text: "name,age\nAda,36\n", "no robot's motion"),
    ],
    ids=["narrow", "wide", "cut", "spreadsheet error", "nan", "zeros", "stray"],
)
def test_a_faulty_csv_says_where(table, change, words):
    table.write_text(change(table.read_text()))
    with pytest.raises(hr.FormatError, match=words):
        read(table)


def test_degrees_are_warned_of(table):
    rows = np.loadtxt(table, delimiter=",")
    np.savetxt(table, np.hstack([rows[:, :7], np.degrees(rows[:, 7:])]), delimiter=",")
    with pytest.warns(hr.RetargetWarning, match="must be in radians"):
        read(table)


@pytest.mark.parametrize("name", ["walk.csv", "walk.pkl"])
def test_reading_needs_the_robot(tmp_path, name):
    example_walk().save(tmp_path / name)
    with pytest.raises(hr.FormatError, match="MJCF or URDF file with skeleton="):
        hr.load(tmp_path / name)
    with pytest.raises(hr.FormatError, match="max_bytes"):
        read(tmp_path / name, limits=hr.Limits(max_bytes=200_000))


@pytest.mark.parametrize("format", ["csv", "gmr", "mjlab", "amp"])
def test_a_humans_clip_is_refused_with_the_remedy(tmp_path, format):
    with pytest.raises(hr.FormatError, match=r"is no robot.*retarget\(clip, .robot.xml.\)"):
        hr.load("standard").save(tmp_path / "out", format=format)
    assert list(tmp_path.iterdir()) == []


def test_gmr_holds_its_six_keys(tmp_path):
    clip = example_walk().resample(60)
    clip.save(path := tmp_path / "walk.pkl")
    data = pickle.loads(path.read_bytes())
    qpos = qpos_of(np.hstack([data["root_pos"], data["root_rot"], data["dof_pos"]]))
    assert_same_poses(body_poses(model_of(), qpos), clip.world())
    qpos[:, :7] = [0, 0, 0, 1, 0, 0, 0]
    local = body_poses(model_of(), qpos)[..., :3]
    np.testing.assert_allclose(data["local_body_pos"], local, atol=1e-5)
    assert (len(data), data["fps"], data["link_body_list"]) == (6, 60, list(example().names))
    again = read(path, fps=None)
    assert again.fps == 60
    assert_same_poses(again.poses, clip.poses)


def test_gmr_names_only_what_numpy_1_has(tmp_path):
    example_walk().save(path := tmp_path / "walk.pkl")
    names = {arg for code, arg, _ in pickletools.genops(path.read_bytes()) if "GLOBAL" in code.name}
    assert names == {"numpy.core.multiarray _reconstruct", "numpy ndarray", "numpy dtype"}


def test_gmr_with_arrays_that_do_not_fit(tmp_path):
    example_walk().save(path := tmp_path / "walk.pkl")
    data = pickle.loads(path.read_bytes())
    path.write_bytes(pickle.dumps(data | {"root_pos": data["root_pos"][1:]}))
    with pytest.raises(hr.FormatError, match=r"array\(240, 3\).*\(frames, 3\)"):
        read(path)


def test_mjlab_has_mujocos_states(tmp_path):
    mj, path = mujoco(), edited(tmp_path, *ODD_JOINTS)
    clip, model = hr.retarget(hr.load("standard").resample(50), path), model_of(path)
    clip.save(tmp_path / "walk.npz", format="mjlab")
    arrays = dict(np.load(tmp_path / "walk.npz"))
    assert arrays.pop("fps").tolist() == [50]
    assert [array.dtype for array in arrays.values()] == [np.float32] * 6
    qpos = np.hstack([arrays["body_pos_w"][:, 0], arrays["body_quat_w"][:, 0], arrays["joint_pos"]])
    qpos, turns = qpos.astype(float), np.roll(arrays["body_quat_w"], -1, axis=-1)
    poses = body_poses(model, qpos)
    assert_same_poses(poses, clip.world())
    assert_same_poses(poses, np.concatenate([arrays["body_pos_w"], turns], axis=-1))

    data, found, gaps = mj.MjData(model), np.zeros(6), []
    for frame in range(1, len(clip) - 1, 5):
        data.qpos = qpos[frame]
        mj.mj_differentiatePos(model, data.qvel, 2 / 50, qpos[frame - 1], qpos[frame + 1])
        np.testing.assert_allclose(arrays["joint_vel"][frame], data.qvel[6:], atol=0.02)
        mj.mj_forward(model, data)
        for body in range(1, model.nbody):
            mj.mj_objectVelocity(model, data, mj.mjtObj.mjOBJ_XBODY, body, found, 0)
            ours = [arrays[f"body_{kind}_vel_w"][frame, body - 1] for kind in ("ang", "lin")]
            gaps.append(abs(np.concatenate(ours) - found).max())
    assert np.mean(gaps) < 0.01
    assert abs(arrays["body_ang_vel_w"]).max() > 3


@pytest.mark.parametrize(("order", "shift"), [(None, -1), ("wxyz", -1), ("xyzw", 0)])
def test_amp_names_its_columns_and_has_either_order(tmp_path, order, shift):
    clip = example_walk()
    clip.save(tmp_path / "walk.npz", format="amp", quaternion_order=order)
    arrays, model = np.load(tmp_path / "walk.npz"), model_of()
    assert arrays["dof_names"].tolist() == [model.joint(j).name for j in range(1, model.njnt)]
    assert arrays["body_names"].tolist() == [model.body(b).name for b in range(1, model.nbody)]
    places, turns = arrays["body_positions"], np.roll(arrays["body_rotations"], shift, axis=-1)
    rows = np.hstack([places[:, 0], turns[:, 0], arrays["dof_positions"]])
    assert_same_poses(body_poses(model, qpos_of(rows)), np.concatenate([places, turns], axis=-1))
    assert_same_poses(body_poses(model, qpos_of(rows)), clip.world())
    for values, key in ((rows[:, 7:], "dof"), (places, "body_linear")):
        wanted = (values[2:] - values[:-2]) * arrays["fps"] / 2
        np.testing.assert_allclose(arrays[f"{key}_velocities"][1:-1], wanted, atol=1e-4)
    assert arrays["body_angular_velocities"].shape == places.shape


def test_amp_gives_a_ball_three_columns_and_one_frame_no_speed(tmp_path):
    rig = hr.load_rig(edited(tmp_path, *ODD_JOINTS))
    qpos = [0, 0, 1, 1, *[0] * 29, np.cos(0.1), 0, np.sin(0.1), 0]
    hr.from_qpos([qpos], rig, fps=30).save(tmp_path / "pose.npz", format="amp")
    arrays = np.load(tmp_path / "pose.npz")
    assert arrays["dof_names"][-3:].tolist() == ["skull_x", "skull_y", "skull_z"]
    np.testing.assert_allclose(arrays["dof_positions"][0, -3:], [0, 0.2, 0], atol=1e-6)
    assert all(abs(arrays[key]).max() < 1e-9 for key in arrays if key.endswith("velocities"))
    with pytest.raises(hr.FormatError, match="written but not read"):
        hr.load(tmp_path / "pose.npz")
