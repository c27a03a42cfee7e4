"""A folder is never stale, mixed or overwritten in silence."""

import json
import shutil
import warnings
from dataclasses import replace

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from humanoid_retarget.model.rig import assemble, description_of, skeleton_of
from humanoid_retarget.skeleton.description import Traits
from humanoid_retarget.skeleton.skin import thinned
from support.corpus import corpus_file
from support.datasets import convert, files, outputs, rows, start, walk, write_walks


def quietly(*arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return convert(*arguments, **options)


def test_statistics_of_other_clips_are_set_aside(data, out):
    convert(data, out, statistics=True)
    mean = (out / "mean.npy").read_bytes()
    quietly(data, out)
    assert (out / "mean.npy").read_bytes() == mean
    with pytest.warns(hr.RetargetWarning, match="mean.npy and std.npy.*statistics="):
        convert(data, out, "smplx")
    assert not {"mean.npy", "std.npy"} & set(files(out))
    assert mean in files(out).values()


def test_statistics_are_found_stale_after_an_interrupted_run(data, out, monkeypatch):
    convert(data, out, statistics=True)
    with monkeypatch.context() as patch:
        patch.setattr("humanoid_retarget.dataset.conversion.write_statistics", None)
        with pytest.raises(TypeError):
            convert(data, out, "smplx", statistics=True)
    with pytest.warns(hr.RetargetWarning, match="mean.npy"):
        assert convert(data, out, "smplx").converted == 0


def test_a_users_own_statistics_are_never_lost(data, out):
    out.mkdir()
    (out / "mean.npy").write_bytes(b"mine")
    quietly(data, out)
    quietly(data, out, "smplx")
    assert (out / "mean.npy").read_bytes() == b"mine"
    with pytest.warns(hr.RetargetWarning, match="moved mean.npy"):
        convert(data, out, statistics=True)
    assert b"mine" in files(out).values()
    assert np.isfinite(np.load(out / "mean.npy")).all()


@pytest.mark.parametrize("other", [{"target": "smplx"}, {"fps": 20}])
def test_a_second_folder_with_other_options_is_a_mix(data, out, tmp_path, other):
    convert(data, out)
    second = write_walks(tmp_path / "second", "z.bvh")
    quietly(second, out, load_options={"up": "+y"})
    with pytest.warns(
        hr.RetargetWarning, match=f"with 3 that were made with another {next(iter(other))}"
    ):
        convert(second, out, **other)


def test_an_option_that_only_the_earlier_clips_had_is_a_mix(data, out, tmp_path):
    convert(data, out, repair=True)
    with pytest.warns(hr.RetargetWarning, match="with 3 that were made with another repair"):
        convert(write_walks(tmp_path / "second", "z.bvh"), out)


@pytest.mark.parametrize(
    "change",
    [
        {"skin": thinned(np.zeros(1, int), np.full((1, 3), 0.2), 2.0)},
        {"traits": Traits(dummy_digits=("thumb",))},
    ],
    ids=["skin", "traits"],
)
def test_another_body_on_the_same_bones_is_another_target(data, out, tmp_path, change):
    rig = hr.load_rig("standard")
    slim = replace(description_of(rig), skin=thinned(np.zeros(1, int), np.full((1, 3), 0.1), 2.0))
    for description in (slim, replace(slim, **change)):
        target = assemble(skeleton_of(rig), description, "hero")
        assert [convert(data, out, target=target).converted for _ in range(2)] == [3, 0]
    second = write_walks(tmp_path / "second", "z.bvh")
    with pytest.warns(hr.RetargetWarning, match="with 3 that were made with another target"):
        convert(second, out, target=assemble(skeleton_of(rig), slim, "hero"))


def test_clips_of_another_release_are_kept_with_a_warning(data, out):
    convert(data, out)
    lines = [json.dumps(row | {"version": "0.0.9"}) + "\n" for row in rows(out)]
    (out / "manifest.jsonl").write_text("".join(lines))
    with pytest.warns(hr.RetargetWarning, match="3 clips were made by release 0.0.9"):
        assert convert(data, out).unchanged == 3


def test_a_better_skeleton_beside_a_motion_redoes_it(tmp_path, out):
    (data := tmp_path / "data").mkdir()
    shutil.copy(corpus_file("asf_amc/cmu_11_01_kick.amc"), data / "kick.amc")
    shutil.copy(corpus_file("asf_amc/cmu_01.asf"), data / "other.asf")
    assert [convert(data, out).converted for _ in range(2)] == [1, 0]
    shutil.copy(corpus_file("asf_amc/cmu_11.asf"), data / "kick.asf")
    assert [convert(data, out).converted for _ in range(2)] == [1, 0]
    assert list(rows(out)[0]["side_files"]) == ["kick.asf"]


@pytest.mark.parametrize("name", ["w.npz", "W.NPZ", "w__mirror.npz"])
def test_a_users_own_file_is_kept(tmp_path, out, name):
    data = write_walks(tmp_path / "data", "w.bvh")
    out.mkdir()
    (out / name).write_bytes(b"mine")
    assert [convert(data, out, mirror=True).converted for _ in range(2)] == [2, 0]
    assert (out / name).read_bytes() == b"mine"
    assert name.lower() not in outputs(out)


@pytest.mark.filterwarnings("ignore:.*no longer lists")
@pytest.mark.parametrize("namesake", ["data/w.glb", "elsewhere/w.bvh"])
def test_the_output_of_a_source_that_is_gone_is_kept(tmp_path, out, namesake):
    data = write_walks(tmp_path / "data", "w.bvh")
    convert(data, out)
    first = (out / "w.npz").read_bytes()
    (data / "w.bvh").unlink()
    walk(5).save(new := tmp_path / namesake)
    assert [convert(new.parent, out).converted for _ in range(2)] == [1, 0]
    assert (out / "w.npz").read_bytes() == first
    assert rows(out)[0]["output"] == f"w_{new.suffix[1:]}.npz"


@pytest.mark.filterwarnings("ignore:.*no longer lists")
def test_a_source_keeps_its_name_through_a_failure_and_another_format(tmp_path, out):
    data = write_walks(tmp_path / "data", "w.bvh")
    convert(data, out)
    (data / "w.bvh").write_text("broken")
    convert(data, out)
    write_walks(data, "w.bvh")
    convert(data, out, format="glb")
    convert(data, out)
    assert outputs(out) == ["w.npz"]


@pytest.mark.parametrize("pattern", ["*.bvh", "**/*.bvh", "*"])
def test_a_deleted_match_of_a_glob_leaves_the_manifest(tmp_path, out, pattern):
    data = write_walks(tmp_path / "data", "a.bvh", "b.bvh")
    convert(str(data / pattern), out)
    (data / "a.bvh").unlink()
    with pytest.warns(hr.RetargetWarning, match="no longer lists"):
        convert(str(data / pattern), out)
    assert outputs(out) == ["b.npz"]


@pytest.mark.parametrize("line", ['"{}"\r\n', "'{}'\n", "  {} \t\n", "{}\0"])
def test_a_list_of_files_as_tools_write_it(tmp_path, out, line):
    data = write_walks(tmp_path / "data", "a b.bvh", "c.bvh")
    (listed := tmp_path / "list.txt").write_text("".join(map(line.format, data.iterdir())))
    words = ["convert", "--files-from", str(listed), "--to", "smpl", "-o", str(out), "--jobs", "1"]
    assert main(words) == 0
    assert outputs(out) == ["a b.npz", "c.npz"]


def test_a_list_of_files_is_read_where_python_takes_names_for_ascii(tmp_path, out):
    data = write_walks(tmp_path / "data", "été.bvh")
    (listed := tmp_path / "list.txt").write_text(str(data / "été.bvh"), "utf-16")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = start(
        "convert", "--files-from", listed, "--to", "smpl", "-o", out, environment=locale
    )
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert (out / "été.npz").exists()


def test_escape_codes_in_names_are_shown_as_text(tmp_path, out, capsys):
    data = write_walks(tmp_path / "data", "good\x1b[2J.bvh")
    (data / "bad\x1b[31m.bvh").write_text("broken")
    print(convert(data, out))
    for path in data.iterdir():
        main(["inspect", str(path)])
    shown = "".join(capsys.readouterr())
    assert "\x1b" not in shown
    assert "good\\x1b[2J" in shown
    assert "bad\\x1b[31m" in shown
