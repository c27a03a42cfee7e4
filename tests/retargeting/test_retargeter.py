"""Retargeter and retarget as objects: their arguments, their result and their errors."""

import json
import pickle

import numpy as np
import pytest

import humanoid_retarget as hr
from support.rigs import rebuilt

WALK = hr.load("standard")
RIG = WALK.rig


def with_offsets(**offsets):
    rest = RIG.rest.copy()
    for name, offset in offsets.items():
        rest[RIG.index(name), :3] = offset
    return rebuilt(RIG, rest=rest, reference=rest)


def test_the_result_has_the_sources_time_and_the_targets_bones():
    result = hr.retarget(WALK, "standard_body", modes={"head": "absolute"})
    assert (len(result), result.fps, result.name) == (len(WALK), WALK.fps, "walk")
    assert result.rig == hr.load_rig("standard_body")
    assert json.loads(json.dumps(result.info))["modes"]["head"] == "absolute"
    same = hr.Retargeter(RIG, result.rig, modes={"head": "absolute"})(WALK)
    np.testing.assert_array_equal(same.poses, result.poses)


def test_the_source_is_left_alone():
    before = WALK.poses.copy()
    hr.retarget(WALK, RIG, root_motion="in_place")
    np.testing.assert_array_equal(WALK.poses, before)


def test_a_retargeter_is_immutable():
    modes = {"head": "delta"}
    retargeter = hr.Retargeter(RIG, "standard_body", modes=modes)
    modes["head"] = "absolute"
    assert pickle.loads(pickle.dumps(retargeter)).modes["head"] == "delta"
    with pytest.raises(AttributeError, match="immutable"):
        retargeter.target = RIG
    with pytest.raises(TypeError):
        retargeter.modes["head"] = "absolute"


def test_another_take_of_the_skeleton_is_accepted_and_another_body_is_not():
    retargeter = hr.Retargeter(RIG, "standard_body")
    elsewhere = hr.Clip(with_offsets(hips=(3, 1, 2)), WALK.poses, 30)
    np.testing.assert_array_equal(retargeter(elsewhere).poses, retargeter(WALK).poses)
    with pytest.raises(hr.PoseError, match="offset of bone 'left_foot'"):
        retargeter(hr.Clip(with_offsets(left_foot=(0, -0.3, 0)), WALK.poses, 30))
    with pytest.raises(hr.PoseError, match=r"bones\. Build Retargeter"):
        retargeter(hr.load("standard_body"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "clasic"}, "Did you mean 'classic'"),
        ({"modes": {"left_uper_arm": "delta"}}, "Did you mean 'left_upper_arm'"),
        ({"modes": {"head": "absolut"}}, "for 'head'. Did you mean 'absolute'"),
        ({"modes": "absolute"}, r"\{'\*': 'absolute'\}"),
        ({"hip_scale": float("nan")}, "hip_scale must be a positive"),
        ({"hip_scale": (-1, 1)}, "hip_scale must be a positive, finite number or zero"),
        ({"hip_scale": (1, 2, 3)}, "horizontal, vertical"),
        ({"hip_scale": 1e30}, "hip_scale"),
        ({"cleanup": "feet"}, "True, False or a Cleanup"),
        ({"root_motion": "inplace"}, "Did you mean 'in_place'"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(hr.RetargetError, match=message):
        hr.Retargeter(RIG, RIG, **options)


def test_a_clip_in_place_of_a_rig_and_an_array_in_place_of_a_clip():
    with pytest.raises(hr.RetargetError, match=r"clip\.rig"):
        hr.Retargeter(WALK, RIG)
    with pytest.raises(hr.RetargetError, match=r"solve\(\)"):
        hr.retarget(WALK.poses, RIG)


@pytest.mark.parametrize("preset", ["default", "classic"])
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: RIG.with_roles({"left_upper_leg": None}), "left_upper_leg"),
        (
            lambda: rebuilt(
                RIG, roles={role: role for role in ("hips", "left_upper_leg", "right_upper_leg")}
            ),
            "upper_arm",
        ),
        (
            lambda: with_offsets(
                spine0=(0, -0.06, 0), spine1=0, spine2=0, left_clavicle=0, right_clavicle=0
            ),
            "shoulders lie on its hips",
        ),
        (
            lambda: with_offsets(left_upper_leg=(0, 0.1, 0), right_upper_leg=(0, -0.1, 0)),
            "in line with up",
        ),
        (lambda: with_offsets(**dict.fromkeys(RIG.names, 0)), "shoulders lie on its hips"),
    ],
)
@pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")
def test_a_degenerate_rig_is_refused_on_either_side(preset, make, message):
    for pair in ((make(), RIG), (RIG, make())):
        with pytest.raises(hr.MappingError, match=message):
            hr.Retargeter(*pair, preset=preset)
