"""Animals are refused, or plainly called no humanoid. People with spare parts are not."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import case_file, case_rig
from support.generated_rigs import bone_aligned, with_appendage
from support.known_rigs import humanik
from support.role_checks import assigned, assigned_to, main_roles
from support.sketches import Sketch


def crab(random):
    """Claws, and three or four pairs of legs, along a level body that may have a mouth."""
    places = np.array([(0, 0.3, z) for z in (-0.15, 0, 0.15)], float)
    body = Sketch(["a", "b", "c"], [-1, 0, 1], places, {"0": 0, "1": 1, "2": 2})
    pairs, size = random.integers(3, 5), random.uniform(0.7, 1.3)
    for pair, degrees in enumerate(np.linspace(random.uniform(20, 70), -50, pairs + 1)):
        leg = [(0.1, 0, 0), (0.08, 0.02, 0), (0.25, 0.1, 0), (0.22, -0.15, 0), (0.05, -0.25, 0)]
        turned = Rotation.from_euler("y", degrees, degrees=True).apply(leg)
        length = size * random.uniform(0.9, 1.1)
        body = body.with_chain(f"limb{pair}@", str(3 * pair // (pairs + 1)), turned * length)
    return body.with_chain("mouth", "2", [(0, 0, 0.1), (0, 0, 0.08)][: random.integers(3)])


@pytest.mark.parametrize("seed", range(12))
def test_a_crab_is_refused(seed):
    found, warned = assigned_to(crab(np.random.default_rng(seed)).numbered())
    assert (found.method, warned) == ("none", [])


@pytest.mark.filterwarnings("ignore:.*(scale|is up)")
@pytest.mark.parametrize("name", ["nonhuman_horse.glb", "nonhuman_dog.bvh"])
def test_a_real_quadruped_is_refused_with_its_names_and_without(name):
    clip = hr.load(case_file(f"rigs/{name}"))
    with pytest.raises(hr.MappingError, match="four legs"):
        hr.retarget(clip, "standard")
    rig = case_rig(f"rigs/{name}")
    numbers = [str(bone) for bone in range(len(rig.names))]
    found, warned = assigned(numbers, rig.parents, rig.rest, rig.tips, motion=clip.poses)
    assert found.method == "none" or "no humanoid" in warned[0]


def test_a_person_with_wings_a_skirt_and_a_tail_is_no_animal():
    body = humanik()
    for kind in ("wings", "skirt", "cape", "tail"):
        body = with_appendage(body, kind)
    for variant in (body, body.numbered()):
        found, warned = assigned_to(variant)
        assert main_roles(found.roles) == main_roles(variant.expected())
        assert not any("no humanoid" in warning for warning in warned)


def test_a_person_who_only_crawls_is_not_refused():
    body = humanik().with_arms_lowered(90)
    for role, degrees in (("spine0", 90), ("left_upper_arm", -90), ("right_upper_arm", -90)):
        bones = body.below(body.roles[role])
        turn, start = Rotation.from_euler("x", degrees, degrees=True), body.positions[bones[0]]
        body.positions[bones] = start + turn.apply(body.positions[bones] - start)
    rest, motion = bone_aligned(body, np.random.default_rng(0))
    for variant in (body, body.numbered()):
        found, _ = assigned(variant.names, variant.parents, rest, motion=motion)
        assert found.roles["left_lower_leg"] in (
            variant.expected()[f"{side}_lower_leg"] for side in ("left", "right")
        )
