import pickle

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.base import quaternions
from humanoid_retarget.cli import main
from humanoid_retarget.model.rig import move_alike
from humanoid_retarget.model.volumes.flesh import origin_of_volumes, volumes_of
from humanoid_retarget.skeleton.roles import ROLE_NUMBER, ROLES
from support.corpus import corpus_file
from support.dolls import Doll, tube
from support.fit import GROUPS, fit_of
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
        assert origin_of_volumes(rig) == {"from": "skin", "guessed": [], "trimmed": []}
    headless = volumes_of(clip.rig.with_roles({"head": None}))
    assert headless["fitted"].all()
    assert ROLE_NUMBER["head"] not in headless["role"]


def test_our_own_stick_figure_is_no_skin(tmp_path):
    rig = hr.load_rig("standard")
    hr.Clip(rig, rig.reference[None], 30).save(tmp_path / "sticks.glb")
    assert origin_of_volumes(hr.load_rig(tmp_path / "sticks.glb"))["from"] == "proportions"


# In centimetres, for the parts in the order of GROUPS, and then for the surface.
@pytest.mark.parametrize(
    ("character", "limits"),
    [
        ("readyplayerme", (0.9, 3.3, 1.5, 2.1, 1.0, 5.0)),
        ("male", (0.8, 2.2, 1.6, 1.9, 1.3, 5.4)),
        ("sintel", (1.2, 3.9, 2.3, 5.7, 0.9, 4.2)),
        ("zombie", (1.5, 1.9, 1.8, 3.4, 1.4, 5.0)),
        ("quaternius", (0.8, 2.4, 1.6, 1.9, 1.2, 5.3)),
    ],
)
def test_posed_volumes_reach_as_far_as_the_mesh(tmp_path, character, limits):
    limit_of = dict(zip([*GROUPS, "surface"], limits, strict=True))
    misses = fit_of(character, tmp_path)
    assert {part: miss for part, miss in misses.items() if not miss <= limit_of[part]} == {}


def test_fingers_that_hang_from_the_forearm_have_volumes():
    rig = hr.load_rig(corpus_file("gltf/robotexpressive_clips.glb"))
    assert "left_hand" not in rig.roles
    assert ROLE_NUMBER["left_middle_intermediate"] in volumes_of(rig)["role"]


def extents(rig):
    """(2, 3): the box around the volumes of the trunk and the head."""
    volumes = volumes_of(rig)
    volumes = volumes[volumes["role"] <= ROLE_NUMBER["head"]]
    bones, radii = rig.world(rig.rest)[volumes["bone"], None], volumes["radius"][:, None, None]
    ends = bones[..., :3] + quaternions.rotate(bones[..., 3:], volumes["ends"])
    return np.array([(ends - radii).min(axis=(0, 1)), (ends + radii).max(axis=(0, 1))])


def told(rig):
    return hr.retarget(hr.load("standard")[:10], rig).info["volumes"]["target"]


def costume(doll, name):
    if name == "cape":
        top = doll.at["neck"] + np.array([0, 0, -0.13])
        edges = np.linspace(-1, 1, 30)[:, None] * [1, 0, 0]
        hem = top * [1, 0.2, 3] + 0.5 * edges
        return doll.chest, np.linspace(top + 0.12 * edges, hem, 60).reshape(-1, 3)
    band, up = doll.skull + np.array([0, 0.06, 0]), np.array([0, 1, 0])
    brim = tube(band, band - 0.02 * up, 0.1, 0.5)
    crown = tube(band, band + 0.5 * up, 0.1, 0 if name == "pointed hat" else 0.11)
    return "head", np.vstack([brim, crown])


@pytest.mark.parametrize("how", ["weights", "bone", "rigidly"])
@pytest.mark.parametrize("name", ["pointed hat", "top hat", "cape"])
def test_a_huge_hat_or_a_cape_is_left_out(tmp_path, capsys, name, how):
    doll = Doll()
    role, points = costume(doll, name)
    bare, dressed = (
        doll.load(tmp_path / "a.glb"),
        doll.load(tmp_path / "b.glb", (role, points), how),
    )
    assert told(bare) == {"from": "skin", "guessed": [], "trimmed": []}
    assert told(dressed) == {"from": "skin", "guessed": [], "trimmed": [role]}
    # Where cloth with the body's own weights lies on the body, nothing tells the two apart.
    assert abs(extents(dressed) - extents(bare)).max() < (0.08 if how == "weights" else 0.01)
    hr.Clip(dressed, dressed.rest[None], 30).save(tmp_path / "b.npz")
    assert hr.load_rig(tmp_path / "b.npz") == dressed
    assert main(["inspect", str(tmp_path / "b.npz")]) == 0
    assert f"props on {role}" in capsys.readouterr().out


@pytest.mark.parametrize("role", ["head", "left_hand", "right_upper_leg", "left_foot"])
def test_a_part_without_weights_is_guessed(tmp_path, role):
    doll = Doll()
    del doll.parts[role]
    rig = doll.load(tmp_path / "doll.glb")
    guessed = told(rig)["guessed"]
    assert guessed[0] == role
    assert all(other.startswith("left") for other in guessed[1:])  # its fingers or its toes
    ours, usual = (
        volumes["radius"][np.take(ROLES, volumes["role"]) == role]
        for volumes in map(volumes_of, (rig, doll.rig))
    )
    assert ours == pytest.approx(usual, rel=0.01)


def test_a_draco_mesh_falls_back_to_proportions(tmp_path):
    rig = Doll().load(tmp_path / "doll.glb", draco=True)
    assert told(rig) == {"from": "proportions", "guessed": [], "trimmed": []}


def test_equal_rigs_give_equal_results(tmp_path):
    walk, first = hr.load("standard")[:60], Doll().load(tmp_path / "doll.glb")
    result = hr.retarget(walk, first)
    result.save(tmp_path / "walk.npz")
    result.save(tmp_path / "walk.glb")
    for name in ("doll.glb", "walk.npz", "walk.glb"):
        again = pickle.loads(pickle.dumps(hr.load_rig(tmp_path / name)))
        assert again == first
        assert hash(again) == hash(first)
        assert volumes_of.__wrapped__(again).tobytes() == volumes_of(first).tobytes()
        np.testing.assert_array_equal(hr.retarget(walk, again).poses, result.poses)


def test_a_clip_is_copied_between_a_character_and_its_bare_skeleton(tmp_path):
    dressed, bare = (Doll().load(tmp_path / f"{draco}.glb", draco=draco) for draco in (False, True))
    assert dressed != bare
    assert move_alike(dressed, bare)
    poses = hr.retarget(hr.load("standard")[:60], dressed, cleanup=False).poses
    for source, target in ((dressed, bare), (bare, dressed)):
        np.testing.assert_array_equal(hr.retarget(hr.Clip(source, poses, 30), target).poses, poses)
