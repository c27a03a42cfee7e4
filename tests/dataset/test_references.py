import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import corpus_file
from support.datasets import (
    TARGET,
    Inline,
    convert,
    files,
    poses,
    rewritten,
    rows,
    stamps,
    write_walks,
)
from support.datasets import write_aligned_walk as write
from support.stance import moved


@pytest.fixture
def data(tmp_path):
    for number, name in enumerate(["b/1.bvh", "b/2.bvh", "c.bvh"]):
        write(tmp_path / "data" / name, number)
    return tmp_path / "data"


def origins(out):
    return [row["rig"]["reference_from"] for row in rows(out)]


def test_all_clips_of_a_skeleton_use_the_reference_of_the_first(data, out):
    convert(data, out)
    first, last = hr.load(data / "b/1.bvh"), hr.load(data / "c.bvh")
    assert not np.array_equal(first.rig.rest, last.rig.rest)  # the root's offset
    assert origins(out) == ["1.bvh"] * 3
    shared = hr.retarget(hr.Clip(first.rig, last.poses, last.fps), TARGET).poses
    np.testing.assert_array_equal(poses(out / "c.npz"), shared)
    assert np.abs(hr.retarget(last, TARGET).poses - shared).max() > 1e-3


def test_the_first_clip_decides_even_when_it_answers_last(data, out, tmp_path):
    class FirstIsSlow(ThreadPoolExecutor):
        def submit(self, function, batch):
            first = batch.orders[0].source.stem == "b/1"
            return super().submit(lambda: (time.sleep(0.5 * first), function(batch))[1])

    with FirstIsSlow(4) as executor:
        convert(data, out, executor=executor)
    convert(data, tmp_path / "serial", executor=Inline())
    assert files(out) == files(tmp_path / "serial")


def test_the_stored_reference_outlasts_an_earlier_newcomer(data, out):
    convert(data, out)
    before = stamps(out)
    write(data / "a.bvh", 3)
    convert(data, out)
    assert origins(out) == ["1.bvh"] * 4
    assert rewritten(out, before) == ["a.npz", "manifest.jsonl"]
    shutil.rmtree(out / ".humanoid-retarget/references")
    assert convert(data, out).converted == 4
    assert origins(out) == ["a.bvh"] * 4


def test_another_body_or_up_axis_gets_its_own_and_a_broken_file_none(data, out):
    (data / "a.bvh").write_bytes((data / "c.bvh").read_bytes()[:900])
    write(data / "d_tall.bvh", 0, scale=1.1)
    write(data / "e_rounded.bvh", 1, scale=1.00001)
    clip = hr.load(data / "c.bvh")
    z_up = moved(clip.rig, clip.poses, Rotation.from_euler("x", 90, degrees=True))
    hr.Clip(clip.rig, z_up, clip.fps).save(data / "f_z_up.bvh")
    convert(data, out)
    found = [row["rig"]["reference_from"] for row in rows(out)[1:]]
    assert found == ["1.bvh"] * 3 + ["d_tall.bvh", "1.bvh", "f_z_up.bvh"]


def test_a_damaged_or_newer_reference_is_an_error_that_names_it(data, out):
    convert(data, out)
    (path,) = (out / ".humanoid-retarget/references").iterdir()
    for text, words in (("{", "damaged"), (json.dumps({"reference_version": 2}), "newer")):
        path.write_text(text)
        with pytest.raises(hr.RetargetError, match=words):
            convert(data, out)
        assert [row["status"] for row in rows(out)] == ["ok"] * 3


def test_takes_exported_with_different_rest_poses_share_a_reference(out):
    convert([corpus_file(f"fbx/pab_{name}.fbx") for name in ("locomotions", "run")], out)
    assert set(origins(out)) == {"pab_locomotions.fbx"}


def test_a_file_with_a_stance_of_its_own_keeps_it_whatever_is_stored(tmp_path, out):
    """Its hands hang in the first file's rest only by the evidence of that file's motion."""
    clip = hr.load(corpus_file("bvh/arena_louise.bvh"))[1000:1100]
    hanging = clip.poses.copy()
    hanging[:, [clip.rig.index("left_hand"), clip.rig.index("right_hand")], 3:] = [0, 0, 0, 1]
    data = tmp_path / "data"
    clip.save(data / "a.bvh")
    convert(data, out)
    hr.Clip(clip.rig, hanging, clip.fps).save(data / "b.bvh")
    convert(data, out)
    with ThreadPoolExecutor(2) as executor:
        convert(data, tmp_path / "at_once", executor=executor)
    assert origins(out) == ["a.bvh", None]
    assert files(out) == files(tmp_path / "at_once")


def test_files_that_waited_for_a_reference_keep_their_place(data, out):
    write_walks(data, "a.bvh", "b.bvh", "b-/1.bvh", "d.bvh")
    summary = convert(data, out, reject={"limb_error_max_deg": 0})
    stems = ["a", "b/1", "b/2", "b-/1", "b", "c", "d"]
    assert [row["stem"] for row in rows(out)] == stems
    assert [each.source for each in summary.failed] == [str(data / f"{s}.bvh") for s in stems]


def test_few_files_of_a_new_skeleton_are_read_twice(tmp_path, out):
    class Counting(Inline):
        def submit(self, function, batch):
            future = super().submit(function, batch)
            offers.extend(outcome for outcome in future.result()[0] if outcome.offer)
            return future

    offers, data = [], write_walks(tmp_path / "data", *(f"{n:02}.bvh" for n in range(60)))
    write(data / "30.bvh", 0)
    for number in range(31, 60):
        shutil.copyfile(data / "30.bvh", data / f"{number}.bvh")
    assert convert(data, out, executor=Counting(), jobs=1).converted == 60
    assert 0 < len(offers) <= 2  # one for each task in flight
