import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.detect.detection import up_axis
from humanoid_retarget.model.rig import skeleton_of
from humanoid_retarget.skeleton.description import Evidence, Known
from humanoid_retarget.skeleton.hierarchy import Skeleton
from support.corpus import corpus_clip, corpus_file, corpus_names
from support.geometry import axis_vector, forward_kinematics
from support.rigs import rebuilt
from support.stance import IDENTITY, detected, moved, redetected, strict

pytestmark = strict
AXES = ["+x", "+y", "+z", "-x", "-y", "-z"]
Z_UP_FILES = ("fair_zombie", "makehuman", "mixedeuler", "smpl_asap")
CORPUS_UNITS = {
    "bvh/cmu_12_01_walk.bvh": 0.0254 / 0.45,
    "bvh/cmudaz_11_01_kick.bvh": 0.01,
    "bvh/cmudaz_60_10_salsa.bvh": 1.0,
    "bvh/lafan1_fall_getup.bvh": 0.01,
    "bvh/bandai_dash.bvh": 0.01,
    "bvh/rokoko_dance.bvh": 0.01,
    "bvh/makehuman_walk.bvh": 0.1,
    "bvh/pymo_figure8_walk.bvh": 0.0254,
}


@pytest.fixture(scope="module")
def walk():
    return hr.load("standard_body")


def onto(up):
    return Rotation.align_vectors([axis_vector(up)], [[0, 1, 0]])[0]


def bare(rig, rest=None, **given):
    return hr.Rig(rig.names, rig.parents, rig.rest if rest is None else rest, **given)


def scaled(rig, factor):
    return rig.rest * ([factor] * 3 + [1] * 4)


@pytest.mark.parametrize("up", AXES)
def test_the_motion_decides_up_and_the_reference_stands_along_it(walk, up):
    clip = redetected(walk, moved(walk.rig, walk.poses, onto(up)))
    assert clip.rig.up == up
    assert up_axis(skeleton_of(walk.rig), Evidence(motion=clip.poses)) == up
    heights = forward_kinematics(clip.rig.parents, clip.rig.reference)[0] @ axis_vector(up)
    standing = forward_kinematics(walk.rig.parents, walk.rig.rest)[0][:, 1]
    np.testing.assert_allclose(heights, standing, atol=1e-6)
    np.testing.assert_array_equal(clip.rig.rest, walk.rig.rest)


def test_a_turned_rest_faces_the_usual_way(walk):
    rig = redetected(walk, moved(walk.rig, walk.poses, onto("+z"))).rig
    positions = forward_kinematics(rig.parents, rig.reference)[0]
    assert rig.forward == "-y"
    assert positions[rig.index("left_toe"), 1] < positions[rig.index("left_foot"), 1]


@pytest.mark.parametrize("up", AXES)
def test_without_frames_the_rest_decides(walk, up):
    rest = moved(walk.rig, walk.rig.rest[None], onto(up))[0]
    assert bare(walk.rig, rest).up == up
    assert detected(Skeleton(walk.rig.names, walk.rig.parents, rest), walk.poses[:0]).rig.up == up


@pytest.mark.parametrize(("degrees", "forward"), [(20, "+z"), (80, "+x"), (190, "-z"), (-60, "-x")])
def test_forward_is_the_axis_nearest_to_where_the_rest_faces(walk, degrees, forward):
    rest = moved(walk.rig, walk.rig.rest[None], Rotation.from_euler("y", degrees, degrees=True))
    assert bare(walk.rig, rest[0]).forward == forward


@pytest.mark.parametrize("up", ["+y", "+z"])
def test_one_frame_is_enough(walk, up):
    assert redetected(walk, moved(walk.rig, walk.poses[10:11], onto(up))).rig.up == up


@pytest.mark.parametrize("height", [-3.0, -0.9, 0.5, 20.0])
def test_the_floor_may_be_anywhere(walk, height):
    assert redetected(walk, moved(walk.rig, walk.poses, shift=(0, height, 0))).rig.up == "+y"


