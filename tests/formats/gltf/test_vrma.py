"""The rules are those of VRMC_vrm_animation 1.0, and of the T-pose that it refers to."""

import json
import struct

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import corpus_clip, corpus_rig
from support.geometry import degrees_between_directions
from support.gltf_rules import check_rules

pytestmark = pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")

LIMBS = {"Arm": ("UpperArm", "LowerArm", "Hand"), "Leg": ("UpperLeg", "LowerLeg", "Foot")}
TARGETS = [
    "standard",
    "smplx",
    "vrm/vrm0_cryptovoxels.vrm",
    "vrm/vrm1_debug_robot.vrm",
    "bvh/lafan1_fall_getup.bvh",
    "bvh/cmu_12_01_walk.bvh",
    "fbx/biped_rocketbox_female.fbx",
    "gltf/mesh2motion_male.glb",
    "gltf/cesiumman_walk.glb",
]


def json_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


@pytest.fixture(params=TARGETS)
def saved(request, tmp_path):
    target = corpus_rig(request.param) if "/" in request.param else request.param
    clip = hr.retarget(corpus_clip("bvh/cmudaz_60_10_salsa.bvh")[1:200:10], target)
    clip.save(tmp_path / "out.vrma")
    return clip, tmp_path / "out.vrma"


def test_it_meets_the_specification(saved):
    check_rules(saved[1])
    root, rig = json_of(saved[1]), hr.load_rig(saved[1])
    extension = root["extensions"]["VRMC_vrm_animation"]
    assert (extension["specVersion"], root["extensionsUsed"]) == ("1.0", ["VRMC_vrm_animation"])
    nodes = {name: bone["node"] for name, bone in extension["humanoid"]["humanBones"].items()}
    assert nodes.keys() >= {"hips", "spine", "head"}
    assert not any("scale" in node for node in root["nodes"])
    keyed = {tuple(each["target"].values()) for each in root["animations"][0]["channels"]}
    assert keyed == {(nodes["hips"], "translation"), *((n, "rotation") for n in nodes.values())}

    place = dict(zip(rig.names, rig.world(rig.rest)[:, :3], strict=True))
    for side, sign in (("left", 1), ("right", -1)):
        for limb, direction in (("Arm", [sign, 0, 0]), ("Leg", [0, -1, 0])):
            segments = np.diff([place[side + part] for part in LIMBS[limb]], axis=0)
            assert degrees_between_directions(segments, np.array(direction)).max() < 10
        assert 0 <= place[f"{side}Foot"][1] < 0.2 * place["hips"][1]
    assert degrees_between_directions(place["head"] - place["hips"], np.array([0, 1, 0])) < 10


def test_it_reads_back(saved, record_property):
    clip, back = saved[0], hr.load(saved[1])
    assert (len(back), back.fps) == (len(clip), clip.fps)
    sign = np.array([-1, 1, -1]) if clip.rig.forward == "-z" else 1
    roles = [role for role in back.rig.roles if not role.startswith("spine")]
    ours = clip.world()[:, list(map(clip.rig.index, roles)), :3] * clip.rig.meters_per_unit * sign
    error = np.abs(back.world()[:, list(map(back.rig.index, roles)), :3] - ours).max()
    record_property("error_m", float(error))
    # A Biped's legs hang from its spine and its arms from its neck, which VRM does not allow.
    assert error < (0.08 if "Bip01" in clip.rig.names else 0.01)


def test_a_vrm_keeps_its_own_t_pose(tmp_path):
    rig = corpus_rig("vrm/vrm1_debug_robot.vrm")
    hr.Clip(rig, rig.rest[None], 30).save(tmp_path / "out.vrma")
    back = hr.load(tmp_path / "out.vrma")
    np.testing.assert_allclose(back.poses[0], back.rig.rest, atol=1e-6)


def test_a_rig_without_a_required_bone_is_retargeted(tmp_path):
    walk = hr.load("standard")[:3]
    headless = hr.Clip(walk.rig.with_roles({"head": None}), walk.poses, walk.fps)
    with pytest.warns(hr.RetargetWarning, match="needs a spine, a head"):
        headless.save(tmp_path / "out.vrma")
    assert "head" in hr.load_rig(tmp_path / "out.vrma").roles
