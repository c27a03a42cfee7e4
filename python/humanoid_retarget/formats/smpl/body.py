"""The rig of a body model."""

import functools

from ...base.arrays import Float64s
from ...base.geometry import unturned
from ...bodies.smpl import SOLE_M, Model
from ...model.origins import Shape
from ...skeleton.description import Known
from ...skeleton.hierarchy import Skeleton
from ..contents import Contents
from ..options import LoadOptions, limits_of
from .shape import model_joints, offsets_from


def body_contents(
    model: Model, shape: Shape, options: LoadOptions, up: str | None = None
) -> Contents:
    """A rig without motion. Only a rig with exact joints has the shape, as its origin."""
    body_model = options.get("body_model")
    if body_model is None:
        skeleton, reference = _approximate_body(model)
    else:
        joints = model_joints(body_model, shape, limits_of(options))
        skeleton, reference = _body(model, offsets_from(joints, model))
    stated = Known(model.roles, up, None, 1.0, reference)
    return Contents(skeleton, stated=stated, origin=None if body_model is None else shape)


@functools.cache
def _approximate_body(model: Model) -> tuple[Skeleton, Float64s]:
    return _body(model, model.offsets)


def _body(model: Model, offsets: Float64s) -> tuple[Skeleton, Float64s]:
    """The skeleton, which hangs around the origin, and its rest lifted onto the floor."""
    rest = unturned(offsets)
    skeleton = Skeleton(model.names, model.parents, rest, model.tips)
    rest[0, :3] = 0
    rest[0, 1] = SOLE_M - skeleton.world(rest)[:, 1].min()
    return skeleton, skeleton.checked_pose(rest, "reference")
