"""Moves a pose as a whole: upright, and onto the floor above the origin."""

from dataclasses import replace

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, Floats, frozen
from ...base.axes import AXES, turn_between
from ...base.errors import MappingError
from ...skeleton.body import measure_body
from ...skeleton.description import Description
from .figure import Figure
from .neutrality import Posture

_NEAR_ORIGIN = 0.25  # leg lengths
_NO_SHIFT = 1e-6


def turned(figure: Figure, pose: Float64s, posture: Posture, up: str, forward: str) -> Float64s:
    """`pose`, by quarter turns about the origin, in a world with other axes."""
    return _moved(figure, pose, turn=turn_between((posture.up, posture.forward), (up, forward)))


def faced(figure: Figure, pose: Float64s, posture: Posture, forward: str) -> Float64s:
    """`pose`, turned about the vertical to face exactly forward."""
    up, ahead = AXES[posture.up], AXES[forward]
    angle = np.arctan2(np.cross(posture.facing, ahead) @ up, ahead @ posture.facing)
    return _moved(figure, pose, turn=quaternions.from_rotation_vector(up * angle))


def placed(figure: Figure, description: Description, *, is_rest: bool) -> Float64s:
    """The reference, on the floor above the origin. One that is there already stays as it is."""
    pose, up = description.reference, AXES[description.up]
    if is_rest:
        shift = _standing_shift(figure, description)
        assert figure.rest
        height, near = shift @ up, _NEAR_ORIGIN * figure.rest.leg_length
        if np.linalg.norm(shift - height * up) < near:
            stays = abs(height) < _NO_SHIFT * near
            return frozen(pose if stays else _moved(figure, pose, shift=height * up))
    # The root's offset is then just where one take began, so the result must not depend on it.
    hips = figure.skeleton.world(pose)[figure.bones[0], :3]
    pose = _moved(figure, pose, shift=-hips, whole=is_rest)
    shift = _standing_shift(figure, replace(description, reference=pose))
    return frozen(_moved(figure, pose, shift=shift, whole=is_rest))


def _standing_shift(figure: Figure, description: Description) -> Float64s:
    try:
        return np.asarray(measure_body(figure.skeleton, description).standing_shift)
    except MappingError:  # reported when the rig is retargeted
        return np.zeros(3)


def _moved(
    figure: Figure,
    pose: Float64s,
    *,
    turn: Float64s | None = None,
    shift: Floats | None = None,
    whole: bool = True,
) -> Float64s:
    moved, world = pose.copy(), figure.skeleton.world(pose)
    for bone in _handles(figure, whole):
        position, rotation = world[bone, :3], world[bone, 3:]
        if turn is not None:
            position = quaternions.rotate(turn, position)
            rotation = quaternions.multiply(turn, rotation)
        if shift is not None:
            position = position + shift
        if (parent := figure.skeleton.parents[bone]) >= 0:
            back = quaternions.inverse(world[parent, 3:])
            position = quaternions.rotate(back, position - world[parent, :3])
            rotation = rotation if turn is None else quaternions.multiply(back, rotation)
        moved[bone, :3] = position
        if turn is not None:
            moved[bone, 3:] = rotation
    return moved + 0.0


def _handles(figure: Figure, whole: bool) -> list[int]:
    """The lowest bones that carry all the roles and, if `whole`, the IK bones beside them too."""
    skeleton = figure.skeleton
    mapped = set(figure.bones[figure.bones >= 0].tolist())
    hips = int(figure.bones[0])
    if not whole and all(hips in skeleton.ancestors(bone) for bone in mapped - {hips}):
        return [hips]
    handles = []
    for bone in np.flatnonzero(skeleton.parents < 0).tolist():
        while bone not in mapped and len(skeleton.children[bone]) == 1:
            bone = skeleton.children[bone][0]
        if bone in mapped or any(bone in skeleton.ancestors(other) for other in mapped):
            handles.append(bone)
    return handles
