"""What is refused, what is doubted, and what is said about it."""

import warnings
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.detect.roles import assignment
from humanoid_retarget.skeleton.description import Known
from humanoid_retarget.skeleton.hierarchy import Skeleton, unique_names
from humanoid_retarget.skeleton.roles import CHAINS
from support.generated_rigs import bone_aligned, with_appendage
from support.known_rigs import FAMILIES, STRANGERS, humanik, mixamo
from support.role_checks import assigned, assigned_to, main_roles
from support.sketches import Sketch, sketch


def prop(*chains):
    body = Sketch(["base"], [-1], np.zeros((1, 3)), {"hips": 0})
    for number, (name, offsets) in enumerate(chains):
        body = body.with_chain(f"{name}{number}_", "hips", offsets)
    return body


def on_all_fours(body):
    """With the trunk level, and the arms as long as the legs."""
    body = body.stretched("lower_arm", 1.4).stretched("hand", 1.5).with_arms_lowered(90)
    positions = body.positions.copy()
    for role, degrees in (("spine0", 90), ("left_upper_arm", -90), ("right_upper_arm", -90)):
        bones = body.below(body.roles[role])
        turn = Rotation.from_euler("x", degrees, degrees=True)
        positions[bones] = positions[bones[0]] + turn.apply(positions[bones] - positions[bones[0]])
    return with_appendage(replace(body, positions=positions), "tail")


NO_HUMANOIDS = {
    "one bone": prop(),
    "snake": prop(("spine", [(0, 0, 0.1)] * 30)),
    "table": prop(*(("leg@", [(0.5, 0, z), (0, -0.4, 0), (0, -0.4, 0)]) for z in (-0.5, 0.5))),
    "spider": prop(
        *(
            ("leg@", [(0.1, 0, z), (0.3, 0.3, z), (0.3, -0.4, z), (0, -0.2, 0)])
            for z in (-0.2, -0.1, 0.1, 0.2)
        )
    ),
    "hand": prop(
        *(
            ("finger", [(x, 0.09, 0), (0, 0.04, 0), (0, 0.03, 0)])
            for x in (-0.03, -0.01, 0.01, 0.03)
        )
    ),
    "no lengths": replace(mixamo().numbered(), positions=0 * mixamo().positions),
    "dog": on_all_fours(STRANGERS["Vicon Blade"]),
    "dog with a human's names": on_all_fours(humanik()),
}


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("name", NO_HUMANOIDS)
def test_an_animal_or_prop_builds_quietly_and_is_refused_on_retargeting(name, numbered):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rig = (NO_HUMANOIDS[name].numbered() if numbered else NO_HUMANOIDS[name]).rig()
    with pytest.raises(
        hr.MappingError, match=r"no bone has the role .*left_upper_(leg|arm).*roles="
    ):
        hr.Retargeter(hr.load_rig("standard"), rig)


def test_a_bust_is_told_that_it_lacks_legs():
    bust = sketch("Chest=spine(Neck=neck Head=head, @Arm=upper_arm @Elbow=lower_arm @Hand=hand)")
    with pytest.raises(hr.MappingError, match=r"role hips, left_upper_leg or right_upper_leg\."):
        hr.Retargeter(bust.rig(), hr.load_rig("standard"))


def test_a_dog_whose_rest_is_no_body_is_doubted_for_its_build():
    dog = on_all_fours(humanik())
    _, (warning,) = assigned(dog.names, dog.parents, bone_aligned(dog, np.random.default_rng(0))[0])
    assert "animal" in warning


def test_an_upright_character_with_a_tail_raises_no_doubt():
    assert assigned_to(with_appendage(humanik(), "tail"))[1] == []


def test_a_doubt_names_the_option_and_is_repeated_for_each_rig():
    body = humanik(leg="")
    body.positions[body.roles["left_foot"], 1] -= 0.5
    for _ in range(2):
        with pytest.warns(hr.RetargetWarning, match=r"left lower leg is 0\.92.*roles="):
            rig = body.rig()
    assert assigned_to(body, given=Known(roles=rig.roles))[1] == []


def test_arms_named_for_the_wrong_side_are_doubted():
    body = humanik()
    for side in ("left", "right"):
        body.positions[body.below(body.roles[f"{side}_clavicle"]), 0] *= -1
    assert "left" in assigned_to(body)[1][0]


