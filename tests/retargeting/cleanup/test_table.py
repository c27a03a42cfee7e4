"""The table of passes, as the switches of Cleanup reach it."""

from dataclasses import fields

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget import _core
from support.rigs import Build, make_rig

SWITCHES = [field.name for field in fields(hr.Cleanup)]


def test_every_switch_has_a_pass_and_every_pass_a_switch():
    with_a_pass = set(SWITCHES) - {"relax_hands"}  # that one only sets constants
    assert set(_core.PASS_SWITCHES) == {*with_a_pass, "source", "level", "root"}


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_alone_has_all_that_its_passes_read(switch):
    walk, target = hr.load("standard_body"), make_rig(Build(connectors=True))
    options = hr.Cleanup(**{name: name == switch for name in SWITCHES})
    skipped = hr.retarget(walk, target, cleanup=options).info["skipped"]
    assert skipped == ({switch: "the target has no IK markers"} if switch == "markers" else {})


@pytest.mark.parametrize("frames", [1, 7, 8, 9, 21])
def test_a_short_last_block_is_cleaned_alike_in_any_layout(backend, frames):
    walk, target = hr.load("standard_body")[:frames], make_rig(Build(root=True, loose_feet=True))
    strided = hr.Clip(walk.rig, np.asfortranarray(walk.poses, np.float64), walk.fps)
    a, b = (hr.retarget(clip, target, root_motion="extract") for clip in (walk, strided))
    np.testing.assert_allclose(a.poses, b.poses, atol=1e-5)
    np.testing.assert_array_equal(a.contacts, b.contacts)
