import json
import warnings

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

import humanoid_retarget as hr
from humanoid_retarget.formats.gltf.reader import read
from support.corpus import corpus_clip, corpus_file, corpus_rig
from support.geometry import matrices
from support.gltf_files import (
    Builder,
    Parsed,
    assert_plays_as,
    bone_nodes,
    local_matrix,
    turn,
    world_matrices,
)


@pytest.fixture
def file():
    return Builder()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.glb"


def scale_warnings(path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        clip = hr.load(path)
    return clip, [str(each.message) for each in caught if "scale" in str(each.message)]


@pytest.mark.parametrize(
    ("name", "take", "frames", "fps", "start"),
    [
        ("gltf/cesiumman_walk.glb", 0, 48, 24, 1 / 24),
        ("gltf/cesiumman_walk_embedded.gltf", 0, 49, 24, 0),
        ("gltf/kaykit_mage.glb", 0, 33, 30, 0),
        ("gltf/mesh2motion_sample.glb", 0, 15, 12, 1 / 24),
        ("gltf/robotexpressive_clips.glb", 0, 81, 24, 0),
        ("gltf/rigify_quaternius_ual/rigify_quaternius_ual.gltf", 1, 49, 24, 0),  # 0 is a T-pose
        ("vrm/vrma_arm_wave.vrma", 0, 709, 177, 0),
        ("vrm/vrma_test.vrma", 0, 91, 30, 0),
    ],
)
def test_real_files_match_the_specifications_matrices(name, take, frames, fps, start):
    clip, path = corpus_clip(name), corpus_file(name)
    assert (len(clip), clip.fps, clip.poses.dtype) == (frames, fps, np.float32)
    chosen = (0, frames // 3, frames - 1)
    assert_plays_as(path, clip, bone_nodes(path), take, start, tolerance=1e-4, frames=chosen)


def test_every_take_is_read_and_can_be_named():
    path = corpus_file("gltf/robotexpressive_clips.glb")
    clips = hr.load_clips(path)
    assert [clip.name for clip in clips] == [a["name"] for a in Parsed(path).doc["animations"]]
    np.testing.assert_array_equal(hr.load(path, clip=clips[5].name).poses, clips[5].poses)


def test_bones_are_the_joints_of_all_skins_and_their_ancestors(file, path):
    file.nodes[0]["children"] += [4, 5]
    file.nodes += [{"name": "prop"}, {"children": [6]}, {"name": "a"}]
    file.add("skins", {"joints": [6]})
    rig = hr.load_rig(file.save(path))
    assert rig.names == ("top", "a", "b", "c", "node5", "a.001")
    assert rig.parents.tolist() == [-1, 0, 1, 2, 0, 4]


def test_without_a_skin_the_animated_nodes_are_the_bones(file, path):
    del file.doc["skins"]
    assert hr.load_rig(file.save(path)).names == ("top", "a", "b", "c")
    assert hr.load_rig(file.wiggle(nodes=[2]).save(path)).names == ("top", "a", "b")


@pytest.mark.parametrize(("name", "is_tip"), [("c_end", 1), ("Toe_End.L", 1), ("sword_slot", 0)])
def test_an_end_node_is_a_tip_and_a_socket_is_not(file, path, name, is_tip):
    file.nodes[0]["scale"] = [2, 2, 2]
    file.nodes[3]["children"] = [file.add("nodes", {"name": name, "translation": [0, 0.1, 0]})]
    np.testing.assert_allclose(
        hr.load_rig(file.save(path)).tips[3], [0, 0.2 * is_tip, 0], atol=1e-9
    )


@pytest.mark.parametrize("uri", [None, "x.bin", "sub folder/two%20words.bin"])
def test_data_and_relative_uris(file, tmp_path, uri):
    expected = hr.load(file.wiggle().save(tmp_path / "x.glb")).poses
    np.testing.assert_array_equal(hr.load(file.save(tmp_path / "x.gltf", uri)).poses, expected)


def test_an_asset_and_its_buffer_may_be_links_into_one_store(file, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "view").mkdir()
    file.wiggle().save(tmp_path / "store" / "x.gltf", "x.bin")
    for name in ("x.gltf", "x.bin"):
        (tmp_path / "view" / name).symlink_to(tmp_path / "store" / name)
    assert len(hr.load(tmp_path / "view" / "x.gltf")) == 4


def test_strides(file, path):
    rows = np.arange(15, dtype="f4").reshape(3, 5)
    index = file.accessor(rows[:, :3], bufferView=file.view(rows.tobytes(), byteStride=20))
    file.doc["accessors"][index]["byteOffset"] = 8
    clip = hr.load(file.key(1, "translation", np.arange(3) / 30, index).save(path))
    np.testing.assert_array_equal(clip.poses[:, 1, :3], rows[:, 2:])


@pytest.mark.parametrize("has_view", [True, False])
def test_sparse_accessors(file, path, has_view):
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\1\0"), "componentType": 5123},
        "values": {"bufferView": file.view(np.array([7, 8, 9], "f4").tobytes())},
    }
    index = file.accessor(np.ones((3, 3)), sparse=sparse)
    if not has_view:
        del file.doc["accessors"][index]["bufferView"]
    clip = hr.load(file.key(1, "translation", np.arange(3) / 30, index).save(path))
    assert clip.poses[:, 1, 0].tolist() == [has_view, 7, has_view]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
def test_normalised_rotations(file, path, dtype):
    expected, top = np.array([turn("x", 60), turn("y", 100)]), np.iinfo(dtype).max
    index = file.accessor(np.rint(expected * top), dtype, normalized=True)
    clip = hr.load(file.key(1, "rotation", [0, 1 / 30], index).save(path))
    np.testing.assert_allclose(clip.poses[:, 1, 3:], expected, atol=1 / top)


def test_linear_rotations_take_the_shorter_arc_at_constant_speed(file, path):
    file.key(1, "rotation", [0, 1], [turn("y", 0), np.negative(turn("y", 170))])
    clip = hr.load(file.save(path), fps=10)
    expected = matrices([turn("y", 17 * frame) for frame in range(11)])
    np.testing.assert_allclose(matrices(clip.poses[:, 1, 3:]), expected, atol=1e-6)


def test_a_step_changes_on_the_frame_of_its_key(file, path):
    file.key(1, "translation", [0, 0.1, 0.25, 0.5], np.arange(4).repeat(3).reshape(4, 3), "STEP")
    assert hr.load(file.save(path), fps=10).poses[:, 1, 0].tolist() == [0, 1, 1, 2, 2, 3]


@pytest.mark.parametrize(("part", "span"), [("translation", slice(3)), ("rotation", slice(3, 7))])
def test_cubic_splines(file, path, part, span):
    times, random = [0, 0.5, 2], np.random.default_rng(1)
    values, slopes = random.normal(size=(2, 3, 3 + (part == "rotation")))
    file.key(1, part, times, np.stack([slopes, values, slopes], 1).reshape(9, -1), "CUBICSPLINE")
    expected = CubicHermiteSpline(times, values, slopes)(np.arange(41) / 20)
    if part == "rotation":
        expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(
        hr.load(file.save(path), fps=20).poses[:, 1, span], expected, 0, 1e-5
    )


def test_channels_with_their_own_times_hold_outside_them(file, path):
    file.key(1, "rotation", [2, 2.13, 3], [turn("x", 0), turn("y", 50), turn("z", 90)])
    file.key(2, "translation", [2.31, 2.77], [[0, 1, 0], [1, 1, 1]])
    clip = hr.load(file.save(path), fps=50)
    assert (len(clip), clip.fps) == (51, 50)
    assert_plays_as(path, clip, start=2)


def test_animation_pointers_to_nodes_count_as_channels(file, path):
    expected = hr.load(file.wiggle().save(path)).poses
    for channel in file.doc["animations"][0]["channels"]:
        pointer = {"pointer": "/nodes/{node}/{path}".format(**channel["target"])}
        channel["target"] = {"path": "pointer", "extensions": {"KHR_animation_pointer": pointer}}
    np.testing.assert_array_equal(hr.load(file.save(path)).poses, expected)


def test_the_default_take_skips_held_poses_and_morphs(file, path):
    file.key(1, "rotation", np.arange(9) / 30, [turn("x", 5)] * 9, take=0)
    file.key(1, "weights", [0, 1], [0, 1], take=1).wiggle(take=2)
    assert hr.load(file.save(path)).name == "take2"
    assert [len(clip) for clip in hr.load_clips(path)] == [9, 1, 4]


@pytest.mark.parametrize("as_matrix", [False, True])
@pytest.mark.parametrize("scale", [[0.01] * 3, [100] * 3, [-1, -1, 1], [-2, 2, 2], [-1] * 3])
def test_uniform_and_mirrored_scale_fold_exactly(file, path, scale, as_matrix):
    file.nodes[0] |= {"scale": scale, "rotation": turn("x", -90), "translation": [1, 2, 3]}
    file.nodes[2]["scale"] = [0.5] * 3
    if as_matrix:
        file.nodes[0] = {"children": [1], "matrix": local_matrix(file.nodes[0]).T.ravel().tolist()}
    clip, said = scale_warnings(file.wiggle(nodes=(2, 1)).save(path))
    assert_plays_as(path, clip, tolerance=1e-4)
    assert ["left and right" in message for message in said] == [True] * int(np.prod(scale) < 0)


def test_non_uniform_scale_warns_and_is_exact_at_rest(file, path):
    file.nodes[1]["scale"] = [1, 2, 3]
    clip, (said,) = scale_warnings(file.wiggle().save(path))
    assert "'a': a non-uniform scale" in said
    expected = world_matrices(file.nodes)[:, :3, 3]
    np.testing.assert_allclose(clip.rig.world(clip.rig.rest)[:, :3], expected, atol=1e-9)


def test_a_zero_scale_warns_and_counts_as_one(file, path):
    expected = hr.load(file.wiggle().save(path)).poses
    file.nodes[2]["scale"] = [0, 0, 0]
    clip, (said,) = scale_warnings(file.save(path))
    assert "'b': a scale of zero" in said
    np.testing.assert_array_equal(clip.poses, expected)


def test_all_that_is_odd_about_a_files_scale_makes_one_warning(file, path):
    file.nodes[1]["scale"], file.nodes[2]["scale"] = [1, 2, 3], [0, 0, 0]
    file.wiggle().key(0, "scale", [0, 0.1], [[1] * 3, [3] * 3])
    _, (said,) = scale_warnings(file.save(path))
    assert all(words in said for words in ("non-uniform", "zero", "a take changes"))


def test_an_animated_ancestor_and_animated_scale_move_the_joints_below(file, path):
    file.nodes[0]["scale"] = [0.01] * 3
    file.wiggle(nodes=(0, 1, 2)).key(0, "scale", [0, 0.1], [[0.01] * 3, [0.03] * 3])
    clip, (said,) = scale_warnings(file.save(path))
    assert "changes the scale of 'top'" in said
    assert_plays_as(path, clip)


@pytest.mark.parametrize("space", ["world", "armature", "quantised"])
def test_the_bind_pose_is_found_in_any_space(file, path, space):
    file.nodes[0] |= {"scale": [0.01] * 3, "rotation": turn("x", -90)}
    bound = world_matrices(file.nodes)
    to_space = {
        "world": np.eye(4),
        "armature": np.linalg.inv(bound[0]),
        "quantised": local_matrix({"scale": [300] * 3, "translation": [5, 6, 7]}),
    }[space]
    assert read(file.bind(to_space @ bound[1:]).save(path), {}).bind_pose is None
    file.nodes[1]["rotation"], file.nodes[2]["rotation"] = turn("y", 25), turn("z", 80)
    contents = read(file.save(path), {})
    world = contents.skeleton.world(contents.bind_pose)
    np.testing.assert_allclose(world[:, :3], bound[:, :3, 3], atol=1e-7)
    np.testing.assert_allclose(matrices(world[:, 3:]), bound[:, :3, :3] * 100, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "forward", "thumb"),
    [
        ("vrm0_cryptovoxels.vrm", "-z", ("Proximal", "Intermediate", "Distal")),
        ("vrm1_debug_robot.vrm", "+z", ("Metacarpal", "Proximal", "Distal")),
        ("vrma_test.vrma", "+z", ("Metacarpal", "Proximal", "Distal")),
    ],
)
def test_vrm_names_its_own_roles_and_facing(name, forward, thumb):
    rig, doc = corpus_rig(f"vrm/{name}"), Parsed(corpus_file(f"vrm/{name}")).doc
    (table,) = (e["humanoid"]["humanBones"] for e in doc["extensions"].values() if "humanoid" in e)
    table = table if isinstance(table, dict) else {bone["bone"]: bone for bone in table}
    expected = {"spine1": "chest", "left_clavicle": "leftShoulder", "right_toe": "rightToes"}
    expected |= {"left_pinky_proximal": "leftLittleProximal"}
    joints = zip(("proximal", "intermediate", "distal"), thumb, strict=True)
    expected |= {f"left_thumb_{ours}": f"leftThumb{theirs}" for ours, theirs in joints}
    for role, bone in expected.items():
        assert rig.roles.get(role) == (
            doc["nodes"][table[bone]["node"]]["name"] if bone in table else None
        )
    assert (rig.up, rig.forward, rig.meters_per_unit) == ("+y", forward, 1)


def test_required_extensions_of_the_mesh_do_not_block(file, path):
    file.wiggle().mesh()
    file.doc["extensionsRequired"] = ["KHR_draco_mesh_compression", "ACME_unknown"]
    for index in file.doc["meshes"][0]["primitives"][0]["attributes"].values():
        del file.doc["accessors"][index]["bufferView"]
    assert len(hr.load(file.save(path))) == 4


def test_a_byte_order_mark_and_whole_floats_are_accepted(file, tmp_path):
    path = file.wiggle().save(tmp_path / "x.gltf")
    doc = json.loads(path.read_text(), parse_int=float)
    path.write_bytes(b"\xef\xbb\xbf" + json.dumps(doc).encode())
    assert len(hr.load(path)) == 4
