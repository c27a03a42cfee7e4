import pickle

import pytest

import humanoid_retarget as hr
from humanoid_retarget.base import quaternions
from humanoid_retarget.model.volumes.flesh import origin_of_volumes, volumes_of
from humanoid_retarget.skeleton.roles import ROLE_NUMBER
from support.corpus import corpus_file
from support.skinning import Character


@pytest.mark.parametrize("name", ["readyplayerme_tpose", "mesh2motion_male"])
def test_the_volumes_end_where_the_mesh_does(name):
    path = corpus_file(f"gltf/{name}.glb")
    rig, mesh = hr.load_rig(path), Character(path).vertices(take=None)
    volumes = volumes_of(rig)
    bones = rig.world(rig.rest)[volumes["bone"], None]
    heights = (bones[..., :3] + quaternions.rotate(bones[..., 3:], volumes["ends"]))[..., 1]
    radii = volumes["radius"][:, None]
    assert (heights - radii).min() == pytest.approx(mesh[:, 1].min(), abs=0.01)
    assert (heights + radii).max() == pytest.approx(mesh[:, 1].max(), abs=0.02)


def test_the_volumes_survive_storage_and_follow_the_roles(tmp_path):
    clip = hr.load(corpus_file("gltf/cesiumman_walk.glb"))
    clip.save(tmp_path / "walk.npz")
    for rig in (hr.load_rig(tmp_path / "walk.npz"), pickle.loads(pickle.dumps(clip.rig))):
        assert rig == clip.rig
        assert origin_of_volumes(rig) == {"from": "skin", "guessed": []}
    headless = volumes_of(clip.rig.with_roles({"head": None}))
    assert headless["fitted"].all()
    assert ROLE_NUMBER["head"] not in headless["role"]


def test_our_own_stick_figure_is_no_skin(tmp_path):
    rig = hr.load_rig("standard")
    hr.Clip(rig, rig.reference[None], 30).save(tmp_path / "sticks.glb")
    assert origin_of_volumes(hr.load_rig(tmp_path / "sticks.glb"))["from"] == "proportions"
