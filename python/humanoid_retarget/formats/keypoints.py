"""Reads an array of joint positions, and solves the rotations from them."""

from typing import Any

from numpy.typing import NDArray

from ..base.errors import FormatError, PoseError, warn
from ..base.frames import sample_frames
from ..base.limits import check_limit
from ..bodies.humanml3d import FPS
from ..bodies.keypoints import JOINT_COUNTS, named_keypoints
from ..bodies.positions import Fitting, fit_clip, keypoints_for
from ..model.clip import Clip
from ..model.rig import description_of, skeleton_of
from .contents import Contents, Motion, Take
from .options import LoadOptions, limits_of

HUMANML3D_JOINTS = (22, 24)
_BYTES_PER_JOINT = 192  # in each frame: its copies, and its pose
_SAMPLES = 64
_RATES = {"kit": 12.5}  # of the layouts that belong to one dataset
_USUAL_FPS = 30.0


def contents_of(array: NDArray[Any], path: object, options: LoadOptions) -> Contents | None:
    """None for an array that is not (frames, joints, 3), with or without a confidence."""
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.ndim != 3 or array.shape[2] not in (3, 4) or array.dtype.kind not in "fiu":
        return None
    if not len(array):
        raise FormatError("has no frames, so it holds no body. Export it again.", place=path)
    if not (layout := options.get("layout") or _recognised(array, path)):
        return None
    if options.get("mean") is not None or options.get("std") is not None:
        raise FormatError(
            "holds positions, which are never normalised. Drop mean= and std=.",
            place=path,
            keywords=["mean", "std"],
        )
    check_limit(limits_of(options), "max_bytes", array[..., 0].size * _BYTES_PER_JOINT, path)
    is_humanml3d = layout == "smpl" and array.shape[1] in HUMANML3D_JOINTS
    if not (fps := options.get("fps") or (FPS if is_humanml3d else _RATES.get(layout))):
        fps = _USUAL_FPS
        warn(f"has no frame rate, so {fps:g} is assumed. Pass fps=.", place=path, keywords=["fps"])
    facts = (fps, options.get("up"), options.get("meters_per_unit"), bool(options.get("mirrored")))
    how = Fitting(*facts, keep_positions=is_humanml3d, place=path)
    return contents_of_clip(fitted(array, layout, how), path, options)


def fitted(positions: NDArray[Any], layout: str, how: Fitting) -> Clip:
    try:
        return fit_clip(positions, keypoints_for(positions, layout), how)
    except PoseError as error:
        raise FormatError(str(error), place=how.place, keywords=error.keywords) from None


def contents_of_clip(clip: Clip, path: object, options: LoadOptions) -> Contents:
    check_limit(limits_of(options), "max_bones", len(clip.rig.names), path)
    take = Take(None, lambda: Motion(clip.poses, clip.fps, clip.contacts, clip.info))
    rig = clip.rig
    return Contents(skeleton_of(rig), [take], description=description_of(rig), knows_mirrored=True)


def _recognised(array: NDArray[Any], path: object) -> str | None:
    joints = array.shape[1]
    if joints in HUMANML3D_JOINTS and array.shape[2] == 3:
        return "smpl"
    names = [name for name, counts in JOINT_COUNTS.items() if joints in counts]
    sample = sample_frames(array[..., :3], _SAMPLES)
    fitting = [name for name in names if named_keypoints(name, joints).fits(sample)]
    if names and len(fitting) != 1:
        raise FormatError(
            f"has shape {array.shape}, but its proportions do not tell which joints these are. "
            f"Pass layout= as {' or '.join(map(repr, names))}. For other joints use "
            "from_positions() with their roles; for rotations, from_rotations().",
            place=path,
            keywords=["layout"],
        )
    return fitting[0] if names else None
