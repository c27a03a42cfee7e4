"""Unknown rigs with meaningful names. The expected maps are model-labelled."""

from dataclasses import replace

import numpy as np
import pytest

from humanoid_retarget.skeleton.hierarchy import Hierarchy
from humanoid_retarget.skeleton.words import words_of_bones
from support.generated_rigs import varied
from support.known_rigs import STRANGERS
from support.role_checks import assigned_to, main_roles
from support.sketches import sketch


@pytest.mark.parametrize("name", STRANGERS)
def test_a_rig_of_no_family_gets_every_role_without_a_warning(name):
    found, warned = assigned_to(STRANGERS[name])
    assert (found.roles, warned) == (STRANGERS[name].expected(), [])


@pytest.mark.parametrize("seed", range(2 * len(STRANGERS)))
def test_appendages_proportions_and_axes_do_not_mislead_the_names(seed):
    body, _ = varied(list(STRANGERS.values())[seed // 2], np.random.default_rng(seed))
    found, _ = assigned_to(body)
    assert main_roles(found.roles) == main_roles(body.expected())


@pytest.mark.parametrize(
    ("name", "side", "meanings"),
    [
        ("LeftForeArm", "left", {"lower", "arm"}),
        ("rupperarm", "right", {"upper", "arm"}),
        ("LHipJoint", "left", {"hip", "filler"}),
        ("rig:Bip01 R Calf", "right", {"filler", "lower_leg"}),
        ("thigh_twist_01.L", "left", {"upper_leg", "helper", "twist"}),
        ("右ひじ", "right", {"lower_arm"}),
        ("左手首", "left", {"wrist"}),
        ("Armature", None, set()),
        ("Handle", None, set()),
    ],
)
def test_names_split_into_words(name, side, meanings):
    words, _ = words_of_bones(Hierarchy((name, "other"), np.int32([-1, 0]).tobytes()))
    assert (words.side, words.meanings - {side}) == (side, meanings)


def test_a_characters_name_on_every_bone_means_nothing():
    body = STRANGERS["Roblox"]
    body = replace(body, names=[f"Gun_Arm_{name}" for name in body.names])
    found, _ = assigned_to(body)
    assert (found.method, found.roles) == ("names", body.expected())


def test_a_foot_that_hangs_from_the_root_is_mapped_and_its_control_is_not():
    body = sketch("""root=floor(@FootIK=~foot, @Foot=foot, hips=hips(chest=spine(head=head,
        @Arm=upper_arm @Elbow=lower_arm @Hand=hand), @Thigh=upper_leg @Shin=lower_leg))""")
    found, warned = assigned_to(body)
    assert (found.roles, warned) == (body.expected(), [])


def test_names_decide_the_sides_when_nothing_else_is_named():
    body = sketch("""a=hips(b=spine(c=neck d=head, e@=upper_arm f@=lower_arm g@=hand),
        h@=upper_leg i@=lower_leg j@=foot)""")
    mirrored = replace(body, positions=body.positions * (-1, 1, 1))
    found, warned = assigned_to(mirrored)
    assert (found.method, found.roles, warned) == ("topology", body.expected(), [])


def test_a_bone_named_like_an_end_is_a_joint_if_another_follows():
    body = sketch("""Hips=hips(Chest=spine(Head=head HeadTop=crown, @Arm=upper_arm @Elbow=lower_arm
        @Hand=hand), @Thigh=upper_leg @Shin=lower_leg @FootTop=foot @FootFront=toe)""")
    found, warned = assigned_to(body)
    assert (found.roles, warned) == (body.expected(), [])


def test_a_robots_limb_starts_at_the_last_hinge_that_is_not_down_the_limb():
    body = sketch("""pelvis=hips(torso=spine(head=head, @_shoulder_pitch=clavicle
        @_shoulder_roll=upper_arm @_shoulder_yaw=upper_arm/lower_arm @_elbow=lower_arm
        @_wrist=hand), @_hip_yaw=hips/upper_leg @_hip_roll=hips/upper_leg/upper_leg
        @_hip_pitch=upper_leg @_knee=lower_leg @_ankle=foot)""").with_arms_lowered(85)
    assert assigned_to(body)[0].roles == body.expected()


def test_a_tracked_palm_with_an_added_end_bone_is_not_the_wrist():
    body = sketch("""Hips=hips(Chest=spine(Head=head, @Shoulder=upper_arm @Elbow=lower_arm
        @Wrist=hand @Hand=palm @Hand_end=fingertips), @Hip=upper_leg @Knee=lower_leg @Foot=foot)""")
    assert assigned_to(body)[0].roles == body.expected()
