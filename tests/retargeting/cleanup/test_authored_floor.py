"""Authored clips that dip under their floor, lie or hang keep their height."""

import numpy as np
import pytest

import humanoid_retarget as hr
from support import damage
from support.corpus import case_clip, case_names, corpus_file


def lift_of(clip):
    return np.abs(damage.hips(hr.retarget(clip, clip.rig)) - damage.hips(clip))[:, 1].mean()


def test_a_crouch_and_a_kneel_are_not_lifted():
    (path,) = corpus_file("gltf/rigify_quaternius_ual").glob("*.gltf")
    clips = {clip.name: clip for clip in hr.load_clips(path)}
    assert lift_of(clips["Jump_Start"]) < 0.01
    assert lift_of(clips["Fixing_Kneeling"]) < 0.01


@pytest.mark.parametrize(
    "name", case_names("pairs/*/laying_*", "pairs/*/fall_*", "pairs/*/braced*")
)
def test_lying_falling_and_hanging_keep_their_axis_and_height(name):
    clip = case_clip(name)
    assert clip.rig.up == "+y"
    assert lift_of(clip) < 0.01