def test_names_that_contradict_the_hierarchy_yield_to_it():
    body = humanik()
    for side in ("left", "right"):
        thigh, foot = body.roles[f"{side}_upper_leg"], body.roles[f"{side}_foot"]
        body.names[thigh], body.names[foot] = body.names[foot], body.names[thigh]
    assert main_roles(assigned_to(body)[0].roles) == main_roles(body.expected())


@pytest.mark.parametrize("spine", ["Spine", "Torso"], ids=["family", "names"])
def test_the_hips_carry_the_legs_and_the_spine_whatever_else_is_called_hips(spine):
    body = sketch(f"""Body=hips(Hips=~hips, {spine}=spine(Neck=neck Head=head, @Arm=upper_arm
        @ForeArm=lower_arm @Hand=hand), @UpLeg=upper_leg @Leg=lower_leg @Foot=foot)""")
    found, warned = assigned_to(body)
    assert (found.roles, warned) == (body.expected(), [])


def test_a_files_own_map_outranks_the_family():
    body = mixamo()
    stated = {role: name for role, name in body.expected().items() if role != "neck"}
    found, warned = assigned_to(body, stated=Known(roles=stated))
    assert (found.method, found.roles, warned) == ("file", stated, [])


@pytest.mark.parametrize(
    "fault",
    [{"neck": "mixamorig:Head", "head": "mixamorig:Neck"}, {"neck": "mixamorig:Head"}],
    ids=["out of order", "a bone twice"],
)
def test_a_files_broken_map_is_set_aside_with_a_warning(fault):
    body = mixamo()
    found, (warning,) = assigned_to(body, stated=Known(roles=body.expected() | fault))
    assert found.roles == body.expected()
    assert "set aside" in warning


def test_a_role_above_its_predecessor_is_refused_on_retargeting():
    rig = humanik().rig().with_roles({"left_lower_arm": "LeftHand", "left_hand": "LeftForeArm"})
    with pytest.raises(
        hr.MappingError, match=r"left_hand \('LeftForeArm'\) is above left_lower_arm"
    ):
        hr.Retargeter(rig, rig)


def test_a_users_hand_on_the_other_arm_warns():
    with pytest.warns(
        hr.RetargetWarning, match=r"left_hand \('RightHand'\) hangs from right_upper"
    ):
        humanik().rig().with_roles({"left_hand": "RightHand", "right_hand": "LeftHand"})


def test_a_skeleton_is_studied_once_whatever_its_roots_offset(monkeypatch):
    calls = []
    study = assignment.best_proposal
    monkeypatch.setattr(assignment, "best_proposal", lambda *a: calls.append(a) or study(*a))
    _, body = FAMILIES["Xsens"]
    for shift in range(3):
        found, _ = assigned_to(replace(body, positions=np.round(body.positions * 1234) + shift))
        assert found.roles == body.expected()
    assert len(calls) == 1


def damaged(body, random):
    """With bones moved to other parents or none, collapsed onto their parents, or renamed."""
    names, parents, rest = list(body.names), list(body.parents), body.rest()
    for bone in random.integers(len(names), size=random.choice([1, 3, len(names)])):
        match random.integers(4):
            case 0:
                parents[bone] = int(random.integers(-1, bone))
            case 1:
                rest[bone, :3] = 0
            case 2:
                names[bone] = f"{bone}"
            case _:
                other = random.integers(len(names))
                names[bone], names[other] = names[other], names[bone]
    return unique_names(names), parents, rest


def check_damaged_rig(seed):
    random = np.random.default_rng(seed)
    bodies = [*STRANGERS.values(), *(body for _, body in FAMILIES.values())]
    body = bodies[seed % len(bodies)]
    names, parents, rest = damaged(body.numbered() if random.random() < 0.4 else body, random)
    found, _ = assigned(names, parents, rest, motion=rest[None] if seed % 2 else None)
    assert len(set(found.roles.values())) == len(found.roles)
    skeleton = Skeleton(names, parents, rest)
    for chain in CHAINS:
        bones = [skeleton.index[found.roles[role]] for role in chain if role in found.roles]
        assert not any(low in skeleton.ancestors(high) for high, low in combinations(bones, 2))


def test_a_damaged_rig_gets_a_legal_map_or_none():
    for seed in range(300):
        check_damaged_rig(seed)
