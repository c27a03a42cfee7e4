"""Rigs whose names say nothing. The expected maps are model-labelled."""

import numpy as np
import pytest

from humanoid_retarget.mapping.description import Known
from support.generated_rigs import APPENDAGES, bone_aligned, varied, with_appendage
from support.known_rigs import FAMILIES, STRANGERS, mixamo
from support.role_checks import assigned, assigned_to, main_roles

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
