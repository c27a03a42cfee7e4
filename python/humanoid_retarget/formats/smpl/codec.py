""".smpl files: a flat .npz of int32 and float32 arrays, as the smplcodec package defines it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import FormatError, warn
from ...bodies.smpl import BODY_JOINTS, SMPL, SMPLH, SMPLX, Model
from ...model.clip import Clip
from ..contents import Contents
from ..numpy_files import Archive, write_npz
from ..options import LoadOptions, SaveOptions, limits_of
from .reading import ParameterFile
from .shape import GENDERS
from .writing import parameters_of

_VERSIONS = {"0": SMPL, "1": SMPLH, "2": SMPLX}
_PARTS = (
    ("headPose", "jaw", 3),
    ("leftHandPose", "left_index1", 15),
    ("rightHandPose", "right_index1", 15),
)


def _parts_of(model: Model) -> list[tuple[str, int, int]]:
    """Each part's key, first joint and number of joints."""
    body = ("bodyPose", 0, len(SMPL.names) if model is SMPL else BODY_JOINTS)
    others = [part for part in _PARTS if part[1] in model.names]
    return [body, *((key, model.names.index(first), count) for key, first, count in others)]


def read(path: Path, options: LoadOptions) -> Contents:
    with Archive(path, limits_of(options)) as arrays:
        file = ParameterFile(path, arrays, options)
        version = file.word("smplVersion")
        if version not in _VERSIONS:
            raise FormatError(
                f"'smplVersion' is {version or 'missing'}, but must be 0 (SMPL), "
                "1 (SMPL-H) or 2 (SMPL-X). Export one of those; an AMASS file must end in .npz.",
                place=path,
            )
        model, rotations = _VERSIONS[version], []
        for key, first, joints in _parts_of(model):
            if part := file.vectors(key, joints=joints):
                # Early versions of the format left out SMPL's two hand joints.
                file.require_width(part, *sorted({3 * joints, 3 * min(joints, BODY_JOINTS)}))
                rotations.append((first, part))
        shape, translation = file.shape("shapeParameters"), file.vectors("bodyTranslation")
        stated = file.word("frameCount")
        if (
            rotations
            and stated not in (None, str(held := len(rotations[0][1].values)))
            and held > 1
        ):
            warn(
                f"'frameCount' says {stated}, but there are {held} frames. All were read.",
                place=path,
            )
        return file.contents(model, shape, rotations, translation, ("frameRate",))


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    parameters = parameters_of(clips[0], "+y", options)
    arrays: dict[str, Any] = {
        "smplVersion": np.int32(list(_VERSIONS.values()).index(parameters.model)),
        "gender": np.int32(GENDERS.index(parameters.shape.gender)),
        "shapeParameters": np.array(parameters.shape.betas or [0] * 10, np.float32),
        "frameCount": np.int32(len(parameters.rotations)),
        "frameRate": np.float32(clips[0].fps),
        "bodyTranslation": parameters.translation.astype(np.float32),
    }
    for key, first, joints in _parts_of(parameters.model):
        arrays[key] = parameters.rotations[:, first : first + joints].astype(np.float32)
    write_npz(path, arrays)
