import sys

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import need_module
from support.gltf_files import Builder, Parsed, turn

MESHOPT = "EXT_meshopt_compression"
ROTATIONS = np.array([turn("x", 7 * frame) for frame in range(40)], "f4")


def compress(file, accessor, rows, **more):
    """Moves the accessor's data to a compressed view that has a placeholder buffer."""
    need_module("meshopt")
    import meshopt

    packed = file.doc["bufferViews"][file.view(meshopt.encode_gltf_buffer(rows, "ATTRIBUTES"))]
    layout = {"mode": "ATTRIBUTES", "count": len(rows), "byteStride": rows[0].nbytes}
    extension = {**packed, **layout, **more}
    packed |= {"buffer": 1, "byteOffset": 0, "byteLength": rows.nbytes}
    packed["extensions"] = {MESHOPT: extension}
    file.doc["accessors"][accessor]["bufferView"] = len(file.doc["bufferViews"]) - 1
    file.doc["buffers"] = [{"byteLength": 10_000, "extensions": {MESHOPT: {"fallback": True}}}]
    file.doc |= {"extensionsUsed": [MESHOPT], "extensionsRequired": [MESHOPT]}
    return extension


@pytest.fixture
def file():
    return Builder().key(1, "rotation", np.arange(40) / 30, ROTATIONS).mesh()


def test_compressed_keys_are_read_and_survive_saving(file, tmp_path):
    compress(file, 0, ROTATIONS)
    clip = hr.load(source := file.save(tmp_path / "x.glb"))
    np.testing.assert_allclose(clip.poses[:, 1, 3:], ROTATIONS, atol=1e-6)
    clip.save(tmp_path / "out.gltf")
    before, after = Parsed(source), Parsed(tmp_path / "out.gltf")
    assert after.doc["buffers"][1] == before.doc["buffers"][1]
    assert all(after.view(i) == before.view(i) for i in range(len(before.doc["bufferViews"])))
    np.testing.assert_array_equal(hr.load(after.path, clip=0).poses, clip.poses)


def test_the_quaternion_filter(file, tmp_path):
    need_module("meshopt")
    import meshopt

    compress(file, 0, meshopt.encode_filter_quat(ROTATIONS, 8, 16), filter="QUATERNION")
    file.doc["accessors"][0] |= {"componentType": 5122, "normalized": True}
    rotations = hr.load(file.save(tmp_path / "x.glb")).poses[:, 1, 3:]
    np.testing.assert_allclose(np.abs((rotations * ROTATIONS).sum(axis=1)), 1, atol=1e-6)


@pytest.mark.parametrize("change", [{"byteLength": 40}, {"byteOffset": 0}, {"count": 2**40}])
def test_damaged_compression(file, tmp_path, change):
    compress(file, 0, ROTATIONS).update(change)
    with pytest.raises(hr.FormatError, match=MESHOPT):
        hr.load(file.save(tmp_path / "x.glb"))


def test_the_extra_is_needed_only_for_what_we_read(file, tmp_path, monkeypatch):
    compress(file, 2, np.zeros((3, 3), "f4"))
    only_mesh = file.save(tmp_path / "mesh.glb")
    compress(file, 0, ROTATIONS)
    monkeypatch.setitem(sys.modules, "meshopt", None)
    hr.load(only_mesh).save(tmp_path / "out.glb")
    with pytest.raises(hr.RetargetError, match=r"pip install .*\[meshopt\]"):
        hr.load(file.save(tmp_path / "keys.glb"))
