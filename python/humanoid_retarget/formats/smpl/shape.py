"""A body's shape, and the exact joints that the user's own body model gives it."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Float64s, as_array
from ...base.errors import FormatError
from ...base.files import PathLike
from ...base.limits import Limits
from ...bodies.smpl import BODY_JOINTS, SMPLX, Model
from ...model.origins import Shape
from ..numpy_files import Archive, PickledArrayError, finite_numbers, read_npy

GENDERS = ("neutral", "male", "female")  # in the order of their numbers in a .smpl file
_SMPLX_SHAPES = {20: 10, 400: 300}  # of so many shape directions; the others are expressions
_REMEDY = "Pass the model's .npz file, or a (joints, 3) array of its rest joints, in metres."


def model_joints(body_model: PathLike | ArrayLike, shape: Shape, limits: Limits) -> Float64s:
    """(joints, 3) rest positions, from a model's file or from joints that are already shaped."""
    if not isinstance(body_model, str | os.PathLike):
        joints = as_array(body_model, "body_model")
    elif (path := Path(body_model)).suffix.lower() == ".npy":
        joints = read_npy(path, limits)
    elif path.suffix.lower() == ".pkl":
        raise FormatError(
            f"a pickled model needs chumpy and SciPy's classes, and is not read. {_REMEDY}",
            place=path,
        )
    else:
        joints = _regress(path, shape, limits)
    if joints.ndim != 2 or joints.shape[1] != 3 or len(joints) < BODY_JOINTS:
        raise FormatError(
            f"body_model gives joints of shape {joints.shape}. {_REMEDY} "
            "For the skeleton of a HumanML3D file, use that file itself as the target."
        )
    return finite_numbers(joints, "body_model").astype(np.float64)


def _regress(path: Path, shape: Shape, limits: Limits) -> Float64s:
    keys = ("J_regressor", "v_template", "shapedirs")[: 2 + any(shape.betas)]
    with Archive(path, limits) as arrays:
        if missing := [key for key in keys if key not in arrays]:
            raise FormatError(
                f"is no body model, as it lacks {missing[0]!r}. {_REMEDY}", place=path
            )
        try:
            parts = [finite_numbers(arrays[key], f"{path}, array {key!r}") for key in keys]
        except PickledArrayError as error:
            raise FormatError(f"{error} A sparse J_regressor has .toarray().") from None
    regressor, vertices, *directions = parts
    fits = regressor.ndim == 2 and vertices.shape == (regressor.shape[1], 3)
    if not fits or any(part.shape[:-1] != vertices.shape for part in directions):
        shapes = ", ".join(f"{key} {part.shape}" for key, part in zip(keys, parts, strict=True))
        raise FormatError(f"these shapes do not fit each other: {shapes}. {_REMEDY}", place=path)
    for part in directions:
        count = part.shape[-1]
        if len(regressor) == len(SMPLX.names):
            count = _SMPLX_SHAPES.get(count, count)
        betas = np.array(shape.betas[:count])
        vertices = vertices + part[..., : len(betas)] @ betas
    return np.asarray(regressor @ vertices.astype(np.float64))


def offsets_from(joints: Float64s, model: Model) -> Float64s:
    """SMPL and SMPL-H share their body, so either serves the other, as does the body alone."""
    count = len(joints)
    shares_body = count == BODY_JOINTS or (model is not SMPLX and count in (24, 52))
    if count != len(model.names) and not shares_body:
        raise FormatError(
            f"body_model has {count} joints, but {model.name} has {len(model.names)}. "
            f"Pass the {model.name} model, or its first {BODY_JOINTS} joints."
        )
    known = count if count == len(model.names) else BODY_JOINTS
    offsets = model.offsets.copy()
    offsets[:known] = joints[:known]
    offsets[1:known] -= joints[model.parents[1:known]]
    return offsets
