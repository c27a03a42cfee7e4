import errno
import json
import pickle
import re
import shutil

import numpy as np
import pytest
import xxhash

import humanoid_retarget as hr
from humanoid_retarget.model.rig import description_of
from support.corpus import corpus_file
from support.datasets import TARGET, convert, files, outputs, poses, rows, walk, write_walks


def test_outputs_mirror_the_tree_and_equal_single_conversions(data, out):
    summary = convert(data, out)
    assert outputs(out) == ["a.npz", "deep/c.npz", "deep/er/b.npz"]
    assert (summary.converted, summary.unchanged, summary.failed) == (3, 0, [])
    assert list(summary.rows()) == rows(out)
    for row in rows(out):
        expected = hr.retarget(hr.load(row["source"]), TARGET)
        np.testing.assert_array_equal(poses(out / row["output"]), expected.poses)
        assert (row["frames"], row["fps"]) == (len(expected), expected.fps)


def test_a_row_tells_how_its_clip_was_made(data, out):
    convert(data, out, preset="classic", fps=20)
    row = rows(out)[0]
    assert (row["source"], row["status"], row["error"]) == (str(data / "a.bvh"), "ok", None)
    assert row["hash"] == "xxh128:" + xxhash.xxh128_hexdigest((data / "a.bvh").read_bytes())
    assert row["rig"]["mapping"] == description_of(hr.load_rig(data / "a.bvh")).provenance.mapping
    assert (row["options"]["preset"], row["options"]["fps"]) == ("classic", 20)
    assert (row["version"], row["manifest_version"]) == (hr.__version__, 1)
    assert 0 <= row["quality"]["limb_error_mean_deg"] <= row["quality"]["limb_error_max_deg"]


def test_warnings_go_to_the_row_of_their_file(data, out):
    text = (data / "a.bvh").read_text()
    (data / "off.bvh").write_text(text.replace("Frames: 30", "Frames: 33"))
    summary = convert(data, out)
    warned = {row["output"]: row["warnings"] for row in rows(out) if row["warnings"]}
    assert list(warned) == ["off.npz"]
    assert "33" in warned["off.npz"][0]
    assert "warnings in the manifest: 1" in str(summary)


def test_bad_files_fail_alone_and_are_named_by_cause(data, out):
    (data / "empty.bvh").touch()
    (data / "broken.bvh").write_bytes((data / "a.bvh").read_bytes()[:700])
    (data / "gone.bvh").symlink_to("nowhere.bvh")
    prop = hr.Rig(["base", "lid"], [-1, 0], [[0, 1, 0, 0, 0, 0, 1]] * 2)
    hr.Clip(prop, np.stack([prop.rest] * 3), 30).save(data / "prop.bvh")
    summary = convert(data, out)
    causes = {failure.source.rpartition("/")[2]: failure.cause for failure in summary.failed}
    assert causes == {
        "broken.bvh": "format",
        "empty.bvh": "format",
        "gone.bvh": "unreadable",
        "prop.bvh": "mapping",
    }
    assert summary.converted == 3
    assert all(name in str(summary) for name in [*causes, "broken or empty file (2)"])
    failed = [row for row in rows(out) if row["status"] == "failed"]
    assert [(row["output"], row["error"]) for row in failed] == [
        (None, failure.error) for failure in summary.failed
    ]
    assert all(row.keys() == failed[0].keys() for row in rows(out))
    assert pickle.loads(pickle.dumps(summary)) == summary


def test_every_take_is_converted_unless_one_is_picked(tmp_path, out):
    hr.save_clips([walk(0, "Walk"), walk(5, "Turn")], tmp_path / "data/takes.glb")
    convert(tmp_path / "data", out)
    assert outputs(out) == ["takes__Walk.npz", "takes__Turn.npz"]
    assert [len(poses(out / name)) for name in outputs(out)] == [30, 35]
    convert(tmp_path / "data", out, clip="Turn")
    assert [path.name for path in out.glob("*.npz")] == ["takes.npz"]
    assert len(poses(out / "takes.npz")) == 35


def test_side_files_and_bare_rigs_are_no_failures(data, out):
    for name in ("cmu_11.asf", "cmu_11_01_kick.amc"):
        shutil.copy(corpus_file(f"asf_amc/{name}"), data)
    shutil.copy(corpus_file("vrm/vrm1_minimal.vrm"), data)
    np.savez(data / "shape.npz", gender="female", betas=np.zeros(16))
    for name in ("README.txt", "mesh.bin", "._a.bvh", "Mean.npy"):
        (data / name).write_text("no motion")
    summary = convert(data, out)
    assert (summary.converted, summary.failed) == (4, [])
    assert "a rig but no motion: 2" in str(summary)
    named = convert([data / "vrm1_minimal.vrm", data / "shape.npz"], out.with_name("other"))
    assert ["no motion" in failure.error for failure in named.failed] == [True, True]


def test_a_leading_t_pose_is_trimmed_by_default(out):
    source = corpus_file("bvh/cmu_12_01_walk.bvh")
    frames = len(hr.load(source))
    for options, trimmed in (({}, 1), ({"trim_calibration": False}, 0)):
        convert(source, out, **options)
        assert rows(out)[0]["trimmed_frames"] == trimmed
        assert len(poses(out / "cmu_12_01_walk.npz")) == frames - trimmed


