import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.base.errors import hearing
from humanoid_retarget.model.rig import description_of
from support.corpus import case_clip, case_file, need_module
from support.geometry import degrees_between_directions, matrices
from support.ml import joints_of, walk

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
POSES, TRANS = RNG.normal(0, 0.3, (5, 24, 3)), RNG.normal(0, 1, (5, 3))
MATRICES = Rotation.from_rotvec(POSES.reshape(-1, 3)).as_matrix().reshape(5, 24, 3, 3)
PELVIS = np.array([0, -0.22, 0.03])


def from_smpl(parameters, **options):
    return hr.from_smpl(parameters, fps=30, up="+y", **options)


@pytest.mark.parametrize(
    "parameters",
    [
        {"poses": POSES.reshape(5, 72).tolist(), "other": object(), "betas": None},
        {"poses": POSES[None]},
        {"poses": POSES.reshape(5, 1, 72)},
        {"poses": MATRICES},
        {"global_orient": MATRICES[:, :1], "body_pose": MATRICES[:, 1:]},
        {"global_orient": MATRICES[:, 0], "body_pose": POSES[:, 1:]},
        {"global_orient": POSES[None, :, 0], "body_pose": list(MATRICES[:, 1:])},
    ],
)
def test_spellings(parameters):
    clip = from_smpl({**parameters, "transl": TRANS})
    np.testing.assert_allclose(matrices(clip.poses[..., 3:]), MATRICES, atol=1e-5)
    np.testing.assert_allclose(clip.poses[:, 0, :3], TRANS + PELVIS, atol=1e-6)


@pytest.mark.parametrize(("turns", "frames"), [(POSES[:3], 3), (MATRICES[0][None], 1)])
def test_three_frames_are_not_taken_for_one_matrix(turns, frames):
    root, body = (turns[:, 0], turns[:, 1:]) if frames > 1 else (turns[0, 0], turns[0, 1:])
    clip = from_smpl({"global_orient": root, "body_pose": body, "transl": TRANS[:frames]})
    np.testing.assert_allclose(matrices(clip.poses[..., 3:]), MATRICES[:frames], atol=1e-5)


@pytest.mark.external
def test_tensors():
    need_module("torch")
    import torch

    tensors = {"poses": torch.tensor(MATRICES), "trans": torch.tensor(TRANS)}
    expected = from_smpl({"poses": MATRICES, "trans": TRANS})
    np.testing.assert_array_equal(from_smpl(tensors).poses, expected.poses)
    tensors["trans"].requires_grad = True
    with pytest.raises(hr.PoseError, match="detach"):
        from_smpl(tensors)


def test_easymocap_turns_the_body_about_the_origin():
    unturned = POSES * (np.arange(24) > 0)[:, None]
    still = joints_of(from_smpl({"poses": unturned, "trans": np.zeros(3)}))
    clip = from_smpl({"poses": unturned, "Rh": POSES[:, 0], "Th": TRANS, "shapes": [[2.0]]})
    expected = still @ MATRICES[:, 0].transpose(0, 2, 1) + TRANS[:, None]
    np.testing.assert_allclose(joints_of(clip), expected, atol=1e-5)
    assert clip.info["betas"] == [2]


def test_easymocaps_smplx_has_pca_hands_before_the_face():
    poses = np.hstack([POSES[:, :22].reshape(5, 66), np.ones((5, 12)), POSES[:, :3].reshape(5, 9)])
    with pytest.warns(hr.RetargetWarning, match="12 PCA weights"):
        clip = from_smpl({"poses": poses, "Th": TRANS})
    np.testing.assert_allclose(matrices(clip.poses[:, 22:25, 3:]), MATRICES[:, :3], atol=1e-5)


