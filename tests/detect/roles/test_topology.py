"""Rigs whose names say nothing. The expected maps are model-labelled."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from humanoid_retarget.skeleton.description import Known
from support.generated_rigs import APPENDAGES, bone_aligned, varied, with_appendage
from support.known_rigs import FAMILIES, STRANGERS, mixamo
from support.role_checks import assigned, assigned_to, main_roles
from support.sketches import sketch

SKETCHES = {name: body for name, (_, body) in FAMILIES.items()} | STRANGERS
WITH_TOES = [body for body in SKETCHES.values() if "left_toe" in body.roles]


@pytest.mark.parametrize("name", SKETCHES)
def test_head_and_limbs_follow_from_the_shape_in_any_order_and_axes(name):
    random = np.random.default_rng(list(name.encode()))
    body = SKETCHES[name].shuffled(random).turned(random).numbered()
    found, _ = assigned_to(body)
    assert found.method == "topology"
    assert main_roles(found.roles) == main_roles(body.expected())


@pytest.mark.parametrize("name", ["Mixamo", "Unreal 5", "SOMA", "Genesis 8", "Character Creator"])
@pytest.mark.parametrize("degrees", [0, 45, 85])
def test_every_role_follows_from_the_shape_fingers_included(name, degrees):
    body = SKETCHES[name].with_arms_lowered(degrees).shuffled(np.random.default_rng(1)).numbered()
    found, warned = assigned_to(body)
    assert (found.roles, warned) == (body.expected(), [])


def test_a_connector_on_the_chest_and_a_twist_bone_just_before_the_wrist_have_no_role():
    fingers = ", ".join(
        f"@{digit}1={digit}_proximal @{digit}2={digit}_intermediate @{digit}3={digit}_distal"
        for digit in ("index", "middle", "ring", "pinky")
    )
    body = sketch(
        f"""a=hips(b=spine c=spine(d=neck e=head, @f=~chest @g=clavicle @h=upper_arm @i=lower_arm
        @j=~hand @k=hand({fingers})), @l=upper_leg @m=lower_leg @n=foot @o=toe)""",
        ("L", "R"),
    )
    for side in "LR":
        body.positions[body.names.index(f"{side}f")] = body.positions[body.names.index("c")]
        body.positions[body.names.index(f"{side}j")] *= [0.975, 1, 1]
    roles, expected = assigned_to(body.numbered())[0].roles, body.numbered().expected()
    for role in ("left_clavicle", "right_clavicle", "left_hand", "right_hand"):
        assert roles[role] == expected[role]


@pytest.mark.parametrize("kind", APPENDAGES)
@pytest.mark.parametrize("name", ["Mixamo", "Qualisys"])
def test_an_appendage_is_not_taken_for_a_limb_or_the_head(name, kind):
    body = with_appendage(SKETCHES[name].with_arms_lowered(45), kind).numbered()
    assert main_roles(assigned_to(body)[0].roles) == main_roles(body.expected())


@pytest.mark.parametrize("is_aligned", [False, True], ids=["posed rest", "bone-aligned"])
def test_random_creatures_are_nearly_always_right(is_aligned):
    right = []
    for seed, plain in enumerate(2 * WITH_TOES):
        random = np.random.default_rng(seed)
        body = varied(plain, random)[0].numbered()
        rest, motion = bone_aligned(body, random) if is_aligned else (body.rest(), None)
        found, _ = assigned(body.names, body.parents, rest, motion=motion)
        right.append(main_roles(found.roles) == main_roles(body.expected()))
    assert np.mean(right) >= 0.95


def test_a_mirror_image_has_its_sides_exchanged():
    body = mixamo().numbered()
    rest = body.rest() * (-1, 1, 1, 1, 1, 1, 1)
    found, _ = assigned(body.names, body.parents, rest)
    assert found.roles["left_index_distal"] == body.expected()["right_index_distal"]


def test_a_zero_pose_that_is_no_body_warns_until_motion_shows_one():
    body = SKETCHES["Qualisys"].numbered()
    rest, motion = bone_aligned(body, np.random.default_rng(0))
    found, warned = assigned(body.names, body.parents, rest, motion=motion)
    assert (found.roles, warned) == (body.expected(), [])
    _, (warning,) = assigned(body.names, body.parents, rest)
    assert "left from its right" in warning


@pytest.mark.parametrize(("forward", "side"), [("+z", "left"), ("-z", "right")])
def test_the_users_forward_settles_a_body_with_no_front(forward, side):
    body = SKETCHES["Roblox"].numbered()
    rest = body.rest() * (1, 1, 0, 1, 1, 1, 1)
    assert "left from its right" in assigned(body.names, body.parents, rest)[1][0]
    found, warned = assigned(body.names, body.parents, rest, given=Known(forward=forward))
    assert (found.roles["left_foot"], warned) == (body.expected()[f"{side}_foot"], [])


def test_a_body_is_found_among_4096_bones_512_deep():
    body = mixamo().with_chain("rope", "spine0", [(0, -0.002, -0.001)] * 510)
    for strand in range(219):
        body = body.with_chain(f"hair{strand}@", "head", [(0.02, 0.01, -strand / 5000)] * 8)
    assert 4000 < len(body.names) <= 4096
    for variant in (body, body.numbered()):
        assert main_roles(assigned_to(variant)[0].roles) == main_roles(variant.expected())


def test_what_was_loaded_before_changes_neither_the_map_nor_the_warnings():
    body = SKETCHES["Qualisys"].numbered()
    rest, standing = bone_aligned(body, np.random.default_rng(5))
    folded = rest[None].astype(np.float32)
    first = assigned(body.names, body.parents, rest, motion=folded)
    assert first[1]
    assert not assigned(body.names, body.parents, rest, motion=standing)[1]
    assert assigned(body.names, body.parents, rest, motion=folded) == first


@pytest.mark.parametrize("has_root", [True, False])
def test_limbs_that_lie_loose_beside_the_trunk_are_found_with_a_warning(has_root):
    body = sketch(
        """a=hips b=spine c=spine d=spine e=neck f=head, @g=clavicle, @h=breast, @i=eye,
        @j=upper_arm @k=upper_arm/lower_arm @l=lower_arm @m=lower_arm/hand @n=hand,
        @o=upper_leg @p=upper_leg/lower_leg @q=lower_leg @r=lower_leg/foot @s=foot @t=toe
        """.join(("root=floor(", ")") if has_root else ("", ""))
    ).numbered()
    rotations = np.tile(np.eye(3), (len(body.names), 1, 1))
    for side, degrees in (("left", -90), ("right", 90)):  # a bone lies along its Y axis
        turn = Rotation.from_euler("z", degrees, degrees=True)
        rotations[body.roles[f"{side}_clavicle"]] = turn.as_matrix()
    found, (warning,) = assigned(body.names, body.parents, body.rest(rotations))
    assert found.roles == body.expected()
    assert "do not hang from its trunk" in warning


def test_a_body_may_hang_from_its_chest():
    body = sketch("""torso=chest/clavicle(b=head, @c=upper_arm @d=lower_arm @e=hand,
        waist=waist g=~hips @h=upper_leg @i=lower_leg @j=foot @k=toe)""")
    for variant in (body, body.numbered()):
        assert assigned_to(variant)[0].roles == {"hips": variant.names[0]} | variant.expected()


def test_a_head_is_found_well_ahead_of_shoulders_that_are_set_back():
    body = sketch("""a=hips(b=spine c=spine(d=neck e=head, @f=upper_arm @g=lower_arm @h=hand),
        @i=upper_leg @j=lower_leg @k=foot @l=toe)""").numbered()
    body.positions[body.roles["head"], 2] += 0.11
    for side in ("left", "right"):
        body.positions[body.below(body.roles[f"{side}_upper_arm"]), 2] -= 0.08
    assert assigned_to(body)[0].roles == body.expected()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("axes", [[2, 1, 0], [2, 0, 1]], ids=["Y-up", "Z-up"])
def test_a_body_with_no_front_is_taken_to_face_along_x_as_in_simulators(axes, seed):
    body = SKETCHES["Roblox"].shuffled(np.random.default_rng(seed)).numbered()
    rest = body.rest()
    rest[:, :3] = (rest[:, :3] * (-1 if axes[1] else 1, 1, 0))[:, axes]
    found, (warning,) = assigned(body.names, body.parents, rest)
    assert main_roles(found.roles) == main_roles(body.expected())
    assert "left from its right" in warning


def test_an_added_end_bone_is_not_the_head_of_a_rig_without_toes():
    body = sketch("""a=hips(b=spine c=spine(d=neck e=neck/head f=head, @g=upper_arm @h=lower_arm
        @i=hand @j=palm), @k=upper_leg @l=lower_leg @m=foot @n=toe)""").numbered()
    assert assigned_to(body)[0].roles["head"] == "4"


def test_a_leaf_whose_tip_spans_a_big_skull_is_the_head_on_a_long_neck():
    body = sketch("""a=hips(b=spine c=spine(d=neck e=crown, @f=upper_arm @g=lower_arm @h=hand),
        @i=upper_leg @j=lower_leg @k=foot @l=toe)""").numbered()
    found, _ = assigned(body.names, body.parents, body.rest(), {"4": (0, 0.5, 0)})
    assert (found.roles["neck"], found.roles["head"]) == ("3", "4")


@pytest.mark.parametrize("seed", range(6))
def test_a_heel_that_starts_at_the_ankle_is_not_the_foot(seed):
    body = sketch("""a=hips(b=spine(c=neck d=head, @e=upper_arm @f=lower_arm @g=hand),
        @h=upper_leg @i=lower_leg(@j=~foot @k=heel, @l=foot @m=toe @n=toe_tip))""")
    body = body.shuffled(np.random.default_rng(seed)).numbered()
    assert main_roles(assigned_to(body)[0].roles) == main_roles(body.expected())


def plain_body(head="e=neck f=head", hand="@j=hand", foot="@m=foot @n=toe"):
    return sketch(f"""a=hips(b=spine c=spine({head}, @g=clavicle @h=upper_arm @i=lower_arm {hand}),
        @k=upper_leg @l=lower_leg {foot})""")


def test_separate_toes_do_not_make_an_end_bone_of_the_head():
    foot = "@m=foot(@o=heel, @n=toe(@p=toe_tip, @q=toe/toe_tip))"
    body = plain_body("d=neck e=neck/head f=head", foot=foot).numbered()
    assert main_roles(assigned_to(body)[0].roles) == main_roles(body.expected())


def test_a_neck_may_have_no_length():
    body = plain_body("e=neck f=head @o=eye").numbered()
    body.positions[body.roles["neck"]] = body.positions[body.roles["head"]]
    assert assigned_to(body)[0].roles == body.expected()


def test_the_skin_of_the_throat_is_not_the_head_of_a_face_rig():
    face = ", ".join(f"@skin{number}=eye" for number in range(16))
    head = f"d=neck e=neck/head(f=head r=~head({face}), s=neck/head @t=jaw/eye)"
    body = plain_body(head)
    body.positions[[body.names.index(name) for name in "rs"], 2] += 0.01
    body = body.numbered()
    assert main_roles(assigned_to(body)[0].roles) == main_roles(body.expected())


def test_a_loose_foot_is_preferred_to_the_end_bone_of_a_shin():
    body = sketch("""r=floor(@m=foot @n=~toe, a=hips(b=spine c=spine(e=neck f=head o=crown,
        @h=upper_arm @i=lower_arm @j=hand @p=palm), @k=upper_leg @l=lower_leg @q=~foot))""")
    body = body.numbered()
    assert main_roles(assigned_to(body)[0].roles) == main_roles(body.expected())


@pytest.mark.parametrize("seed", range(4))
def test_arms_without_hands_are_found_though_only_one_has_claws(seed):
    body = plain_body(hand="")
    for claw in range(3):
        body = body.with_chain(f"claw{claw}", "left_lower_arm", [(0.35, 0, 0.02 * claw)])
    body = body.shuffled(np.random.default_rng(seed)).numbered()
    assert main_roles(assigned_to(body)[0].roles) == main_roles(body.expected())


def test_a_hose_in_the_hand_is_no_finger():
    body = SKETCHES["Character Creator"].with_chain("hose", "left_hand", [(0.05, -0.2, 0)] * 5)
    body = body.shuffled(np.random.default_rng(0)).numbered()
    assert assigned_to(body)[0].roles == body.expected()


def test_motion_completes_numbered_limbs_whose_rest_is_no_body():
    body = sketch(
        """t1=hips(t2=spine t3=spine(n1=neck n2=head, arm_@_1=upper_arm arm_@_2=lower_arm
        arm_@_3=hand), leg_@_1=upper_leg leg_@_2=lower_leg leg_@_3=foot leg_@_4=toe)""",
        ("L", "R"),
    )
    rest, motion = bone_aligned(body, np.random.default_rng(0))
    found, _ = assigned(body.names, body.parents, rest, motion=motion)
    assert main_roles(found.roles) == main_roles(body.expected())
