import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.formats.fbx import reader
from support.corpus import corpus_clip, corpus_file, corpus_rig, need_module
from support.fbx_files import Y_UP, chain_positions, write_fbx
from support.geometry import axis_vector, degrees_between_directions

CHAIN = [
    {"Lcl Translation": [1, 90, 2], "Lcl Rotation": [10, 20, 30], "Lcl Scaling": [2, 2, 2]},
    {"Lcl Translation": [10, 0, 0], "PreRotation": [0, 40, 90], "Lcl Rotation": [5, 0, 25]},
    {"Lcl Translation": [0, 20, 3], "PostRotation": [30, 10, 0], "Lcl Rotation": [0, 45, 0]},
    {"Lcl Translation": [4, 5, 6], "RotationPivot": [1, 2, 3], "Lcl Rotation": [70, 0, 9]},
    {"Lcl Translation": [7, 0, 0], "RotationOffset": [0, 1, 0]},
]
CHAIN = [model | {"RotationActive": 1, "InheritType": 1} for model in CHAIN]
THIRTY_FPS = Y_UP | {"TimeMode": 6}


@pytest.fixture(autouse=True)
def ufbx():
    need_module("ufbx")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.fbx"


def ramp(name, span, times):
    """The root moves along x at one unit a second."""
    return name, span, times, np.outer(times, [1, 0, 0])


def rest_positions(rig):
    return rig.world(rig.rest)[:, :3]


def test_orientations_pivots_and_scale(path):
    rig = hr.load_rig(write_fbx(path, CHAIN))
    assert rig.names == ("j1", "j2", "j3", "j4", "j5")
    np.testing.assert_allclose(rest_positions(rig), chain_positions(CHAIN), atol=1e-9)


def test_a_joint_that_ignores_its_parents_scale(path):
    models = [{"Lcl Scaling": [3] * 3}, *[{"Lcl Translation": [1, 0, 0], "InheritType": 2}] * 2]
    np.testing.assert_allclose(
        rest_positions(hr.load_rig(write_fbx(path, models)))[:, 0], [0, 3, 4]
    )


def test_a_skeleton_of_nulls(path):
    assert len(hr.load_rig(write_fbx(path, CHAIN, kind="Null")).names) == 5
    with pytest.raises(hr.FormatError, match="no skeleton"):
        hr.load_rig(write_fbx(path, CHAIN[:1], kind="Null"))


def test_the_files_own_axes_and_unit_are_kept(path):
    z_up = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "CoordAxis": 0}
    contents = reader.read(write_fbx(path, CHAIN, settings=z_up | {"UnitScaleFactor": 2.54}), {})
    assert (contents.stated.up, contents.stated.meters_per_unit) == ("+z", pytest.approx(0.0254))
    np.testing.assert_allclose(rest_positions(contents.skeleton), chain_positions(CHAIN), atol=1e-9)


def test_a_left_handed_file_is_mirrored_into_a_right_handed_one(path):
    take = "t", (0, 1), [0, 1], [[0, 0, 0], [1, 2, 3]]
    contents = reader.read(write_fbx(path, CHAIN, [take], Y_UP | {"FrontAxisSign": -1}), {})
    expected = chain_positions(CHAIN) * [1, 1, -1]
    np.testing.assert_allclose(rest_positions(contents.skeleton), expected, atol=1e-9)
    np.testing.assert_allclose(contents.takes[0].read().poses[-1, 0, :3], [1, 2, -3], atol=1e-6)


def test_without_a_skin_the_zeroed_pose_is_offered_for_binding(path):
    contents = reader.read(write_fbx(path, CHAIN[:4]), {})
    zeroed = [model | {"Lcl Rotation": [0, 0, 0]} for model in CHAIN[:4]]
    found = contents.skeleton.world(contents.bind_pose)[:3, :3]
    np.testing.assert_allclose(found, chain_positions(zeroed)[:3], atol=1e-9)


def test_clusters_give_the_bind_pose_of_a_posed_character():
    contents = reader.read(corpus_file("fbx/kenney_character.fbx"), {})
    world, index = contents.skeleton.world(contents.bind_pose), contents.skeleton.index
    arm = world[index["LeftHand"], :3] - world[index["LeftArm"], :3]
    assert degrees_between_directions(arm, axis_vector("+x")) < 10


