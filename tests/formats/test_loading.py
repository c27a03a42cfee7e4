import json
import pickle

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.model.rig import description_of
from support.corpus import corpus_file
from support.text_files import bvh_text, written

SUFFIXES = [".bvh", ".npz", ".glb", ".gltf", ".vrm", ".fbx", ".amc", ".asf", ".smpl", ".npy"]


@pytest.fixture(params=[".bvh", ".npz"])
def walk(request, tmp_path):
    """One file whose rig is detected, and one whose rig is stored."""
    hr.load("standard_body").save(tmp_path / f"walk{request.param}")
    return tmp_path / f"walk{request.param}"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        (b"\n\n<!DOCTYPE html>\n<html>", "web page"),
        (b"\x1f\x8b\x08\x00", "Unpack it"),
        (pickle.dumps([1]), "pickle"),
    ],
)
def test_what_is_no_data_says_so(tmp_path, suffix, content, cause):
    with pytest.raises(hr.FormatError, match=rf"file\{suffix}: .*{cause}"):
        hr.load(written(tmp_path, content, f"file{suffix}"))


def test_a_mislabelled_file_is_told_its_suffix(walk):
    with pytest.raises(hr.FormatError, match=rf"rename it to \{walk.suffix}"):
        hr.load(walk.rename(walk.with_suffix(".fbx")))


def test_paths_that_name_no_readable_file(tmp_path):
    with pytest.raises(hr.FormatError, match="no such file") as caught:
        hr.load(tmp_path / "absent.bvh")
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), FileNotFoundError)
    with pytest.raises(hr.FormatError, match="is a folder"):
        hr.load(tmp_path)
    with pytest.raises(hr.FormatError, match=r"Did you mean '\.bvh'"):
        hr.load(written(tmp_path, "text", "walk.bhv"))
    with pytest.raises(hr.FormatError, match="Did you mean 'standard'"):
        hr.load_rig("standart")
    with pytest.raises(hr.RetargetError, match="not NoneType"):
        hr.load(None)


def test_a_suffix_may_have_any_case(tmp_path):
    assert len(hr.load(str(written(tmp_path, bvh_text(), "Walk 1.BVH")))) == 5


def test_a_built_in_comes_before_a_file_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "standard").mkdir()
    assert hr.load_rig("standard") == hr.load("standard").rig


def test_keywords_are_checked(walk):
    with pytest.raises(TypeError, match="Did you mean 'meters_per_unit'"):
        hr.load(walk, metres_per_unit=1)
    with pytest.warns(hr.RetargetWarning, match="skeleton= has no effect"):
        hr.load(walk, skeleton="a.asf")
    for bad in ({"fps": 0}, {"up": "north"}, {"limits": 3}, {"reference": 10**6}, {"clip": 1.5}):
        with pytest.raises(hr.RetargetError, match=next(iter(bad))):
            hr.load(walk, **bad)


def test_a_missing_take_lists_those_there_are(walk):
    name = hr.load(walk).name
    assert len(hr.load(walk, clip=name)) == len(hr.load(walk, clip=-1)) > 0
    with pytest.raises(hr.FormatError, match="takes are 0 to 0"):
        hr.load(walk, clip=1)
    with pytest.raises(hr.FormatError, match=f"Did you mean '{name}'"):
        hr.load(walk, clip=name + "s")


def test_all_takes_of_a_file_share_one_rig():
    path = corpus_file("gltf/robotexpressive_clips.glb")
    clips = hr.load_clips(path)
    assert len(clips) > 5
    for number in (0, 5):
        clip = hr.load(path, clip=number)
        assert clip.rig == clips[number].rig == hr.load_rig(path)
        np.testing.assert_array_equal(clip.poses, clips[number].poses)


def test_overrides_change_the_meaning_and_no_value(walk):
    clip = hr.load(walk, up="+z", meters_per_unit=0.5, fps=12)
    assert (clip.rig.up, clip.rig.meters_per_unit, clip.fps) == ("+z", 0.5, 12)
    assert description_of(clip.rig).provenance.unit == "user"
    np.testing.assert_array_equal(clip.poses, hr.load(walk).poses)
    standing = clip.rig.world(clip.rig.reference)
    assert (standing[clip.rig.index("head")] - standing[clip.rig.index("left_foot")])[2] > 1


def test_roles_amend_the_map_from_a_dict_or_a_file(walk):
    expected = {role: name for role, name in hr.load_rig(walk).roles.items() if role != "left_toe"}
    for roles in (
        {"left_toe": None},
        written(walk.parent, json.dumps({"left_toe": None}), "m.json"),
    ):
        assert hr.load_rig(walk, roles=roles).roles == expected


def test_the_reference_is_a_frame_a_pose_or_another_file(walk):
    clip = hr.load(walk)
    clip[7:8].save(walk.with_name("pose.npz"))
    for reference in (7, 7 - len(clip), clip.poses[7], walk.with_name("pose.npz")):
        rig = hr.load_rig(walk, reference=reference)
        np.testing.assert_allclose(rig.reference[1:], clip.poses[7, 1:], atol=1e-6)
    borrowed = hr.load_rig(walk, reference="standard_body")
    np.testing.assert_allclose(borrowed.reference[:, 3:], clip.rig.reference[:, 3:], atol=1e-6)
    with pytest.raises(hr.MappingError, match="same skeleton"):
        hr.load(walk, reference=written(walk.parent, bvh_text(), "other.bvh"))


@pytest.mark.parametrize("format", ["bvh", "npz", "amass", "glb", "humanml3d"])
def test_a_named_format_reads_a_file_with_any_suffix(tmp_path, format):
    clip, path = hr.retarget(hr.load("standard"), "smpl").resample(20), tmp_path / "motion.dat"
    clip.save(path, format=format)
    back = hr.load(path, format=format, fps=20)
    assert len(back) == len(clip) - (format == "humanml3d")
    assert hr.load_rig(path, format=format) == hr.load_clips(path, format=format)[0].rig
    with pytest.raises(hr.FormatError, match=r"unknown format 'amas'\. Did you mean 'amass'"):
        hr.load(path, format="amas")
