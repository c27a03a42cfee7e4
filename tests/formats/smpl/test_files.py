import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import corpus_clip, corpus_file, need_module
from support.geometry import (
    axis_vector,
    character_axes,
    degrees_between_directions,
    degrees_between_rotations,
    matrices,
)
from support.ml import BODY_PARENTS, MOVING_CLIPS, joints_of, limb_vectors, walk

pytestmark = pytest.mark.filterwarnings("error")

JOINTS = {"smpl": 24, "smplh": 52, "smplx": 55}
PELVIS = {"smpl": (0, -0.22, 0.03), "smplh": (0, -0.22, 0.03), "smplx": (0, -0.35, 0.01)}
RNG = np.random.default_rng(0)
VECTORS = RNG.normal(0, 0.1, (6, 165))
TRANS = RNG.normal(0, 0.01, (6, 3)) + np.array([0.5, 1.2, 2])
BETAS = RNG.normal(0, 1, 10)
Z_UP = Rotation.from_euler("x", 90, degrees=True)


def saved(tmp_path, suffix=".npz", **arrays):
    with open(tmp_path / f"take{suffix}", "wb") as file:
        np.savez(file, **arrays)
    return tmp_path / f"take{suffix}"


def amass(tmp_path, width=156, **changes):
    usual = {"poses": VECTORS[:, :width], "trans": TRANS, "betas": BETAS, "mocap_framerate": 60}
    arrays = {**usual, **changes}
    return saved(tmp_path, **{key: value for key, value in arrays.items() if value is not None})


def split(keys, ends):
    return dict(zip(keys.split(), np.split(VECTORS, ends, axis=1), strict=False))


def assert_is_the_take(clip, model, width):
    vectors = np.zeros((6, 3 * JOINTS[model]))
    vectors[:, :width] = VECTORS[:, :width]
    expected = Rotation.from_rotvec(vectors.reshape(-1, 3)).as_matrix().reshape(6, -1, 3, 3)
    assert clip.rig.names == hr.load_rig(model).names
    np.testing.assert_allclose(matrices(clip.poses[..., 3:]), expected, atol=1e-6)
    np.testing.assert_allclose(joints_of(clip)[:, 0], TRANS + PELVIS[model], atol=1e-6)
    assert clip.fps == 60


@pytest.mark.parametrize("model", JOINTS)
def test_built_in_rigs_have_the_models_order_and_stand_on_the_floor(model):
    rig = hr.load_rig(model)
    assert (len(rig.names), list(rig.parents[:22])) == (JOINTS[model], BODY_PARENTS)
    assert rig.names[:3] == ("pelvis", "left_hip", "right_hip")
    assert (rig.index("left_hand"), rig.index("right_toe"), rig.up) == (20, 11, "+y")
    assert rig.world(rig.reference)[:, 1].min() == pytest.approx(0.02)
    if model != "smpl":
        digits = ("index", "middle", "pinky", "ring", "thumb")
        sides = ("left", "right")
        fingers = [f"{side}_{digit}{n}" for side in sides for digit in digits for n in "123"]
        assert list(rig.names[-30:]) == fingers


@pytest.mark.parametrize(
    ("model", "width", "arrays"),
    [
        ("smpl", 72, {"poses": VECTORS[:, :72]}),
        ("smpl", 66, {"poses": VECTORS[:, :66]}),
        ("smplh", 156, {"poses": VECTORS[:, :156]}),
        ("smplx", 165, {"poses": VECTORS.reshape(6, 55, 3)}),
        ("smplh", 156, split("root_orient pose_body pose_hand", [3, 66, 156])),
        ("smplx", 165, split("root_orient pose_body pose_jaw pose_eye pose_hand", [3, 66, 69, 75])),
        ("smpl", 72, split("global_orient body_pose", [3, 72])),
        ("smpl", 66, split("global_orient body_pose", [3, 66])),
        (
            "smplx",
            66,
            {**split("root_orient pose_body", [3, 66]), "surface_model_type": "smplx_locked_head"},
        ),
        (
            "smplx",
            165,
            split(
                "global_orient body_pose jaw_pose leye_pose reye_pose "
                "left_hand_pose right_hand_pose",
                [3, 66, 69, 72, 75, 120],
            ),
        ),
    ],
)
@pytest.mark.parametrize("keys", [("trans", "mocap_framerate"), ("transl", "mocap_frame_rate")])
def test_amass_spellings(tmp_path, model, width, arrays, keys):
    path = saved(tmp_path, **arrays, **dict(zip(keys, (TRANS, 60.0), strict=True)))
    assert_is_the_take(hr.load(path), model, width)


