"""Rests whose tips or curl say little about a finger's axes."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import case_clip
from support.geometry import degrees_between_rotations, matrices

RIG = hr.load_rig("standard")
INDEX = [RIG.index(f"left_index_{part}") for part in ("proximal", "intermediate", "distal")]


def changed(rest=RIG.rest, tips=RIG.tips, roles=RIG.roles):
    return hr.Rig(RIG.names, RIG.parents, rest, roles=roles, reference=rest, tips=tips)


def rest_on(target, source=RIG):
    """World rotations."""
    return matrices(target.world(hr.Retargeter(source, target).solve(source.rest))[:, 3:])


def test_tips_that_all_point_up_bend_nothing():
    stray = changed(tips=np.linalg.norm(RIG.tips, axis=1)[:, None] * [0, 1, 0])
    for target, source in ((RIG, stray), (stray, RIG)):
        assert degrees_between_rotations(rest_on(target, source), np.eye(3)).max() < 0.01


def test_a_tip_that_is_only_curled_still_counts():
    tips = RIG.tips.copy()
    tips[INDEX[2]] = Rotation.from_euler("z", -40, degrees=True).apply(tips[INDEX[2]])
    bend = degrees_between_rotations(rest_on(RIG, changed(tips=tips))[INDEX[2]], np.eye(3))
    assert bend == pytest.approx(40, abs=1)


def test_mixamo_end_sites_do_not_bend_the_fingertips():
    rig = case_clip("pairs/aj/box_turn.bvh").rig
    _, middle, last = rest_on(RIG, rig)[INDEX]
    assert degrees_between_rotations(middle, last) < 1


@pytest.mark.parametrize("sideways", [0, 1e-4, -0.02])
@pytest.mark.parametrize("curls", [(45, 45, 0), (45, 44.9, 0), (90, 0, 0), (60, 60, 30)])
def test_a_finger_that_points_down_is_not_rolled(curls, sideways):
    rest, tips = RIG.rest.copy(), RIG.tips.copy()
    rest[INDEX[1:], :3] = tips[INDEX[2]] = 0.03 * np.array([1, 0, sideways])
    flat = changed(rest.copy(), tips)
    rest[INDEX, 3:] = Rotation.from_rotvec(np.outer(curls, [0, 0, -1]), degrees=True).as_quat()
    roll = degrees_between_rotations(rest_on(changed(rest, tips), flat), np.eye(3)).max()
    assert roll < 0.01 + 4 * np.degrees(abs(sideways))  # a crooked finger shows its hinge less well
