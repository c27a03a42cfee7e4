"""The maps that users give, as dictionaries and as JSON files."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.skeleton.roles import opposite
from support.known_rigs import FAMILIES, humanik, mixamo


@pytest.fixture
def rig():
    return humanik().rig()


def test_the_constructors_map_is_the_whole_map_and_needs_only_what_the_solver_does():
    roles = {"hips": "Hips", "neck": "Neck"}
    roles |= {"left_upper_leg": "LeftUpLeg", "right_upper_leg": "RightUpLeg"}
    rig = humanik().rig(roles=roles)
    assert rig.roles == roles
    assert np.isfinite(hr.retarget(hr.load("standard"), rig).poses).all()
    assert humanik().rig(roles={}).roles == {}


def test_with_roles_amends_and_none_unmaps(rig):
    changed = rig.with_roles({"spine2": None, "neck": "Spine2"})
    assert changed.roles == {r: n for r, n in rig.roles.items() if r != "spine2"} | {
        "neck": "Spine2"
    }
    assert rig.roles["neck"] == "Neck"
    assert rig.with_roles({}) == rig


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"left_hnad": "LeftHand"}, "unknown role 'left_hnad'. Did you mean 'left_hand'?"),
        ({"left_hand": "LHand"}, "'LHand', which is not in the rig. Did you mean 'LeftHand'?"),
        ({"left_hand": "RightHand"}, "both left_hand and right_hand"),
        ({"LeftUpLeg": "left_upper_leg"}, "The role comes first"),
        ({"hips": 0}, "as a string"),
        ({"Hips": "Hips", "hips": "Spine"}, "both 'Hips' and 'Spine'"),
        (["hips"], "must map roles to bone names"),
    ],
)
def test_a_bad_entry_is_named_with_its_remedy(rig, roles, message):
    with pytest.raises(hr.MappingError, match=re.escape(message)):
        rig.with_roles(roles)


def test_case_and_spaces_are_forgiven_unless_two_bones_fit():
    body = FAMILIES["Biped"][1]
    assert body.rig(roles={" Left Hand": "bob_l_hand "}).roles == {"left_hand": "Bob L Hand"}
    twins = replace(body, names=["BOB PELVIS", *body.names[1:]])
    with pytest.raises(hr.MappingError, match="Did you mean"):
        twins.rig(roles={"hips": "bob pelvis"})


def test_a_saved_map_comes_back_exactly_through_every_door(tmp_path):
    hr.load("standard")[:2].save(tmp_path / "walk.bvh")
    rig = hr.load_rig(tmp_path / "walk.bvh")
    corrected = rig.with_roles({"left_toe": None, "spine2": None, "neck": "spine2"})
    corrected.save_roles(path := tmp_path / "roles.json")
    assert hr.load(tmp_path / "walk.bvh", roles=path).rig.roles == corrected.roles
    assert rig.with_roles(str(path)) == corrected
    assert hr.Rig(rig.names, rig.parents, rig.rest, roles=path).roles == corrected.roles


def test_a_dumped_dictionary_takes_its_bones_from_the_detected_roles(rig, tmp_path):
    corrected = rig.with_roles({"spine2": None, "neck": "Spine2"})
    (tmp_path / "roles.json").write_text(json.dumps(dict(corrected.roles)))
    assert rig.with_roles(tmp_path / "roles.json") == corrected


TEXT = '{\n  "head": "Schädel // 1",\n  "neck": null\n}\n'


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("null", "null, // unmapped").replace("\n", "\r").encode(),
        TEXT.replace("  ", "\u00a0").replace("{", "/* mine */ {").encode(),
        TEXT.replace("ä", "a\u0308").replace("head", "HEAD").replace("null", '""').encode(),
        f'{{"family": "Mixamo", "roles": {TEXT}}}'.encode(),
    ],
)
def test_a_file_reads_as_editors_save_it(data, tmp_path):
    body = humanik(head="Schädel+//+1=crown")
    (tmp_path / "roles.json").write_bytes(data)
    rig = body.rig().with_roles(tmp_path / "roles.json")
    assert (rig.roles["head"], rig.roles.get("neck")) == ("Schädel // 1", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"hips": "Hips"\n"neck": null}', "line 3"),
        ("{'hips': 'Hips'}", "double quotes"),
        ('{"neck": "Neck", "neck": "Head"}', "both 'Neck' and 'Head'"),
        ('["Hips"]', "must map roles"),
        ("[" * 100_000, "not valid JSON"),
        ("", "empty"),
        (None, "no such file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_named_with_the_cause(rig, text, message, tmp_path):
    if text is not None:
        (tmp_path / "roles.json").write_text(text)
    with pytest.raises(hr.RetargetError, match=rf"roles\.json.*{message}"):
        rig.with_roles(tmp_path / "roles.json")


def test_mapping_what_was_no_humanoid_detects_its_axes_and_unit():
    body = mixamo()
    body = replace(body, positions=100 * body.positions[:, [0, 2, 1]] * (1, -1, 1))
    mapped = body.rig(roles={}).with_roles(body.expected())
    assert (mapped.up, mapped.forward, mapped.meters_per_unit) == ("+z", "-y", 0.01)
    assert mapped == body.rig()


def test_exchanging_the_sides_turns_forward_but_keeps_what_the_user_gave():
    body = humanik(leg="")
    exchanged = {opposite(role): name for role, name in body.expected().items()}
    rig = body.rig(meters_per_unit=0.5)
    turned = rig.with_roles(exchanged)
    assert (rig.forward, turned.forward, turned.meters_per_unit) == ("+z", "-z", 0.5)
    assert body.rig(forward="+x").with_roles(exchanged).forward == "+x"


@pytest.mark.parametrize("opening", ["/* ", '\\"'])
def test_a_million_openings_without_an_end_are_refused(tmp_path, opening):
    """If each were searched to the end of the file, this would take hours."""
    (path := tmp_path / "roles.json").write_text("{" + opening * 1_000_000)
    with pytest.raises(hr.MappingError, match="not valid JSON"):
        hr.load_rig("standard", roles=path)
