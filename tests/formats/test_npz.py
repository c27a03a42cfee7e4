import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.formats.numpy_files import Archive, read_npy
from humanoid_retarget.model.rig import description_of, origin_of
from support.corpus import corpus_clip, corpus_names
from support.text_files import bvh_text, written

STORED = Path(__file__).parent / "data"


@pytest.fixture
def path(tmp_path):
    hr.load("standard_body")[:4].save(tmp_path / "clip.npz")
    return tmp_path / "clip.npz"


def rewrite(path, **changes):
    with np.load(path) as stored:
        arrays = {**stored, **changes}
    np.savez_compressed(path, **{key: value for key, value in arrays.items() if value is not None})


def assert_round_trip(clip, path):
    clip.save(path)
    back = hr.load(path)
    assert (back.rig, back.fps, back.name, back.info) == (clip.rig, clip.fps, clip.name, clip.info)
    assert list(back.rig.roles) == list(clip.rig.roles)
    ours, theirs = (replace(description_of(c.rig), reference=None) for c in (back, clip))
    assert ours == theirs
    assert (back.poses.dtype, back.poses.tobytes()) == (clip.poses.dtype, clip.poses.tobytes())
    np.testing.assert_array_equal(back.contacts, clip.contacts)
    return back


@pytest.mark.parametrize("name", corpus_names("bvh/*.bvh", "asf_amc/*.amc"))
def test_real_clips_round_trip_exactly(tmp_path, name):
    back = assert_round_trip(corpus_clip(name), tmp_path / "clip.npz")
    assert origin_of(back.rig) == origin_of(corpus_clip(name).rig)


@pytest.mark.parametrize("frames", [slice(0), slice(1), slice(None, None, -3)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_everything_round_trips_exactly(tmp_path, backend, frames, dtype):
    walk = hr.load("standard")
    contacts = np.random.default_rng(0).random((len(walk), 4)) < 0.5
    clip = hr.Clip(walk.rig, walk.poses.astype(dtype) / 3, 29.97, name="歩く", contacts=contacts)
    clip.info = {"modes": {"hips": "delta"}, "betas": [0.1, -1e-30], "é": None}
    assert_round_trip(clip[frames], tmp_path / "clip.npz")


def test_any_name_round_trips(tmp_path):
    names = ["", "a\0", "a", "\ud800\n"]
    rest = np.tile([0, 1.0, 0, 0, 0, 0, 1], (4, 1))
    assert_round_trip(
        hr.Clip(hr.Rig(names, [3, 0, -1, 2], rest), rest[None], 1), tmp_path / "a.npz"
    )


def test_a_bvh_rig_writes_the_same_bvh_afterwards(tmp_path):
    clip = hr.load(written(tmp_path, bvh_text(joints="Yrotation Zrotation Xrotation")))
    clip.save(tmp_path / "direct.bvh")
    assert_round_trip(clip, tmp_path / "a.npz").save(tmp_path / "after.bvh")
    assert (tmp_path / "after.bvh").read_text() == (tmp_path / "direct.bvh").read_text()


def test_numpy_alone_reads_it(path):
    walk = hr.load("standard_body")
    with np.load(path, allow_pickle=False) as stored, zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
        np.testing.assert_array_equal(stored["poses"], walk.poses[:4])
        assert (stored["format_version"], stored["fps"], stored["up"]) == (2, walk.fps, "+y")
        assert tuple(stored["names"]) == walk.rig.names
        assert stored["roles"][walk.rig.index("head")] == "head"
        assert json.loads(stored["info"].item()) == walk.info


def test_equal_clips_give_equal_bytes(path):
    pickle.loads(pickle.dumps(hr.load(path))).save(path.with_name("again.npz"))
    assert path.with_name("again.npz").read_bytes() == path.read_bytes()


def test_a_stored_file_of_version_1_keeps_loading():
    clip = hr.load(STORED / "version_1.npz")
    with np.load(STORED / "version_1.npz") as stored:
        assert stored["format_version"] == 1
        np.testing.assert_array_equal(clip.poses, stored["poses"])
        for key in ("names", "parents", "rest", "tips", "reference"):
            np.testing.assert_array_equal(getattr(clip.rig, key), stored[key])
    assert (len(clip), clip.fps, clip.name, clip.info) == (4, 30, "walk", {"note": [1, "two"]})
    assert clip.contacts.tolist() == np.eye(4, dtype=bool).tolist()
    assert (clip.rig.up, clip.rig.forward, clip.rig.meters_per_unit) == ("+y", "+z", 1)
    assert origin_of(clip.rig).channels[1] == ("Zrotation", "Xrotation", "Yrotation")
    assert len(hr.retarget(clip, "standard")) == 4


def test_a_newer_version_is_refused(path):
    rewrite(path, format_version=3, names=None)
    with pytest.raises(hr.FormatError, match=r"format version 3.*or a later one"):
        hr.load(path)


def test_without_a_version_it_is_amass(tmp_path):
    np.savez(
        tmp_path / "a.npz", poses=np.zeros((2, 72)), trans=np.zeros((2, 3)), mocap_framerate=60
    )
    clip = hr.load(tmp_path / "a.npz")
    assert (clip.poses.shape, clip.fps) == ((2, 24, 7), 60)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rest": None}, "'rest' is missing"),
        ({"poses": np.zeros((4, 3, 7))}, "'poses' has shape"),
        ({"contacts": np.zeros((3, 4), bool)}, "'contacts' has shape"),
        ({"fps": 0}, "fps must be"),
        ({"up": "sideways"}, "up axis"),
        ({"forward": "-y"}, "right angles"),
        ({"info": "[]"}, "no JSON object"),
        ({"info": "[" * 100_000}, "recursion"),
        ({"rig_details": '{"traits": {"dummy_digits": [{}]}}'}, "'dummy_digits'"),
        ({"rig_details": '{"bvh_channels": ["Xrotation"]}'}, "one string for each bone"),
        ({"names": np.array([print], object)}, "pickled"),
    ],
)
def test_damage_is_named(path, change, cause):
    rewrite(path, **change)
    with pytest.raises(hr.FormatError, match=rf"clip\.npz.*{cause}"):
        hr.load(path)


