import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.skeleton.roles import opposite
from support.planting import Motion
from support.rigs import Build, make_rig, random_poses, rebuilt, stored_otherwise

WALK = hr.retarget(hr.load("standard"), "standard")
RIG = WALK.rig


def moving(fps, frames, path):
    """The hips move along X by `path`, and turn about Y by as many radians."""
    along = path(np.arange(frames) / fps)
    poses = np.tile(RIG.reference, (frames, 1, 1))
    poses[:, 0, 0] = along
    poses[:, 0, 3:] = Rotation.from_rotvec(np.outer(along, [0, 1, 0])).as_quat()
    poses[::3, :, 3:] *= -1
    return hr.Clip(RIG, poses, fps)


def test_a_clip_wraps_its_poses_and_a_slice_views_them():
    clip = hr.Clip(RIG, WALK.poses, 30, contacts=WALK.contacts)
    assert clip.poses is WALK.poses
    assert np.shares_memory(clip[4:20:2].poses, WALK.poses)
    assert clip[4:20:2].fps == 15
    np.testing.assert_array_equal(clip[4:20:2].contacts, WALK.contacts[4:20:2])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"poses": WALK.poses[0]}, r"poses\[None\]"),
        ({"fps": 0}, "fps must be a positive"),
        ({"contacts": WALK.contacts[1:]}, "contacts must be bool"),
        ({"rig": "standard"}, "must be a Rig"),
    ],
)
def test_bad_arguments_are_explained(change, message):
    with pytest.raises(hr.RetargetError, match=message):
        hr.Clip(**{"rig": RIG, "poses": WALK.poses, "fps": 30} | change)


@pytest.mark.parametrize("frames", [0, 1, 2, 50])
@pytest.mark.parametrize("edit", [hr.Clip.mirror, hr.Clip.centered, lambda c: c.resample(20)])
def test_edits_carry_name_contacts_and_info(edit, frames):
    edited = edit(WALK[:frames])
    assert (edited.name, edited.info) == (WALK.name, WALK.info)
    assert edited.contacts.shape == (len(edited), 4)
    assert edited.poses.dtype == np.float32


@pytest.mark.parametrize("seed", range(4))
def test_mirror_reflects_every_joint_for_any_bone_axes(seed, backend):
    rig, poses = stored_otherwise(RIG, random_poses(RIG, 5), seed)
    body_roles = {role: name for role, name in rig.roles.items() if "ring" not in role}
    numbers = {name: str(bone) for bone, name in enumerate(rig.names)}
    roles = {role: numbers[name] for role, name in body_roles.items()}
    clip = hr.Clip(rebuilt(rig, names=list(numbers.values()), roles=roles), poses, 30)
    twins = [rig.names.index(opposite(name)) for name in rig.names]
    expected = Motion(clip).positions[:, twins] * [-1, 1, 1]
    np.testing.assert_allclose(Motion(clip.mirror()).positions, expected, atol=1e-6)


@pytest.mark.parametrize("build", [Build(root=True, connectors=True), Build(loose_feet=True)])
def test_mirroring_twice_returns_the_input_on_an_asymmetric_rig(build):
    rig = make_rig(build)
    clip = hr.Clip(rig, random_poses(rig, 5), 30)
    clip = clip.resample(clip.fps)  # a copy with the signs that every edit gives
    np.testing.assert_allclose(clip.mirror().mirror().poses, clip.poses, atol=1e-5)
    shin = rig.index("left_lower_leg")
    np.testing.assert_allclose(clip.mirror().poses[:, shin, :3], clip.poses[:, shin, :3], atol=1e-6)


def test_contacts_are_swapped_and_resampled():
    np.testing.assert_array_equal(WALK.mirror().contacts[:, :2], WALK.contacts[:, 2:])
    np.testing.assert_array_equal(WALK.resample(10).contacts, WALK.contacts[::3])


@pytest.mark.parametrize(("old", "frames"), [(59.99999, 241), (250, 1001), (120.005, 481), (8, 33)])
def test_resample_is_exact_in_time_and_keeps_constant_velocity(backend, old, frames):
    result = moving(old, frames, lambda t: 1.3 * t).resample(20)
    expected = moving(20, 81, lambda t: 1.3 * t).poses
    np.testing.assert_allclose(result.poses[..., :3], expected[..., :3], atol=1e-6)
    np.testing.assert_allclose(np.abs(result.poses), np.abs(expected), atol=1e-4)


