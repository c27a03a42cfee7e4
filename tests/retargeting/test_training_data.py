"""What a model that learns from the results relies on."""

import numpy as np
import pytest

import humanoid_retarget as hr
from support.geometry import degrees_between_rotations, matrices

WALK = hr.load("standard")


def with_random_signs(dtype=np.float32):
    poses = WALK.poses.astype(dtype)
    poses[..., 3:] *= np.random.default_rng(0).choice([-1, 1], (*poses.shape[:2], 1))
    return hr.Clip(WALK.rig, poses, WALK.fps)


def assert_settled(clip, like):
    tracks = clip.poses[..., 3:]
    assert (tracks[0, :, 3] >= 0).all()
    assert ((tracks[1:] * tracks[:-1]).sum(axis=-1) > 0).all()
    np.testing.assert_allclose(clip.poses, like.poses, atol=1e-5)


@pytest.mark.parametrize("target", ["standard", "smpl", "smplx"])
@pytest.mark.parametrize(
    "options",
    [{}, {"cleanup": False}, {"preset": "classic"}, {"cleanup": False, "root_motion": "in_place"}],
)
def test_retargeting_settles_signs(backend, target, options):
    assert_settled(*(hr.retarget(clip, target, **options) for clip in (with_random_signs(), WALK)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "edit",
    [hr.Clip.mirror, hr.Clip.centered, lambda c: c.resample(24), lambda c: c.resample(c.fps)],
)
def test_each_edit_settles_signs_and_leaves_its_input(edit, dtype):
    clip = with_random_signs(dtype)
    assert_settled(edit(clip), edit(WALK))
    assert np.array_equal(clip.poses, with_random_signs(dtype).poses)


def amass_clip(folder, model, width):
    """The walk, Z-up and on tiptoe, with every joint beyond the body's 22 turned a little."""
    hr.retarget(WALK, model).save(folder / "walk.npz", format="amass")
    arrays = dict(np.load(folder / "walk.npz"))
    poses = np.full((len(WALK), width), 0.1)
    poses[:, :66] = arrays["poses"][:, :66]
    poses[:, [21, 24]] += 0.2
    shape = {"betas": np.linspace(-1, 1, 10), "gender": "female"}
    np.savez(folder / "take.npz", poses=poses, trans=arrays["trans"], mocap_framerate=30, **shape)
    return hr.load(folder / "take.npz")


@pytest.mark.parametrize(("model", "width"), [("smpl", 72), ("smplh", 156), ("smplx", 165)])
def test_an_smpl_clip_passes_onto_its_own_model(tmp_path, model, width):
    clip = amass_clip(tmp_path, model, width)
    assert clip.rig.up != hr.load_rig(model).up
    hr.retarget(clip, model).save(tmp_path / "out.npz", format="amass")
    before, after = (np.load(tmp_path / name) for name in ("take.npz", "out.npz"))
    np.testing.assert_allclose(after["poses"], before["poses"], atol=1e-5)
    shift = after["trans"] - before["trans"]
    np.testing.assert_allclose(shift - [0, 0, shift[0, 2]], 0, atol=1e-5)
    np.testing.assert_allclose(after["betas"][:10], before["betas"], atol=1e-6)
    assert after["gender"] == "female"


@pytest.mark.parametrize("target", ["standard", "standard_body"])
def test_padding_to_any_width_gives_the_same_hands(tmp_path, target):
    body = np.random.default_rng(0).normal(0, 0.2, (3, 66))
    hands = []
    for width in (66, 72, 156):
        poses = np.pad(body, [(0, 0), (0, width - 66)])
        np.savez(tmp_path / "take.npz", poses=poses, trans=np.zeros((3, 3)), mocap_framerate=30)
        result = hr.retarget(hr.load(tmp_path / "take.npz", up="+y"), target, cleanup=False)
        bones = [result.rig.index(f"{side}_hand") for side in ("left", "right")]
        hands.append(matrices(result.world()[:, bones, 3:]))
    assert degrees_between_rotations(np.array(hands[:2]), hands[2]).max() < 0.01
