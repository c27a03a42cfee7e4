"""Array types, and the checks that arrays pass on their way in."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _core
from . import backend
from .errors import PoseError, RetargetError

Floats = NDArray[np.floating[Any]]
Float32s = NDArray[np.float32]
Float64s = NDArray[np.float64]
Indices = NDArray[np.int32]
Flags = NDArray[np.bool_]
_Array = TypeVar("_Array", bound=NDArray[Any])

POSE_WIDTH = 7
_DLPACK_HOST_DEVICES = (1, 3)  # CPU memory, and CPU memory pinned for CUDA


def as_array(values: object, what: str) -> NDArray[Any]:
    """View an array or a CPU tensor of any library as NumPy's, without a copy."""
    if isinstance(values, np.ndarray):
        return values
    if hasattr(values, "__dlpack__"):
        return _from_tensor(values, what)
    if hasattr(values, "poses"):
        raise PoseError(f"{what} is a Clip, but must be an array. Pass clip.poses or clip.world().")
    try:
        return np.asarray(values)
    except ValueError as error:
        raise PoseError(f"{what} is not a rectangular array of numbers: {error}") from None


def _from_tensor(tensor: Any, what: str) -> NDArray[Any]:
    if getattr(tensor, "requires_grad", False):
        raise PoseError(f"{what} tracks gradients, which cannot pass. Pass tensor.detach().")
    try:
        if tensor.__dlpack_device__()[0] in _DLPACK_HOST_DEVICES:
            return np.from_dlpack(tensor)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise PoseError(
            f"{what} cannot be read in place ({error}). Pass a dense float32 or float64 CPU tensor."
        ) from None
    raise PoseError(
        f"{what} is on a GPU or another device. Move it to the CPU first: "
        "tensor.cpu() in PyTorch, jax.device_get(array) in JAX."
    )


def as_poses(values: object, bones: int | None, what: str = "poses") -> Floats:
    """View `values` as float32 or float64 of shape (..., bones, 7); None accepts any bones."""
    poses = as_array(values, what)
    if poses.dtype.char not in "fd" or not poses.dtype.isnative:
        raise PoseError(
            f"{what} has dtype {poses.dtype}, but must be float32 or float64. "
            "Convert it with .astype('float32')."
        )
    if poses.ndim < 2 or poses.shape[-1] != POSE_WIDTH:
        raise PoseError(
            f"{what} has shape {poses.shape}, but must be (..., {bones or 'bones'}, 7): "
            "tx ty tz qx qy qz qw for each bone."
        )
    if bones is not None and poses.shape[-2] != bones:
        raise PoseError(
            f"{what} has {poses.shape[-2]} bones (shape {poses.shape}), but the rig has {bones}. "
            "Pass one pose for each bone of that rig, in the order of rig.names."
        )
    return poses


def bad_pose_error(pose: Floats, frame: object, bone: str) -> PoseError:
    """The error for one bone's seven numbers that are not finite, or hold no rotation."""
    place = f"Frame {frame}, bone {bone!r}"
    if not pose[3:].any():
        return PoseError(
            "the rotation is all zeros. If this is padding, pad batches with rig.rest instead.",
            place=place,
        )
    with np.errstate(over="ignore"):
        part, values = ("rotation", pose[3:])
        if np.isfinite(values.astype(np.float32)).all():
            part, values = ("position", pose[:3])
    return PoseError(
        f"the {part} {values.tolist()} is not finite, or too large for float32. "
        "Drop or repair that frame, and pad batches with rig.rest.",
        place=place,
    )


def check_pose_values(poses: Floats, names: Sequence[str]) -> None:
    """Raise for the first bad pose of a (frames, bones, 7) array."""
    bad = ~np.isfinite(poses).all(axis=-1) | ~poses[..., 3:].any(axis=-1)
    if bad.any():
        frame, bone = np.argwhere(bad)[0]
        raise bad_pose_error(poses[frame, bone], frame, names[bone])


def positive_number(value: Any, what: str, *, or_zero: bool = False) -> float:
    try:
        number = math.nan if isinstance(value, bool | str) else float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not (0 < number < math.inf or (or_zero and number == 0)):
        zero = " or zero" if or_zero else ""
        raise RetargetError(f"{what} must be a positive, finite number{zero}, not {value!r}.")
    return number


def frozen(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


def packed(poses: Floats) -> Float32s:
    """As the kernels take them, copied only if needed. What is too large becomes infinite."""
    if poses.dtype == np.float32 and poses.flags.c_contiguous and poses.flags.aligned:
        return poses
    with np.errstate(over="ignore", invalid="ignore"):
        return poses.astype(np.float32, "C")


def settle_signs(poses: Floats) -> None:
    """In place: each track starts with w >= 0, and never jumps from q to -q."""
    _core.settle_signs(poses=poses, backend=backend.active)


def first_bad_pose(poses: Floats, names: tuple[str, ...]) -> PoseError | None:
    """The error for a pose that is not finite as float32, or has no rotation."""
    frame, bone = divmod(
        _core.find_bad_pose(poses=packed(poses), backend=backend.active), len(names)
    )
    return bad_pose_error(poses[frame, bone], frame, names[bone]) if frame < len(poses) else None
