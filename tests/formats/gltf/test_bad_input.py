import copy
import json
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import humanoid_retarget as hr
from humanoid_retarget.formats.gltf.reader import read
from humanoid_retarget.formats.gltf.storage import FileRange
from humanoid_retarget.model.rig import assemble, description_of
from support.gltf_files import Builder, glb_bytes, local_matrix, turn, world_matrices
from support.memory import peak_bytes

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12345\n"


def refused(path, pattern, **options):
    with pytest.raises(hr.FormatError, match=pattern) as caught:
        hr.load(path, **options)
    assert path.name in str(caught.value)


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_a_file_cut_anywhere_is_truncated(tmp_path, suffix):
    path = Builder().wiggle().mesh().save(tmp_path / f"x{suffix}")
    whole = path.read_bytes()
    for size in [*range(1, 24), *range(24, len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:size])
        refused(path, "truncated")


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        (LFS_POINTER, "Git LFS pointer"),
        (b"HIERARCHY\nROOT Hips", "BVH"),
        (b"some text", "not glTF"),
        (b'{"hips": "Pelvis"}', "not glTF"),
        (b'{"asset": {"version": "1.0"}}', "version 1.0"),
        (b"glTF\1\0\0\0\x0c\0\0\0", "GLB version 1"),
        (b'{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}]}', "no skeleton"),
        pytest.param(b'{"a":' * 100_000, "damaged", id="deep JSON"),
    ],
)
def test_what_is_no_gltf_character(tmp_path, content, pattern):
    (tmp_path / "x.glb").write_bytes(content)
    refused(tmp_path / "x.glb", pattern)


@pytest.mark.parametrize(
    ("content", "pattern"),
    [(None, "'keys.bin', which is missing"), (b"abc", "truncated"), (LFS_POINTER, "Git LFS")],
)
def test_a_bad_bin(tmp_path, content, pattern):
    path = Builder().wiggle().save(tmp_path / "x.gltf", "keys.bin")
    (tmp_path / "keys.bin").unlink()
    if content:
        (tmp_path / "keys.bin").write_bytes(content)
    with pytest.raises(hr.FormatError, match=pattern):
        hr.load(path)


@pytest.mark.parametrize(
    "uri", ["../x.bin", "%2e%2e/x.bin", "..\\x.bin", "{}/x.bin", "file://{}/x.bin", "link.bin"]
)
def test_a_uri_outside_the_folder(tmp_path, uri):
    doc = json.loads(Builder().wiggle().save(tmp_path / "x.gltf", "x.bin").read_text())
    doc["buffers"][0]["uri"] = uri.format(tmp_path)
    (inner := tmp_path / "inner").mkdir()
    (inner / "link.bin").symlink_to(tmp_path / "x.bin")
    (inner / "x.gltf").write_text(json.dumps(doc))
    refused(inner / "x.gltf", "outside the asset's folder")


@pytest.mark.parametrize(
    ("collection", "index", "change", "pattern"),
    [
        ("nodes", 3, {"children": [0]}, "cycle"),
        ("nodes", 3, {"children": [1]}, "cycle"),
        ("nodes", 0, {"children": [0, 1]}, "cycle"),
        ("nodes", 3, {"children": [9]}, r"nodes\[3\] has children 9, out of range"),
        ("nodes", 2, {"rotation": [0, 0, 0, 0]}, "'b' has a rotation of all zeros"),
        ("nodes", 2, {"translation": [0, float("nan"), 0]}, "needs 3 finite numbers"),
        ("skins", 0, {"joints": [-1]}, "whole number"),
        ("skins", 0, {"inverseBindMatrices": 99}, "out of range"),
        ("accessors", 0, {"byteOffset": 4}, r"accessors\[0\] is out of range"),
        ("accessors", 0, {"count": 10**9}, "out of range"),
        ("accessors", 1, {"count": 10**12}, r"accessors\[1\] is out of range"),
        ("accessors", 1, {"count": 10**9, "bufferView": None}, "claims more"),
        ("accessors", 0, {"bufferView": 99}, "out of range"),
        ("accessors", 0, {"type": "VEC3"}, "needs VEC4"),
        ("accessors", 0, {"extensions": {"ACME_packed": {}}}, "ACME_packed"),
        ("bufferViews", 0, {"byteLength": 10**6}, r"bufferViews\[0\] is out of range"),
    ],
)
def test_damage_is_named(tmp_path, collection, index, change, pattern):
    file = Builder().wiggle()
    file.doc["extensionsRequired"] = ["ACME_packed"]
    file.doc[collection][index] |= change
    path = file.save(tmp_path / "x.glb")
    assert peak_bytes(lambda: refused(path, pattern)) < 2_000_000


@pytest.mark.parametrize(
    ("times", "second", "pattern"),
    [
        ([0, 1], [np.nan, 0, 0, 1], "key 1 of the rotation of 'a' is not finite"),
        ([0, 1], [np.inf, 0, 0, 1], "key 1 of the rotation of 'a' is not finite"),
        ([0, 1], [0, 0, 0, 0], "key 1 of the rotation of 'a' is all zeros"),
        ([1, 0], [1, 0, 0, 0], "not in rising order"),
        ([0, 1e30], [1, 0, 0, 0], "over the limit"),
    ],
)
def test_bad_keys(tmp_path, times, second, pattern):
    file = Builder().key(1, "rotation", times, [[0, 0, 0, 1], second]).wiggle(take=1)
    refused(file.save(tmp_path / "x.glb"), pattern)


