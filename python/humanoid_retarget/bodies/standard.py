"""The project's own rig: Y-up, facing +Z, in metres, in a T-pose, with bones named as roles."""

from dataclasses import dataclass

from ..base.geometry import unturned
from ..model.rig import Rig
from ..skeleton.description import Known
from ..skeleton.hierarchy import Skeleton
from ..skeleton.roles import PHALANGES, ROLES, SIDES, opposite

_Offset = tuple[float, float, float]  # left, up, forward
_Bone = tuple[str, str | None, _Offset]  # name, parent, offset

ANKLE_HEIGHT = 0.08
_TOE = (0.0, -0.06, 0.13)
_PELVIS_DROP = 0.06
# Each digit's knuckle from the left wrist, its direction, and its three phalanges' lengths.
_DIGITS: dict[str, tuple[_Offset, _Offset, _Offset]] = {
    "thumb": ((0.025, -0.01, 0.025), (0.8, 0.0, 0.6), (0.04, 0.032, 0.026)),
    "index": ((0.09, 0.0, 0.03), (1.0, 0.0, 0.0), (0.04, 0.025, 0.022)),
    "middle": ((0.093, 0.0, 0.01), (1.0, 0.0, 0.0), (0.045, 0.028, 0.023)),
    "ring": ((0.089, 0.0, -0.01), (1.0, 0.0, 0.0), (0.041, 0.026, 0.022)),
    "pinky": ((0.08, 0.0, -0.03), (1.0, 0.0, 0.0), (0.032, 0.02, 0.019)),
}


@dataclass(frozen=True)
class Proportions:
    """In metres. The defaults are an adult of about 1.75 m."""

    thigh: float = 0.43
    shin: float = 0.42
    hip_width: float = 0.18
    torso: float = 0.5  # from the hips to the neck
    shoulder_width: float = 0.36
    upper_arm: float = 0.29
    forearm: float = 0.26
    fingers: bool = True


def _trunk(size: Proportions) -> list[_Bone]:
    hips_height = ANKLE_HEIGHT + size.shin + size.thigh + _PELVIS_DROP
    return [
        ("hips", None, (0, hips_height, 0)),
        ("spine0", "hips", (0, 0.2 * size.torso, 0)),
        ("spine1", "spine0", (0, 0.24 * size.torso, 0)),
        ("spine2", "spine1", (0, 0.24 * size.torso, 0)),
        ("neck", "spine2", (0, 0.32 * size.torso, 0)),
        ("head", "neck", (0, 0.1, 0.015)),
    ]


def _left_limbs(size: Proportions) -> list[_Bone]:
    return [
        ("left_clavicle", "spine2", (0.03, 0.26 * size.torso, 0)),
        ("left_upper_arm", "left_clavicle", (size.shoulder_width / 2 - 0.03, 0, 0)),
        ("left_lower_arm", "left_upper_arm", (size.upper_arm, 0, 0)),
        ("left_hand", "left_lower_arm", (size.forearm, 0, 0)),
        ("left_upper_leg", "hips", (size.hip_width / 2, -_PELVIS_DROP, 0)),
        ("left_lower_leg", "left_upper_leg", (0, -size.thigh, 0)),
        ("left_foot", "left_lower_leg", (0, -size.shin, 0)),
        ("left_toe", "left_foot", _TOE),
    ]


def _left_fingers() -> tuple[list[_Bone], dict[str, _Offset]]:
    bones: list[_Bone] = []
    tips = {}
    for digit, (offset, (x, y, z), lengths) in _DIGITS.items():
        parent = "left_hand"
        for joint, length in zip(PHALANGES, lengths, strict=True):
            bones.append((f"left_{digit}_{joint}", parent, offset))
            parent, offset = bones[-1][0], (x * length, y * length, z * length)
        tips[parent] = offset
    return bones, tips


def standard_skeleton(size: Proportions) -> Skeleton:
    fingers, left_tips = _left_fingers() if size.fingers else ([], {"left_hand": (0.17, 0.0, 0.0)})
    left_tips["left_toe"] = (0.0, 0.0, 0.06)
    bones = _trunk(size)
    tips = {"head": (0.0, 0.16, 0.0)}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        sided = str if side == "left" else opposite
        for name, parent, (x, y, z) in _left_limbs(size) + fingers:
            bones.append((sided(name), sided(str(parent)), (sign * x, y, z)))
        tips |= {sided(name): (sign * x, y, z) for name, (x, y, z) in left_tips.items()}
    bones.sort(key=lambda bone: ROLES.index(bone[0]))
    names = [name for name, _, _ in bones]
    parents = [names.index(parent) if parent else -1 for _, parent, _ in bones]
    return Skeleton(names, parents, unturned([offset for _, _, offset in bones]), tips)


def standard_facts(skeleton: Skeleton) -> Known:
    return Known({name: name for name in skeleton.names}, "+y", "+z", 1.0)


def standard_rig(size: Proportions) -> Rig:
    skeleton = standard_skeleton(size)
    return Rig(
        skeleton.names,
        skeleton.parents,
        skeleton.rest,
        tips=skeleton.tips,
        **vars(standard_facts(skeleton)),
    )
