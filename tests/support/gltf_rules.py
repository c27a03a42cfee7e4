"""The structural rules of the glTF 2.0 specification that bear on what we write."""

import struct

import numpy as np

from .gltf_files import Parsed

_OUTPUT_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


def check_rules(path):
    file = Parsed(path)
    for check in (_container, _views, _accessors, _nodes, _skins, _meshes, _images, _animations):
        check(file, file.doc)
    return file


def _container(file, doc):
    assert doc["asset"]["version"] == "2.0"
    if file.chunks:
        assert struct.unpack_from("<4sII", file.raw) == (b"glTF", 2, len(file.raw))
        assert [kind for kind, _ in file.chunks[:2]] == [b"JSON", b"BIN\0"]
        assert all(len(data) % 4 == 0 for _, data in file.chunks)
        assert file.chunks[0][1].rstrip(b" ").endswith(b"}")
        assert "uri" not in doc["buffers"][0]
    for buffer, data in zip(doc["buffers"], file.buffers, strict=True):
        assert data is None or 0 <= len(data) - buffer["byteLength"] <= 3


def _views(file, doc):
    for view in doc["bufferViews"]:
        end = view.get("byteOffset", 0) + view["byteLength"]
        assert 0 < view["byteLength"] <= end <= doc["buffers"][view["buffer"]]["byteLength"]


def _accessors(file, doc):
    for index, accessor in enumerate(doc["accessors"]):
        if "bufferView" in accessor:
            values = file.accessor(index)  # raises if it overruns its view
            start = doc["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
            assert start % values.itemsize == accessor.get("byteOffset", 0) % values.itemsize == 0
            assert len(values) > 0
            assert np.isfinite(values).all()


def _nodes(file, doc):
    children = [child for node in doc["nodes"] for child in node.get("children", [])]
    assert len(children) == len(set(children))
    file.world_matrices()  # a cycle would not return
    for node in doc["nodes"]:
        assert "matrix" not in node or not node.keys() & {"translation", "rotation", "scale"}
        assert abs(np.linalg.norm(node.get("rotation", [1])) - 1) < 1e-4
        assert "skin" not in node or "mesh" in node
    for scene in doc["scenes"]:
        assert len(set(scene["nodes"]) - set(children)) == len(scene["nodes"]) > 0


def _skins(file, doc):
    parents = {
        c: index for index, node in enumerate(doc["nodes"]) for c in node.get("children", [])
    }

    def root(node):
        return root(parents[node]) if node in parents else node

    for skin in doc.get("skins", []):
        assert len(set(skin["joints"])) == len(skin["joints"])
        (common,) = {root(joint) for joint in skin["joints"]}
        assert any(common in scene["nodes"] for scene in doc["scenes"])
        if "inverseBindMatrices" in skin:
            matrices = file.accessor(skin["inverseBindMatrices"])
            assert len(matrices) >= len(skin["joints"])
            np.testing.assert_allclose(matrices[:, 3::4] - [0, 0, 0, 1], 0, atol=1e-6)


def _meshes(file, doc):
    for node in (node for node in doc["nodes"] if "mesh" in node):
        for primitive in doc["meshes"][node["mesh"]]["primitives"]:
            attributes = primitive["attributes"]
            (count,) = {doc["accessors"][index]["count"] for index in attributes.values()}
            _bounds(file, attributes["POSITION"])
            if "indices" in primitive:
                assert file.accessor(primitive["indices"]).max() < count
            if "material" in primitive:
                assert primitive["material"] < len(doc["materials"])
            if "skin" in node:
                joints = file.accessor(attributes["JOINTS_0"])
                assert joints.dtype in (np.uint8, np.uint16)
                assert joints.max() < len(doc["skins"][node["skin"]]["joints"])
            if node.get("name") == "Mannequin":  # some real characters break this rule
                assert np.allclose(file.accessor(attributes["WEIGHTS_0"]).sum(axis=1), 1)


def _images(file, doc):
    for image in doc.get("images", []):
        assert ("uri" in image) != ("bufferView" in image)
        assert "uri" in image or image["mimeType"].startswith("image/")


def _bounds(file, index):
    accessor, values = file.doc["accessors"][index], file.accessor(index)
    np.testing.assert_allclose(accessor["min"], values.min(axis=0), rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(accessor["max"], values.max(axis=0), rtol=1e-5, atol=1e-6)


def _animations(file, doc):
    """Only ours: a character's own may break the rules."""
    ours = [each for each in doc["animations"] if "humanoid_retarget" in each.get("extras", {})]
    assert ours
    for animation in ours:
        targets = [tuple(channel["target"].items()) for channel in animation["channels"]]
        assert len(set(targets)) == len(targets) > 0
        for channel in animation["channels"]:
            sampler, path = animation["samplers"][channel["sampler"]], channel["target"]["path"]
            assert "matrix" not in doc["nodes"][channel["target"]["node"]]
            assert doc["accessors"][sampler["output"]]["type"] == _OUTPUT_TYPES[path]
            times, values = file.accessor(sampler["input"]), file.accessor(sampler["output"])
            assert times.dtype == values.dtype == np.float32
            assert times.shape == (len(values), 1)
            assert times[0] >= 0
            assert (np.diff(times[:, 0]) > 0).all()
            _bounds(file, sampler["input"])
            if path == "rotation":
                np.testing.assert_allclose(np.linalg.norm(values, axis=1), 1, atol=1e-6)
            for index in (sampler["input"], sampler["output"]):
                view = doc["bufferViews"][doc["accessors"][index]["bufferView"]]
                assert not view.keys() & {"byteStride", "target"}