@pytest.mark.parametrize("limit", [{"max_bones": 3}, {"max_depth": 3}, {"max_bytes": 10**7}])
def test_limits_hold_before_memory_is_allocated(tmp_path, limit):
    file = Builder().key(1, "rotation", [0, 30_000], [turn("x", 0), turn("x", 9)])
    path, limits = file.save(tmp_path / "x.glb"), hr.Limits(**limit)
    assert peak_bytes(lambda: refused(path, next(iter(limit)), limits=limits)) < 2_000_000


def test_loading_reads_only_a_sample_of_the_mesh_and_no_other_take(tmp_path, monkeypatch):
    lean = Builder().wiggle(100).save(tmp_path / "lean.glb")
    heavy = Builder().wiggle(100).mesh(300_000).wiggle(100_000, take=1).save(tmp_path / "heavy.glb")
    assert heavy.stat().st_size > 15_000_000
    sizes, original = [], FileRange.read
    monkeypatch.setattr(FileRange, "read", lambda *args: sizes.append(args[2]) or original(*args))
    np.testing.assert_array_equal(hr.load(heavy).poses, hr.load(lean).poses)
    assert 0 < sum(sizes) < 3 * lean.stat().st_size
    heavier = Builder().wiggle(100).mesh(900_000).save(tmp_path / "heavier.glb")
    peak = peak_bytes(lambda: hr.load(heavy))
    assert peak < 4_000_000
    assert peak_bytes(lambda: hr.load(heavier)) < 1.1 * peak


def _seed():
    file = Builder().wiggle()
    file.bind(world_matrices(file.nodes)[1:]).mesh()
    file.nodes[2]["rotation"] = turn("y", 40)
    file.nodes[0]["matrix"] = local_matrix({"scale": [2, 2, 2]}).ravel().tolist()
    file.nodes[3] |= {"scale": [1, 1, 1], "extras": {"humanoid_retarget": {"role": "head"}}}
    file.nodes[3]["children"] = [file.add("nodes", {"name": "end", "translation": [0, 1, 0]})]
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": file.view(bytes(12))},
    }
    file.key(2, "translation", [0, 1], file.accessor(np.ones((6, 3)), sparse=sparse), "CUBICSPLINE")
    file.key(2, "scale", [0, 0.3], [[1] * 3, [2] * 3], "STEP")
    file.doc["animations"][0]["extras"] = {"humanoid_retarget": {"fps": 30, "default": True}}
    file.doc["extensions"] = {"VRM": {"humanoid": {"humanBones": [{"bone": "hips", "node": 1}]}}}
    file.doc["images"] = [{"uri": "x.png"}]
    file.doc["buffers"] = [
        {"byteLength": len(file.binary)},
        {"byteLength": 3, "uri": "data:;base64,AAAA"},
    ]
    return file.doc, file.binary


def _places(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0)
    for key in keys:
        yield (*path, key)
        yield from _places(value[key], (*path, key))


DOC, BINARY = _seed()
ODD = [None, True, -1, 0.5, 1e-30, 1e30, 10**400, 2**31, float("nan"), "", "\0", "\ud800", [], {}]
ODD += [[{}], [[]], [0, 0], 5121, 5122, "MAT4", "scale", "STEP", "data:,%", "data:;base64,\xe9===="]
EDITS = st.tuples(st.sampled_from(list(_places(DOC))), st.sampled_from(ODD) | st.integers(0, 24))
FLOATS = st.floats(width=32).map(lambda number: np.float32(number).tobytes())


def only_format_errors(path):
    """Reads every take, and writes it back into the same damaged character."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", hr.RetargetWarning)
        try:
            contents = read(path, {"limits": hr.Limits(max_bytes=1 << 20)})
            description = description_of(hr.Rig(["a"], [-1], [[0, 0, 0, 0, 0, 0, 1]]))
            rig = assemble(contents.skeleton, description, "x", contents.origin)
            assert contents.bind_pose is None or np.isfinite(contents.bind_pose).all()
            for take in contents.takes:
                assert take.has_motion in (True, False)
                motion = take.read()
                np.testing.assert_allclose(np.linalg.norm(motion.poses[..., 3:], axis=-1), 1, 1e-5)
                hr.Clip(rig, motion.poses, motion.fps).save(path.with_name("out.glb"))
        except hr.FormatError:
            return False
    return True


def test_the_seed_of_the_mutations_is_sound(tmp_path):
    (tmp_path / "x.glb").write_bytes(glb_bytes(DOC, BINARY))
    assert only_format_errors(tmp_path / "x.glb")


@settings(max_examples=600)
@given(edits=st.lists(EDITS, min_size=1, max_size=2))
def test_mutated_json(tmp_path, edits):
    doc = copy.deepcopy(DOC)
    for (*steps, last), value in sorted(edits, key=lambda edit: -len(edit[0])):
        owner = doc
        for step in steps:
            owner = owner[step]
        owner[last] = value
    (tmp_path / "x.glb").write_bytes(glb_bytes(doc, BINARY))
    only_format_errors(tmp_path / "x.glb")


@settings(max_examples=400)
@given(data=st.data())
def test_mutated_bytes(tmp_path, data):
    content = bytearray(glb_bytes(DOC, BINARY))
    words = len(content) // 4
    places = st.integers(0, 5) | st.integers(words - len(BINARY) // 4 - 2, words - 1)
    patches = st.tuples(places, FLOATS | st.binary(min_size=4, max_size=4))
    for word, patch in data.draw(st.lists(patches, min_size=1, max_size=3)):
        content[4 * word : 4 * word + 4] = patch
    (tmp_path / "x.glb").write_bytes(content)
    only_format_errors(tmp_path / "x.glb")
