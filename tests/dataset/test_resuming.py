import json
import os
import shutil

import pytest

import humanoid_retarget as hr
from humanoid_retarget.bodies.standard import Proportions, standard_rig
from support.corpus import corpus_file
from support.datasets import convert, files, outputs, rewritten, rows, stamps, walk, write_walks


def redone(data, out, **options):
    before = stamps(out)
    convert(data, out, **options)
    return [name for name in rewritten(out, before) if name != "manifest.jsonl"]


def test_a_second_run_rewrites_nothing(data, out):
    (data / "empty.bvh").touch()
    hr.save_clips([walk(0, "Walk"), walk(5, "Turn")], data / "takes.glb")
    convert(data, out, statistics=True, mirror=True)
    before = stamps(out)
    (data / "a.bvh").touch()
    summary = convert(data, out, statistics=True, mirror=True)
    assert (summary.converted, summary.unchanged, len(summary.failed)) == (0, 10, 1)
    assert stamps(out) == before


def test_only_what_is_new_changed_missing_or_damaged_is_redone(data, out, tmp_path):
    hr.save_clips([walk(0, "Walk"), walk(5, "Turn")], data / "takes.glb")
    convert(data, out)
    write_walks(data, "new.bvh")
    status = (data / "a.bvh").stat()  # the change below keeps both the size and the time
    (data / "a.bvh").write_bytes((data / "a.bvh").read_bytes().replace(b"0.033", b"0.043"))
    os.utime(data / "a.bvh", ns=(status.st_atime_ns, status.st_mtime_ns))
    (out / "takes__Turn.npz").unlink()
    (out / "deep/c.npz").write_bytes((out / "deep/c.npz").read_bytes()[::-1])
    assert redone(data, out) == ["a.npz", "deep/c.npz", "new.npz", "takes__Turn.npz"]
    convert(data, tmp_path / "fresh")
    assert files(out) == files(tmp_path / "fresh")


@pytest.mark.parametrize(
    "options",
    [
        {"fps": 20},
        {"center": True},
        {"target": "smplx"},
        {"preset": "classic"},
        {"hip_scale": (1, 2)},
        {"cleanup": hr.Cleanup(feet=False)},
        {"load_options": {"fps": 60}},
    ],
)
def test_other_options_redo_everything_once(data, out, options):
    convert(data, out)
    assert [len(redone(data, out, **options)) for _ in range(2)] == [3, 0]


@pytest.mark.parametrize(
    "options",
    [
        {"jobs": 3},
        {"quality": False},
        {"reject": {"flips": 1000}},
        {"cleanup": hr.Cleanup(), "preset": "default", "modes": {}},
        {"load_options": {"limits": hr.Limits(max_bones=99), "up": None}},
    ],
)
def test_options_that_change_no_output_redo_nothing(data, out, options):
    convert(data, out)
    assert redone(data, out, **options) == []


def test_mirrored_copies_come_and_go_without_touching_the_originals(data, out):
    convert(data, out)
    plain = files(out)
    assert [name.endswith("__mirror.npz") for name in redone(data, out, mirror=True)] == [True] * 3
    assert redone(data, out) == []
    assert files(out) == plain


def test_a_changed_target_or_role_map_is_a_change(data, out, tmp_path):
    options = {"target": tmp_path / "hero.npz", "load_options": {"roles": tmp_path / "map.json"}}
    for thigh, unmapped in ((0.4, "neck"), (0.5, "neck"), (0.5, "left_toe")):
        rig = standard_rig(Proportions(thigh=thigh))
        hr.Clip(rig, rig.rest[None], 30).save(tmp_path / "hero.npz")
        (tmp_path / "map.json").write_text(json.dumps({unmapped: None}))
        assert [convert(data, out, **options).converted for _ in range(2)] == [3, 0]


def test_a_changed_asf_is_a_change(data, out):
    for name in ("cmu_11.asf", "cmu_11_01_kick.amc"):
        shutil.copyfile(corpus_file(f"asf_amc/{name}"), data / name)
    convert(data, out)
    with open(data / "cmu_11.asf", "a") as file:
        file.write("\n# edited\n")
    assert redone(data, out) == ["cmu_11_01_kick.npz"]


def split_character(folder):
    whole = write_walks(folder, "whole.glb").joinpath("whole.glb").read_bytes()
    length = int.from_bytes(whole[12:16], "little")
    document, binary = json.loads(whole[20 : 20 + length]), whole[28 + length :]
    document["buffers"][0]["uri"] = "buffer.bin"
    return document, binary


@pytest.mark.parametrize("name", ["buffer.bin", "skin.png"])
def test_a_changed_buffer_or_texture_of_the_target_is_a_change(data, out, tmp_path, name):
    document, binary = split_character(tmp_path)
    (tmp_path / "hero.gltf").write_text(json.dumps(document | {"images": [{"uri": "skin.png"}]}))
    (tmp_path / "buffer.bin").write_bytes(binary)
    (tmp_path / "skin.png").write_bytes(b"\x89PNG")
    options = {"target": tmp_path / "hero.gltf", "format": "glb"}
    assert [convert(data, out, **options).converted for _ in range(2)] == [3, 0]
    with open(tmp_path / name, "ab") as file:
        file.write(bytes(4))
    assert [convert(data, out, **options).converted for _ in range(2)] == [3, 0]


def test_a_changed_gltf_buffer_is_a_change(tmp_path, out):
    document, binary = split_character(tmp_path)
    data = write_walks(tmp_path / "data", "a.bvh")
    (data / "split.gltf").write_text(json.dumps(document))
    (data / "buffer.bin").write_bytes(binary)
    assert convert(data, out).converted == 2
    (data / "buffer.bin").write_bytes(binary + bytes(4))
    assert redone(data, out) == ["split.npz"]


def test_a_moved_dataset_is_not_redone(data, out):
    convert(data, out)
    data, out = data.rename(data.with_name("moved")), out.rename(out.with_name("results"))
    assert redone(data, out) == []
    assert [os.path.exists(row["source"]) for row in rows(out)] == [True] * 3


def test_a_new_namesake_leaves_the_old_output_its_name(data, out):
    convert(data, out)
    write_walks(data, "A.glb")
    assert [redone(data, out) for _ in range(2)] == [["A_glb.npz"], []]


def test_outputs_of_lost_sources_leave_the_manifest_but_not_the_disk(data, out):
    convert(data, out)
    (data / "a.bvh").unlink()
    (data / "deep/c.glb").write_bytes(b"broken")
    with pytest.warns(hr.RetargetWarning, match=r"no longer lists \(2, such as a.npz"):
        convert(data, out)
    assert outputs(out) == [None, "deep/er/b.npz"]
    assert len(list(out.rglob("*.npz"))) == 3


def test_a_damaged_manifest_costs_only_its_damaged_rows(data, out):
    convert(data, out)
    whole = (out / "manifest.jsonl").read_bytes()
    (out / "manifest.jsonl").write_bytes(b"\xff\n[]\n" + whole.replace(b"\n", b"\r\n")[:-40])
    assert redone(data, out) == ["deep/er/b.npz"]
    assert (out / "manifest.jsonl").read_bytes() == whole


def test_rows_of_another_release_with_more_keys_still_hold(data, out):
    convert(data, out)
    lines = [json.dumps(row | {"version": "9.9", "novelty": 1}) for row in rows(out)]
    (out / "manifest.jsonl").write_text("\n".join(lines))
    assert redone(data, out) == []