def test_resampled_centred_and_mirrored_copies(data, out):
    convert(data / "a.bvh", out, fps=20, mirror=True, center=True)
    result = hr.retarget(hr.load(data / "a.bvh").resample(20), TARGET)
    assert [row["mirrored"] for row in rows(out)] == [False, True]
    np.testing.assert_array_equal(poses(out / "a.npz"), result.centered().poses)
    np.testing.assert_array_equal(poses(out / "a__mirror.npz"), result.mirror().centered().poses)


@pytest.mark.parametrize("format", ["npz", "humanml3d", "humanml3d_joints", "bvh"])
def test_mean_and_deviation_are_those_of_all_frames(data, out, format, monkeypatch):
    monkeypatch.setattr("humanoid_retarget.dataset.statistics._BATCH_FILES", 2)
    write_walks(data, "mean_walk.bvh")
    assert not convert(data, out, format=format, statistics=True).failed
    read = np.load if "humanml3d" in format else lambda path: hr.load(path).poses
    assert [row["frames"] for row in rows(out)] == [len(read(out / n)) for n in outputs(out)]
    frames = np.concatenate([read(out / name) for name in outputs(out)]).astype(float)
    np.testing.assert_allclose(np.load(out / "mean.npy"), frames.mean(axis=0), 1e-6, 1e-7)
    np.testing.assert_allclose(np.load(out / "std.npy"), frames.std(axis=0), 1e-6, 1e-7)


def test_a_limit_rejects_clips_and_the_summary_ranks_the_worst(data, out):
    summary = convert(data, out, modes={"*": "delta"})
    figures = {row["output"]: row["quality"]["limb_error_mean_deg"] for row in rows(out)}
    best, middle, worst = sorted(figures, key=figures.get)
    assert figures[middle] < figures[worst]
    assert str(summary).index(worst) < str(summary).index(best)
    limit = {"limb_error_mean_deg": figures[middle]}
    summary = convert(data, out, modes={"*": "delta"}, reject=limit)
    assert ([failure.cause for failure in summary.failed], summary.unchanged) == (["quality"], 2)
    assert not (out / worst).exists()


def test_quality_figures_can_be_switched_off(data, out):
    convert(data, out, quality=False)
    assert [row["quality"] for row in rows(out)] == [None] * 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"format": "amc"}, "not written"),
        ({"fps": 0}, "fps must be"),
        ({"jobs": 0}, "jobs must be"),
        ({"preset": "clasic"}, "classic"),
        ({"mirrored": True}, "'mirror'"),
        ({"clip": 1.5}, "index or name"),
        ({"reject": {"foot_slide": 1}}, "foot_slide_cm_s"),
        ({"reject": {"flips": 0}, "quality": False}, "quality=False"),
        ({"load_options": {"upp": "+z"}}, "'up'"),
        ({"load_options": {"up": "sky"}}, "sky"),
        ({"load_options": {"roles": "missing.json"}}, "missing.json"),
        ({"load_options": {"roles": {"hipz": "Hips"}}}, "'hips'"),
        ({"executor": "dask"}, "Executor"),
        ({"target": "smlp"}, "smpl"),
    ],
)
def test_a_wrong_argument_raises_before_anything_is_written(data, out, options, words):
    with pytest.raises((hr.RetargetError, TypeError), match=words):
        convert(data, out, **options)
    assert not out.exists()


def test_a_manifest_of_someone_else_or_of_a_newer_release_is_left_alone(data, out):
    out.mkdir()
    for row, words in (({"text": "hi"}, "not from this"), ({"manifest_version": 2}, "newer")):
        (out / "manifest.jsonl").write_text(json.dumps(row))
        with pytest.raises(hr.RetargetError, match=words):
            convert(data, out)
        assert files(out) == {"manifest.jsonl": json.dumps(row).encode()}


def test_a_file_that_may_not_be_read_fails_alone(data, out, monkeypatch):
    def refusing(path, *arguments, **keywords):
        if str(path).endswith("a.bvh"):  # permissions would not stop a test that runs as root
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real_open(path, *arguments, **keywords)

    real_open = open
    monkeypatch.setattr("builtins.open", refusing)
    summary = convert(data, out)
    assert (summary.converted, [each.cause for each in summary.failed]) == (2, ["unreadable"])
    assert "Permission denied" in summary.failed[0].error


def count_retargeters(monkeypatch):
    def counting(source, *arguments, **keywords):
        built.append(source)
        return hr.Retargeter(source, *arguments, **keywords)

    built = []
    monkeypatch.setattr("humanoid_retarget.dataset.converter.Retargeter", counting)
    return built


def test_a_rig_is_prepared_once_for_all_its_files(tmp_path, out, monkeypatch):
    built = count_retargeters(monkeypatch)
    data = write_walks(tmp_path / "data", "a.bvh", "b.bvh", "c/d.bvh")
    assert (convert(data, out).converted, len(built)) == (3, 1)


def test_files_that_differ_in_the_roots_offset_share_the_preparation(tmp_path, out, monkeypatch):
    data = write_walks(tmp_path / "data", "0.bvh", "1.bvh", "2.bvh")
    for number, path in enumerate(sorted(data.iterdir())):
        offset = f"OFFSET {300 + 70 * number} {hr.load(path).rig.rest[0, 1]} 500"
        path.write_text(re.sub("OFFSET.*", offset, path.read_text(), count=1))
    built = count_retargeters(monkeypatch)
    assert (convert(data, out).converted, len(built)) == (3, 1)
    for number in range(3):
        alone = hr.retarget(hr.load(data / f"{number}.bvh"), TARGET)
        np.testing.assert_array_equal(poses(out / f"{number}.npz"), alone.poses)
