"""Generates skinned characters: tubes and a ball on the standard skeleton, and things to wear."""

from itertools import pairwise

import numpy as np

import humanoid_retarget as hr
from support.gltf_files import Builder

HEAD_RADIUS = 0.1
_LIMB = {"upper_arm": 0.045, "lower_arm": 0.035, "upper_leg": 0.07, "lower_leg": 0.05, "foot": 0.03}
_NEXT = ("lower_arm", "hand", "lower_leg", "foot", "toe")


def tube(start, end, radius, end_radius=None):
    start, end = np.asarray(start, float), np.asarray(end, float)
    across = np.linalg.svd([end - start])[2][1:]
    angles, shares = np.linspace(0, 2 * np.pi, 48), np.linspace(0, 1, 16)[:, None, None]
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) @ across
    radii = radius + shares * (0 if end_radius is None else end_radius - radius)
    return (start + shares * (end - start) + radii * ring).reshape(-1, 3)


class Doll:
    """`parts` holds the points that each role moves, in metres and in the world."""

    def __init__(self):
        self.rig = rig = hr.load_rig("standard")
        self.places = rig.world(rig.reference)[:, :3]
        self.at = at = {role: self.places[rig.index(role)] for role in rig.roles}
        self.skull = at["head"] + np.array([0, 0.08, 0])
        ball = np.random.default_rng(0).normal(size=(800, 3))
        ball *= HEAD_RADIUS / np.linalg.norm(ball, axis=1, keepdims=True)
        self.parts = {"head": self.skull + ball}
        trunk = ["hips", *(role for role in at if role.startswith("spine")), "neck"]
        self.chest = trunk[-2]
        for role, above in pairwise(trunk):
            self.parts[role] = tube(at[role], at[above], 0.12)
        for side, outward in (("left", 0.16), ("right", -0.16)):
            for (part, radius), following in zip(_LIMB.items(), _NEXT, strict=True):
                ends = at[f"{side}_{part}"], at[f"{side}_{following}"]
                self.parts[f"{side}_{part}"] = tube(*ends, radius)
            wrist = at[f"{side}_hand"]
            self.parts[f"{side}_hand"] = tube(wrist, wrist + np.array([outward, 0, 0]), 0.03)

    def load(self, path, worn=None, how="weights", draco=False):
        """`worn` is a role and points, which follow it by "weights", by a "bone" or "rigidly"."""
        rig, file = self.rig, Builder()
        parents, places = list(rig.parents), list(self.places)
        pieces = [(rig.index(role), points) for role, points in self.parts.items()]
        if worn and how == "bone":
            parents.append(rig.index(worn[0]))
            places.append(places[parents[-1]] + np.array([0, 0, -0.1]))
        if worn and how != "rigidly":
            pieces.append((len(rig.names) if how == "bone" else rig.index(worn[0]), worn[1]))
        file.nodes.clear()
        for name, parent, place in zip([*rig.names, "extra"], parents, places, strict=False):
            offset = place - (places[parent] if parent >= 0 else 0)
            file.nodes.append({"name": name, "translation": offset.tolist()})
        for bone, parent in enumerate(parents):
            if parent >= 0:
                file.nodes[parent].setdefault("children", []).append(bone)
        file.doc["skins"][0]["joints"] = list(range(len(parents)))
        matrices = np.tile(np.eye(4), (len(parents), 1, 1))
        matrices[:, :3, 3] = places
        file.bind(matrices)
        joints = np.concatenate([np.full((len(points), 4), bone) for bone, points in pieces])
        attributes = {
            "POSITION": file.accessor(np.concatenate([points for _, points in pieces])),
            "JOINTS_0": file.accessor(joints, "u1"),
            "WEIGHTS_0": file.accessor(np.tile([1, 0, 0, 0], (len(joints), 1))),
        }
        primitive = {"attributes": attributes}
        if draco:
            name = "KHR_draco_mesh_compression"
            file.doc["extensionsUsed"] = file.doc["extensionsRequired"] = [name]
            primitive["extensions"] = {name: {"bufferView": file.view(b"DRACO"), "attributes": {}}}
            for accessor in attributes.values():
                del file.doc["accessors"][accessor]["bufferView"]
        mesh = file.add("meshes", {"primitives": [primitive]})
        file.doc["scenes"][0]["nodes"].append(file.add("nodes", {"mesh": mesh, "skin": 0}))
        if worn and how == "rigidly":
            positions = file.accessor(worn[1] - self.at[worn[0]])
            mesh = file.add("meshes", {"primitives": [{"attributes": {"POSITION": positions}}]})
            holder = file.nodes[rig.index(worn[0])]
            holder.setdefault("children", []).append(file.add("nodes", {"mesh": mesh}))
        return hr.load_rig(file.save(path))
