"""We bake and fold. ufbx's evaluation of the whole scene, frame by frame, must agree."""

import json
import subprocess
import sys

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import case_clip, case_file, need_module
from support.fbx_files import write_fbx

pytestmark = pytest.mark.external

EVALUATE = """
import json, os, sys, ufbx
scene = ufbx.load_file(sys.argv[1])
stacks = list(scene.anim_stacks)
anim, begin, kept, frames = stacks[0].anim, stacks[0].time_begin, [], []
for frame in range(int(sys.argv[2])):
    posed = scene.evaluate(anim, begin + frame / float(sys.argv[3]))
    kept += [posed, nodes := list(posed.nodes)]
    frames.append({node.name: list(node.node_to_world[3]) for node in nodes})
print(json.dumps(frames), flush=True)
os._exit(0)
"""


def assert_as_evaluated(clip, path):
    command = [sys.executable, "-c", EVALUATE, path, str(len(clip)), str(clip.fps)]
    frames = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    expected = [[frame[name] for name in clip.rig.names] for frame in frames]
    np.testing.assert_allclose(clip.world()[..., :3], expected, atol=1e-4)


def test_curves_that_cycle_mirror_and_slope():
    name = "fbx/maya_anim_extrapolation_7700_ascii.fbx"
    assert case_clip(name).poses[119, 0, 0] == pytest.approx(0.802, abs=1e-3)
    assert_as_evaluated(case_clip(name), case_file(name))


def test_animated_scale_under_segment_scale_compensation():
    name = "fbx/maya_anim_no_inherit_scale_7700_ascii.fbx"
    assert_as_evaluated(case_clip(name), case_file(name))


@pytest.mark.parametrize("scale", [(2, 1, 1), (0.5, 3, 2), (1, -1, 1), (-2, -2, -2)])
def test_uneven_scale_under_segment_scale_compensation(tmp_path, scale):
    need_module("ufbx")
    joint = {"Lcl Translation": [1, 2, 3], "Lcl Rotation": [20, 40, 60], "InheritType": 2}
    models = [joint | {"Lcl Scaling": scale}] * 3 + [joint] * 2
    path = write_fbx(tmp_path / "x.fbx", models, [("t", (0, 1), [0, 1], np.eye(3)[:2])])
    assert_as_evaluated(hr.load(path, fps=2), path)
