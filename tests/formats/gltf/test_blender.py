"""Blender is the real client: it must see our files, and other tools' FBX, as we do."""

import json
import os
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import corpus_clip, corpus_file, corpus_names, corpus_rig, need_program

SCRIPT = Path(__file__).parents[2] / "support" / "blender_import.py"
FRAMES = [0, 8, 24]  # on whole frames of a 30 fps scene too
BLENDER_FPS = 24
MILLIMETRE = 1e-3
WRITTEN = [
    ("gltf/readyplayerme_tpose.glb", ".glb"),
    ("gltf/kaykit_mage.glb", ".glb"),
    ("gltf/robotexpressive_clips.glb", ".glb"),
    ("gltf/cesiumman_walk.glb", ".gltf"),
    ("gltf/mesh2motion_male.glb", ".glb"),
    ("vrm/vrm0_cryptovoxels.vrm", ".glb"),
    ("vrm/vrm1_debug_robot.vrm", ".glb"),
    ("fbx/kenney_character.fbx", ".glb"),
    ("bvh/lafan1_fall_getup.bvh", ".glb"),
    ("smplx", ".glb"),
    ("bvh/cmu_12_01_walk.bvh", ".bvh"),
    ("bvh/lafan1_fall_getup.bvh", ".bvh"),
    ("gltf/readyplayerme_tpose.glb", ".bvh"),
    ("gltf/robotexpressive_clips.glb", ".bvh"),
    ("fbx/biped_rocketbox_female.fbx", ".bvh"),
    ("smplx", ".bvh"),
    ("gltf/kaykit_mage.glb", ".bvh"),
    ("gltf/readyplayerme_tpose.glb", ".fbx"),
    ("standard", ".fbx"),
    ("smplx", ".fbx"),
    # An ASCII character gives an ASCII file, and Blender opens neither.
    *((name, ".fbx") for name in corpus_names("fbx/*.fbx") if "7400_ascii" not in name),
]
MESHED = ["fbx/kenney_character.fbx", "fbx/biped_rocketbox_female.fbx"]
# Keyed on every frame, because Blender joins sparse keys by straight lines.
READ = ["fbx/biped_rocketbox_idle.fbx", "fbx/cmu_01_01_jumps.fbx"]


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """Each case's clip, and what one Blender process found in its file."""
    blender, folder = need_program("blender"), tmp_path_factory.mktemp("blender")
    dance = corpus_clip("bvh/cmudaz_60_10_salsa.bvh")[1::5]
    dance = hr.Clip(dance.rig, dance.poses[: FRAMES[-1] + 1], BLENDER_FPS, name="dance")
    cases = {name: (corpus_clip(name), corpus_file(name)) for name in READ + MESHED}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        for number, (target, suffix) in enumerate(WRITTEN):
            clip = hr.retarget(dance, corpus_rig(target) if "/" in target else target)
            clip.save(path := folder / f"{number}{Path(target).stem}{suffix}")
            cases[target, suffix] = clip, path
    job = [
        {"path": str(path), "frames": FRAMES, "fps": clip.fps, "take": "dance"}
        for clip, path in cases.values()
    ]
    (folder / "job.json").write_text(json.dumps(job))
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python", SCRIPT]
    # Blender looks for its Python along PATH, where it must not meet a virtual environment's.
    ran = subprocess.run(
        [blender, *options, "--", folder / "job.json", folder / "seen.json"],
        env={"HOME": str(folder), "PATH": os.defpath},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert ran.returncode == 0, ran.stdout[-2000:] + ran.stderr[-2000:]
    found = json.loads((folder / "seen.json").read_text())
    return {case: (clip, found[str(path)]) for case, (clip, path) in cases.items()}


def largest_error_m(clip, found, meters_per_file_unit, frames=FRAMES):
    assert clip.rig.up == "+y"
    world = clip.world()[..., :3] * clip.rig.meters_per_unit
    errors = []
    for frame, heads in zip(frames, found["frames"], strict=False):
        for role, name in clip.rig.roles.items():
            theirs = (
                np.array(heads.get(name) or heads[name.replace(" ", "_")]) * meters_per_file_unit
            )
            errors.append(np.linalg.norm(theirs - world[frame, clip.rig.index(role)]))
    assert len(clip.rig.roles) >= 15
    return max(errors)


@pytest.mark.external
@pytest.mark.parametrize(("target", "suffix"), WRITTEN)
def test_blender_finds_the_joints_that_we_wrote(seen, record_property, target, suffix):
    clip, found = seen[target, suffix]
    error = largest_error_m(clip, found, clip.rig.meters_per_unit if suffix == ".bvh" else 1)
    record_property("error_m", float(error))
    assert error < MILLIMETRE
    if suffix == ".fbx" and target in MESHED:
        assert found["vertices"] == seen[target][1]["vertices"] > 0
    assert suffix in (".bvh", ".fbx") or found["vertices"] > 0


@pytest.mark.external
@pytest.mark.parametrize("name", READ)
def test_blender_reads_fbx_as_we_do(seen, record_property, name):
    clip, found = seen[name]
    frames = [frame for frame in FRAMES if frame < len(clip)]
    error = largest_error_m(clip, found, 1, frames)
    record_property("error_m", float(error))
    assert error < MILLIMETRE
