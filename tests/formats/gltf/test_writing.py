import json
import pickle
import shutil
import struct
import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.model.rig import description_of
from support.corpus import corpus_file, corpus_names, corpus_rig, need_module
from support.geometry import axis_vector, matrices
from support.gltf_files import Builder, Parsed, assert_plays_as, bone_nodes, local_matrix, turn
from support.gltf_rules import check_rules

CHARACTERS = corpus_names("gltf/*.glb", "gltf/cesium*.gltf", "gltf/rigify*/*.gltf", "vrm/*.vrm")
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(21))
GROWING = ("accessors", "bufferViews", "animations")


def flailing(rig, frames=3, fps=30, name=None, seed=0):
    """Every bone, ancestors too, turned and shifted."""
    random, poses = np.random.default_rng(seed), np.repeat(rig.rest[None], frames, axis=0)
    poses[..., :3] *= random.uniform(0.9, 1.1, poses[..., :3].shape)
    poses[..., 3:] += random.normal(0, 0.2, poses[..., 3:].shape)
    poses[..., 3:] /= np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True)
    return hr.Clip(rig, poses.astype(np.float32), fps, name=name)


def assert_same_poses(found, expected):
    np.testing.assert_allclose(found[..., :3], expected[..., :3], rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(matrices(found[..., 3:]), matrices(expected[..., 3:]), atol=1e-5)


def assert_kept(before, after):
    """All of the character's JSON, and the bytes of every buffer view."""
    assert after.doc.keys() - {"animations"} == before.doc.keys() - {"animations"}
    for key, value in before.doc.items():
        if key in GROWING:
            assert after.doc[key][: len(value)] == value
        elif key not in ("buffers", "nodes"):
            assert after.doc[key] == value
    for old, new in zip(before.doc["nodes"], after.doc["nodes"], strict=True):
        assert old == new or "matrix" in old
        np.testing.assert_allclose(local_matrix(new), local_matrix(old), atol=1e-5)
    assert all(after.view(i) == before.view(i) for i in range(len(before.doc["bufferViews"])))


@pytest.fixture
def character(tmp_path):
    return Builder().wiggle().mesh().save(tmp_path / "character.glb")


@pytest.mark.parametrize("name", CHARACTERS)
def test_a_character_comes_out_byte_for_byte_playing_the_clip(tmp_path, name):
    clip, source = flailing(corpus_rig(name), name="ours"), corpus_file(name)
    clip.save(path := tmp_path / f"out{source.suffix}")
    assert_kept(Parsed(source), check_rules(path))
    assert_plays_as(path, clip, bone_nodes(source), take=-1, tolerance=1e-4, frames=[2])
    back = hr.load(path)
    assert (back.name, back.fps, back.rig.names) == ("ours", 30, clip.rig.names)
    assert_same_poses(back.poses, clip.poses)


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
@pytest.mark.parametrize("name", ["gltf/cesiumman_walk.glb", "bvh/cmu_12_01_walk.bvh"])
def test_pygltflib_reads_what_we_write(tmp_path, name, suffix):
    need_module("pygltflib")
    import pygltflib

    clip = flailing(corpus_rig(name), name="ours")
    clip.save(path := tmp_path / f"out{suffix}")
    file = pygltflib.GLTF2().load(str(path))
    animation, hand = file.animations[-1], clip.rig.roles["left_hand"]
    (sampler,) = (
        animation.samplers[channel.sampler]
        for channel in animation.channels
        if (file.nodes[channel.target.node].name, channel.target.path) == (hand, "rotation")
    )
    view = file.bufferViews[file.accessors[sampler.output].bufferView]
    data = file.binary_blob() or file.get_data_from_buffer_uri(file.buffers[0].uri)
    keys = np.frombuffer(data, "f4", 12, view.byteOffset).reshape(3, 4)
    expected = clip.poses[:, clip.rig.index(hand), 3:]
    np.testing.assert_allclose(matrices(keys), matrices(expected), atol=1e-6)
    assert (animation.name, len(file.meshes), len(file.skins)) == ("ours", 1, 1)


@pytest.mark.parametrize("scale", [[0.01] * 3, [-1, -1, 1], [-2, 2, 2]])
def test_scale_is_unfolded_and_an_animated_matrix_is_spelt_out(tmp_path, scale):
    file = Builder().mesh()
    matrix = local_matrix({"scale": scale, "rotation": turn("x", -90), "translation": [1, 2, 3]})
    file.nodes[0] = {"children": [1], "matrix": matrix.T.ravel().tolist()}
    clip = flailing(hr.load_rig(file.save(tmp_path / "in.glb")))
    clip.save(tmp_path / "out.glb")
    check_rules(tmp_path / "out.glb")
    assert_plays_as(tmp_path / "out.glb", clip)


def test_an_ancestor_at_rest_is_left_alone(tmp_path):
    clip = hr.load(source := corpus_file("gltf/cesiumman_walk.glb"))
    clip.save(tmp_path / "out.glb")
    assert Parsed(tmp_path / "out.glb").doc["nodes"] == Parsed(source).doc["nodes"]


def test_unknown_chunks_and_extensions_survive(tmp_path):
    file = Builder().mesh()
    file.doc |= {"extensionsRequired": ["ACME"], "extensions": {"ACME": {"ü": [1e-300, None]}}}
    file.nodes[1]["extras"] = "text"
    raw = file.save(source := tmp_path / "in.glb").read_bytes() + b"\4\0\0\0ACMEdata"
    source.write_bytes(raw[:8] + struct.pack("<I", len(raw)) + raw[12:])
    flailing(hr.load_rig(source)).save(tmp_path / "out.glb")
    assert_kept(Parsed(source), after := check_rules(tmp_path / "out.glb"))
    assert after.chunks[2] == (b"ACME", b"data")


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_external_buffers_and_textures_move_into_the_output(tmp_path, suffix):
    (folder := tmp_path / "in").mkdir()
    file = Builder().mesh()
    file.doc["buffers"] = [{"uri": "b.bin", "byteLength": 7}, {"uri": "b.bin", "byteLength": 6}]
    file.doc["bufferViews"] += [{"buffer": n, "byteOffset": 4, "byteLength": 2} for n in (1, 2)]
    file.doc["images"] = [{"uri": "my%20skin.png", "name": "skin"}]
    (folder / "b.bin").write_bytes(b"0123456")
    (folder / "my skin.png").write_bytes(PNG)
    before = Parsed(file.save(folder / "in.gltf", "data/a.bin"))
    flailing(hr.load_rig(before.path)).save(path := tmp_path / f"out{suffix}")
    shutil.rmtree(folder)
    after = check_rules(path)
    assert all(after.view(i) == before.view(i) for i in range(len(before.doc["bufferViews"])))
    (image,) = after.doc["images"]
    assert (image["name"], image["mimeType"]) == ("skin", "image/png")
    assert after.view(image["bufferView"]) == PNG


def test_a_missing_texture_warns_and_one_outside_the_folder_is_refused(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (tmp_path / "private.png").write_bytes(PNG)
    file = Builder().mesh()
    file.doc["images"] = [{"uri": "lost.png"}]
    clip = flailing(hr.load_rig(file.save(folder / "in.gltf")))
    with pytest.warns(hr.RetargetWarning, match="lost.png"):
        clip.save(tmp_path / "out.glb")
    file.doc["images"] = [{"uri": "../private.png"}]
    file.save(folder / "in.gltf")
    with pytest.raises(hr.FormatError, match="outside the asset's folder"):
        clip.save(tmp_path / "out.glb")
    assert Parsed(tmp_path / "out.glb").doc["images"] == [{"uri": "lost.png"}]


def test_several_clips_keep_their_names_rates_and_lengths(character, tmp_path):
    rig = hr.load_rig(character)
    clips = [
        flailing(rig, 5, 29.97, "take0"),
        flailing(rig, 1, 60, 'a "b"\n左'),
        flailing(rig, 4, 2.5),
        hr.Clip(rig, np.repeat(rig.rest[None], 7, axis=0), 500, name="still"),
    ]
    hr.save_clips(clips, path := tmp_path / "out.glb")
    check_rules(path)
    own, *ours = hr.load_clips(path)
    assert [clip.name for clip in (own, *ours)] == [
        "take0",
        "take0.001",
        'a "b"\n左',
        "out",
        "still",
    ]
    assert hr.load(path).name == "take0.001"
    for found, clip in zip(ours, clips, strict=True):
        assert (found.fps, len(found)) == (clip.fps, len(clip))
        assert_same_poses(found.poses, clip.poses)


def test_rotations_are_written_without_sign_flips(character, tmp_path):
    clip = flailing(hr.load_rig(character), 20)
    clip.poses[::3, :, 3:] *= -2
    clip.save(tmp_path / "out.glb")
    file = check_rules(tmp_path / "out.glb")
    keys = [file.accessor(each["output"]) for each in file.doc["animations"][-1]["samplers"]]
    agreement = [(key[1:] * key[:-1]).sum(axis=1) for key in keys if key.shape[1] == 4]
    assert np.min(agreement) > 0


def test_a_rig_pickles_without_its_mesh_and_saves_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Builder().mesh(30_000).save(tmp_path / "in.glb")
    pickled = pickle.dumps(hr.load_rig("in.glb"))
    assert len(pickled) < 5_000
    monkeypatch.chdir(tmp_path.parent)
    flailing(pickle.loads(pickled)).save(tmp_path / "out.glb")
    assert_kept(Parsed(tmp_path / "in.glb"), Parsed(tmp_path / "out.glb"))


def test_equal_rigs_keep_their_own_meshes(tmp_path):
    source, walk = corpus_file("gltf/mesh2motion_male.glb"), hr.load("standard")[:2]
    other = tmp_path / "other.glb"
    other.write_bytes(source.read_bytes().replace(b"Khronos glTF", b"Another glTF"))
    for target in (source, other):
        hr.retarget(walk, hr.load_rig(target)).save(tmp_path / "out.glb")
        assert Parsed(tmp_path / "out.glb").doc["asset"] == Parsed(target).doc["asset"]


def test_a_mesh_that_an_npz_left_behind_is_not_lost_in_silence(character, tmp_path):
    (clip := flailing(hr.load_rig(character))).save(stored := tmp_path / "clip.npz")
    hr.load(stored).save(stored)
    with pytest.warns(hr.RetargetWarning, match=r"mesh of character\.glb.*load_rig"):
        hr.load(stored).save(path := tmp_path / "out.glb")
    hr.save_clips([hr.load(stored), clip], both := tmp_path / "both.glb")
    assert_kept(Parsed(character), Parsed(both))
    hr.load(path).save(stored)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a mannequin is no loss
        hr.load(stored).save(path)


def test_a_moved_character_is_attached_again_as_the_error_says(character, tmp_path):
    clip = flailing(hr.load_rig(character))
    moved, path = character.rename(tmp_path / "moved.glb"), tmp_path / "out.glb"
    with pytest.raises(hr.FormatError, match=r"Clip\(load_rig\(character_path\), clip.poses"):
        clip.save(path)
    hr.Clip(hr.load_rig(moved), clip.poses, clip.fps).save(path)
    assert_kept(Parsed(moved), Parsed(path))


def test_the_characters_own_file_can_be_overwritten_again_and_again(character):
    before, rig = Parsed(character), hr.load_rig(character)
    for seed, name in enumerate(["first", "second"]):
        (clip := flailing(rig, name=name, seed=seed)).save(character)
    assert_kept(before, check_rules(character))
    assert [take.name for take in hr.load_clips(character)] == ["take0", "first", "second"]
    assert_same_poses(hr.load(character).poses, clip.poses)


def test_a_changed_or_deleted_character_is_an_error_and_writes_nothing(character, tmp_path):
    clip, changed = flailing(hr.load_rig(character)), Builder().mesh()
    changed.nodes[2]["translation"] = [0, 2, 0]
    changed.save(character)
    with pytest.raises(hr.FormatError, match=r"skeleton in .*character\.glb has changed"):
        clip.save(tmp_path / "out.glb")
    character.unlink()
    with pytest.raises(hr.FormatError, match=r"mesh.*character\.glb"):
        clip.save(tmp_path / "out.glb")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "frames", "pattern"),
    [("x.vrm", 2, "loaded from a VRM"), ("x.amc", 2, "not written"), ("x.glb", 0, "needs a frame")],
)
def test_what_cannot_be_written_says_so(character, name, frames, pattern):
    with pytest.raises(hr.FormatError, match=pattern):
        hr.load(character)[:frames].save(character.with_name(name))
    assert list(character.parent.iterdir()) == [character]