@pytest.mark.parametrize("stored", ["female", b"female", ["Female"], "b'female'", 2])
def test_gender_spellings(tmp_path, stored):
    assert hr.load(amass(tmp_path, gender=stored)).info == {
        "betas": list(BETAS),
        "gender": "female",
    }


def test_missing_smpl_parts_are_zero(tmp_path):
    body = VECTORS[:, :66].reshape(6, 22, 3)
    for version, model in enumerate(JOINTS):
        arrays = {
            "smplVersion": version,
            "bodyPose": body,
            "bodyTranslation": TRANS,
            "frameRate": 60,
        }
        assert_is_the_take(hr.load(saved(tmp_path, ".smpl", **arrays)), model, 66)


@pytest.mark.parametrize("format", ["amass", "smpl"])
@pytest.mark.parametrize("model", JOINTS)
@pytest.mark.parametrize("detour", [None, "own.npz", "own.bvh", "own.glb"])
def test_written_parameters_are_right_for_the_world_of_the_format(tmp_path, format, model, detour):
    clip = original = walk(model)
    if detour:
        clip.save(tmp_path / detour)
        clip = hr.load(tmp_path / detour)
    path = tmp_path / ("out.npz" if format == "amass" else "out.smpl")
    clip.save(path, format=format)
    turn = Z_UP.as_matrix() if format == "amass" else np.eye(3)
    expected = joints_of(original) @ turn.T
    with np.load(path) as arrays:
        trans = arrays["trans" if format == "amass" else "bodyTranslation"]
    np.testing.assert_allclose(trans + PELVIS[model], expected[:, 0], atol=1e-4)
    back = hr.load(path)
    assert (back.rig.up, back.fps) == ("+z" if format == "amass" else "+y", original.fps)
    np.testing.assert_allclose(joints_of(back), expected, atol=1e-4)
    heights = back.rig.world(back.rig.reference)[:, :3] @ axis_vector(back.rig.up)
    assert heights.min() == pytest.approx(0.02)


@pytest.mark.parametrize("name", MOVING_CLIPS)
def test_corpus_to_smplx_to_amass_and_back(tmp_path, name):
    solved = hr.retarget(corpus_clip(name)[:600], "smplx", cleanup=False)
    solved.save(tmp_path / "out.npz", format="amass")
    back = hr.load(tmp_path / "out.npz")
    assert back.rig.up == "+z"
    ours, plain = (limb_vectors(clip) @ character_axes(clip.rig) for clip in (back, solved))
    assert degrees_between_directions(ours, plain).max() < 0.01
    np.testing.assert_allclose(joints_of(back)[..., 2], joints_of(solved)[..., 1], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "up"),
    [
        ("smpl_asap_walk.npz", "+z"),
        ("smpl_asap_jump_turn.npz", "+z"),
        ("smplcodec_avatar.smpl", "+y"),
    ],
)
def test_real_files_stand_on_the_floor_before_and_after_retargeting(name, up):
    clip = hr.load(corpus_file(f"smpl/{name}"))
    assert clip.rig.up == up
    for each in (clip, hr.retarget(clip, "standard_body", cleanup=False)):
        assert abs((joints_of(each) @ axis_vector(each.rig.up)).min()) < 0.08


@pytest.mark.parametrize("name", ["smpl_asap_walk.npz", "smplcodec_avatar.smpl"])
def test_a_real_file_is_written_back(tmp_path, name):
    hr.load(corpus_file(f"smpl/{name}")).save(tmp_path / "own.npz")
    hr.load(tmp_path / "own.npz").save(tmp_path / name, format="amass" if "npz" in name else None)
    with np.load(corpus_file(f"smpl/{name}")) as before, np.load(tmp_path / name) as after:
        for key, array in before.items():
            if array.dtype.kind == "U":
                assert after[key] == array
            elif key == "poses":
                turns = [
                    Rotation.from_rotvec(x.reshape(-1, 3)).as_matrix() for x in (array, after[key])
                ]
                assert degrees_between_rotations(*turns).max() < 1e-3
            else:
                np.testing.assert_allclose(after[key], array, atol=1e-5, err_msg=key)


@pytest.mark.parametrize("model", JOINTS)
def test_the_smplcodec_package_reads_what_we_write(tmp_path, model):
    need_module("smplcodec")
    from smplcodec import SMPLCodec

    clip = walk(model)[:]
    clip.info.update(gender="male", betas=list(BETAS))
    clip.save(tmp_path / "out.smpl")
    clip.save(tmp_path / "out.npz", format="amass")
    read = (
        SMPLCodec.from_file(tmp_path / "out.smpl"),
        SMPLCodec.from_amass_npz(tmp_path / "out.npz"),
    )
    for codec in read:
        assert (codec.smpl_version.name.lower(), codec.gender.name) == (model, "MALE")
        np.testing.assert_allclose(codec.shape_parameters, BETAS, atol=1e-6)
        expected = Rotation.from_quat(clip.poses[:, 1:, 3:].reshape(-1, 4)).as_rotvec()
        np.testing.assert_allclose(codec.full_pose[:, 1:].reshape(-1, 3), expected, atol=1e-5)


