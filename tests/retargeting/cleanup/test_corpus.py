"""Real walks, dances and jumps on real rigs.

Each limit lies just above the measured figure that docs/cleanup.md gives.
"""

import functools
import os

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.report.calibration import calibration_frames
from support.corpus import corpus_clip, corpus_rig
from support.planting import LEG, Motion, measure

CLIPS = [
    "asf_amc/cmu_01_01_jumps.amc",
    "bvh/arena_louise.bvh",
    "bvh/bandai_walk.bvh",
    "bvh/cmu_12_01_walk.bvh",
    "bvh/cmudaz_60_10_salsa.bvh",
    "bvh/cmurenamed_jumping_jacks.bvh",
    "bvh/fair_zombie.bvh",
    "bvh/humanik_walk.bvh",
    "bvh/mocopi_jump.bvh",
    "bvh/neuron_freya.bvh",
    "bvh/pymo_figure8_walk.bvh",
    "bvh/rokoko_dance.bvh",
    "bvh/sfu_two_feet_jump.bvh",
    "smpl/smpl_asap_jump_turn.npz",
    "smpl/smpl_asap_walk.npz",
]
RIGS = [
    *CLIPS[:-1],
    "bvh/accad_pick_up_box.bvh",
    "bvh/lafan1_fall_getup.bvh",
    "bvh/makehuman_tpose.bvh",
    "fbx/100style_character.fbx",
    "fbx/biped_rocketbox_female.fbx",
    "gltf/mesh2motion_male.glb",
    "gltf/readyplayerme_tpose.glb",
]
# These never stand flat for long enough to measure a tilt.
NEVER_FLAT = {"bvh/cmurenamed_jumping_jacks.bvh", "bvh/humanik_walk.bvh"}
# This rests once, on the edge of one foot, and must stay so.
ON_AN_EDGE = "bvh/rokoko_dance.bvh"
STICKS = hr.Cleanup(supports=False, collisions=False)
# By default each clip meets every fourth rig; ALL_PAIRS=1 runs them all.
EVERY = 1 if os.environ.get("ALL_PAIRS") else 4


def trimmed(name):
    clip = corpus_clip(name)
    return clip[calibration_frames(clip) :]


@functools.cache
def figures_of(name, cleanup=True):
    clip = trimmed(name)
    rigs = RIGS[CLIPS.index(name) % EVERY :: EVERY]
    return {
        rig: measure(clip, corpus_rig(rig), cleanup=cleanup)
        for rig in rigs
        if corpus_rig(rig) != clip.rig
    }


@pytest.mark.parametrize("name", CLIPS)
def test_feet_do_not_slide(name):
    for rig, figures in figures_of(name).items():
        assert figures.slide <= 0.0011, rig


@pytest.mark.parametrize("name", CLIPS)
def test_limbs_keep_their_directions(name):
    for rig, figures in figures_of(name).items():
        assert figures.direction < 4.2, rig
    for rig, figures in figures_of(name, STICKS).items():
        assert figures.direction < 3.5, rig


@pytest.mark.parametrize("name", CLIPS)
def test_knees_do_not_pop(name):
    for rig, figures in figures_of(name).items():
        assert figures.knee_jerk <= 1.24, rig
        assert figures.knee_angle_jerk <= 1.16, rig


@pytest.mark.parametrize("name", CLIPS)
def test_planted_toes_have_the_height_of_the_source_and_soles_are_flat(name):
    """Without supports, which lift a toe joint where the skin would else be in the floor."""
    for rig, figures in figures_of(name, STICKS).items():
        assert figures.height <= 0.0024, rig
        assert figures.worst_height <= 0.016, rig
        if name in NEVER_FLAT:
            assert np.isnan(figures.tilt), rig
        else:
            assert figures.tilt == pytest.approx(17.4 * (name == ON_AN_EDGE), abs=1.05), rig


@pytest.mark.parametrize("rig", ["fbx/100style_character.fbx", "gltf/mesh2motion_male.glb"])
def test_a_stubby_foot_does_not_jerk_the_knees_of_a_long_one(rig):
    assert measure(trimmed("gltf/cesiumman_walk.glb"), corpus_rig(rig)).knee_jerk <= 1.24


def test_the_median_pair_hardly_slides():
    assert np.median([f.slide for name in CLIPS for f in figures_of(name).values()]) <= 1.2e-5


@pytest.mark.parametrize("name", ["bvh/humanik_cartwheel.bvh", "bvh/lafan1_fall_getup.bvh"])
@pytest.mark.parametrize("rig", ["gltf/kaykit_mage.glb", "gltf/mesh2motion_male.glb"])
def test_acrobatics_and_cartoons_stay_near_the_plain_solve_and_do_not_jump(name, rig):
    clip, target = trimmed(name), corpus_rig(rig)
    grounded = hr.Cleanup(soles=False, feet=False, hands=False)
    plain, clean = (Motion(hr.retarget(clip, target, cleanup=c)) for c in (grounded, True))
    for role in ("hips", "left_lower_leg", "right_foot"):
        steps = [np.linalg.norm(np.diff(m[role], axis=0), axis=1).max() for m in (clean, plain)]
        assert np.linalg.norm(clean[role] - plain[role], axis=1).mean() < LEG / 4
        assert steps[0] < steps[1] + 0.06
