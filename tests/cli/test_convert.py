import json
import os
import subprocess

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from humanoid_retarget.cli.flags import OUTPUT_FLAGS, SOURCE_FLAGS, TARGET_FLAGS
from humanoid_retarget.cli.messages import with_flags
from humanoid_retarget.formats.options import LoadOptions
from humanoid_retarget.retargeting.retargeter import RetargetOptions
from support.corpus import corpus_file, need_module
from support.datasets import files, outputs, poses, start, walk, write_walks


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(write_walks(tmp_path, "a.bvh", "b.bvh"))
    return tmp_path


def convert(line):
    return main(["convert", *line.split()])


def library(load=(), target=(), **options):
    clip = hr.load("a.bvh", **dict(load))
    return hr.retarget(clip, hr.load_rig("b.bvh", **dict(target)), **options)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", library),
        ("--preset classic", lambda: library(preset="classic")),
        (
            "--mode delta --mode head=absolute",
            lambda: library(modes={"*": "delta", "head": "absolute"}),
        ),
        ("--hip-scale 2,1.5 --no-cleanup", lambda: library(hip_scale=(2, 1.5), cleanup=False)),
        ("--hip-scale 0,1", lambda: library(hip_scale=(0, 1))),
        ("--hip-scale 2 --no-feet", lambda: library(hip_scale=2, cleanup=hr.Cleanup(feet=False))),
        ("--root-motion in_place", lambda: library(root_motion="in_place")),
        ("--source-fps 60", lambda: library({"fps": 60})),
        ("--fps 20", lambda: hr.retarget(hr.load("a.bvh").resample(20), "b.bvh")),
        ("--mirror --center", lambda: library().mirror().centered()),
        ("--forward -z --reference 3", lambda: library({"forward": "-z", "reference": 3})),
        ("--roles map.json --role head=", lambda: library({"roles": {"neck": None, "head": None}})),
        ("--target-roles map.json", lambda: library(target={"roles": {"neck": None}})),
        ("--target-meters-per-unit 2", lambda: library(target={"meters_per_unit": 2})),
    ],
)
def test_flags_do_what_their_keywords_do(home, flags, expected):
    (home / "map.json").write_text(json.dumps({"neck": None}))
    assert convert(f"a.bvh --to b.bvh -o out.npz {flags}") == 0
    written, expected = hr.load("out.npz"), expected()
    np.testing.assert_array_equal(written.poses, expected.poses)
    assert (written.fps, written.rig) == (expected.fps, expected.rig)


def test_every_keyword_has_a_flag_and_every_hint_names_a_real_one(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "999")
    assert convert("--help") == 0
    flags = set(capsys.readouterr().out.replace(",", " ").replace(".", " ").split())
    keywords = {*LoadOptions.__annotations__, *RetargetOptions.__annotations__} - {"limits"}
    assert keywords <= set(SOURCE_FLAGS)
    hints = [*SOURCE_FLAGS.values(), *TARGET_FLAGS.values(), *OUTPUT_FLAGS.values()]
    assert {hint.split()[2] for hint in hints} <= flags


def test_calibration_frames_are_trimmed_on_request():
    source = corpus_file("bvh/cmu_12_01_walk.bvh")
    for flags, lost in (([], 0), (["--trim-calibration"], 1)):
        assert main(["convert", str(source), "--to", "smpl", "-o", "out.npz", *flags]) == 0
        assert len(poses("out.npz")) == len(hr.load(source)) - lost


def test_takes_and_files_go_into_one_glb():
    hr.save_clips([walk(0, "Walk"), walk(5, "Turn")], "takes.glb")
    assert convert("takes.glb *.bvh --all-clips --to smpl -o all.glb") == 0
    assert [clip.name for clip in hr.load_clips("all.glb")] == ["Walk", "Turn", "a", "b"]
    for take in ("Turn", "1", "-1"):
        assert convert(f"takes.glb --clip {take} --to smpl -o turn.npz") == 0
        assert len(poses("turn.npz")) == 35