def test_the_hand_mean_is_exact_with_a_model_and_else_a_curl(tmp_path):
    rig, means = hr.load_rig("smplh"), RNG.normal(0, 0.2, (2, 45))
    arrays = {"J_regressor": np.eye(52), "v_template": rig.world(rig.rest)[:, :3]}
    np.savez(model := tmp_path / "model.npz", **arrays, hands_meanl=means[0], hands_meanr=means[1])
    exact = from_smpl({"poses": np.full(156, 0.1)}, flat_hand_mean=False, body_model=model)
    np.testing.assert_allclose(hr.as_smpl(exact)["right_hand_pose"][0], means[1] + 0.1, atol=1e-5)
    flat = from_smpl({"poses": np.zeros(156), "flat_hand_mean": True})
    with pytest.warns(hr.RetargetWarning, match="relaxed curl.*body_model="):
        curled = from_smpl({"poses": np.zeros(156), "flat_hand_mean": False})
    ends = [rig.names.index(f"{side}_middle3") for side in ("left", "right")]
    left, right = (joints_of(curled) - joints_of(flat))[0, ends]
    assert left[1] < -0.01
    np.testing.assert_allclose(left * [-1, 1, 1], right, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "body", "parts"), [("smpl", 69, 4), ("smplh", 63, 6), ("smplx", 63, 9)]
)
def test_there_and_back(model, body, parts):
    clip = walk(model)[:8]
    turns = Rotation.from_rotvec(RNG.normal(0, 0.2, (8 * len(clip.rig.names), 3))).as_quat()
    clip = hr.Clip(clip.rig, np.dstack([clip.poses[..., :3], turns.reshape(8, -1, 4)]), 30)
    parameters = hr.as_smpl(clip)
    assert (parameters["body_pose"].shape, len(parameters)) == ((8, body), parts)
    np.testing.assert_allclose(joints_of(from_smpl(parameters)), joints_of(clip), atol=1e-5)
    z_up = hr.from_smpl(hr.as_smpl(clip, up="+z"), fps=30, up="+z")
    np.testing.assert_allclose(joints_of(z_up)[..., 2], joints_of(clip)[..., 1], atol=1e-5)


def test_another_rig_is_retargeted_with_a_warning():
    with pytest.warns(hr.RetargetWarning, match="retargeted onto 'smplx'"):
        assert hr.as_smpl(hr.load("standard")[:3])["jaw_pose"].shape == (3, 3)


def test_model_settles_a_bare_body():
    assert len(from_smpl({"poses": np.zeros(66)}, model="smplx").rig.names) == 55


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        (POSES, "must be a mapping"),
        ({"theta": POSES}, "Its keys are: 'theta'"),
        ({"poses": np.stack([POSES, POSES])}, "one person"),
        ({"poses": np.ones((5, 24, 6))}, "from_rotations"),
        ({"poses": MATRICES * (np.arange(5) < 4)[:, None, None, None]}, r"\[4, 0\] is no rotation"),
        ({"poses": POSES, "trans": TRANS, "smpl_scaling": 0}, "one positive number"),
        ({"poses": POSES, "Th": TRANS, "Rh": TRANS[:2]}, "5 frames, but 'Rh' has 2"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(hr.RetargetError, match=message):
        from_smpl(parameters)


@pytest.mark.parametrize("name", ["scaled_translation", "rotation_matrices"])
def test_real_spellings_equal_the_sound_file(name):
    clip = hr.load(case_file(f"faults/{name}.npz"))
    np.testing.assert_allclose(joints_of(clip), joints_of(case_clip("faults/sound.npz")), atol=1e-5)


def test_easymocaps_file_faces_the_way_it_walks():
    root = hr.load(case_file("faults/rh_th.npz")).poses[:, 0]
    facing, way = matrices(root[:, 3:])[..., 2].mean(axis=0), root[-1, :3] - root[0, :3]
    assert degrees_between_directions(facing, way) < 2


@pytest.mark.parametrize("pitch", [160, 170, 180, 195])
@pytest.mark.parametrize("yaw", [0, 90, 180])
@pytest.mark.parametrize("distance", [0, 5, 40])
def test_a_cameras_y_points_down(pitch, yaw, distance):
    turn, parameters = Rotation.from_euler("yx", [yaw, pitch], degrees=True), hr.as_smpl(walk())
    root = turn * Rotation.from_rotvec(parameters["global_orient"])
    travel = turn.apply(parameters["transl"]) + np.array([0, 1.4, distance])
    parameters.update(global_orient=root.as_rotvec(), transl=travel * bool(distance))
    assert hr.from_smpl(parameters, fps=30).rig.up == "-y"


def test_lying_along_y_on_a_z_up_floor_is_no_camera():
    with hearing():
        clip = hr.from_smpl({"poses": [np.pi] + [0] * 71, "trans": [0, 0, 0.1]}, fps=30)
    assert description_of(clip.rig).provenance.up != "file"


def test_the_pitched_cameras_file():
    assert hr.load(case_file("faults/pitched_camera.npz")).rig.up == "-y"
