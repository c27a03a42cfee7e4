"""Builds small glTF files, and takes any apart, without the product's code."""

import base64
import json
import struct
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from scipy.spatial.transform import Rotation

CODES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def turn(axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True).as_quat().tolist()


def glb_bytes(doc, binary):
    text = json.dumps(doc).encode()
    chunks = [
        (b"JSON", text + b" " * (-len(text) % 4)),
        (b"BIN\0", binary + bytes(-len(binary) % 4)),
    ]
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks if data)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


class Builder:
    """A chain of three skinned joints, a, b and c, under a node that is no joint."""

    def __init__(self):
        self.binary = b""
        self.nodes = [
            {"name": "top", "children": [1]},
            {"name": "a", "translation": [0, 1, 0], "rotation": turn("z", 20), "children": [2]},
            {"name": "b", "translation": [0.1, 0.5, 0], "rotation": turn("x", 30), "children": [3]},
            {"name": "c", "translation": [0, 0.4, 0.2]},
        ]
        self.doc = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": self.nodes,
            "skins": [{"joints": [1, 2, 3]}],
        }

    def add(self, collection, item):
        self.doc.setdefault(collection, []).append(item)
        return len(self.doc[collection]) - 1

    def view(self, data, **more):
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **more}
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, dtype="f4", **more):
        rows = np.asarray(values, dtype).reshape(len(values), -1)
        kind = next(kind for kind, width in WIDTHS.items() if width == rows.shape[1])
        facts = {"componentType": CODES[dtype], "count": len(rows), "type": kind}
        if kind in ("SCALAR", "VEC3") and np.isfinite(rows).all():
            facts |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", {"bufferView": self.view(rows.tobytes()), **facts, **more})

    def key(self, node, path, times, values, interpolation="LINEAR", take=0):
        """`values` is an array, or an accessor's index."""
        while len(self.doc.setdefault("animations", [])) <= take:
            name = f"take{len(self.doc['animations'])}"
            self.add("animations", {"name": name, "channels": [], "samplers": []})
        animation = self.doc["animations"][take]
        output = values if isinstance(values, int) else self.accessor(values)
        target = {"node": node, "path": path}
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        animation["samplers"].append(
            {"input": self.accessor(times), "output": output, "interpolation": interpolation}
        )
        return self

    def wiggle(self, frames=4, fps=30, take=0, nodes=(1, 2, 3)):
        random, times = np.random.default_rng(take), np.arange(frames) / fps
        for node in nodes:
            rotations = Rotation.from_rotvec(random.normal(0, 0.5, (frames, 3))).as_quat()
            self.key(node, "rotation", times, rotations, take=take)
        return self.key(nodes[0], "translation", times, random.normal(size=(frames, 3)), take=take)

    def bind(self, world_matrices):
        columns = np.linalg.inv(world_matrices).transpose(0, 2, 1)
        self.doc["skins"][0]["inverseBindMatrices"] = self.accessor(columns)
        return self

    def mesh(self, vertices=3):
        attributes = {
            "POSITION": self.accessor(np.random.default_rng(0).normal(size=(vertices, 3))),
            "JOINTS_0": self.accessor(np.zeros((vertices, 4)), "u1"),
            "WEIGHTS_0": self.accessor(np.tile([1, 0, 0, 0], (vertices, 1))),
        }
        mesh = self.add("meshes", {"primitives": [{"attributes": attributes}]})
        self.doc["scenes"][0]["nodes"].append(self.add("nodes", {"mesh": mesh, "skin": 0}))
        return self

    def save(self, path, uri=None):
        """A .gltf embeds its buffer, unless `uri` names a file for it."""
        buffer = {"byteLength": len(self.binary)}
        if uri:
            (path.parent / unquote(uri)).parent.mkdir(parents=True, exist_ok=True)
            (path.parent / unquote(uri)).write_bytes(self.binary)
        if path.suffix == ".gltf":
            encoded = base64.b64encode(self.binary).decode()
            buffer["uri"] = uri or f"data:application/octet-stream;base64,{encoded}"
        doc = self.doc | (
            {"buffers": [buffer, *self.doc.get("buffers", [])]} if self.binary else {}
        )
        text = path.suffix == ".gltf"
        path.write_bytes(json.dumps(doc).encode() if text else glb_bytes(doc, self.binary))
        return path


