"""The mesh as evidence: roles go to bones that move it, and no part of it stays behind."""

import pickle
import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.detect.detection import describe
from humanoid_retarget.model.rig import assemble
from humanoid_retarget.skeleton.description import Evidence
from humanoid_retarget.skeleton.hierarchy import Skeleton
from humanoid_retarget.skeleton.skin import thinned
from support.corpus import case_file, case_rig
from support.sketches import sketch
from support.skinning import Character

BODY = """Hips=hips(Spine=spine Spine1=spine(Neck=neck Head=head,
    @Arm=upper_arm @ForeArm=lower_arm @Hand=hand), @UpLeg=upper_leg @Leg=lower_leg {})"""
WHOLE = BODY.format("@Foot=foot")


def skinned(body, idle=(), moved_away=()):
    """With a ball of mesh around each joint but the idle ones."""
    bones = [bone for bone, name in enumerate(body.names) if not name.endswith(("Root", *idle))]
    points = np.random.default_rng(0).normal(0, 0.03, (len(bones), 40, 3))
    points[[body.names[bone] in moved_away for bone in bones]] += (0, 0, 1.5)
    skin = thinned(np.repeat(bones, 40), points.reshape(-1, 3), 1.8)
    skeleton = Skeleton(body.names, body.parents, body.rest())
    return assemble(skeleton, describe(skeleton, Evidence(skin=skin)), "the rig")


def wander(clip, bone, host):
    """How far a point of `bone` moves in the frame of `host`."""
    own, other = (clip.rig.world(clip.poses)[:, clip.rig.index(name)] for name in (bone, host))
    point = own[:, :3] + Rotation.from_quat(own[:, 3:]).apply((0.1, 0.2, 0.3))
    seen = Rotation.from_quat(other[:, 3:]).inv().apply(point - other[:, :3])
    return np.ptp(seen, axis=0).max()


def test_a_control_yields_to_the_bone_at_its_joint_that_moves_the_mesh():
    body = sketch(BODY.format("(@Foot=~foot, @Shoe=foot)"))
    assert skinned(body, idle=["Foot"]).roles == body.expected()
    assert body.rig().roles["left_foot"] == "LeftFoot"


def test_a_loose_foot_takes_its_role_only_if_it_moves_the_mesh():
    body = sketch(f"Root=floor(@Foot=foot, {BODY.format('')})")
    assert skinned(body).roles == body.expected()
    assert "left_foot" not in skinned(body, idle=["Foot"]).roles


def test_a_bone_with_mesh_just_above_the_hips_is_the_hips():
    body = sketch(f"Root=floor Belt=~hips {WHOLE}")
    assert skinned(body).roles["hips"] == "Belt"
    assert skinned(body, idle=["Belt"]).roles["hips"] == "Hips"


LOOSE = sketch(f"Root=floor(@Cuff=lower_arm/hand, Wig=head/crown Plume=crown, Crate=jaw, {WHOLE})")


@pytest.mark.parametrize("preset", ["default", "classic"])
@pytest.mark.parametrize(
    "options", [{}, {"cleanup": False}, {"root_motion": "extract"}, {"root_motion": "in_place"}]
)
def test_loose_bones_follow_the_part_that_they_lie_on(preset, options):
    rig = skinned(LOOSE, moved_away=["Crate"])
    clip = hr.retarget(hr.load("standard")[:40], rig, preset=preset, **options)
    for bone, host in (("LeftCuff", "LeftForeArm"), ("Wig", "Head"), ("Plume", "Head")):
        assert wander(clip, bone, host) < 1e-4
    assert wander(clip, "Crate", "Root") < 1e-4


def test_followers_are_part_of_a_rigs_value_and_survive_saving(tmp_path):
    rig, walk = skinned(LOOSE), hr.load("standard")[:10]
    assert rig != skinned(LOOSE, idle=["Wig", "Plume"])
    clip = hr.retarget(walk, rig, cleanup=False)
    clip.save(tmp_path / "clip.npz")
    for copy in (hr.load_rig(tmp_path / "clip.npz"), pickle.loads(pickle.dumps(rig))):
        assert copy == rig
        np.testing.assert_array_equal(hr.retarget(walk, copy, cleanup=False).poses, clip.poses)


def test_real_ik_targets_and_controls_take_no_role():
    assert case_rig("rigs/barbarian_ik_feet.fbx").roles["left_foot"] == "pied gauche_end"
    assert case_rig("rigs/sophia_toe_ball.glb").roles["left_toe"] == "toe.L"


@pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")
@pytest.mark.parametrize("cleanup", [True, False])
@pytest.mark.parametrize("name", ["sophia_toe_ball.glb", "lumberjack_loose_deform.glb"])
def test_a_real_control_rigs_mesh_does_not_tear(name, cleanup, tmp_path):
    walk = hr.load("standard")[:60]
    hr.retarget(walk, case_rig(f"rigs/{name}"), cleanup=cleanup).save(tmp_path / "walk.glb")
    mesh = Character(tmp_path / "walk.glb")
    rest, walking = mesh.vertices(take=None), mesh.vertices(59 / walk.fps)

    def edges(vertices):
        corners = vertices[mesh.triangles]
        return np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)

    assert (edges(walking) - edges(rest)).max() < 0.1 * np.ptp(rest[:, 1])


def test_a_flip_saved_without_its_mesh_doubts_its_reference_until_the_character_gives_one():
    flip = case_file("rigs/bitmoji_jump_flip.glb")
    with pytest.warns(hr.RetargetWarning, match="never stands.*reference="):
        hr.load_rig(flip)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        hr.load_rig(flip, reference=case_file("rigs/bitmoji_bind.glb"))
