import copy
import pickle

import numpy as np
import pytest

import humanoid_retarget as hr
from support.geometry import forward_kinematics, matrices
from support.known_rigs import humanik

FIELDS = ("roles", "up", "forward", "meters_per_unit", "reference", "tips")


@pytest.fixture
def rig():
    return humanik().rig(tips={"Head": (0, 0.2, 0)})


def rebuilt(rig, **changes):
    fields = {name: getattr(rig, name) for name in ("names", "parents", "rest", *FIELDS)}
    return hr.Rig(**fields | changes)


def test_a_rig_rebuilt_from_its_attributes_is_equal_and_hashes_alike(rig):
    assert len({rig, rebuilt(rig)}) == 1
    assert rig != "rig"


def test_every_attribute_counts_in_equality(rig):
    changes = {
        "rest": rig.rest * (2, 2, 2, 1, 1, 1, 1),
        "roles": dict(rig.roles) | {"neck": None},
        "forward": "-z",
        "meters_per_unit": 0.9,
        "reference": rig.reference * (2, 2, 2, 1, 1, 1, 1),
        "tips": None,
    }
    for name, value in changes.items():
        assert rebuilt(rig, **{name: value}) != rig, name


def test_negative_zero_equals_zero(rig):
    assert rebuilt(rig, rest=np.where(rig.rest == 0, -0.0, rig.rest)) == rig


@pytest.mark.parametrize(
    "clone", [lambda r: r, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
def test_a_rig_and_its_copies_cannot_be_changed(rig, clone):
    other = clone(rig)
    assert other == rig
    with pytest.raises(AttributeError, match="immutable"):
        other.up = "+z"
    with pytest.raises(AttributeError, match="immutable"):
        del other.names
    with pytest.raises(TypeError):
        other.roles["hips"] = "Spine"
    for array in (other.parents, other.rest, other.tips, other.reference):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_a_rig_does_not_share_its_arguments(rig):
    rest, roles, parents = rig.rest.copy(), dict(rig.roles), rig.parents.copy()
    other = rebuilt(rig, rest=rest, roles=roles, parents=parents)
    rest[:], parents[:] = 1, -1
    roles.clear()
    assert other == rig


def test_index_takes_a_role_or_a_name_and_suggests_the_nearest(rig):
    assert rig.names[rig.index("left_hand")] == "LeftHand"
    assert rig.index("LeftHand") == rig.index("left_hand")
    with pytest.raises(hr.MappingError, match="Did you mean 'LeftHand'"):
        rig.index("LeftHnad")
    with pytest.raises(hr.MappingError, match="with_roles"):
        rig.index("left_index_distal")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_world_agrees_with_scipy_in_any_bone_order_and_batch_shape(dtype):
    random = np.random.default_rng(0)
    rig = humanik().shuffled(random).rig()
    poses = random.normal(size=(2, 3, len(rig.names), 7)).astype(dtype)
    poses[..., 3:] /= np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True)
    world = rig.world(poses)
    positions, rotations = forward_kinematics(rig.parents, poses)
    assert world.dtype == dtype
    np.testing.assert_allclose(world[..., :3], positions, atol=1e-4)
    np.testing.assert_allclose(matrices(world[..., 3:]), rotations, atol=1e-4)


@pytest.mark.parametrize("frames", [0, 1, 7, 8, 21])
@pytest.mark.parametrize("length", [3, 1e-21, 1e25, np.nan])
def test_world_in_float32_agrees_with_float64_around_a_rotation_of_any_length(
    backend, frames, length
):
    random = np.random.default_rng(frames)
    rig = humanik().shuffled(random).rig()
    poses = random.normal(size=(frames, len(rig.names), 7)).astype(np.float32)
    poses[-1:, rig.index("left_upper_arm"), 3:] *= length
    np.testing.assert_allclose(rig.world(poses), rig.world(poses.astype(np.float64)), atol=2e-5)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"up": "w"}, "Unknown up axis"),
        ({"meters_per_unit": 0}, "positive"),
        ({"reference": np.zeros((2, 7))}, "reference must be numbers of shape"),
    ],
)
def test_a_bad_option_is_named(rig, option, message):
    with pytest.raises(hr.RetargetError, match=message):
        rebuilt(rig, **option)


def test_a_rig_rebuilt_from_its_attributes_is_equal_and_retargets_alike():
    walk = hr.retarget(hr.load("standard"), "smpl")
    clip = hr.from_positions(walk.world()[:, :22, :3], fps=30, layout="smpl")
    fitted = clip.rig
    facts = ("roles", "up", "forward", "meters_per_unit", "reference", "tips")
    given = {fact: getattr(fitted, fact) for fact in facts}
    again = hr.Rig(fitted.names, fitted.parents, fitted.rest, **given)
    assert again == fitted
    ours, theirs = (hr.Retargeter(rig, "standard").solve(clip.poses) for rig in (again, fitted))
    assert np.array_equal(ours, theirs)


def test_pickles_name_only_public_classes(tmp_path):
    hr.load("standard").save(tmp_path / "walk.glb")
    clip = hr.load(tmp_path / "walk.glb")
    retargeter = hr.Retargeter(clip.rig, "smpl", cleanup=hr.Cleanup(feet=False))
    pickled = pickle.dumps((clip, retargeter, hr.FormatError("why")))
    assert b"humanoid_retarget" in pickled
    assert b"humanoid_retarget." not in pickled
    assert pickle.loads(pickled)[0].rig == clip.rig
