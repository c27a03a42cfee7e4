import re
import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import corpus_clip
from support.geometry import degrees_between_directions
from support.text_files import AMC, ASF, assert_same_poses, joint_positions, load_quietly, written


def pair(folder, amc=AMC, asf=ASF):
    written(folder, asf, "07.asf")
    return written(folder, amc, "07_02.amc")


def turn(order, *degrees):
    """About fixed axes, the first first."""
    return Rotation.from_euler(order, degrees, degrees=True)


def test_angles_turn_about_each_bones_own_axes(tmp_path, backend):
    clip = load_quietly(pair(tmp_path))
    upper, lower = turn("xyz", 10, 25, 40), turn("zxy", 20, -30, 15)
    expected = [
        [1.5, 17, -3, *turn("xyz", 10, 20, 30).as_quat()],
        [0, 0, 0, 0, 0, 0, 1],
        [2, 0, 0, *(upper * turn("xyz", -40.5, 12, 33) * upper.inv()).as_quat()],
        [0, -3, 4, *(lower * turn("zx", 55, -20.25) * lower.inv()).as_quat()],
    ]
    assert_same_poses(clip.poses[0], np.array(expected))
    assert (len(clip), clip.fps, clip.rig.names) == (3, 120, ("root", "strut", "upper", "lower"))
    assert clip.rig.tips.tolist() == [[0, 0, 0]] * 3 + [[0, -7.5, 0]]
    assert clip.rig.meters_per_unit == pytest.approx(0.056444, abs=1e-6)


def test_amc_and_bvh_of_one_take_agree():
    amc = corpus_clip("asf_amc/cmu_01_01_jumps.amc")
    bvh = corpus_clip("bvh/cmu_01_01_jumps.bvh")[1:]
    limbs = ["upper_arm lower_arm hand", "upper_leg lower_leg foot toe"]
    errors = []
    for roles in (
        [f"{s}_{part}" for part in limb.split()] for s in ("left", "right") for limb in limbs
    ):
        joints = [joint_positions(c, [c.rig.roles[role] for role in roles]) for c in (amc, bvh)]
        errors.append(degrees_between_directions(*np.diff(joints, axis=2)))
    assert np.concatenate(errors, axis=1).mean() < 1


def in_radians(match):
    name, *numbers = match[0].split()
    scales = [1, 1, 1] * (name == "root") + [np.pi / 180] * 3
    return " ".join([name, *(str(float(n) * k) for n, k in zip(numbers, scales, strict=False))])


SPELLINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs and blank lines": lambda text: text.replace(" ", "\t ").replace("\n", " \n\n"),
    "upper case": str.upper,
    "comments": lambda text: text.replace("\n", " # checked\n"),
    "decimal commas": lambda text: text.replace(".", ","),
    "no last line end": str.rstrip,
    "radians": lambda text: re.sub(r"(?m)^\w+ .*", in_radians, text.replace("DEGREES", "RADIANS")),
}


