"""The rig of a body model."""

import functools

import numpy as np

from ...arrays import Float64s
from ...mapping.description import Known
from ...quaternions import IDENTITY
from ...skeleton import Skeleton
from ..contents import Contents
from ..options import LoadOptions
from .models import MODELS, SOLE_M, Model


def builtin_contents(name: str, options: LoadOptions) -> Contents:
    """The built-in rig "smpl", "smplh" or "smplx"."""
    model = MODELS[name]
    skeleton = approximate_skeleton(model)
    return Contents(skeleton, stated=Known(model.roles, "+y", "+z", 1.0, standing(skeleton)))


@functools.cache
def approximate_skeleton(model: Model) -> Skeleton:
    return skeleton_of(model, model.offsets)


def skeleton_of(model: Model, offsets: Float64s) -> Skeleton:
    rest = np.hstack([offsets, np.tile(IDENTITY, (len(offsets), 1))])
    return Skeleton(model.names, model.parents, rest, model.tips)


def standing(skeleton: Skeleton) -> Float64s:
    """The rest, which hangs around the origin, lifted onto the floor."""
    reference = skeleton.rest.copy()
    reference[0, :3] = 0
    reference[0, 1] = SOLE_M - skeleton.world(reference)[:, 1].min()
    return skeleton.checked_pose(reference, "reference")
