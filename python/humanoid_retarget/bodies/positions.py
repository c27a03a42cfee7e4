"""from_positions: a clip from joint positions alone. The method is in csrc/positions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..base import backend
from ..base.arrays import POSE_WIDTH, Float32s, Float64s, as_array, frozen, packed, positive_number
from ..base.axes import AXES, axis_name, character_frame, usual_forward
from ..base.errors import PoseError, RetargetError
from ..detect.stance.units import find_unit
from ..model.clip import Clip
from ..model.rig import Rig, assemble
from ..skeleton.description import Description, Provenance
from ..skeleton.roles import LEGS, ROLE_NUMBER, ROLES, TRUNK
from .smpl import Model, model_by_neck
from .sticks import (
    SMPL_JOINT_COUNTS,
    Sticks,
    has_proportions_of,
    rest_directions,
    role_sticks,
    smpl_sticks,
)

_LABEL = "the rig made from positions"
_LARGEST = 1e14  # as in csrc/positions/lengths_kernel.c, whose squares must fit a float


def from_positions(
    positions: ArrayLike,
    *,
    layout: str | Sequence[str | None],
    fps: float,
    up: str = "+y",
    meters_per_unit: float | None = None,
) -> Clip:
    """A clip whose bones point where the joints do, with the clip's median bone lengths.

    Limbs take their roll from the bend of elbows and knees. Positions do not show the twist of a
    forearm or the turn of a head, so such rotations are guesses.

    Args:
        positions: (frames, joints, 3) world positions, an array or a CPU tensor.
        layout: ``"smpl"`` for SMPL's 22 or 24 joints, or each joint's role. None skips a joint.
        fps: Frames per second.
        up: The vertical axis of the positions.
        meters_per_unit: Their unit; by default it is inferred from the body's size.
    """
    points = as_array(positions, "positions")
    return fit_clip(points, _sticks_for(points, layout), fps, up, meters_per_unit)


def fit_clip(
    positions: NDArray[Any],
    sticks: Sticks,
    fps: float,
    up: str,
    meters_per_unit: float | None,
    *,
    keep_positions: bool = False,
) -> Clip:
    """With `keep_positions`, the translations vary so that every joint stays exactly in place."""
    fps, up = positive_number(fps, "fps"), axis_name(up, "up")
    if not len(positions):
        raise PoseError("positions has no frames, so there is no body to measure. Pass some.")
    points = packed(positions)
    lengths = np.empty(len(ROLES))
    try:
        _core.median_lengths(
            joints=sticks.table, positions=points, lengths=lengths, backend=backend.active
        )
    except _core.Fault:
        raise _bad_frame_error(points, sticks) from None
    model = _model_of(sticks, lengths)
    stance = np.empty((len(sticks.names), POSE_WIDTH))
    poses = np.empty((len(points), *stance.shape), np.float32)
    _core.fit_poses(
        joints=sticks.table,
        positions=points,
        lengths=lengths,
        directions=rest_directions(model),
        is_known=model is not None,
        up=AXES[up].tolist(),
        fps=fps,
        keep_positions=keep_positions,
        stance=stance,
        poses=poses,
        backend=backend.active,
    )
    if meters_per_unit is None:
        unit = find_unit(_body_size(lengths.tolist()), None)
    else:
        unit = positive_number(meters_per_unit, "meters_per_unit"), "user"
    return Clip(_rig(sticks, model, stance, up, *unit), poses, fps)


def shape_remedy(shape: tuple[int, ...]) -> str:
    """How to get (frames, joints, 3) from the layouts that generators use."""
    if len(shape) == 4 and shape[2] == 3 and shape[1] in SMPL_JOINT_COUNTS:
        return "For MDM's (samples, joints, 3, frames), use array[i].transpose(2, 0, 1)."
    if len(shape) == 4:
        return "For a batch, pass one sample at a time: array[i]."
    if len(shape) == 3 and shape[1] == 3:
        return "For MDM's (joints, 3, frames), use array.transpose(2, 0, 1)."
    if len(shape) == 2 and shape[1] == 3:
        return "For a single pose, use array[None]."
    if len(shape) == 2 and shape[1] % 3 == 0:
        return "For flat positions, use array.reshape(len(array), -1, 3)."
    return "HumanML3D's 263-wide vectors are read from an .npy file by load()."


def _sticks_for(positions: NDArray[Any], layout: str | Sequence[str | None]) -> Sticks:
    if positions.dtype.kind not in "fiu" or positions.ndim != 3 or positions.shape[2] != 3:
        raise PoseError(
            f"positions has shape {positions.shape} and dtype {positions.dtype}, but must be "
            f"(frames, joints, 3) real numbers. {shape_remedy(positions.shape)}"
        )
    joints = positions.shape[1]
    if isinstance(layout, str) and layout.lower() == "smpl":
        if joints not in SMPL_JOINT_COUNTS:
            raise PoseError(
                f"positions has {joints} joints, but the layout 'smpl' has 22 or 24. For SMPL-H "
                "and SMPL-X pass positions[:, :22]; for other joints, a list of their roles."
            )
        return smpl_sticks(joints)
    if isinstance(layout, str) or not isinstance(layout, Sequence | np.ndarray):
        raise RetargetError(
            f"Unknown layout {layout!r}. Use 'smpl', or a list with each joint's role or None."
        )
    if len(layout) != joints:
        raise PoseError(
            f"positions has {joints} joints, but the layout names {len(layout)}. "
            "Give each joint a role, or None to skip it."
        )
    return role_sticks(layout)


def _bad_frame_error(points: Float32s, sticks: Sticks) -> PoseError:
    bad = ~(np.abs(points[:, sticks.columns]) < _LARGEST).all(axis=2)
    if bad.any():
        frame, bone = np.argwhere(bad)[0]
        return PoseError(
            f"Frame {frame}, joint {sticks.columns[bone]} ({sticks.names[bone]!r}): the position "
            f"{points[frame, sticks.columns[bone]].tolist()} is NaN, infinite or far too large. "
            "Drop that frame, or interpolate the gap."
        )
    left, right = (points[:, sticks.table[ROLE_NUMBER[leg[0]], 1]] for leg in LEGS.values())
    return PoseError(
        f"Frame {np.square(left - right).sum(axis=1).argmin()}: both upper legs are at one point, "
        "so the body has no direction. If that frame is padding, cut it off: positions[:length]."
    )


def _model_of(sticks: Sticks, lengths: Float64s) -> Model | None:
    """The body model of the layout "smpl", or the one whose proportions a list of roles has."""
    model = model_by_neck(lengths[ROLE_NUMBER["neck"]], lengths[ROLE_NUMBER["head"]])
    return model if sticks.is_smpl or has_proportions_of(model, lengths) else None


def _body_size(lengths: list[float]) -> float:
    """Along the bones from the ankles to the head, as find_unit wants it."""
    hip, thigh, shin = (lengths[ROLE_NUMBER[role]] for role in LEGS["left"][:3])
    leg = thigh + (shin or thigh) or 8 * hip
    return leg + max(sum(lengths[: len(TRUNK)]), 0.75 * leg) or 1.0


def _rig(
    sticks: Sticks, model: Model | None, stance: Float64s, up: str, unit: float, unit_source: str
) -> Rig:
    bones = sticks.hierarchy.index
    hips, height = bones[sticks.roles["hips"]], stance.item(bones[sticks.roles["hips"]], 1)
    stance[hips] = np.concatenate([height * AXES[up], character_frame(up, usual_forward(up))])
    stance += 0.0  # no -0.0, so that equal rigs have equal bytes
    rest = sticks.hierarchy.rest.copy()
    rest[:, :3] = stance[:, :3]
    if model and sticks.is_smpl:
        rest[hips, :3] = model.offsets[0] / unit
    else:
        rest[hips] = stance[hips]
    description = Description(
        sticks.roles,
        up,
        usual_forward(up),
        unit,
        frozen(stance),
        Provenance(unit=unit_source, reference="geometry"),
    )
    return assemble(sticks.hierarchy.with_rest(rest), description, _LABEL)
