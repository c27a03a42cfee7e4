"""from_smpl and as_smpl: the SMPL family's parameters as arrays in memory."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Float32s, as_array, as_poses, first_bad_pose, positive_number
from ...base.axes import axis_name
from ...base.errors import FormatError, PoseError, RetargetError, check_choice, warn
from ...base.files import PathLike
from ...bodies.smpl import BODY_JOINTS, MODELS, SMPL
from ...model.clip import Clip, checked_clip
from ...retargeting.retargeter import retarget
from ..loading import clip_of, load_rig, rig_of
from ..options import LoadOptions, SaveOptions
from ..records import Record
from . import spellings
from .people import read_person
from .writing import needed_rig, parameters_of

_PLACE = "parameters"
_USUAL_BETAS = 10
_SMPLX_KEYS = ("jaw_pose", "leye_pose", "reye_pose", "left_hand_pose", "right_hand_pose")


def from_smpl(
    parameters: Mapping[str, Any],
    *,
    fps: float,
    model: str | None = None,
    flat_hand_mean: bool | None = None,
    up: str | None = None,
    body_model: PathLike | ArrayLike | None = None,
) -> Clip:
    """A clip from one person's parameters, under any keys that `load` knows in a file.

    Args:
        parameters: Arrays, lists or CPU tensors; axis-angle or matrices, whole or split.
        model: "smpl", "smplh" or "smplx", where the keys and widths leave that open.
        flat_hand_mean: False if the hands are relative to the model's relaxed pose, as the smplx
            package has it by default. It overrides the key of that name.
        up: By default it is inferred from the motion.
        body_model: Your own model's .npz, or (joints, 3) rest positions.
    """
    if not isinstance(parameters, Mapping):
        raise RetargetError(
            f"parameters must be a mapping, not {type(parameters).__name__}. "
            "Name its arrays, as in {'poses': poses, 'trans': trans}."
        )
    if model is not None:
        check_choice("model", model, MODELS)
    given = {spellings.MODEL[0]: model, "flat_hand_mean": flat_hand_mean}
    values = {**parameters, **{key: value for key, value in given.items() if value is not None}}
    options: LoadOptions = {"fps": positive_number(fps, "fps"), "up": up, "body_model": body_model}
    record = Record(values, partial(as_array, what="A value of parameters"), _PLACE)
    try:
        contents = read_person(record, options)
        motion = contents.takes[0].read()
    except FormatError as error:
        if not str(error.place).startswith(_PLACE):  # the body model's fault
            raise
        raise PoseError(error.problem, place=error.place, keywords=error.keywords) from None
    return clip_of(rig_of(_PLACE, contents, motion, options), contents.takes[0], motion)


def as_smpl(
    clip: Clip, *, up: str | None = None, body_model: PathLike | ArrayLike | None = None
) -> dict[str, Float32s]:
    """The keywords of a model of the smplx package, each float32 of shape (frames, width).

    Rotations are axis-angle. The hands suit a model with use_pca=False and flat_hand_mean=True.
    A clip on a rig outside the family is first retargeted onto SMPL-X, with a warning.

    Args:
        up: The up axis of the result's world; by default the clip's.
        body_model: Your own model's .npz, or (joints, 3) rest positions, to place the pelvis.
    """
    checked_clip(clip)
    if error := first_bad_pose(as_poses(clip.poses, len(clip.rig.names)), clip.rig.names):
        raise error
    options: SaveOptions = {"body_model": body_model}
    up = axis_name(up or clip.rig.up, "up")
    if needed := needed_rig(clip.rig, options):
        warn(
            f"The clip is on no rig of the SMPL family, so it was retargeted onto {needed.name!r}. "
            f'To choose the body and the options, do that first: retarget(clip, "{needed.name}").'
        )
        clip = retarget(clip, load_rig(needed.name, **needed.options))
    found = parameters_of(clip, up, options)
    names, turns = found.model.names, found.rotations
    arrays = {
        "global_orient": turns[:, :1],
        "body_pose": turns[:, 1 : len(names) if found.model is SMPL else BODY_JOINTS],
        "transl": found.translation[:, None],
        "betas": np.tile(found.shape.betas or [0.0] * _USUAL_BETAS, (len(turns), 1, 1)),
    }
    for keys, first, joints in (*spellings.FACE, *spellings.HANDS):
        for key in {*keys} & {*_SMPLX_KEYS} if first in names else ():
            arrays[key] = turns[:, names.index(first) :][:, :joints]
    return {
        key: array.reshape(len(array), array.shape[1] * array.shape[2]).astype(np.float32)
        for key, array in arrays.items()
    }