def test_a_folder_as_output_makes_a_dataset(home, capsys):
    (home / "empty.bvh").touch()
    (home / "list.txt").write_bytes(b"\xef\xbb\xbfb.bvh\r\n\r\nempty.bvh\r\n")
    assert convert("a.bvh --files-from list.txt --to smpl -o out --format bvh -j 1") == 1
    assert outputs(home / "out") == ["a.bvh", "b.bvh", None]
    assert "2 converted, 0 unchanged, 1 failed" in capsys.readouterr().out
    assert convert("a.bvh --to smpl -o out --format bvh") == 0
    assert "0 converted, 1 unchanged" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("a.bvh -o x.bvh", 2, "--to"),
        ("--to smpl -o x.bvh", 2, "No source"),
        ("a.bvh --to smpl -o x.bhv", 2, "Did you mean 'bvh'"),
        ("a.bvh --to smpl -o x.amc", 2, "not written"),
        ("a.bvh b.bvh --to smpl -o x.bvh", 2, "holds one clip"),
        ("a.bvh --to smpl -o x.bvh --fps 0", 2, "positive"),
        ("a.bvh --to smpl -o x.bvh --mode hed=delta", 2, "Did you mean 'head'"),
        ("a.bvh --to smpl -o x.bvh --statistics", 2, "for datasets"),
        ("a.bvh --to smpl -o x/ --reject slide=1", 2, "foot_slide_cm_s"),
        ("a.bvh --to smpl -o x.bvh --mirr", 2, "unrecognized"),
        ("a.bvh --to smpl -o ./a.bvh", 2, "never overwritten"),
        ("a.bvh --to b.bvh -o b.bvh", 2, "never overwritten"),
        ("a.bvh --to smpl --reference b.bvh -o b.bvh", 2, "never overwritten"),
        ("c.bvh --to smpl -o x.bvh", 1, "c.bvh"),
        ("a.bvh --to smlp -o x.bvh", 1, "'smpl'"),
        ("a.bvh --to smpl -o b.bvh/x.bvh", 1, "b.bvh"),
        ("a.bvh --to smpl -o x.bvh --max-bones 5", 1, "--max-bones"),
        ("a.bvh --to smpl -o x.bvh --max-bytes 1K", 1, "1,024"),
        ("a.bvh --to smpl -o x.bvh --role hips=", 1, "--roles"),
        ("a.bvh --to b.bvh -o x.bvh --target-role hips=", 1, "--target-roles"),
        ("a.bvh --to smpl -o x/ --scheduler nonsense://127.0.0.1:1", 1, "Dask scheduler"),
    ],
)
def test_an_error_is_one_message_and_writes_nothing(home, capsys, line, status, words):
    if "--scheduler" in line:
        need_module("distributed")
    before = files(home)
    assert convert(line) == status
    lines = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("usage")]
    assert len(lines) == 1
    assert words in lines[0]
    assert files(home) == before


def test_a_warning_is_one_plain_line(home, capsys):
    (home / "a.bvh").write_text((home / "a.bvh").read_text().replace("Frames: 30", "Frames: 33"))
    assert convert("a.bvh --to smpl -o x.bvh") == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("humanoid-retarget: warning: a.bvh")


def test_hints_follow_from_keywords_and_not_from_the_sentence():
    assert with_flags("No rate.", ["fps"]).endswith("fps= is --source-fps.)")
    assert with_flags("data/fps=30/a.bvh needs up=.", []) == "data/fps=30/a.bvh needs up=."


@pytest.mark.external
def test_a_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    process = start("convert", "a.bvh", "--to", "smpl", "-o", "x.bvh", stdout=writer)
    os.close(writer)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 141)


@pytest.mark.external
def test_no_command_is_wrong_usage():
    process = start(stdout=subprocess.DEVNULL)
    assert "COMMAND" in process.communicate(timeout=60)[1]
    assert process.returncode == 2


def test_a_fault_of_the_library_is_one_message_too(capsys, monkeypatch):
    monkeypatch.setattr("humanoid_retarget.cli.convert_file.prepare", lambda *_: 1 / 0)
    assert convert("a.bvh --to smpl -o x.bvh") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "ZeroDivisionError" in line


def test_a_side_file_is_not_overwritten_either(home):
    for name in ("cmu_11.asf", "cmu_11_01_kick.amc"):
        (home / name).write_bytes(corpus_file(f"asf_amc/{name}").read_bytes())
    before = files(home)
    assert convert("cmu_11_01_kick.amc --to smpl --format bvh -o cmu_11.asf") == 2
    assert files(home) == before
