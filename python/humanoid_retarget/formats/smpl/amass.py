"""AMASS .npz files, and any other .npz of SMPL parameters."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...bodies.smpl import SMPLH, SMPLX
from ...model.clip import Clip
from ..contents import Contents
from ..numpy_files import Archive, write_npz
from ..options import LoadOptions, SaveOptions, limits_of
from .named import named_contents
from .reading import ParameterFile
from .spellings import RATE, producer_of
from .writing import parameters_of

_USUAL_BETAS, _DMPLS = 16, 8


def read(path: Path, options: LoadOptions) -> Contents:
    with Archive(path, limits_of(options)) as arrays:
        return named_contents(ParameterFile(path, arrays, options, producer_of(arrays)))


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    parameters = parameters_of(clips[0], "+z", options)
    model, frames = parameters.model, len(parameters.rotations)
    poses = parameters.rotations.reshape(frames, 3 * len(model.names))
    betas = np.array(parameters.shape.betas or [0.0] * _USUAL_BETAS)
    arrays: dict[str, Any] = {
        "poses": poses,
        "trans": parameters.translation,
        "betas": betas,
        "gender": parameters.shape.gender,
        # The SMPL-H and SMPL-X releases spell the rate differently, and readers know only one.
        **dict.fromkeys(RATE[:2], clips[0].fps),
        "surface_model_type": model.name,
    }
    if model is SMPLH:
        arrays["dmpls"] = np.zeros((frames, _DMPLS))
    if model is SMPLX:
        keys = ("root_orient", "pose_body", "pose_jaw", "pose_eye", "pose_hand")
        arrays.update(zip(keys, np.split(poses, [3, 66, 69, 75], axis=1), strict=True))
        arrays.update(num_betas=len(betas), mocap_time_length=frames / clips[0].fps)
    write_npz(path, arrays)
