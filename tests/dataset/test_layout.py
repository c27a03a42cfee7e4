import os
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import humanoid_retarget as hr
from humanoid_retarget.dataset.names import Stems, clip_names
from support.datasets import TARGET, convert, files, outputs, poses, rows, walk, write_walks


def assert_distinct(names):
    assert len({unicodedata.normalize("NFC", name).lower() for name in names}) == len(names)


def test_globs_and_lists_keep_the_tree_below_their_common_folder(data, tmp_path):
    write_walks(tmp_path / "more", "a.bvh")
    cases = {
        "glob": (f"{data}/**/*.[bg]*", ["a.npz", "deep/c.npz"]),
        "files": ([data / "deep/er/b.npz", data / "deep/c.glb"], ["c.npz", "er/b.npz"]),
        "twice": (iter([data / "deep", data / "deep/c.glb"]), ["c.npz", "er/b.npz"]),
        "apart": ([data / "a.bvh", tmp_path / "more"], ["data/a.npz", "more/a.npz"]),
    }
    for name, (sources, expected) in cases.items():
        convert(sources, tmp_path / name)
        assert outputs(tmp_path / name) == expected


def test_brackets_in_an_existing_path_are_no_pattern(tmp_path, out):
    folder = write_walks(tmp_path / "takes [v2]", "a[1].bvh")
    for sources in (folder, folder / "a[1].bvh", f"{folder}/*.bvh"):
        convert(sources, out)
        assert outputs(out) == ["a[1].npz"]


def test_a_missing_file_fails_and_no_file_at_all_raises(data, out):
    for nothing in (f"{data}/*.fbx", data / "absent", []):
        with pytest.raises(hr.RetargetError, match=r"No motion file|empty"):
            convert(nothing, out)
    assert not out.exists()
    summary = convert([data / "a.bvh", data / "absent.bvh"], out)
    assert (summary.converted, [each.cause for each in summary.failed]) == (1, ["unreadable"])


def test_clashing_names_each_get_their_own_clip(tmp_path, out):
    names = ["w.bvh", "w.npz", "W.bvh", "w_bvh.bvh", "x.bvh", "x__mirror.bvh", "x__Run.bvh"]
    names += ["d/a.bvh", "D/a.bvh", "y.bvh", "y.npz/a.bvh", "manifest.jsonl/a.bvh"]
    names += ["caf\u00e9.bvh", "cafe\u0301.bvh", "n" * 250 + ".bvh", "n" * 249 + ".bvh"]
    data = write_walks(tmp_path / "data", *names)
    hr.save_clips([walk(20, "Run"), walk(21, "run")], data / "x.glb")
    assert not convert(data, out, mirror=True).failed
    assert len(outputs(out)) == 2 * (len(names) + 2)
    assert_distinct(outputs(out))
    for row in rows(out)[::2]:
        expected = hr.retarget(hr.load(row["source"], clip=row["take_index"]), TARGET)
        np.testing.assert_array_equal(poses(out / row["output"]), expected.poses)


_WORDS = st.lists(st.sampled_from(["a", "A", "_", "__", "~2", "mirror", "_bvh"]), max_size=4)
_FILES = st.tuples(_WORDS, st.sampled_from([".bvh", ".BVH", ".glb"]))


@settings(max_examples=200)
@given(
    st.lists(st.tuples(_FILES, st.lists(_WORDS.map("".join), min_size=1, max_size=3)), max_size=6)
)
def test_no_two_clips_ever_share_a_name(drawn):
    takes = {"a" + "".join(words) + suffix: names for (words, suffix), names in drawn}
    stems = Stems(sorted(takes), set(), lambda *_: False)
    pairs = [
        pair
        for file, names in takes.items()
        for pair in clip_names(stems.of(file), names, stems.reserved_labels(stems.of(file)))
    ]
    assert_distinct([name for pair in pairs for name in pair])


def test_hostile_take_names_stay_in_their_folder(tmp_path, out):
    names = ["../../up", "/abs", "a\\b:c*?", "..", "line\nbreak\0", "é" * 300, "歩き"]
    hr.save_clips([walk(0, name) for name in names], tmp_path / "data/t.glb")
    assert not convert(tmp_path / "data", out).failed
    labels = ["up", "abs", "a_b_c", "take3", "line_break", "é" * 30, "歩き"]
    assert outputs(out) == [f"t__{label}.npz" for label in labels]
    assert sorted(tmp_path.rglob("*.npz")) == sorted(out / name for name in outputs(out))


