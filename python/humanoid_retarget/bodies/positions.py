"""from_positions: a clip from joint positions alone. The method is in csrc/positions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..base import backend
from ..base.arrays import POSE_WIDTH, Float32s, Float64s, as_array, frozen, packed, positive_number
from ..base.axes import AXES, axis_name, character_frame, usual_forward
from ..base.errors import PoseError, RetargetError, suggest, warn
from ..detect.stance.figure import figure_of
from ..detect.stance.orientation import find_up
from ..detect.stance.units import find_unit
from ..model.clip import Clip
from ..model.edits.bridging import LONGEST_GAP_S
from ..model.rig import Rig, assemble, skeleton_of
from ..skeleton.description import Description, Evidence, Provenance
from ..skeleton.roles import LEGS, ROLE_NUMBER, ROLES, TRUNK
from .bearing import Bearing, bearing_of, reflected_axis, warn_of_mirror_image
from .face import aim_head
from .gaps import bridged
from .keypoints import JOINT_COUNTS, Keypoints, named_keypoints
from .smpl import Model, model_by_neck
from .sticks import (
    Sticks,
    has_proportions_of,
    rest_directions,
    role_sticks,
)

_LABEL = "the rig made from positions"
_UPRIGHT_COSINE = 0.7  # of the body's mean axis with an axis that it plainly stands along
_LARGEST = 1e14  # as in csrc/positions/lengths_kernel.c, whose squares must fit a float


def from_positions(
    positions: ArrayLike,
    *,
    layout: str | Sequence[str | None],
    fps: float,
    up: str | None = "+y",
    meters_per_unit: float | None = None,
    mirrored: bool = False,
) -> Clip:
    """A clip whose bones point where the joints do, with the clip's median bone lengths.

    Limbs take their roll from the bend of elbows and knees. Positions do not show the twist of a
    forearm, so such rotations are guesses. Short gaps of NaN are bridged, with a warning.

    Args:
        positions: (frames, joints, 3) world positions, an array or a CPU tensor. A fourth number
            is a confidence, where 0 marks a joint that was not seen.
        layout: ``"smpl"``, ``"h36m"``, ``"coco"``, ``"openpose"``, ``"mediapipe"`` or ``"kit"``;
            or each joint's role, where None skips a joint.
        fps: Frames per second.
        up: The vertical axis of the positions. None detects it.
        meters_per_unit: Their unit; by default it is inferred from the body's size.
        mirrored: The positions are a mirror image, which is to be undone.
    """
    columns = as_array(positions, "positions")
    how = Fitting(fps, up, meters_per_unit, bool(mirrored), doubts_up=up == "+y")
    return fit_clip(columns, keypoints_for(columns, layout), how)


class Fitting(NamedTuple):
    fps: float
    up: str | None
    meters_per_unit: float | None
    mirrored: bool = False
    doubts_up: bool = False  # it is only a default
    keep_positions: bool = False  # the translations vary, so that every joint stays in place
    place: object = None


def fit_clip(positions: NDArray[Any], keypoints: Keypoints, how: Fitting) -> Clip:
    up = None if how.up is None else axis_name(how.up, "up")
    how = how._replace(fps=positive_number(how.fps, "fps"))
    points = keypoints.points(_mended(positions, keypoints, how))
    clip = _fitted(points, keypoints, up or "+y", how)
    bearing = bearing_of(points, keypoints.sticks)
    if bearing.is_mirror_image:
        warn_of_mirror_image(how.place, was_undone=how.mirrored)
    if bearing.axis[1] > _UPRIGHT_COSINE or (up and not how.doubts_up):
        return clip
    found = _seen_up(clip, bearing, how)
    if found != "+y" and how.doubts_up:
        warn(
            f"The positions are read with up='+y', but the body stands along {found}. "
            f"Pass up={found!r}, or up=None to have it detected.",
            keywords=["up"],
        )
    return clip if up or found == "+y" else _fitted(points, keypoints, found, how)


def _mended(positions: NDArray[Any], keypoints: Keypoints, how: Fitting) -> Float32s:
    if not len(positions):
        raise PoseError("positions has no frames, so there is no body to measure. Pass some.")
    if positions.shape[2] == 4:
        positions = np.where(positions[..., 3:] == 0, np.nan, positions[..., :3])
    points = packed(positions)
    if how.mirrored:
        points = np.where(np.arange(3) == reflected_axis(how.up), -points, points)
    if np.isnan(points.max()):
        points = bridged(points, keypoints.used, how.fps, how.place)
    if keypoints.face:  # the fit sees the other points, and would name a derived one
        _check_points(points, keypoints)
    return points


def _seen_up(clip: Clip, bearing: Bearing, how: Fitting) -> str:
    label = "the positions" if how.place is None else str(how.place)
    evidence = Evidence(motion=clip.poses, label=label)
    vertical = find_up(figure_of(skeleton_of(clip.rig), clip.rig.roles), evidence, None)
    stands = AXES[vertical.axis] @ bearing.axis > _UPRIGHT_COSINE
    if vertical.doubt and not (stands or how.doubts_up):
        warn(vertical.doubt.message, keywords=vertical.doubt.keywords)
    return vertical.axis


def _fitted(points: Float32s, keypoints: Keypoints, up: str, how: Fitting) -> Clip:
    sticks = keypoints.sticks
    lengths = np.empty(len(ROLES))
    try:
        _core.median_lengths(
            joints=sticks.table, positions=points, lengths=lengths, backend=backend.active
        )
    except _core.Fault:
        _check_points(points, keypoints)
        raise _no_direction(points, sticks) from None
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
        fps=how.fps,
        keep_positions=how.keep_positions,
        stance=stance,
        poses=poses,
        backend=backend.active,
    )
    if how.meters_per_unit is None:
        unit = find_unit(_body_size(lengths.tolist()), None)
    else:
        unit = positive_number(how.meters_per_unit, "meters_per_unit"), "user"
    clip = Clip(_rig(sticks, model, stance, up, *unit), poses, how.fps)
    if keypoints.face:
        aim_head(
            clip, [keypoints.mixed(points, line) for line in keypoints.face.lines], keypoints.face
        )
    return clip


def shape_remedy(shape: tuple[int, ...]) -> str:
    """How to get (frames, joints, 3) from the layouts that generators use."""
    if len(shape) == 4 and shape[2] == 3 and shape[1] in JOINT_COUNTS["smpl"]:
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


def keypoints_for(positions: NDArray[Any], layout: str | Sequence[str | None]) -> Keypoints:
    if positions.dtype.kind not in "fiu" or positions.ndim != 3 or positions.shape[2] not in (3, 4):
        raise PoseError(
            f"positions has shape {positions.shape} and dtype {positions.dtype}, but must be "
            f"(frames, joints, 3) real numbers. {shape_remedy(positions.shape)}"
        )
    joints = positions.shape[1]
    if isinstance(layout, str) and (counts := JOINT_COUNTS.get(layout.lower())):
        if joints not in counts:
            raise PoseError(
                f"positions has {joints} joints, but the layout {layout!r} has "
                f"{' or '.join(map(str, counts))}. If those come first, pass "
                f"positions[:, :{counts[0]}]; for other joints, a list of their roles."
            )
        return named_keypoints(layout.lower(), joints)
    if isinstance(layout, str) or not isinstance(layout, Sequence | np.ndarray):
        raise RetargetError(
            f"Unknown layout {layout!r}. {suggest(layout, JOINT_COUNTS)} "
            "Or pass a list with each joint's role or None."
        )
    if len(layout) != joints:
        raise PoseError(
            f"positions has {joints} joints, but the layout names {len(layout)}. "
            "Give each joint a role, or None to skip it."
        )
    return Keypoints(role_sticks(layout), tuple(map(str, layout)))


def _check_points(points: Float32s, keypoints: Keypoints) -> None:
    bad = ~(np.abs(points[:, keypoints.used]) < _LARGEST).all(axis=2)
    if bad.any():
        frame, number = np.argwhere(bad)[0]
        joint = keypoints.used[number]
        raise PoseError(
            f"Frame {frame}, joint {joint} ({keypoints.names[joint]!r}): the position "
            f"{points[frame, joint].tolist()} is infinite, far too large, or NaN for over "
            f"{LONGEST_GAP_S} s. Cut the clip there, or interpolate the gap."
        )


def _no_direction(points: Float32s, sticks: Sticks) -> PoseError:
    left, right = (points[:, sticks.column_of(leg[0])] for leg in LEGS.values())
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