class Parsed:
    def __init__(self, path):
        self.path, self.chunks = Path(path), []
        self.raw = self.path.read_bytes()
        offset = 12
        while self.raw[:4] == b"glTF" and offset < len(self.raw):
            size, kind = struct.unpack_from("<I4s", self.raw, offset)
            self.chunks.append((kind, self.raw[offset + 8 : offset + 8 + size]))
            offset += 8 + size
        self.doc = json.loads(self.chunks[0][1] if self.chunks else self.raw)
        self.buffers = [self._buffer(*each) for each in enumerate(self.doc.get("buffers", []))]

    def _buffer(self, index, buffer):
        if "uri" not in buffer:
            return self.chunks[1][1] if index == 0 else None
        if buffer["uri"].startswith("data:"):
            return base64.b64decode(buffer["uri"].partition(",")[2])
        return (self.path.parent / unquote(buffer["uri"])).read_bytes()

    def view(self, index):
        view = self.doc["bufferViews"][index]
        view = view.get("extensions", {}).get("EXT_meshopt_compression", view)
        start = view.get("byteOffset", 0)
        return self.buffers[view["buffer"]][start : start + view["byteLength"]]

    def accessor(self, index):
        accessor = self.doc["accessors"][index]
        dtype = np.dtype(next(key for key in CODES if CODES[key] == accessor["componentType"]))
        shape = (accessor["count"], WIDTHS[accessor["type"]])
        view = self.doc["bufferViews"][accessor["bufferView"]]
        strides = (view.get("byteStride", dtype.itemsize * shape[1]), dtype.itemsize)
        data = self.view(accessor["bufferView"])
        return np.ndarray(shape, dtype, data, accessor.get("byteOffset", 0), strides)

    def world_matrices(self, take=None, time=0.0):
        """(nodes, 4, 4) by the specification's rules, for LINEAR and STEP keys."""
        nodes = [dict(node) for node in self.doc["nodes"]]
        animation = self.doc["animations"][take] if take is not None else {"channels": []}
        for channel in animation["channels"]:
            target = channel["target"]
            if target["path"] != "weights":
                sampler = animation["samplers"][channel["sampler"]]
                nodes[target["node"]][target["path"]] = self._value(sampler, target["path"], time)
        return world_matrices(nodes)

    def _value(self, sampler, path, time):
        times = self.accessor(sampler["input"])[:, 0].astype(float)
        values = self.accessor(sampler["output"]).astype(float)
        before = max(np.searchsorted(times, time + 1e-6) - 1, 0)
        if before == len(times) - 1 or sampler.get("interpolation") == "STEP":
            return values[before]
        share = max(time - times[before], 0) / (times[before + 1] - times[before])
        if path != "rotation":
            return values[before] * (1 - share) + values[before + 1] * share
        start, end = Rotation.from_quat(values[before]), Rotation.from_quat(values[before + 1])
        return (start * Rotation.from_rotvec((start.inv() * end).as_rotvec() * share)).as_quat()


def local_matrix(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    matrix = np.eye(4)
    rotation = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix()
    matrix[:3, :3] = rotation * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def world_matrices(nodes):
    parents = {
        child: index for index, node in enumerate(nodes) for child in node.get("children", [])
    }
    local = [local_matrix(node) for node in nodes]

    def world(node):
        return world(parents[node]) @ local[node] if node in parents else local[node]

    return np.array([world(node) for node in range(len(nodes))])


def assert_plays_as(path, clip, nodes=None, take=0, start=0.0, tolerance=1e-5, frames=None):
    """The file's nodes, by default the first ones, are where the clip's bones are."""
    parsed, world = Parsed(path), clip.world()
    nodes = range(len(clip.rig.names)) if nodes is None else nodes
    for frame in frames or range(len(clip)):
        expected = parsed.world_matrices(take, start + frame / clip.fps)[list(nodes), :3, 3]
        np.testing.assert_allclose(world[frame, :, :3], expected, atol=tolerance, rtol=tolerance)


def bone_nodes(path):
    """Skin joints, VRM bones or else animated nodes, with their ancestors."""
    doc = Parsed(path).doc
    nodes = {node for skin in doc.get("skins", []) for node in skin["joints"]} or {
        channel["target"]["node"]
        for animation in doc.get("animations", [])
        for channel in animation["channels"]
    }
    for extension in doc.get("extensions", {}).values():
        bones = extension.get("humanoid", {}).get("humanBones", [])
        nodes |= {bone["node"] for bone in (bones.values() if isinstance(bones, dict) else bones)}
    while parents := {
        index
        for index, node in enumerate(doc["nodes"])
        if index not in nodes and nodes & set(node.get("children", []))
    }:
        nodes |= parents
    return sorted(nodes)
