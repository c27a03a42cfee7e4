"""Other readers must play our BVH as we do. Blender's turn is in gltf/test_blender.py."""

import numpy as np
import pytest

import humanoid_retarget as hr
from support.bvh_readers import as_lafan1, as_three_js
from support.corpus import corpus_names, corpus_rig

pytestmark = pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")

FILES = corpus_names("gltf/*.gl*", "vrm/*", "fbx/*.fbx", "asf_amc/*.asf")
CHARACTERS = [name for name in FILES if "nonhuman" not in name]
# Their feet, or IK markers, hang from the root and slide. No layout then suits three.js too.
SLIDING = {"gltf/kaykit_mage.glb", "gltf/robotexpressive_clips.glb"}


def played(clip, reader, folder):
    """The largest error of a bone with a role, in metres."""
    clip.save(path := folder / "out.bvh")
    names, places = reader(path.read_text("utf-8"))
    ours = [name if name in names else name.replace(" ", "_") for name in clip.rig.names]
    assert len(names) - (np.count_nonzero(clip.rig.parents < 0) > 1) == len(ours)
    bones = list(map(clip.rig.index, clip.rig.roles))
    found = places[:, [names.index(ours[bone]) for bone in bones]]
    return np.abs(found - clip.world()[:, bones, :3]).max() * clip.rig.meters_per_unit


@pytest.mark.parametrize("name", [*CHARACTERS, "standard", "smpl", "smplx"])
def test_every_character_plays_alike(tmp_path, name):
    clip = hr.retarget(hr.load("standard")[:12], corpus_rig(name) if "/" in name else name)
    assert played(clip, as_lafan1, tmp_path) < 1e-4
    assert (played(clip, as_three_js, tmp_path) < 1e-4) == (name not in SLIDING)


def test_several_roots_gain_one_above_them(tmp_path):
    walk = hr.load("standard_body")[:5]
    names, prop = [*walk.rig.names, "root"], [1, 0, 0, 0, 0, 0, 1]
    rig = hr.Rig(names, [*walk.rig.parents, -1], [*walk.rig.rest, prop], roles=walk.rig.roles)
    clip = hr.Clip(rig, np.insert(walk.poses, len(names) - 1, prop, axis=1), walk.fps)
    assert max(played(clip, reader, tmp_path) for reader in (as_lafan1, as_three_js)) < 1e-5


def test_root_motion_stays_on_the_root(tmp_path):
    target = corpus_rig("gltf/mesh2motion_male.glb")
    clip = hr.retarget(hr.load("standard")[:30], target, root_motion="extract")
    assert played(clip, as_lafan1, tmp_path) < 1e-4
    back = hr.load(tmp_path / "out.bvh")
    bones = [back.rig.names.index(name) for name in clip.rig.names]
    np.testing.assert_allclose(back.world()[:, bones, :3], clip.world()[..., :3], atol=1e-4)