def test_a_truncated_or_corrupted_archive_is_refused(path):
    data = bytearray(path.read_bytes())
    with pytest.raises(hr.FormatError, match="truncated"):
        hr.load(written(path.parent, bytes(data[:-500]), "cut.npz"))
    data[data.index(b"poses.npy") + 400] ^= 1
    with pytest.raises(hr.FormatError, match="CRC"):
        hr.load(written(path.parent, bytes(data), "flipped.npz"))


def test_info_that_is_no_json_is_refused(path):
    clip = hr.load(path)
    clip.info["what"] = object()
    with pytest.raises(hr.FormatError, match="JSON-ready"):
        clip.save(path)


@pytest.mark.parametrize(
    "array",
    [np.arange(6, dtype=">f8").reshape(2, 3).T, np.array("é"), np.zeros((0, 3)), np.array(b"")],
)
def test_arrays_read_as_numpy_wrote_them(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "a.npz", array=array, unwanted=np.array([print], object))
    with Archive(tmp_path / "a.npz", hr.Limits()) as arrays:
        for read in (arrays["array"], read_npy(tmp_path / "a.npy", hr.Limits())):
            assert (read.shape, read.tolist(), read.dtype.isnative) == (
                array.shape,
                array.tolist(),
                True,
            )


def test_a_header_that_claims_too_much_is_found_out_at_once(tmp_path):
    header = io.BytesIO()
    facts = {"descr": "<f4", "fortran_order": False, "shape": (10**9,)}
    np.lib.format.write_array_header_1_0(header, facts)
    with pytest.raises(hr.FormatError, match="does not hold"):
        read_npy(written(tmp_path, header.getvalue(), "a.npy"), hr.Limits())


def test_a_rig_that_was_read_before_never_stands_in_for_another(path):
    first = hr.load(path).rig
    longer = io.BytesIO()
    np.save(longer, first.tips * 2)
    with zipfile.ZipFile(path, "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("tips.npy", longer.getvalue())
    np.testing.assert_array_equal(hr.load(path).rig.tips, first.tips * 2)


def test_a_rig_that_was_read_before_still_meets_the_limits(path):
    hr.load(path)
    with pytest.raises(hr.FormatError, match="max_bones"):
        hr.load(path, limits=hr.Limits(max_bones=5))
