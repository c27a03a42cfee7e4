"""The built-in rigs, the generated walk and the demo that uses them."""

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from support.comparison import leg_length
from support.geometry import forward_kinematics


@pytest.mark.parametrize(("name", "bones"), [("standard", 52), ("standard_body", 22)])
def test_the_standard_rigs_are_symmetric_t_poses_in_metres(name, bones):
    rig = hr.load_rig(name)
    assert (len(rig.names), rig.up, rig.forward, rig.meters_per_unit) == (bones, "+y", "+z", 1)
    assert dict(rig.roles) == {name: name for name in rig.names}
    joints = forward_kinematics(rig.parents, rig.rest)[0]
    partners = [rig.index(bone.replace("left_", "right_")) for bone in rig.names if "left_" in bone]
    lefts = [rig.index(bone) for bone in rig.names if "left_" in bone]
    np.testing.assert_allclose(joints[partners] * (-1, 1, 1), joints[lefts])
    assert joints[rig.index("left_hand"), 1] == pytest.approx(
        joints[rig.index("left_upper_arm"), 1]
    )
    assert 1.5 < joints[rig.index("head"), 1] < 1.7


def test_the_walk_turns_a_corner_and_always_has_a_toe_planted():
    walk = hr.load("standard")
    joints, rotations = forward_kinematics(walk.rig.parents, walk.poses)
    facing = rotations[[0, -1], walk.rig.index("hips")] @ (0, 0, 1)
    np.testing.assert_allclose(facing, [(0, 0, 1), (1, 0, 0)], atol=0.1)
    toes = joints[:, [walk.rig.index("left_toe"), walk.rig.index("right_toe")]]
    assert (np.linalg.norm(np.diff(toes, axis=0), axis=-1).min(axis=1) < 1e-5).all()
    assert toes[..., 1].min() == pytest.approx(0.02, abs=1e-5)


def test_the_demo_says_where_its_result_is(tmp_path, capsys):
    assert main(["demo", "-o", str(tmp_path / "new")]) == 0
    assert str(tmp_path / "new" / "result.bvh") in capsys.readouterr().out
    source, result = (hr.load(tmp_path / "new" / name) for name in ("source.bvh", "result.bvh"))
    assert len(result) == len(source) > 100
    assert leg_length(result.rig) < 0.8 * leg_length(source.rig)
