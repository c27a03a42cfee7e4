"""as_features and from_features: between clips and the vectors that models train on."""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Float32s, Float64s, as_array, positive_number
from ..base.errors import PoseError, RetargetError, check_choice
from ..base.files import PathLike
from ..base.limits import Limits
from ..bodies import humanml3d, relative
from ..model.clip import Clip, checked_clip
from ..model.rig import Rig, checked_rig
from ..retargeting.retargeter import retarget
from .humanml3d.reader import clip_of_features
from .humanml3d.statistics import statistics_of
from .humanml3d.writer import features_of, needed_rig
from .loading import load_rig
from .numpy_files import finite_numbers

LAYOUTS = ("humanml3d", "relative")


def as_features(clip: Clip, layout: str) -> Float32s:
    """A float32 row of features for each frame.

    Args:
        layout: ``"relative"`` suits any rig, and has 12 columns a bone and 8 more. ``"humanml3d"``
            is that dataset's 263 columns: on the SMPL body, at 20 fps, without the last frame.
    """
    check_choice("layout", layout, LAYOUTS)
    checked_clip(clip)
    if layout == "relative":
        return relative.encode(clip)
    if needed := needed_rig(clip.rig, {}):
        clip = retarget(clip, load_rig(needed.name))
    return features_of(clip, {}).astype(np.float32)


def from_features(
    features: ArrayLike,
    layout: str,
    *,
    rig: Rig | None = None,
    fps: float | None = None,
    mean: PathLike | ArrayLike | None = None,
    std: PathLike | ArrayLike | None = None,
) -> Clip:
    """The clip that (frames, width) features describe. A model's raw output is fine.

    Args:
        layout: As in `as_features`.
        rig: For ``"relative"``, the rig that the features were made on. For ``"humanml3d"``, a rig
            to retarget onto; by default the clip is on the body that the features show.
        fps: The rate of the rows. ``"relative"`` needs it, and ``"humanml3d"`` has 20.
        mean, std: Arrays or .npy files. If given, the features are normalised by them.
    """
    check_choice("layout", layout, LAYOUTS)
    rig = rig if rig is None else checked_rig(rig)
    fps = fps if fps is None else positive_number(fps, "fps")
    if layout == "humanml3d":
        values = _restored(features, humanml3d.WIDTH, "HumanML3D", mean, std)
        clip = clip_of_features(values, {"fps": fps, "mean": mean}, "features")
        return clip if rig is None else retarget(clip, rig)
    if rig is None or fps is None:
        raise RetargetError(
            'The layout "relative" needs the rig= and fps= of the clips that were encoded.',
            keywords=["rig", "fps"],
        )
    return relative.decode(
        _restored(features, relative.width_of(rig), "this rig", mean, std), rig, fps
    )


def _restored(
    features: ArrayLike,
    width: int,
    owner: str,
    mean: PathLike | ArrayLike | None,
    std: PathLike | ArrayLike | None,
) -> Float64s:
    values = as_array(features, "features")
    if values.ndim != 2 or values.shape[1] != width or not len(values):
        remedy = "For a batch, pass one sample at a time" if values.ndim > 2 else "Check the layout"
        raise PoseError(
            f"features has shape {values.shape}, but {owner} needs (frames, {width}), "
            f"with at least one frame. {remedy}."
        )
    shift, scale = statistics_of({"mean": mean, "std": std}, Limits(), width) or (0.0, 1.0)
    restored: Float64s = np.multiply(finite_numbers(values, "features"), scale, dtype=np.float64)
    restored += shift
    return restored