@pytest.mark.parametrize("jitter_hz", [13, 19, 41])
def test_resample_does_not_alias(jitter_hz):
    def slow(t):
        return 0.1 * np.sin(2 * np.pi * 2 * t)

    clip = moving(250, 1001, lambda t: slow(t) + 0.05 * np.sin(2 * np.pi * jitter_hz * t))
    np.testing.assert_allclose(
        clip.resample(20).poses[:, 0, 0], slow(np.arange(81) / 20), atol=2e-3
    )


def test_resample_does_not_ring_after_a_calibration_frame():
    result = moving(120, 121, lambda t: np.where(t > 0, 2 + t, 0)).resample(30)
    np.testing.assert_allclose(result.poses[:, 0, 0], [0, *(2 + np.arange(1, 31) / 30)], atol=1e-6)


def test_resample_names_a_bad_pose():
    clip = moving(60, 30, np.sin)
    clip.poses[12, 0, 4] = np.inf
    with pytest.raises(hr.PoseError, match="Frame 12, bone 'hips'"):
        clip.resample(20)


def test_centered_starts_at_the_origin_facing_forward():
    rig, poses = stored_otherwise(RIG, WALK.poses[150:], seed=1)
    clip = hr.Clip(rig, poses, 30)
    before, after = Motion(clip), Motion(clip.centered())
    across = (after["left_upper_leg"] - after["right_upper_leg"])[0]
    np.testing.assert_allclose([*after["hips"][0, ::2], across[2]], 0, atol=1e-6)
    assert across[0] > 0
    np.testing.assert_allclose(after.positions[..., 1], before.positions[..., 1], atol=1e-6)
    np.testing.assert_allclose(after.ground_speed("head"), before.ground_speed("head"), atol=1e-5)


def test_each_of_a_thousand_siblings_finds_its_twin_by_place():
    rig = hr.load_rig("standard_body")
    places = np.random.default_rng(0).uniform(0.01, 0.2, (500, 3))
    extra = np.tile([0.0, 0, 0, 0, 0, 0, 1], (1000, 1))
    extra[:, :3] = np.vstack([places, places * [-1, 1, 1]])
    names = [*rig.names, *(f"strand{number}" for number in range(1000))]
    parents, rest = [*rig.parents, *[rig.index("head")] * 1000], np.vstack([rig.rest, extra])
    hairy = hr.Rig(names, parents, rest, roles=rig.roles, up="+y", meters_per_unit=1)
    poses = rest[None].copy()
    poses[0, -1000:-500, 3:] = [0.6, 0, 0, 0.8]
    turned = hr.Clip(hairy, poses, 30).mirror().poses[0, -1000:, 3]
    np.testing.assert_allclose(turned, [0] * 500 + [0.6] * 500, atol=1e-9)


def test_mirror_names_a_pose_that_is_not_finite():
    poses = WALK.poses.copy()
    poses[7, RIG.index("head"), 0] = np.nan
    with pytest.raises(hr.PoseError, match="Frame 7, bone 'head'"):
        hr.Clip(RIG, poses, 30).mirror()


@pytest.mark.parametrize(
    ("name", "value"),
    [("poses", np.zeros((3, 2, 7))), ("fps", 0), ("contacts", np.zeros((1, 4), bool)), ("rig", "")],
)
def test_setting_an_attribute_checks_it_as_the_constructor_does(name, value):
    clip = hr.load("standard")
    before = getattr(clip, name)
    with pytest.raises(hr.RetargetError, match=name):
        setattr(clip, name, value)
    assert getattr(clip, name) is before


def test_a_clip_whose_poses_were_cut_saves_a_file_that_loads(tmp_path):
    clip = hr.retarget(hr.load("standard"), "smpl")
    clip.poses = clip.poses[:50]
    with pytest.warns(hr.RetargetWarning, match="contacts for 24"):
        clip.save(tmp_path / "cut.npz")
    assert len(hr.load(tmp_path / "cut.npz")) == 50
    clip.contacts = clip.contacts[:50]
    clip.save(tmp_path / "cut.npz")
    assert hr.load(tmp_path / "cut.npz").contacts.shape == (50, 4)


def test_a_clip_that_was_given_a_rig_of_other_bones_is_not_saved(tmp_path):
    clip = hr.load("standard")
    clip.rig = hr.load_rig("smpl")
    with pytest.raises(hr.PoseError, match="shape"):
        clip.save(tmp_path / "mixed.npz")


def test_work_that_grows_with_the_rate_refuses_an_absurd_one():
    walk = hr.load("standard")[:30]
    fast = hr.Clip(walk.rig, walk.poses, 1e30)
    for work in (
        lambda: walk.resample(2.9e6),
        lambda: hr.evaluate(fast, fast),
        lambda: hr.view(fast),
    ):
        with pytest.raises(hr.RetargetError, match="over the limit of 100,000"):
            work()
