"""Stores one of everything with the installed release, for later releases to open.

Usage: PYTHONPATH=tests python tests/released/store.py EMPTY_FOLDER ARCHIVE.zip
"""

import json
import shutil
import sys
import warnings
from pathlib import Path

import numpy as np

import humanoid_retarget as hr
from support.datasets import convert, walk, write_aligned_walk

ROLE_CHANGES = {"neck": None, "spine2": None}


def conversions(folder):
    """By output folder. They cover each kind of target and of option that a manifest hashes."""
    joints = np.load(folder / "joints.npy")
    return {
        "builtin": {"target": "smpl", "mirror": True, "statistics": True},
        "bvh": {
            "target": folder / "walk.bvh",
            "format": "bvh",
            "fps": 20,
            "center": True,
            "cleanup": hr.Cleanup(feet=False),
            "hip_scale": (1.5, None),
            "modes": {"head": "absolute"},
        },
        "character": {
            "target": folder / "character.gltf",
            "format": "glb",
            "preset": "classic",
            "cleanup": False,
            "load_options": {"roles": folder / "roles.json", "limits": hr.Limits(max_bones=99)},
        },
        "shaped": {
            "target": hr.load_rig("smpl", body_model=joints),
            "format": "amass",
            "root_motion": "in_place",
            "load_options": {"roles": ROLE_CHANGES, "up": "+y"},
            "save_options": {"body_model": joints},
        },
        "meshless": {"target": folder / "clips/character.npz", "fingers": False},
    }


def write_inputs(folder):
    walk()[:4].save(folder / "data/plain.bvh")
    write_aligned_walk(folder / "data/aligned.bvh", 0)
    walk()[:2].save(folder / "walk.bvh")
    walk()[:2].save(folder / "character.gltf")
    character = json.loads((folder / "character.gltf").read_text())
    character["asset"] = {"version": "2.0"}
    for mesh in character["meshes"]:  # no longer known for a mannequin
        mesh.pop("extras", None), mesh.pop("name", None)
    character["images"] = [{"uri": "skin.png"}]
    (folder / "skin.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    (folder / "character.gltf").write_text(json.dumps(character))
    walk().rig.with_roles(ROLE_CHANGES).save_roles(folder / "roles.json")
    smpl = hr.load_rig("smpl")
    np.save(folder / "joints.npy", 1.1 * smpl.world(smpl.rest)[:, :3])


def clips(folder):
    short, smpl = walk()[:3], hr.retarget(walk()[:3], "smpl")
    mixamo = {"hips": "Hips", "left_upper_leg": "LeftUpLeg", "head": "Head\0"}
    names = [mixamo.get(name, name) for name in short.rig.names]
    renamed = hr.Rig(names, short.rig.parents, short.rig.rest)
    return {
        "bvh": hr.load(folder / "data/aligned.bvh")[:3],
        "character": hr.retarget(short, folder / "character.gltf"),
        "shaped": hr.retarget(short, hr.load_rig("smpl", body_model=folder / "joints.npy")),
        "positions": hr.from_positions(smpl.world()[:, :22, :3], layout="smpl", fps=30),
        "renamed": hr.Clip(renamed, short.poses.astype(float), 29.97, name="歩く"),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", hr.RetargetWarning)
    root = Path(sys.argv[1])
    write_inputs(root)
    for name, clip in clips(root).items():
        clip.save(root / f"clips/{name}.npz")
    for name, options in conversions(root).items():
        assert not convert(root / "data", root / "datasets" / name, **options).failed
    shutil.make_archive(sys.argv[2].removesuffix(".zip"), "zip", root)
