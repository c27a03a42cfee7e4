"""Reading a take from a GLB costs as much as that take, whatever else the file holds."""

import json
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.formats.gltf.asset import Asset
from humanoid_retarget.formats.gltf.packing import draft_of

from .timing import Row, ratio

_FRAMES = 300
_MESH_VERTICES = 3_000_000  # of 32 bytes
_OTHER_TAKES = 20


def _walk(frames: int) -> hr.Clip:
    walk = hr.load("standard")
    return hr.Clip(walk.rig, np.resize(walk.poses, (frames, *walk.poses.shape[1:])), walk.fps)


def _with_large_mesh(source: Path, path: Path) -> None:
    draft = draft_of(Asset(source), hr.Limits())
    rig, random = hr.load_rig(source), np.random.default_rng(0)
    names = [draft.root.data["nodes"][at]["name"] for at in draft.root.data["skins"][0]["joints"]]
    centres = rig.world(rig.rest)[[*map(rig.index, names)], :3]
    owners = np.arange(_MESH_VERTICES) * len(names) // _MESH_VERTICES
    points = centres[owners] + random.uniform(-0.06, 0.06, (_MESH_VERTICES, 3))
    weights = np.tile(np.array([0.4, 0.3, 0.2, 0.1], np.float32), (_MESH_VERTICES, 1))
    attributes = {
        "POSITION": draft.add_accessor(points.astype(np.float32), bounds=True),
        "JOINTS_0": draft.add_accessor(((owners[:, None] + range(4)) % len(names)).astype("u1")),
        "WEIGHTS_0": draft.add_accessor(weights),
    }
    mesh = draft.append("meshes", {"primitives": [{"attributes": attributes}]})
    draft.add_to_scene(draft.append("nodes", {"mesh": mesh, "skin": 0}))
    draft.write_glb(path)


def _parse_json(path: Path) -> object:
    with open(path, "rb") as file:
        (size,) = struct.unpack("<12xI4x", file.read(20))
        return json.loads(file.read(size))


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        lean, meshed, short, long, tenfold = (Path(folder, f"{n}.glb") for n in range(5))
        take = _walk(_FRAMES)
        take.save(lean)
        _with_large_mesh(lean, meshed)
        hr.save_clips([take, *[_walk(10)] * _OTHER_TAKES], short)
        hr.save_clips([take, *[_walk(10 * _FRAMES)] * _OTHER_TAKES], long)
        _walk(10 * _FRAMES).save(tenfold)

        def loading(path: Path, baseline: Path) -> float:
            return ratio(lambda: hr.load(path), lambda: hr.load(baseline))

        yield Row(
            "GLB load, with a 96 MB skinned mesh", loading(meshed, lean), "without it", at_most=2
        )
        yield Row(
            f"GLB load, beside {_OTHER_TAKES} takes of {10 * _FRAMES:,} frames",
            loading(long, short),
            "beside as many of 10 frames",
            at_most=1.2,
        )
        yield Row(
            f"GLB load, beside {_OTHER_TAKES} takes",
            ratio(lambda: hr.load(long), lambda: (hr.load(lean), _parse_json(long))),
            "the take alone, plus json.loads of the file's JSON",
            at_most=1.2,
        )
        yield Row(
            "GLB load, ten times the frames", loading(tenfold, lean), "300 frames", at_most=10
        )
