"""as_rotations and from_rotations: between poses and the layouts that models consume."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ..base import backend
from ..base.arrays import POSE_WIDTH, Floats, as_array, as_poses
from ..base.errors import PoseError, RetargetError, check_choice
from .rig import Rig, checked_rig

# The shape of one rotation.
LAYOUTS: dict[str, tuple[int, ...]] = {
    "xyzw": (4,),
    "wxyz": (4,),
    "matrix": (3, 3),
    "axis_angle": (3,),
    "6d_columns": (6,),
    "6d_rows": (6,),
    "6d_interleaved": (6,),
}


def as_rotations(poses: ArrayLike, layout: str) -> Floats:
    """The rotations of (..., bones, 7) poses, local or world, in the poses' dtype.

    Args:
        poses: ``tx ty tz qx qy qz qw`` for each bone.
        layout: ``"xyzw"`` or ``"wxyz"`` give (..., bones, 4); ``"matrix"`` gives (..., bones, 3, 3)
            for column vectors; ``"axis_angle"`` gives (..., bones, 3) in radians. Three give
            (..., bones, 6): ``"6d_columns"`` is the first column, then the second (HumanML3D);
            ``"6d_rows"`` is the first row, then the second (PyTorch3D); ``"6d_interleaved"`` is
            the first two columns, row by row (SPIN).
    """
    shape = _shape_of(layout)
    source = np.require(as_poses(poses, None), requirements=["C", "A", "E"])
    rotations = np.empty((*source.shape[:-1], *shape), source.dtype)
    if place := _convert(source, rotations, layout, to_poses=False):
        raise _no_rotation(place, source[place][3:], "xyzw")
    return rotations


def from_rotations(
    rotations: ArrayLike,
    layout: str,
    *,
    rig: Rig | None = None,
    translations: ArrayLike | None = None,
    root_translation: ArrayLike | None = None,
) -> Floats:
    """(..., bones, 7) poses from rotations in any layout of `as_rotations`.

    Values need not be normalised, so a model's raw output is fine. The poses are float64 if the
    rotations are, and otherwise float32.

    Args:
        rotations: (..., bones) followed by the layout's shape.
        layout: As in `as_rotations`.
        rig: Gives each bone its rest translation. Without it or `translations`, they are zero.
        translations: Local translations that broadcast to (..., bones, 3).
        root_translation: (..., 3); replaces the translation of the rig's hips, or of bone 0.
    """
    shape = _shape_of(layout)
    source = _real(rotations, "rotations")
    if source.shape[-len(shape) :] != shape:
        wanted = ", ".join(map(str, shape))
        raise PoseError(
            f"rotations has shape {source.shape}, but the layout {layout!r} needs "
            f"(..., bones, {wanted}). For flat features, use .reshape(frames, -1, {wanted})."
        )
    poses = np.zeros((*source.shape[: -len(shape)], POSE_WIDTH), source.dtype)
    if rig is not None:
        rest = checked_rig(rig).rest
        as_poses(poses, len(rest), "rotations")[..., :3] = rest[:, :3]
    if translations is not None:
        _fill(poses[..., :3], translations, "translations")
    if root_translation is not None:
        root = rig.index("hips") if rig is not None and "hips" in rig.roles else 0
        _fill(np.atleast_2d(poses)[..., root, :3], root_translation, "root_translation")
    if (place := _convert(poses, source, layout, to_poses=True)) is not None:
        raise _no_rotation(place, source[place], layout)
    return poses


def _shape_of(layout: str) -> tuple[int, ...]:
    if isinstance(layout, str) and layout.lower() in ("6d", "rot6d", "rotation_6d"):
        raise RetargetError(
            f"The layout {layout!r} is ambiguous. Use '6d_columns' (HumanML3D), "
            "'6d_rows' (PyTorch3D) or '6d_interleaved' (SPIN)."
        )
    check_choice("layout", layout, LAYOUTS)
    return LAYOUTS[layout]


def _real(values: ArrayLike, what: str) -> Floats:
    array = as_array(values, what)
    if array.dtype.kind not in "fiu":
        raise PoseError(f"{what} has dtype {array.dtype}, but must hold real numbers.")
    dtype = np.float64 if array.dtype.char == "d" else np.float32
    return np.require(array, dtype, ["C", "A", "E"])


def _fill(target: Floats, values: ArrayLike, what: str) -> None:
    array = _real(values, what)
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise PoseError(f"{what}{place} is not finite. Drop or repair that frame.")
    try:
        target[...] = array
    except ValueError:
        raise PoseError(
            f"{what} has shape {array.shape}, but these rotations need {target.shape}."
        ) from None


def _convert(
    poses: Floats, rotations: Floats, layout: str, *, to_poses: bool
) -> tuple[int, ...] | None:
    """Fills one array from the other. Returns the index of the first bad rotation, if any."""
    rows, flat = poses.reshape(-1, POSE_WIDTH), rotations.reshape(-1, math.prod(LAYOUTS[layout]))
    try:
        _core.convert_layout(
            layout=layout, to_poses=to_poses, poses=rows, rotations=flat, backend=backend.active
        )
    except _core.Fault as fault:
        return tuple(map(int, np.unravel_index(fault.args[1], poses.shape[:-1])))
    return None


def _no_rotation(place: tuple[int, ...], values: NDArray[Any], layout: str) -> PoseError:
    *frame, bone = place or (0,)
    where = f"Frame {', '.join(map(str, frame))}, bone {bone}" if frame else f"Bone {bone}"
    cause = "is zero, degenerate or a reflection" if np.isfinite(values).all() else "is not finite"
    return PoseError(
        f"the {layout} rotation {values.tolist()} {cause}. "
        "Drop or repair that frame, and pad batches with the rest pose instead of zeros.",
        place=where,
    )
