"""Drives a robot's joints from a clip of its stand-in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import backend, quaternions
from ...base.arrays import Float32s
from ...model.clip import Clip
from ...model.rig import Rig
from ...model.robots.obeying import obeying
from ...skeleton.cache import remembered
from .hinges import Hinges
from .obstacles import collision_tables, floor_tables

_MOST_KEPT_BYTES = 32 << 20
# Fresh pages would cost a clip a tenth of its time. Popping is atomic between threads.
_idle: dict[str, NDArray[np.uint8]] = {}


@remembered
def _tables(robot: Rig) -> dict[str, Any]:
    hinges = Hinges(robot)
    tables = {"hinges": hinges.table, "aims": hinges.aims()}
    tables |= floor_tables(hinges) | collision_tables(robot, hinges)
    bones, rest = hinges.anatomy.bones, hinges.rest.astype(np.float32)
    rest[0, :3] -= hinges.origin
    pelvis = hinges.node[bones["hips"]]
    turn = hinges.anatomy.world[0, 3:], quaternions.inverse(hinges.rest[0, 3:])
    return {
        **{name: table[:, None].view(np.int32) for name, table in tables.items()},
        "rest": rest,
        "pelvis": pelvis,
        "left_foot": hinges.node[bones["left_foot"]],
        "right_foot": hinges.node[bones["right_foot"]],
        "root_follows": hinges.stand_in.rig.index("spine2" if pelvis else "hips"),
        "root_turn": quaternions.multiply(*turn).tolist(),
        "leg": hinges.leg,
    }


def drive(robot: Rig, human: Clip, *, has_floor: bool, plants: bool, collides: bool) -> Float32s:
    """The robot's poses. They obey its joints, whatever else is switched off."""
    contacts = human.contacts if plants else None
    poses = np.empty((len(human), len(robot.names), 7), np.float32)
    tables = _tables(robot)
    scratch = _core.drive_robot(
        **(tables if collides else tables | {"pairs": tables["pairs"][:0]}),
        stand_in=human.world(),
        contacts=np.zeros((len(human), 4), np.bool_) if contacts is None else contacts,
        fps=human.fps,
        has_floor=has_floor,
        poses=poses,
        backend=backend.active,
        scratch=_idle.pop("scratch", None),
    )
    if scratch.nbytes <= _MOST_KEPT_BYTES:
        _idle["scratch"] = scratch
    if _has_other_rules(robot):
        poses[...] = obeying(robot, poses, human.fps)
    return poses


@remembered
def _has_other_rules(robot: Rig) -> bool:
    """The solver knows only hinges with ranges: no cone of a ball, and no hinge that follows."""
    driven = Hinges(robot).moving
    return any(
        joint.kind == "ball" or (joint.follows and joint.follows[0] in driven)
        for joint in robot.joints
    )