def test_another_rig_is_retargeted_with_a_warning(tmp_path):
    clip = hr.load("standard")
    with pytest.warns(hr.RetargetWarning, match=r'retarget\(clip, "smplx"\)'):
        clip.save(tmp_path / "out.smpl")
    expected = joints_of(hr.retarget(clip, "smplx"))
    np.testing.assert_allclose(joints_of(hr.load(tmp_path / "out.smpl")), expected, atol=1e-5)


@pytest.mark.parametrize("model", ["smpl", "smplx"])
def test_a_clip_from_positions_is_saved_as_it_is(tmp_path, model):
    positions = joints_of(walk(model))[:, :22]
    hr.from_positions(positions * 100, layout="smpl", fps=30).save(tmp_path / "out.smpl")
    np.testing.assert_allclose(
        joints_of(hr.load(tmp_path / "out.smpl"))[:, :22], positions, atol=1e-4
    )


@pytest.mark.parametrize("frames", [0, 1])
@pytest.mark.parametrize(("name", "format"), [("out.npz", "amass"), ("out.smpl", None)])
def test_the_shortest_clips(tmp_path, frames, name, format):
    walk("smplx")[:frames].save(tmp_path / name, format=format)
    assert len(hr.load(tmp_path / name)) == frames


@pytest.fixture
def body_model(tmp_path):
    """A made-up model, and the joints that BETAS give it."""
    rig, rng = hr.load_rig("smplh"), np.random.default_rng(1)
    vertices = np.repeat(rig.world(rig.rest)[:, :3] * 1.1, 2, axis=0) + rng.normal(
        0, 0.002, (104, 3)
    )
    regressor, directions = np.kron(np.eye(52), [0.5, 0.5]), rng.normal(0, 0.001, (104, 3, 16))
    path = tmp_path / "model.npz"
    np.savez(path, J_regressor=regressor, v_template=vertices, shapedirs=directions, extra={})
    return path, regressor @ (vertices + directions[..., :10] @ BETAS)


@pytest.mark.parametrize("as_array", [False, True])
def test_a_body_model_gives_exact_joints_both_ways(tmp_path, body_model, as_array):
    joints = body_model[1]
    clip = hr.load(amass(tmp_path), body_model=body_model[as_array])
    np.testing.assert_allclose(clip.rig.world(clip.rig.rest)[:, :3], joints, atol=1e-9)
    np.testing.assert_allclose(joints_of(clip)[:, 0], TRANS + joints[0], atol=1e-6)
    clip.save(tmp_path / "own.npz")
    hr.load(tmp_path / "own.npz").save(tmp_path / "out.smpl")
    with np.load(tmp_path / "out.smpl") as arrays:
        np.testing.assert_allclose(arrays["bodyTranslation"], TRANS, atol=1e-6)


def test_a_body_model_on_saving_places_the_pelvis(tmp_path, body_model):
    clip = hr.load(amass(tmp_path))
    clip.save(tmp_path / "out.smpl", body_model=body_model[0])
    back = hr.load(tmp_path / "out.smpl", body_model=body_model[0])
    np.testing.assert_allclose(joints_of(back)[:, 0], joints_of(clip)[:, 0], atol=1e-6)


def test_a_body_model_settles_which_model_a_bare_body_is_for(tmp_path):
    rig = hr.load_rig("smplx")
    clip = hr.load(amass(tmp_path, width=66), body_model=rig.world(rig.rest)[:, :3])
    assert_is_the_take(clip, "smplx", 66)


def test_a_shape_file_is_a_target_but_no_clip(tmp_path, body_model):
    path = saved(tmp_path, betas=BETAS, gender="female")
    with pytest.raises(hr.FormatError, match=r"only a body shape.*load_rig"):
        hr.load(path)
    target = hr.load_rig(path, body_model=body_model[0])
    hr.retarget(hr.load("standard"), target).save(tmp_path / "out.npz", format="amass")
    assert hr.load(tmp_path / "out.npz").info == {"betas": list(BETAS), "gender": "female"}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("model.pkl", "pickled.*npz"),
        (np.ones((55, 3)), "55 joints.*52"),
        (np.ones((52, 4)), "shape"),
    ],
)
def test_a_wrong_body_model(tmp_path, model, message):
    with pytest.raises(hr.FormatError, match=message):
        hr.load(amass(tmp_path), body_model=model)