@pytest.mark.parametrize("format", ["npz", "bvh", "glb"])
def test_file_names_that_are_not_utf8(data, out, format):
    name = os.fsdecode(b"caf\xe9")
    try:
        (data / "a.bvh").rename(data / f"{name}.bvh")
    except OSError:
        pytest.skip("this file system takes only Unicode names")
    (data / f"{name}2.bvh").touch()
    summary = convert(data, out, format=format)
    assert (summary.converted, len(summary.failed)) == (3, 1)
    assert b"caf" in str(summary).encode()
    assert len(hr.load(out / f"{name}.{format}")) == 30
    assert convert(data, out, format=format).unchanged == 3


@pytest.mark.parametrize("spelling", ["folder", "glob", "shell", "deep shell"])
def test_an_output_inside_the_input_is_not_read_back(data, spelling):
    for _ in range(2):
        sources = {
            "folder": data,
            "glob": f"{data}/**/*",
            "shell": list(data.iterdir()),
            "deep shell": [path for path in data.rglob("*.*") if "/." not in str(path)],
        }[spelling]
        summary = convert(sources, data / "out")
    assert (summary.converted, summary.unchanged, summary.failed) == (0, 3, [])


def test_links_are_followed_but_not_in_circles_or_into_the_output(data, out, tmp_path):
    convert(data, out)
    (data / "more").symlink_to(write_walks(tmp_path / "elsewhere", "d.bvh"))
    (data / "deep/up").symlink_to(data)
    (data / "results").symlink_to(out)
    os.mkfifo(data / "pipe.bvh")
    assert [failure.cause for failure in convert(data, out).failed] == ["unreadable"]
    assert outputs(out) == ["a.npz", "deep/c.npz", "deep/er/b.npz", "more/d.npz", None]


def test_inputs_are_never_overwritten(tmp_path):
    home = write_walks(tmp_path / "home", "a.npz", "b.bvh", "c.bvh", "c.npz", "raw/raw/d.npz")
    write_walks(home, "raw/d.npz", "raw/e.bvh")
    (home / "raw/link.bvh").write_bytes((home / "b.bvh").read_bytes())
    (home / "link.npz").symlink_to("raw/d.npz")
    inputs = {name: content for name, content in files(home).items() if name != "link.npz"}
    with pytest.raises(hr.RetargetError, match="both a source folder and the output"):
        convert(home, home)
    beside = convert([home / "a.npz", home / "b.bvh", home / "c.bvh"], home, home / "c.npz")
    assert [row["output"] for row in beside.rows()] == ["a_npz.npz", "b.npz", "c_bvh.npz"]
    onto_an_output = convert([home / "b.bvh"], home, home / "b.npz")
    assert [each.cause for each in onto_an_output.failed] == ["output"]
    above = convert(home / "raw", home)
    assert [each.source for each in above.failed] == [str(home / "raw/raw/d.npz")]
    assert inputs.items() <= files(home).items()


def test_later_sources_join_a_dataset_and_take_no_name_from_it(tmp_path, out):
    first, second = (
        write_walks(tmp_path / "1", "a.bvh"),
        write_walks(tmp_path / "2", "b.bvh", "a.bvh"),
    )
    convert(first, out)
    kept = (out / "a.npz").read_bytes()
    convert(second, out)
    assert sorted(outputs(out)) == ["a.npz", "a_bvh.npz", "b.npz"]
    assert (out / "a.npz").read_bytes() == kept
    assert [convert(folder, out).converted for folder in (first, second)] == [0, 0]


def test_the_output_of_another_conversion_is_read_only_when_it_is_named(data, tmp_path):
    convert(data, data / "first")
    with pytest.warns(hr.RetargetWarning, match="first is the output of an earlier") as caught:
        assert convert(data, tmp_path / "second").converted == 3
    assert len(caught) == 1
    assert convert([data, data / "first"], tmp_path / "third").converted == 6
