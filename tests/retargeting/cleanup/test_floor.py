"""A clip keeps the floor that it was authored on, unless its feet bear it on another level."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import case_file, case_names, corpus_clip, corpus_file
from support.stance import moved, strict

pytestmark = strict
WALK = hr.load("standard_body")
RIG = WALK.rig


def still(turn=None, shift=(0, 0, 0), toes_down=0):
    poses = np.tile(RIG.rest, (45, 1, 1))
    for foot in ("left_foot", "right_foot"):
        poses[:, RIG.index(foot), 3:] = Rotation.from_euler("x", toes_down, degrees=True).as_quat()
    return moved(RIG, poses, Rotation.from_euler("x", turn or 0, degrees=True), shift)


def without_a_floor(rig):
    """The same rig with its hips at the origin, as captures have them."""
    rest = rig.rest.copy()
    rest[0, :3] = 0
    return hr.Rig(rig.names, rig.parents, rest)


def floor_findings(source, result):
    return [
        f for f in hr.evaluate(source, result).findings if f.kind in ("floating", "penetration")
    ]


OFF_THE_FLOOR = {
    "on a bed": still(-90, (0, 0.7, 0)),
    "falling": still(80, (0, 3, 0)),
    "hanging": still(shift=(0, 0.6, 0), toes_down=40),
}


@pytest.mark.parametrize("rig", [RIG, without_a_floor(RIG)], ids=["authored", "captured"])
@pytest.mark.parametrize("name", OFF_THE_FLOOR)
def test_a_body_that_does_not_stand_keeps_its_height(rig, name):
    clip = hr.Clip(rig, OFF_THE_FLOOR[name], 30)
    result = hr.retarget(clip, RIG)
    taller = 1 if rig is RIG else 1.023  # by its soles, which a rig without a floor lacks
    np.testing.assert_allclose(result.poses[:, 0, 1], taller * clip.poses[:, 0, 1], atol=0.01)
    assert result.info["floor"] == 0
    assert not floor_findings(clip, hr.retarget(clip, "smpl"))


def test_a_swimmer_stays_under_an_authored_floor():
    clip = hr.Clip(RIG, still(shift=(0, -1.3, 0), toes_down=50), 30)
    result = hr.retarget(clip, "smpl")
    assert result.world()[:, result.rig.index("hips"), 1].max() < -0.2
    assert not floor_findings(clip, result)


def test_a_capture_that_lies_under_height_zero_is_lifted():
    clip = hr.Clip(without_a_floor(RIG), still(-90, (0, -1, 0)), 30)
    assert 0 < hr.retarget(clip, RIG).poses[0, 0, 1] < 0.2


def test_a_slim_capture_that_lies_on_height_zero_keeps_that_floor():
    poses = still(-90)
    poses[:, 0, 1] = 0.04
    assert hr.retarget(hr.Clip(without_a_floor(RIG), poses, 30), RIG).info["floor"] == 0


def test_a_body_that_climbs_down_from_its_floor_keeps_it():
    poses = np.concatenate([still(), still(shift=(0, -2, 0))])
    assert hr.retarget(hr.Clip(RIG, poses, 30), RIG).info["floor"] == 0


@pytest.mark.parametrize("name", ["bandai_dash", "mocopi_jump", "rokoko_dance"])
def test_a_real_run_jump_or_dance_on_tiptoe_on_another_level_is_shifted(name):
    clip = corpus_clip(f"bvh/{name}.bvh")[:400]
    raised = hr.Clip(clip.rig, moved(clip.rig, clip.poses, shift=(0, 70, 0)), clip.fps)
    floors = [hr.retarget(each, RIG).info["floor"] for each in (clip, raised)]
    assert floors[1] - floors[0] == pytest.approx(70, abs=1)


@pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")
@pytest.mark.parametrize(
    "name", ["gltf/rigify_quaternius_ual/rigify_quaternius_ual.gltf", "gltf/kaykit_mage.glb"]
)
def test_every_take_of_a_games_set_keeps_its_floor(name):
    clips = hr.load_clips(corpus_file(name))
    assert len(clips) > 40
    assert [clip.name for clip in clips if hr.retarget(clip, RIG).info["floor"]] == []


@pytest.mark.parametrize("name", case_names("pairs/*/*.bvh"))
def test_mixamos_clips_load_upright_in_silence_and_keep_their_floor(name):
    clip = hr.load(case_file(name))
    result = hr.retarget(clip, RIG)
    assert (clip.rig.up, clip.info.get("root_positions"), result.info["floor"]) == ("+y", None, 0)
    assert "floating" not in [finding.kind for finding in floor_findings(clip, result)]
