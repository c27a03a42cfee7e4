"""A robot's joints and solids as the arrays of an .npz."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.errors import RetargetError
from ...skeleton.hierarchy import Skeleton
from ...skeleton.mechanism import BALL, Joint, Mechanism

Reader = Callable[[str, str, tuple[int | None, ...]], NDArray[Any]]  # key, kinds, shape

# A field of Joint, which is stored as "joint_FIELD": the kinds of its dtype, and its shape.
_FIELDS: dict[str, tuple[str, tuple[int, ...]]] = {
    "name": ("U", ()),
    "kind": ("U", ()),
    "bone": ("iu", ()),
    "axis": ("f", (3,)),
    "anchor": ("f", (3,)),
    "range": ("f", (2,)),
    "speed": ("f", ()),
    "rest": ("f", ()),
    "follows": ("f", (3,)),
}
_FOLLOWS_NONE = (-1.0, 0.0, 0.0)


def arrays_of(mechanism: Mechanism) -> dict[str, Any]:
    joints, balls = mechanism.joints, mechanism.balls
    arrays: dict[str, Any] = {f"joint_{key}": [vars(j)[key] for j in joints] for key in _FIELDS}
    arrays["joint_follows"] = [joint.follows or _FOLLOWS_NONE for joint in joints]
    arrays["solid_owners"] = np.column_stack([balls["solid"], balls["bone"], balls["collides"]])
    arrays["solid_balls"] = np.column_stack([balls["place"], balls["radius"]])
    return arrays


def mechanism_of(read: Reader, skeleton: Skeleton) -> Mechanism:
    count, bones = len(read("joint_name", "U", (None,))), len(skeleton.names)
    columns = [read(f"joint_{k}", kinds, (count, *shape)) for k, (kinds, shape) in _FIELDS.items()]
    joints = [
        dict(zip(_FIELDS, row, strict=True))
        for row in zip(*(column.tolist() for column in columns), strict=True)
    ]
    for joint in joints:
        leader, *rule = joint["follows"]
        joint["follows"] = [int(leader), *rule] if 0 <= leader < count else None
    owners = read("solid_owners", "iu", (None, 3))
    sizes = read("solid_balls", "f", (len(owners), 4))
    balls = np.empty(len(owners), BALL)
    balls["solid"], balls["bone"], balls["collides"] = owners.T
    balls["place"], balls["radius"] = sizes[:, :3], sizes[:, 3]
    mechanism = Mechanism.from_plain(joints, balls.tobytes())
    moved, parents = [joint.bone for joint in mechanism.joints], skeleton.parents
    if not (
        moved == sorted(moved)
        and all(0 < joint.bone < bones and _is_sound(joint) for joint in mechanism.joints)
        and np.isin(balls["bone"], range(bones)).all()
        and np.isfinite(sizes).all()
        and (parents < np.arange(bones)).all()
        and (parents[1:] >= 0).all()
    ):
        raise RetargetError("The robot's joints or solids do not fit its bones.")
    return mechanism


def _is_sound(joint: Joint) -> bool:
    return bool(
        joint.kind in ("hinge", "ball", "slide")
        and np.isfinite([*joint.anchor, joint.rest, *(joint.follows or ())]).all()
        and np.isclose(np.linalg.norm(joint.axis), 1)
        and joint.range[0] <= joint.range[1]
        and joint.speed > 0
    )
