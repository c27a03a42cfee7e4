"""What is detected does not depend on where a take was cut. The benchmark tries every cut."""

import numpy as np
import pytest
from benchmarks.excerpts import LIMIT_DEG, excerpts
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import corpus_clip, corpus_file, corpus_names
from support.stance import redetected, strict

pytestmark = strict


@pytest.mark.parametrize("name", corpus_names("bvh/*.bvh"))
def test_a_sample_of_excerpts_agrees_with_the_whole_file(name):
    step = len(corpus_clip(name)) // 6 + 1
    found = list(excerpts(corpus_file(name), slice(step // 3, None, step)))
    assert not [each for each in found if each.is_silently_wrong]
    assert sum(each.warned for each in found) <= len(found) / 3
    for each in found:
        assert each.cleaned_deg < LIMIT_DEG, each
        assert each.floor_m < 0.16, each


def test_an_excerpt_in_which_only_one_of_two_unequal_soles_stands():
    """A shortfall: the whole take levels the other sole, and this excerpt has to mirror."""
    (excerpt,) = excerpts(corpus_file("bvh/arena_louise.bvh"), slice(575, 576))
    assert excerpt.cleaned_deg == pytest.approx(14.4, abs=0.3)


def test_wrists_that_stay_bent_through_an_excerpt():
    (excerpt,) = excerpts(corpus_file("bvh/arena_louise.bvh"), slice(623, 624))
    assert excerpt.solved_deg < 0.5


def test_wrists_that_the_motion_leaves_open_warn():
    clip = corpus_clip("bvh/arena_louise.bvh")[:100]
    poses = clip.poses.copy()
    for side, degrees in (("left", 27), ("right", -27)):
        turn = Rotation.from_euler("z", degrees, degrees=True)
        poses[:, clip.rig.index(f"{side}_hand"), 3:] = turn.as_quat()
    with pytest.warns(hr.RetargetWarning, match="wrists may be off by 90 degrees.*reference="):
        redetected(clip, poses)
    given = redetected(clip, poses, reference=clip.rig.reference)
    np.testing.assert_array_equal(given.rig.reference, clip.rig.reference)
