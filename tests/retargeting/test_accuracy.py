"""The scores against Mixamo's own retargeting, which benchmarks/accuracy.py defines."""

import pytest
from benchmarks.accuracy import copy_rotations, score, solve_only

import humanoid_retarget as hr
from support.corpus import case_clip, case_names


@pytest.fixture(scope="module")
def takes():
    found = {}
    for name in case_names("pairs/*/*.bvh"):
        _, character, clip = name.removesuffix(".bvh").split("/")
        found.setdefault(character, {})[clip] = case_clip(name)
    return found


def test_copied_rotations_get_their_known_score(takes):
    assert score(takes, copy_rotations) == pytest.approx((0.23, 0.051, 0), abs=0.005)


def test_the_default_preset_keeps_its_scores(takes):
    cleaned, plain = score(takes, hr.retarget), score(takes, solve_only)
    assert cleaned.world < 0.45
    assert plain.without_root < 0.019
    assert cleaned.head_deg < 0.01
