"""Every humanoid glTF, VRM and FBX file converts with no options."""

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import corpus_clip, corpus_names, corpus_rig
from support.geometry import character_axes, degrees_between_directions
from support.gltf_rules import check_rules

pytestmark = pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")

TARGETS = corpus_names(
    "gltf/*.glb", "gltf/cesium*.gltf", "gltf/rigify*/*.gltf", "vrm/*.vrm*", "fbx/*.fbx"
)
WITHOUT_TAKES = ("readyplayerme_tpose.glb", "mesh2motion_male.glb", ".vrm")
SOURCES = [name for name in TARGETS if not name.endswith(WITHOUT_TAKES)]


def limb_directions(clip):
    """Upper arms and thighs, which every humanoid has, in the character's axes."""
    world, index = clip.world()[..., :3] @ character_axes(clip.rig), clip.rig.index
    limbs = [(side, limb) for side in ("left", "right") for limb in ("arm", "leg")]
    ends = [[index(f"{side}_{end}_{limb}") for side, limb in limbs] for end in ("upper", "lower")]
    return world[:, ends[1]] - world[:, ends[0]]


def convert(source, target, path):
    hr.retarget(source, target).save(path)
    check_rules(path)
    result = hr.load(path)
    assert (len(result), result.fps) == (len(source), source.fps)
    errors = degrees_between_directions(limb_directions(source), limb_directions(result))
    assert np.mean(errors) < 15  # foot planting may bend the legs of other proportions


@pytest.mark.parametrize("name", TARGETS)
def test_as_a_target(tmp_path, name):
    convert(hr.load("standard")[:40], corpus_rig(name), tmp_path / "out.glb")


@pytest.mark.parametrize("name", SOURCES)
def test_as_a_source(tmp_path, name):
    convert(corpus_clip(name)[:200], "standard", tmp_path / "out.glb")


@pytest.mark.parametrize("name", corpus_names("gltf/nonhuman*.gltf", "gltf/nonhuman*/*.gltf"))
def test_what_is_no_humanoid_loads_but_is_not_retargeted(name):
    with pytest.raises(hr.MappingError):
        hr.retarget(corpus_clip(name), "standard")
