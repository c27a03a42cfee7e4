"""MJCF and URDF as rigs, and what is refused."""

import json
import shutil
import sys
import warnings

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.base.errors import hearing
from humanoid_retarget.cli import main
from support.robot_files import (
    EXAMPLE,
    REAL,
    as_urdf,
    bare_model,
    edited,
    example,
    mujoco,
    real_rig,
)

END = "</worldbody>"


@pytest.mark.parametrize("name", REAL)
def test_a_real_description_has_mujocos_joints_and_a_humans_limbs(name):
    rig, model = real_rig(name), bare_model(name)
    theirs = [model.joint(number) for number in range(1, model.njnt)]
    assert [joint.name for joint in rig.joints] == [joint.name for joint in theirs]
    ranges = [joint.range if joint.limited else (-np.inf, np.inf) for joint in theirs]
    np.testing.assert_allclose([joint.range for joint in rig.joints], ranges)
    places = rig.world(rig.reference)[:, :3]
    for side, sign in (("left", 1), ("right", -1)):
        knee, foot, shoulder, elbow = (
            places[rig.index(f"{side}_{part}")]
            for part in ("lower_leg", "foot", "upper_arm", "lower_arm")
        )
        assert shoulder[2] > knee[2] > foot[2]
        assert sign * elbow[1] > sign * shoulder[1] > 0


def test_the_example_is_mapped_by_its_structure(tmp_path):
    bodies = [(f'<body name="{n}"', f'<body name="p{at}"') for at, n in enumerate(example().names)]
    rig = hr.load_rig(edited(tmp_path, *bodies))
    found = {role: example().names[rig.index(role)] for role in rig.roles}
    assert found == example().roles
    wanted = {"left_lower_leg": "left_shin", "right_lower_arm": "right_elbow", "head": "head"}
    assert wanted.items() <= found.items()


def test_a_urdf_gains_a_free_root_and_keeps_its_speeds(tmp_path):
    rig = hr.load_rig(as_urdf(tmp_path, speed=7))
    assert set(rig.names) == set(example().names)
    assert {joint.speed for joint in rig.joints} == {7}
    assert len(rig.joints) == 27


@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [("R.XML", "utf-8", "\n"), ("r.xml", "utf-16", "\r\n"), ("é ü.xml", "cp1252", "\r\n")],
)
def test_a_description_as_windows_saves_it(tmp_path, name, encoding, newline):
    text = edited(tmp_path, ('"torso"', '"tórax"')).read_text("utf-8")
    (tmp_path / name).write_text(text, encoding, newline=newline)
    rig = hr.load_rig(tmp_path / name)
    assert (rig.joints, rig.roles["spine0"]) == (example().joints, "tórax")


def test_absent_meshes_are_a_warning(tmp_path):
    mesh = ("</asset>", '<mesh name="m" file="package://r/gone.stl"/></asset>')
    path = edited(tmp_path, mesh, ("<freejoint/>", '<freejoint/><geom type="mesh" mesh="m"/>'))
    with pytest.warns(hr.RetargetWarning, match="1 of its meshes are absent.*gone.stl"):
        assert hr.load_rig(path).joints == example().joints