@pytest.mark.parametrize("heading", [0, 90, 180, 200])
@pytest.mark.parametrize("pitch", [-90, 90], ids=["supine", "prone"])
def test_lying_on_the_floor_throughout(walk, pitch, heading):
    poses = np.tile(walk.rig.rest, (40, 1, 1))
    lying = Rotation.from_euler("xy", [pitch, heading], degrees=True)
    poses = moved(walk.rig, poses, lying, (0.4, 0.12, -0.6))
    poses[:, 0, :3] += np.linspace(0, 0.5, 40)[:, None] * lying.apply([0, 1, 0])
    assert redetected(walk, poses).rig.up == "+y"


def coughing_on_a_bed(walk, heading, pitch):
    poses = np.tile(walk.rig.rest, (40, 1, 1))
    lifts = Rotation.from_euler("y", np.linspace(0, -80, 40)[:, None], degrees=True)
    poses[:, walk.rig.index("left_upper_arm"), 3:] = lifts.as_quat()
    poses[:, 0, 3:] = Rotation.from_euler("xy", [pitch, heading], degrees=True).as_quat()
    feet = [walk.rig.index(f"{side}_foot") for side in ("left", "right")]
    poses[:, feet, 3:] = Rotation.from_euler("x", 25, degrees=True).as_quat()
    poses[:, 0, 1] = 0.8 + np.linspace(0, 0.01, 40)
    return poses


@pytest.mark.parametrize("heading", [0, 90, 180, 270])
@pytest.mark.parametrize("pitch", [-90, 90], ids=["supine", "prone"])
def test_a_body_on_a_bed_follows_its_rest(walk, pitch, heading):
    poses = coughing_on_a_bed(walk, heading, pitch)
    assert redetected(walk, poses).rig.up == "+y"
    poses[:, 0, [0, 2]] += 4
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        assert redetected(walk, poses).rig.up == "+y"


def test_steps_on_a_raised_floor_overrule_the_rest(walk):
    assert redetected(walk, moved(walk.rig, walk.poses, onto("+z"), (0, 9, 2))).rig.up == "+z"


def test_flat_soles_on_a_raised_floor_overrule_the_rest():
    clip = corpus_clip("bvh/accad_pick_up_box.bvh")
    poses = moved(clip.rig, clip.poses, onto("+z"), (0, 160, 80))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        assert redetected(clip, poses).rig.up == "+z"


def test_a_handstand_on_the_floor(walk):
    poses = np.tile(walk.rig.rest, (40, 1, 1))
    poses = moved(walk.rig, poses, Rotation.from_euler("x", 180, degrees=True), (0.5, 1.62, 2))
    poses[:, 0, [0, 2]] += np.linspace(0, 1, 40)[:, None]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        assert redetected(walk, poses).rig.up == "+y"


def test_a_floating_body_at_a_slant_warns_and_names_the_option(walk):
    poses = moved(walk.rig, walk.poses[:1], Rotation.from_euler("x", 65, degrees=True), (5, 5, 5))
    with pytest.warns(hr.RetargetWarning, match=r"clip\.bvh .* up='\+[yz]' or up='\+[yz]'"):
        redetected(walk, poses)
    assert redetected(walk, poses, up="+z").rig.up == "+z"


def test_frames_that_are_not_finite_are_passed_over(walk):
    poses = moved(walk.rig, walk.poses, onto("+z"))
    poses[::2, 3] = np.nan
    assert redetected(walk, poses).rig.up == "+z"


def test_a_stated_axis_stands_but_is_doubted_when_rest_and_motion_both_deny_it(walk):
    with pytest.warns(hr.RetargetWarning, match=r"states that up is \+z.* up='\+y'"):
        assert redetected(walk, stated=Known(up="+z")).rig.up == "+z"


