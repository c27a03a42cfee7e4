"""The joints of SMPL, SMPL-H and SMPL-X, with approximate proportions.

The body models may not be redistributed, so the body is rounded to centimetres, and the fingers,
the face and the tips are the project's own design. Every model rests Y-up and faces +Z.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Float64s, Indices, frozen
from ..skeleton.roles import PHALANGES, ROLES, SIDES

Offset = tuple[float, float, float]  # centimetres: left, up, forward

BODY_JOINTS = 22
SOLE_M = 0.02  # from the ball of the foot down to the floor


class _Joint(NamedTuple):
    """A "*" stands for the side. Offsets are the left side's."""

    name: str
    parent: str | None
    role: str | None
    offset: Offset
    smplx_offset: Offset | None = None


_BODY = (
    _Joint("pelvis", None, "hips", (0, -22, 3), (0, -35, 1)),
    _Joint("*_hip", "pelvis", "*_upper_leg", (7, -9, -1), (6, -10, -2)),
    _Joint("spine1", "pelvis", "spine0", (0, 11, -3)),
    _Joint("*_knee", "*_hip", "*_lower_leg", (4, -38, -1), (5, -37, -1)),
    _Joint("spine2", "spine1", "spine1", (0, 14, 0), (0, 13, -1)),
    _Joint("*_ankle", "*_knee", "*_foot", (-1, -40, -4), (-3, -41, -3)),
    _Joint("spine3", "spine2", "spine2", (0, 5, 3)),
    _Joint("*_foot", "*_ankle", "*_toe", (3, -5, 12), (4, -6, 12)),
    _Joint("neck", "spine3", "neck", (0, 21, -4), (0, 17, -3)),
    _Joint("*_collar", "spine3", "*_clavicle", (8, 12, -4), (5, 8, -1)),
    _Joint("head", "neck", "head", (0, 7, 5), (0, 16, 2)),
    _Joint("*_shoulder", "*_collar", "*_upper_arm", (9, 3, -1), (11, 6, -1)),
    _Joint("*_elbow", "*_shoulder", "*_lower_arm", (26, -1, -2), (26, -5, -3)),
    _Joint("*_wrist", "*_elbow", "*_hand", (25, 1, 0), (25, 1, -1)),
)
_PALMS = (_Joint("*_hand", "*_wrist", None, (8, -1, -1)),)
_FACE = (
    _Joint("jaw", "head", None, (0, -1, 1)),
    _Joint("*_eye_smplhf", "head", None, (3, 4, 6.5)),
)
# From the wrist to the knuckle, then each phalanx; the last one is the tip. In the models' order.
FINGER_OFFSETS: dict[str, tuple[Offset, ...]] = {
    "index": ((9.8, -0.6, 2.1), (3.3, 0, 0.2), (2.2, 0, 0.1), (2.2, 0, 0.1)),
    "middle": ((10.4, -0.4, -0.2), (3.2, 0, -0.3), (2.4, 0, -0.2), (2.3, 0, -0.2)),
    "pinky": ((8.4, -1.3, -4.4), (1.8, 0, -0.9), (1.6, 0, -0.8), (1.6, 0, -0.8)),
    "ring": ((9.6, -0.7, -2.6), (2.9, 0, -0.5), (2.3, 0, -0.4), (2.2, 0, -0.4)),
    "thumb": ((3.8, -1.7, 2.6), (2.0, -0.3, 2.4), (2.1, -0.3, 1.6), (2.2, -0.3, 1.6)),
}
_TIPS: dict[str, Offset] = {
    "head": (0, 16, 0),
    "*_foot": (0, 0, 6),
    "*_hand": (9, 0, 0),
    **{f"*_{digit}3": offsets[-1] for digit, offsets in FINGER_OFFSETS.items()},
}


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    names: tuple[str, ...]
    parents: Indices  # [joints]
    roles: dict[str, str]
    offsets: Float64s  # (joints, 3) metres from the parent; the first is the rest pelvis, J0
    tips: Float64s  # (joints, 3)


def _on_side(joint: _Joint, side: str, is_smplx: bool) -> _Joint:
    x, y, z = (is_smplx and joint.smplx_offset) or joint.offset
    name, parent, role = (text and text.replace("*", side) for text in joint[:3])
    return _Joint(str(name), parent, role, (-x if side == "right" else x, y, z))


def _paired(joints: tuple[_Joint, ...]) -> Iterator[tuple[_Joint, str]]:
    for joint in joints:
        yield from ((joint, side) for side in SIDES[: 1 + ("*" in joint.name)])


def _fingers() -> Iterator[tuple[_Joint, str]]:
    for side in SIDES:
        for digit, offsets in FINGER_OFFSETS.items():
            for step, part in enumerate(PHALANGES):
                parent = f"*_{digit}{step}" if step else "*_wrist"
                role = f"*_{digit}_{part}"
                yield _Joint(f"*_{digit}{step + 1}", parent, role, offsets[step]), side


def _model(name: str, *beyond_body: tuple[_Joint, str]) -> Model:
    listed = [*_paired(_BODY), *beyond_body]
    joints = [_on_side(joint, side, name == "smplx") for joint, side in listed]
    names = tuple(joint.name for joint in joints)
    parents = [names.index(joint.parent) if joint.parent else -1 for joint in joints]
    by_role = {joint.role: joint.name for joint in joints}
    return Model(
        name,
        names,
        frozen(np.array(parents, np.int32)),
        {role: by_role[role] for role in ROLES if role in by_role},
        frozen(np.array([joint.offset for joint in joints]) / 100),
        frozen(np.array([_tip(joint, side) for joint, side in listed]) / 100),
    )


def _tip(joint: _Joint, side: str) -> Offset:
    x, y, z = _TIPS.get(joint.name, (0, 0, 0))
    return (-x if side == "right" else x, y, z)


SMPL = _model("smpl", *_paired(_PALMS))
SMPLH = _model("smplh", *_fingers())
SMPLX = _model("smplx", *_paired(_FACE), *_fingers())
MODELS = {model.name: model for model in (SMPL, SMPLH, SMPLX)}
BY_JOINT_COUNT = {len(model.names): model for model in MODELS.values()}


def model_by_neck(chest_to_neck: float, neck_to_head: float) -> Model:
    """The 22 joints of SMPL-X differ most from SMPL's in the place of the head."""
    return SMPLX if neck_to_head > 0.7 * chest_to_neck else SMPL