@pytest.mark.parametrize("form", SPELLINGS)
def test_spelling_changes_nothing(tmp_path, form):
    expected = load_quietly(pair(tmp_path)).poses
    assert_same_poses(
        load_quietly(pair(tmp_path, *map(SPELLINGS[form], (AMC, ASF)))).poses, expected
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accented_names(tmp_path, encoding):
    texts = (text.replace("upper", "voilà").replace(".", ",") for text in (AMC, ASF))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        clip = hr.load(pair(tmp_path, *(text.encode(encoding) for text in texts)))
    assert (clip.rig.names[2], len(clip)) == ("voilà", 3)


def test_a_sliding_bone_moves_along_its_own_axes(tmp_path):
    clip = load_quietly(pair(tmp_path, asf=ASF.replace("dof rz rx", "dof ty rx")))
    expected = np.array([0, -3, 4]) + turn("zxy", 20, -30, 15).apply([0, 55, 0])
    np.testing.assert_allclose(clip.poses[0, 3, :3], expected, atol=1e-4)


def test_a_sparse_file_holds_each_bones_last_numbers(tmp_path):
    sparse = AMC.replace(":FULLY-SPECIFIED", ":SAMPLES-PER-SECOND 60").replace(
        "lower 50 -25.25", ""
    )
    clip = load_quietly(pair(tmp_path, sparse))
    assert clip.fps == 60
    np.testing.assert_array_equal(clip.poses[1, 3], clip.poses[0, 3])


@pytest.mark.parametrize("cut", [1, 8, 16, 32])
def test_a_last_frame_cut_short_warns(tmp_path, cut):
    with pytest.warns(hr.RetargetWarning, match="cut short"):
        assert len(hr.load(pair(tmp_path, AMC[: -5 - cut]))) == 2


@pytest.mark.parametrize(
    ("amc", "message"),
    [(AMC.replace("\n3\n", "\n9\n"), "numbers jump"), (re.sub("lower.*", "", AMC), "'lower'")],
)
def test_gaps_warn(tmp_path, amc, message):
    with pytest.warns(hr.RetargetWarning, match=message):
        assert len(hr.load(pair(tmp_path, amc))) == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("upper -45.5", "tail -45.5", r"amc, line 10: 'tail' is no bone"),
        ("14 31", "14", r"amc, line 10: 'upper' does not have one number"),
        ("14 31", "14 nan", r"amc, line 10: 'nan' is not a finite"),
        ("upper -45.5 14 31\n", "", r"amc, line 11: the frame before this line lacks a bone"),
        ("\n2\n", "\n", r"amc, line 8: 'root' is listed twice"),
        ("\n1\n", "\n", r"amc, line 4: 'root' comes before"),
        ("length 5", "length five", r"asf, line 24: 'length' needs"),
        ("dof rz rx", "dof rz rw", r"asf, line 37: 'dof' needs"),
        ("20 ZXY", "20 ZXX", r"asf, line 36: 'axis' needs"),
        ("name lower", "name upper", r"asf, line 31: a second bone"),
        ("upper lower\n", "upper lowr\n", r"asf, line 43: .*Did you mean 'lower'"),
        ("upper lower\n", "\n", r"asf, line 31: 'lower' has no parent"),
        ("root strut", "lower strut", r"asf: The parents form a cycle"),
        (":hierarchy", "", r"asf: there is no :hierarchy"),
    ],
)
def test_damage_names_its_place(tmp_path, old, new, message):
    with pytest.raises(hr.FormatError, match=message):
        hr.load(pair(tmp_path, AMC.replace(old, new), ASF.replace(old, new)))


@pytest.mark.parametrize(
    ("motion", "skeleton", "header"),
    [
        ("walk.amc", "walk.asf", ""),
        ("cmu_07_02_walk.AMC", "CMU_07.ASF", ""),
        ("walk.amc", "Actor One.asf", "#!OML:ASF F:\\takes\\Actor One.ASF\r\n"),
    ],
)
def test_the_skeleton_is_found_beside_the_motion(tmp_path, motion, skeleton, header):
    written(tmp_path, "another", "cmu.asf")
    written(tmp_path, ASF, skeleton)
    assert len(load_quietly(written(tmp_path, header + AMC, motion))) == 3


def test_another_subjects_skeleton_is_not_taken(tmp_path):
    skeleton, motion = written(tmp_path, ASF, "08.asf"), written(tmp_path, AMC, "07_02.amc")
    with pytest.raises(hr.FormatError, match=r"07\.asf beside it, or pass skeleton="):
        hr.load(motion)
    assert len(load_quietly(motion, skeleton=skeleton)) == 3
    with pytest.warns(hr.RetargetWarning, match="the only skeleton"):
        assert len(hr.load(written(tmp_path, AMC, "walk.amc"))) == 3


def test_a_skeleton_alone_is_a_rig_without_motion(tmp_path):
    path = written(tmp_path, ASF, "07.asf")
    assert (len(hr.load_rig(path).names), hr.load_clips(path)) == (4, [])
    with pytest.raises(hr.FormatError, match="no motion"):
        hr.load(path)
