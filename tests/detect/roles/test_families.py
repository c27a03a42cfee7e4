"""Known rigs. The expected maps are model-labelled."""

from dataclasses import replace

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.detect.roles.families import families
from support.known_rigs import FAMILIES, mixamo
from support.role_checks import assigned, assigned_to


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_gives_every_role_without_a_warning(name):
    family, body = FAMILIES[name]
    found, warned = assigned_to(body.shuffled(np.random.default_rng(0)))
    assert (found.method, found.family, warned) == ("family", family, [])
    assert found.roles == body.expected()


@pytest.mark.parametrize(
    "rename",
    [
        str.upper,
        lambda name: name.replace(" ", "_").replace(".", ""),
        lambda name: f"Armature|hero:{name}",
        lambda name: f"{name}_0{len(name)}",
    ],
    ids=["case", "separators", "namespace", "serial numbers"],
)
@pytest.mark.parametrize("name", ["Biped", "Rigify", "Unreal 5"])
def test_renaming_by_exporters_keeps_the_family(name, rename):
    family, body = FAMILIES[name]
    body = replace(body, names=[rename(bone) for bone in body.names])
    found, _ = assigned_to(body)
    assert (found.family, found.roles) == (family, body.expected())


def test_full_width_digits_read_as_digits():
    _, body = FAMILIES["MikuMikuDance"]
    wide = {ord(digit): ord(digit) + 0xFEE0 for digit in "0123"}
    body = replace(body, names=[name.translate(wide) for name in body.names])
    assert assigned_to(body)[0].roles == body.expected()


def test_a_control_rig_loses_to_the_skeleton_beside_it():
    controls, body = mixamo("Character1_Ctrl_"), mixamo("Character1_")
    parents = controls.parents + [p + len(body.names) if p >= 0 else p for p in body.parents]
    found, _ = assigned(controls.names + body.names, parents, np.tile(body.rest(), (2, 1)))
    assert found.roles == body.expected()


def test_limbs_that_hang_outside_the_trunk_keep_their_roles():
    _, body = FAMILIES["Rigify"]
    loose = [body.roles[f"{s}_{p}"] for s in ("left", "right") for p in ("upper_arm", "upper_leg")]
    body = replace(body, parents=[0 if b in loose else p for b, p in enumerate(body.parents)])
    found, warned = assigned_to(body)
    assert (found.roles, warned) == (body.expected(), [])


@pytest.mark.parametrize(
    ("name", "family"),
    [("standard", "standard"), ("smpl", "SMPL"), ("smplh", "SMPL-H"), ("smplx", "SMPL-X")],
)
def test_built_in_rigs_are_known_by_their_names(name, family):
    rig = hr.load_rig(name)
    found, _ = assigned(rig.names, rig.parents, rig.rest)
    assert (found.family, found.roles) == (family, rig.roles)


@pytest.mark.parametrize("name", ["smpl", "smplx"])
def test_the_neutral_head_of_smpl_is_not_taken_for_a_pose(name):
    retargeter = hr.Retargeter(hr.load_rig(name), hr.load_rig("standard"))
    assert retargeter.modes["head"] == "character_delta"


def test_the_data_files_name_only_roles_and_no_bone_twice():
    for family in families():
        assert set(family.roles) <= set(hr.ROLES)
        spellings = [key for keys in family.roles.values() for key in keys]
        assert len(set(spellings)) == len(spellings), family.name
