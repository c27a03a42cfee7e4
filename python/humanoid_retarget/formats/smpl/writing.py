"""What the writers share: from a clip on the family's rig to the parameters of a body model."""

from dataclasses import dataclass

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.axes import turn_between, usual_forward
from ...base.limits import Limits
from ...bodies.smpl import BODY_JOINTS, BY_JOINT_COUNT, MODELS, SMPL, SMPLX, Model, model_by_neck
from ...model.clip import Clip
from ...model.origins import Shape
from ...model.rig import Rig, origin_of, skeleton_of
from ...model.rotations import as_rotations
from ..contents import NeededRig
from ..options import SaveOptions
from .shape import GENDERS, model_joints, offsets_from

_LEAST_AGREEMENT = 0.9  # mean cosine between a rig's offsets and a model's
_PELVIS_TOLERANCE_M = 0.25


@dataclass(frozen=True)
class Parameters:
    model: Model
    shape: Shape
    rotations: Float64s  # (frames, joints, 3), axis-angle
    translation: Float64s  # (frames, 3)


def model_of(rig: Rig) -> Model | None:
    """The model whose joints and joint frames the rig has, in any order; or its body alone."""
    for model in MODELS.values():
        if set(rig.names) == set(model.names) and _matches(rig, model):
            return model
    if set(rig.names) != set(SMPL.names[:BODY_JOINTS]):
        return None
    lengths = np.linalg.norm(
        rig.rest[[rig.names.index("neck"), rig.names.index("head")], :3], axis=1
    )
    model = model_by_neck(*lengths)
    return model if _matches(rig, model) else None


def joint_bones(rig: Rig, count: int, model: Model) -> list[int]:
    """The rig's bone for each of the model's first joints."""
    return [skeleton_of(rig).index[name] for name in model.names[:count]]


def _matches(rig: Rig, model: Model) -> bool:
    bones = np.array(joint_bones(rig, len(rig.names), model))
    rest = rig.rest[bones[1:]]
    ours, theirs = map(quaternions.normalize, (rest[:, :3], model.offsets[1 : len(bones)]))
    return bool(
        (rig.parents[bones[1:]] == bones[model.parents[1 : len(bones)]]).all()
        and quaternions.angle(rest[:, 3:]).max() < 1e-4
        and (ours * theirs)[: BODY_JOINTS - 1].sum(axis=1).mean() > _LEAST_AGREEMENT
    )


def needed_rig(rig: Rig, options: SaveOptions, default: Model = SMPLX) -> NeededRig | None:
    if model_of(rig):
        return None
    joints = _joints(options, Shape())
    model = default if joints is None else BY_JOINT_COUNT.get(len(joints), SMPL)
    return NeededRig("a rig of the SMPL family", model.name, {"body_model": joints})


def _joints(options: SaveOptions, shape: Shape) -> Float64s | None:
    body_model = options.get("body_model")
    return None if body_model is None else model_joints(body_model, shape, Limits())


def turn_upright(rig: Rig, up: str) -> Float64s:
    """The rotation from the rig's world to one with this up axis."""
    return turn_between((rig.up, usual_forward(rig.up)), (up, usual_forward(up)))


def parameters_of(clip: Clip, up: str, options: SaveOptions) -> Parameters:
    """The clip is on a rig of the family, or on the one that `needed_rig` asked for."""
    model, shape = model_of(clip.rig) or BY_JOINT_COUNT[len(clip.rig.names)], _shape_of(clip)
    joints = _joints(options, shape)
    poses = clip.poses[:, joint_bones(clip.rig, len(clip.rig.names), model)].astype(np.float64)
    turn = turn_upright(clip.rig, up)
    poses[:, 0, 3:] = quaternions.multiply(turn, poses[:, 0, 3:])
    rotations = np.zeros((len(poses), len(model.names), 3))
    rotations[:, : poses.shape[1]] = as_rotations(poses, "axis_angle")
    pelvis = quaternions.rotate(turn, poses[:, 0, :3]) * clip.rig.meters_per_unit
    rest_pelvis = (
        _rest_pelvis(clip.rig, model) if joints is None else offsets_from(joints, model)[0]
    )
    return Parameters(model, shape, rotations, pelvis - rest_pelvis)


def _shape_of(clip: Clip) -> Shape:
    shape = origin if isinstance(origin := origin_of(clip.rig), Shape) else Shape()
    gender = clip.info.get("gender", shape.gender)
    betas = np.ravel(clip.info.get("betas", shape.betas)).astype(float)
    return Shape(tuple(betas.tolist()), gender if gender in GENDERS else "neutral")


def _rest_pelvis(rig: Rig, model: Model) -> Float64s:
    """The rig's own, unless a trip through another format has moved it."""
    own = rig.rest[skeleton_of(rig).index["pelvis"], :3] * rig.meters_per_unit
    is_near = np.linalg.norm(own - model.offsets[0]) < _PELVIS_TOLERANCE_M and own.any()
    return own if is_near or isinstance(origin_of(rig), Shape) else model.offsets[0]