@pytest.mark.parametrize(
    ("span", "times", "options", "fps", "first", "last"),
    [
        pytest.param((1, 2), np.arange(91) / 30, {}, 30, 1, 2, id="a part of the keys"),
        pytest.param((0, 0), 2 + np.arange(31) / 30, {}, 30, 2, 3, id="no range"),
        pytest.param((0, 1), np.arange(121) / 120, {}, 120, 0, 1, id="denser than stated"),
        pytest.param((0, 1), [0, 0.37, 1], {}, 30, 0, 1, id="sparse"),
        pytest.param((0, 1), np.arange(31) / 30, {"fps": 50}, 50, 0, 1, id="the user's grid"),
    ],
)
def test_the_frame_grid(path, span, times, options, fps, first, last):
    clip = hr.load(write_fbx(path, CHAIN, [ramp("t", span, times)], THIRTY_FPS), **options)
    assert clip.fps == fps
    expected = np.linspace(first, last, (last - first) * fps + 1)
    np.testing.assert_allclose(clip.poses[:, 0, 0], expected, atol=1e-6)


def test_empty_takes_are_skipped_and_all_takes_cost_three_readings_at_most(path, monkeypatch):
    takes = [ramp("Take 001", (0, 1), []), *(ramp(f"t{n}", (0, n), [0, n]) for n in range(1, 6))]
    assert hr.load(write_fbx(path, CHAIN, takes, THIRTY_FPS)).name == "t1"
    calls, ask = [], reader.ask_child
    monkeypatch.setattr(reader, "ask_child", lambda *args: calls.append(args) or ask(*args))
    assert [clip.poses[-1, 0, 0] for clip in hr.load_clips(path)] == [1, 1, 2, 3, 4, 5]
    assert len(calls) == 3


def test_binary_and_both_ascii_versions_agree():
    binary, *others = (
        corpus_rig(f"fbx/humanik_{name}.fbx")
        for name in ("7400_binary", "7400_ascii", "6100_ascii")
    )
    for rig in others:
        order = [rig.index(name) for name in binary.names]
        np.testing.assert_allclose(rest_positions(rig)[order], rest_positions(binary), atol=1e-5)
        assert rig.roles == binary.roles


def test_ascii_with_carriage_returns_alone(path):
    name = "fbx/humanik_7400_ascii.fbx"
    path.write_bytes(b"\r".join(corpus_file(name).read_bytes().splitlines()))
    np.testing.assert_array_equal(hr.load_rig(path).rest, corpus_rig(name).rest)
    (result := hr.retarget(hr.load("standard")[:5], path)).save(saved := path.with_stem("saved"))
    np.testing.assert_allclose(hr.load(saved).world()[..., :3], result.world()[..., :3], atol=0.01)


def limb_directions(clip):
    world = clip.world()[..., :3]
    limbs = ("upper_arm", "lower_arm", "hand"), ("upper_leg", "lower_leg", "foot", "toe")
    chains = [
        [clip.rig.index(f"{side}_{part}") for part in limb]
        for side in ("left", "right")
        for limb in limbs
    ]
    return np.concatenate([np.diff(world[:, chain], axis=1) for chain in chains], axis=1)


def test_one_take_agrees_between_amc_bvh_and_fbx(record_property):
    amc = limb_directions(corpus_clip("asf_amc/cmu_01_01_jumps.amc"))
    # Both conversions put a T-pose in front.
    bvh, fbx = (
        limb_directions(corpus_clip(f"{k}/cmu_01_01_jumps.{k}")[1:]) for k in ("bvh", "fbx")
    )
    for name, pair in {"amc_bvh": (amc, bvh), "amc_fbx": (amc, fbx), "bvh_fbx": (bvh, fbx)}.items():
        mean = degrees_between_directions(*pair).mean()
        record_property(name, float(mean))
        assert mean < 1


def test_saving_a_character_warns_that_its_mesh_stays_behind(tmp_path):
    with pytest.warns(hr.RetargetWarning, match=r"mesh of kenney_character\.fbx is not carried"):
        corpus_clip("fbx/kenney_character.fbx").save(tmp_path / "out.glb")