def test_a_mesh_is_found_under_a_package_path(tmp_path):
    (tmp_path / "meshes").mkdir()
    corners = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    (tmp_path / "meshes/hat.obj").write_text(corners)
    hat = (
        '<link name="hat"><collision><geometry><mesh filename="file://$(find r)/meshes/hat.obj"/>'
        '</geometry></collision></link><joint name="j" type="fixed"><parent link="head"/>'
        '<child link="hat"/></joint>'
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rig = hr.load_rig(as_urdf(tmp_path, extra=hat))
    assert rig.tips[rig.index("hat")] == pytest.approx([0.1] * 3, abs=1e-6)


def chain(start, step, links=3):
    """A limb of hinges."""
    if not links:
        return ""
    joint = f'<joint axis="{int(links % 3 == 0)} {int(links % 3 > 0)} 0" range="-90 90"/>'
    rest = chain(step, step, links - 1)
    return f'<body pos="{start}">{joint}<geom size=".02" pos="{step}"/>{rest}</body>'


def wheel(side):
    return f'<body pos="0 {side} -.8"><joint axis="0 1 0"/><geom size=".1"/></body>'


ARMS = chain("0 .2 .3", "0 .2 0") + chain("0 -.2 .3", "0 -.2 0")
FOUR_LEGS = "".join(chain(f"{x} {y} 0", "0 0 -.15") for x in (-0.3, 0.3) for y in (-0.1, 0.1))


@pytest.mark.parametrize(
    ("limbs", "words"),
    [
        (FOUR_LEGS, "a quadruped"),
        (chain("0 0 .1", "0 0 .2", 6), "an arm"),
        (wheel(0.3) + wheel(-0.3), "a wheeled base"),
        (wheel(0.3) + wheel(-0.3) + ARMS, "a wheeled base"),
        (ARMS, "two legs or two arms, but not both"),
    ],
    ids=["quadruped", "arm", "wheels", "wheels and arms", "half"],
)
def test_another_kind_of_robot_is_named(tmp_path, limbs, words):
    mujoco()
    trunk = f'<body><geom size=".1"/>{limbs}</body>'
    (tmp_path / "other.xml").write_text(f"<mujoco><worldbody>{trunk}</worldbody></mujoco>")
    with pytest.raises(hr.MappingError, match=f"other.xml is no humanoid.*{words}"):
        hr.retarget(hr.load("standard"), tmp_path / "other.xml")


LOOP = '<equality><connect body1="left_shin" body2="left_foot" anchor="0 0 0"/></equality>'


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (END, END + LOOP, "closed linkage, which joins 'left_shin' to 'left_foot'"),
        (END, END + '<include file="gone.xml"/>', "includes 'gone.xml', which does not exist"),
        (END, END + '<include file="inner.xml"/>', "deeper.xml"),
        (END, END + '<xacro:include filename="leg.xacro"/>', "xacro that has not been expanded"),
        ('pos="0 0 0.68"', 'pos="0 0 ${height}"', "xacro that has not been expanded"),
        ('range="-70 70"', 'range="-70 wide"', "MuJoCo cannot read it.*line 76"),
        ("</mujoco>", "", "MuJoCo cannot read it"),
        ("mujoco", "settings", "neither MJCF nor URDF"),
    ],
)
def test_a_faulty_description_says_what_is_wrong(tmp_path, old, new, words):
    (tmp_path / "inner.xml").write_text('<mujoco><include file="deeper.xml"/></mujoco>')
    line = EXAMPLE.read_text("utf-8").split(old)[0].count("\n") + 1
    with pytest.raises(hr.FormatError, match=f"robot.xml: .*{words.replace('76', str(line))}"):
        hr.load_rig(edited(tmp_path, (old, new)))


def test_a_scene_that_includes_the_robot(tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    floor = '<worldbody><geom type="plane" size="1 1 1"/></worldbody>'
    (tmp_path / "scene.xml").write_text(f'<mujoco><include file="robot.xml"/>{floor}</mujoco>')
    assert example().joints == hr.load_rig(tmp_path / "scene.xml").joints


@pytest.mark.parametrize("option", [{"up": "+y"}, {"forward": "-y"}, {"mirrored": True}])
def test_other_axes_are_not_forced_on_a_robot(option):
    robot = example()
    with pytest.warns(hr.RetargetWarning, match="has no effect on a robot"):
        assert hr.load_rig(EXAMPLE, **option) == robot


def test_without_mujoco_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[robots\]"'):
        hr.load_rig(EXAMPLE)


def test_inspect_explains_roles_and_joints(tmp_path, capsys):
    assert main(["inspect", str(as_urdf(tmp_path))]) == 0
    words = " ".join(capsys.readouterr().out.split())
    assert "the legs hang from 'pelvis', and the arms from 'torso'" in words
    assert "10 left_knee hinge of left_shin, -3° to 150°, up to 172°/s" in words


def test_the_json_of_inspect_serves_to_correct_the_roles(tmp_path, capsys):
    robot = example()
    assert main(["inspect", str(EXAMPLE), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["joints"][3]["name"], facts["joints"][3]["column"]) == ("left_knee", 10)
    facts["roles"] |= {"head": None, "neck": None}
    (tmp_path / "map.json").write_text(json.dumps(facts))
    walk, neck = hr.load("standard"), 7 + [joint.name for joint in robot.joints].index("neck_yaw")
    headless = hr.load_rig(EXAMPLE, roles=tmp_path / "map.json")
    assert np.ptp(hr.as_qpos(hr.retarget(walk, robot))[:, neck]) > 0.2
    assert np.ptp(hr.as_qpos(hr.retarget(walk, headless))[:, neck]) == 0


def test_roles_that_make_no_limb_are_refused():
    with hearing(), pytest.raises(hr.MappingError, match="make no leg"):
        example().with_roles({"left_lower_leg": "right_ankle"})


def test_roles_map_a_robot_whose_structure_misleads(tmp_path):
    """A long tool on one arm makes the two arms no pair."""
    hand = '<body name="left_hand" pos="0 0 -0.18">'
    path = edited(tmp_path, (hand, hand + '<body name="tool" pos="0 0 -0.6"/>'))
    with pytest.raises(hr.MappingError, match="roles="):
        hr.load_rig(path)
    rig = hr.load_rig(path, roles=example().roles)
    assert rig.roles == example().roles
    assert np.ptp(hr.as_qpos(hr.retarget(hr.load("standard"), rig))[:, 10]) > 0.5