def test_a_model_and_a_motion_are_not_mistaken_for_each_other(tmp_path, body_model):
    with pytest.raises(hr.FormatError, match="body_model="):
        hr.load_rig(body_model[0])
    with pytest.raises(hr.FormatError, match="lacks 'J_regressor'"):
        hr.load_rig("smplh", body_model=amass(tmp_path))


@pytest.mark.parametrize("rate", [None, 0, np.nan])
def test_a_missing_rate_warns_and_names_fps(tmp_path, rate):
    path = amass(tmp_path, mocap_framerate=rate)
    with pytest.warns(hr.RetargetWarning, match="fps="):
        assert hr.load(path).fps == 30
    assert hr.load(path, fps=100).fps == 100


def test_pca_hands_warn(tmp_path):
    arrays = split("global_orient body_pose left_hand_pose", [3, 66, 78])
    with pytest.warns(hr.RetargetWarning, match="use_pca=False"):
        assert_is_the_take(hr.load(saved(tmp_path, **arrays, transl=TRANS, fps=60)), "smplh", 66)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"poses": np.zeros((6, 100))}, "100 wide.*72 or 156 or 165"),
        ({"poses": np.zeros((6, 24, 3, 3))}, "from_rotations"),
        ({"poses": np.zeros((6, 72), "U1")}, "real numbers"),
        ({"poses": None}, "Its keys are: 'trans'"),
        ({"trans": TRANS[:4]}, "6 frames, but 'trans' has 4"),
        ({"trans": np.zeros((6, 4))}, "'trans' is 4 wide"),
        ({"trans": np.where(np.arange(6)[:, None] == 3, np.nan, TRANS)}, "'trans'.*frame 3.*NaN"),
    ],
)
def test_bad_amass_files(tmp_path, changes, message):
    with pytest.raises(hr.FormatError, match=message):
        hr.load(amass(tmp_path, **changes))


def test_an_unknown_smpl_version(tmp_path):
    with pytest.raises(hr.FormatError, match=r"'smplVersion' is 5.*SMPL-X"):
        hr.load(saved(tmp_path, ".smpl", smplVersion=5))


class Tripwire:
    def __reduce__(self):
        return pytest.fail, ("something was unpickled",)


def test_pickled_entries_of_an_npz_are_not_read(tmp_path):
    pickled = np.array([Tripwire()])
    assert_is_the_take(hr.load(amass(tmp_path, markers=pickled)), "smplh", 156)
    for key in ("poses", "arr_0"):
        with pytest.raises(hr.FormatError, match=r"pickled.*plain array"):
            hr.load(saved(tmp_path, **{key: pickled}))


@pytest.mark.parametrize(("limit", "value"), [("max_bytes", 10_000), ("max_bones", 30)])
def test_limits(tmp_path, limit, value):
    with pytest.raises(hr.FormatError, match=limit):
        hr.load(amass(tmp_path), limits=hr.Limits(**{limit: value}))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"root_orient": 3, "root_trans_offset": 3}, "stays in place.*'root_trans_offset'"),
        ({"orientation": 3, "trans": 3}, "never turns"),
    ],
)
def test_a_root_under_an_unknown_key_is_not_dropped_in_silence(tmp_path, keys, message):
    arrays = {key: np.ones((4, width)) for key, width in {"pose_body": 63, **keys}.items()}
    np.savez(tmp_path / "a.npz", fps=30, **arrays)
    with pytest.warns(hr.RetargetWarning, match=message):
        hr.load(tmp_path / "a.npz", up="+y")


def test_a_wrong_frame_count_warns(tmp_path):
    with open(path := tmp_path / "a.smpl", "wb") as file:
        np.savez(file, smplVersion=2, frameCount=5, frameRate=30, bodyPose=np.zeros((9, 22, 3)))
    with pytest.warns(hr.RetargetWarning, match="says 5, but there are 9"):
        assert len(hr.load(path)) == 9


def test_a_targets_shape_survives_our_npz(tmp_path):
    rig = hr.load_rig("smplh")
    np.savez(tmp_path / "shape.npz", betas=[0.5, -1.0], gender="female")
    target = hr.load_rig(tmp_path / "shape.npz", body_model=rig.world(rig.rest)[:, :3])
    hr.retarget(hr.load("standard")[:3], target).save(path := tmp_path / "a.npz")
    hr.load(path).save(path, format="amass")
    assert hr.load(path).info == {"betas": [0.5, -1.0], "gender": "female"}