@pytest.mark.parametrize(
    "name",
    [
        "smplx",
        "bvh/cmu_12_01_walk.bvh",
        "bvh/lafan1_fall_getup.bvh",
        "bvh/makehuman_walk.bvh",
        "fbx/pab_run.fbx",
        "vrm/vrma_test.vrma",
    ],
)
def test_a_rig_without_a_mesh_comes_out_visible_y_up_and_in_metres(tmp_path, name):
    rig = corpus_rig(name) if "/" in name else hr.load_rig(name)
    (clip := flailing(rig)).save(path := tmp_path / "out.glb")
    file, back = check_rules(path), hr.load(path)
    assert (back.rig.names, back.rig.roles) == (rig.names, rig.roles)
    assert (back.rig.up, back.rig.meters_per_unit) == ("+y", 1)
    assert description_of(back.rig).traits == description_of(rig).traits
    upright = Rotation.align_vectors([0, 1, 0], axis_vector(rig.up))[0].as_matrix()
    expected = clip.world()[..., :3] @ upright.T * rig.meters_per_unit
    np.testing.assert_allclose(back.world()[..., :3], expected, atol=1e-5)
    np.testing.assert_allclose(back.rig.tips, rig.tips * rig.meters_per_unit, atol=1e-7)
    np.testing.assert_allclose(
        axis_vector(back.rig.forward), upright @ axis_vector(rig.forward), 0, 1e-9
    )

    body = file.doc["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
    assert 1.3 < np.ptp(file.accessor(body)[:, 1]) < 2.3
    world = file.world_matrices()
    for skin in file.doc["skins"]:
        inverses = file.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        assert np.abs(world[skin["joints"]] @ inverses - np.eye(4)).max() < 1e-5


def test_roles_that_the_user_chose_are_read_back(tmp_path):
    rig = hr.load_rig("standard_body").with_roles({"left_toe": None, "right_toe": None})
    flailing(rig).save(tmp_path / "out.gltf")
    assert hr.load_rig(tmp_path / "out.gltf").roles == rig.roles
    assert json.loads((tmp_path / "out.gltf").read_text())["asset"]["version"] == "2.0"