def test_a_rest_that_lies_is_stood_up_along_the_stated_axis(walk):
    rig = redetected(walk, moved(walk.rig, walk.poses, onto("+z")), stated=Known(up="+z")).rig
    assert rig.world(rig.reference)[rig.index("head"), 2] > 1.3


@pytest.mark.parametrize("given", [{"forward": "-y"}, {"up": "+z", "forward": "-z"}])
def test_forward_along_up_is_refused(walk, given):
    with pytest.raises(hr.RetargetError, match=r"forward='-.' lies along the up axis.*\+x"):
        bare(walk.rig, **given)


def test_a_stated_forward_gives_way_to_the_users_up(walk):
    assert redetected(walk, stated=Known(up="+y", forward="+z"), up="+z").rig.forward == "-y"


@pytest.mark.parametrize("unit", [1.0, 0.01, 0.001, 0.1, 0.0254, 0.3048])
@pytest.mark.parametrize("stature", [0.8, 1.0, 1.15])
def test_a_standard_unit_is_taken_when_one_fits(walk, unit, stature):
    assert bare(walk.rig, scaled(walk.rig, stature / unit)).meters_per_unit == unit


@pytest.mark.parametrize("unit", [0.06, 37.0, 1e-5])
def test_any_other_unit_is_estimated(walk, unit):
    assert bare(walk.rig, scaled(walk.rig, 1 / unit)).meters_per_unit == pytest.approx(unit, 0.1)


def test_given_values_come_back_unchanged(walk):
    reference = (
        walk.rig.rest + np.array([0.5, 0.25, 0, 0, 0, 0, 0]) * (walk.rig.parents < 0)[:, None]
    )
    rig = bare(walk.rig, up="+y", forward="-x", meters_per_unit=7.0, reference=reference)
    assert (rig.up, rig.forward, rig.meters_per_unit) == ("+y", "-x", 7.0)
    np.testing.assert_array_equal(rig.reference, reference)


def test_a_prop_gets_defaults_in_silence():
    skeleton = Skeleton(["box", "lid"], [-1, 0], [[0, 0, 0, *IDENTITY], [0, 0, 9, *IDENTITY]])
    rig = detected(skeleton, np.tile(skeleton.rest, (3, 1, 1))).rig
    assert (rig.up, rig.forward, rig.meters_per_unit) == ("+y", "+z", 1.0)
    np.testing.assert_array_equal(rig.reference, rig.rest)
    assert hr.Rig(["box"], [-1], [[0, 0, 0, *IDENTITY]], forward="-y").up == "+z"


@pytest.mark.parametrize("name", corpus_names("bvh/*.bvh", "smpl/smpl_*", "smpl/*.smpl"))
def test_corpus_files_get_their_up_axis_without_a_warning(name):
    rig = hr.load_rig(corpus_file(name))
    assert rig.up == ("+z" if any(part in name for part in Z_UP_FILES) else "+y")
    assert rebuilt(rig) == rig


@pytest.mark.parametrize(("name", "unit"), CORPUS_UNITS.items())
def test_corpus_files_get_their_unit(name, unit):
    assert corpus_clip(name).rig.meters_per_unit == pytest.approx(unit)


def test_no_excerpt_of_falling_and_lying_is_silently_wrong():
    clip = corpus_clip("bvh/lafan1_fall_getup.bvh")
    doubted = 0
    for start in (starts := range(0, len(clip) - 60, 30)):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            up = redetected(clip, clip.poses[start : start + 60]).rig.up
        assert up == "+y" or caught, start
        doubted += bool(caught)
    assert doubted < 0.1 * len(starts)


def test_the_upside_down_part_of_a_cartwheel():
    clip = corpus_clip("bvh/humanik_cartwheel.bvh")
    world = clip.world()[:, [clip.rig.index("head"), clip.rig.index("hips")], 1]
    inverted = clip.poses[world[:, 0] < world[:, 1]]
    assert len(inverted) > 50
    assert redetected(clip, inverted).rig.up == "+y"
