"""From parameters under any of their spellings to a file's contents."""

import re
from dataclasses import replace

import numpy as np

from ...base import quaternions
from ...base.arrays import Floats
from ...base.axes import nearest_axis
from ...base.errors import FormatError, warn
from ...bodies.smpl import BODY_JOINTS, BY_JOINT_COUNT, MODELS, SMPL, SMPLH, SMPLX, Model
from ...model.origins import Shape
from ..contents import Contents
from ..options import limits_of
from . import spellings
from .hands import hand_mean
from .reading import ParameterFile, Part
from .shape import model_joints

_LIKE_TRAVEL = re.compile(r"trans|^th$|root_?pos|cam_t", re.IGNORECASE)
_NEAREST_CAMERA_M = 1.5  # farther from the floor than anyone lies in a Z-up world


def named_contents(file: ParameterFile) -> Contents:
    if whole := file.turns(*spellings.WHOLE):
        model, rotations = _whole_pose(file, whole)
    elif body := file.turns(*spellings.BODY):
        model, rotations = _split_pose(file, body)
    elif "betas" in file.arrays and not file.first_key(spellings.TRAVEL):
        return file.contents(_named_model(file) or SMPLH, file.shape("betas"), [], None, ())
    else:
        raise _no_motion(file)
    travel, shape = _travel(file), file.shape(*spellings.BETAS)
    is_relaxed = model is not SMPL and file.word("flat_hand_mean") in ("false", "0")
    mean = hand_mean(file.options, file.path) if is_relaxed else None
    contents = file.contents(model, shape, rotations, travel, spellings.RATE, mean)
    root, rest_pelvis = contents.takes[0].read().poses[:, 0], contents.skeleton.rest[0, :3]
    if travel is None and len(root) > 1:
        _warn_of_no_travel(file)
    if travel and travel.key == spellings.PELVIS:
        root[:, :3] = travel.values
    if outer := file.turns(spellings.OUTER_TURN, joints=1):
        file.require_width(outer, 3)
        file.frame_count([outer], Part(rotations[0][1].key, root))
        turn = quaternions.from_rotation_vector(outer.values)
        root[:, 3:] = quaternions.multiply(turn, root[:, 3:])
        if travel and travel.key == spellings.OUTER_TRAVEL:
            root[:, :3] += quaternions.rotate(turn, rest_pelvis) - rest_pelvis
    _warn_of_gaps(file)
    if contents.stated.up is None and _stands_before_a_camera(root, rest_pelvis):
        return replace(contents, stated=replace(contents.stated, up=spellings.CAMERA_UP))
    return contents


def _stands_before_a_camera(root: Floats, rest_pelvis: Floats) -> bool:
    """A tilted camera shows no floor, by which the up axis is otherwise found."""
    trunk = quaternions.rotate(root[:, 3:], (0, 1, 0)).sum(axis=0)
    if nearest_axis(trunk) != spellings.CAMERA_UP:
        return False
    has_no_travel = np.abs(root[:, :3] - rest_pelvis).max() < 1e-6
    return bool(has_no_travel or np.abs(root[:, 2]).max() > _NEAREST_CAMERA_M)


def _travel(file: ParameterFile) -> Part | None:
    travel = file.vectors(spellings.PELVIS, *spellings.TRAVEL)
    if travel is None or spellings.TRAVEL_DIVISOR not in file.arrays:
        return travel
    divisor = file.numbers(spellings.TRAVEL_DIVISOR).ravel()
    if len(divisor) != 1 or not divisor[0] > 1e-6:
        raise FormatError(
            f"{spellings.TRAVEL_DIVISOR!r} divides the travel, so it must be one positive number. "
            "Mend or drop it.",
            place=file.path,
        )
    return replace(travel, values=file.finite(travel.values / float(divisor[0]), travel.key))


def _warn_of_no_travel(file: ParameterFile) -> None:
    key = next((key for key in file.arrays if _LIKE_TRAVEL.search(str(key))), None)
    remedy = f" If {key!r} holds its translation, save it as 'trans'." if key else ""
    warn(f"has no 'trans' or 'transl', so the body stays in place.{remedy}", place=file.path)


def _warn_of_gaps(file: ParameterFile) -> None:
    try:
        key = file.first_key(spellings.FRAME_NUMBERS)
        numbers = file.numbers(key).ravel().astype(float) if key else np.empty(0)
    except FormatError:  # such as the names of images
        return
    if len(gaps := np.flatnonzero(np.diff(numbers) > 1)):
        warn(
            f"the person is lost in {len(gaps)} part(s) of the video, first after frame {gaps[0]} "
            "of the clip, and the motion jumps there. Cut the clip at those frames.",
            place=file.path,
        )


def _no_motion(file: ParameterFile) -> FormatError:
    for key in file.arrays if len(file.arrays) == 1 else ():
        file.arrays[key]  # a dictionary saved as one entry gets the error for a pickle
    keys = ", ".join(map(repr, list(file.arrays)[:8])) or "none"
    remedy = "For joint positions use from_positions(), and for rotations from_rotations()."
    if "J_regressor" in file.arrays:
        remedy = 'This is a body model: use load_rig("smplx", body_model=path).'
    return FormatError(
        f"holds no SMPL parameters, which have 'poses', 'pose_body' or 'body_pose'. "
        f"Its keys are: {keys}. {remedy}",
        place=file.path,
        keywords=["body_model"] if "J_regressor" in file.arrays else [],
    )


def _named_model(file: ParameterFile) -> Model | None:
    """For a file whose widths leave the model open."""
    name = file.word(*spellings.MODEL) or file.producer.model or ""
    named = MODELS.get(name.replace("-", "").replace("+", "").partition("_")[0])
    if named or (body_model := file.options.get("body_model")) is None:
        return named
    joints = model_joints(body_model, Shape(), limits_of(file.options))
    return SMPLX if len(joints) == len(SMPLX.names) else None


def _whole_pose(file: ParameterFile, whole: Part) -> tuple[Model, list[tuple[int, Part]]]:
    if whole.values.shape[1] == 3 * BODY_JOINTS:
        return _named_model(file) or SMPL, [(0, whole)]
    if name := spellings.WITH_PCA_HANDS.get(whole.values.shape[1]):
        return _without_pca_hands(file, whole, MODELS[name])
    file.require_width(whole, *(3 * count for count in BY_JOINT_COUNT))
    return BY_JOINT_COUNT[whole.values.shape[1] // 3], [(0, whole)]


def _without_pca_hands(
    file: ParameterFile, whole: Part, model: Model
) -> tuple[Model, list[tuple[int, Part]]]:
    body, hands, face = np.split(whole.values, [3 * BODY_JOINTS, 3 * BODY_JOINTS + 12], axis=1)
    if hands.any():
        _warn_of_pca(file, Part(whole.key, hands))
    return model, [(0, Part(whole.key, np.hstack([body, face])))]


def _warn_of_pca(file: ParameterFile, part: Part) -> None:
    warn(
        f"{part.key!r} holds {part.values.shape[1]} PCA weights, not joint "
        "rotations, so the fingers stay at rest. Export it with use_pca=False.",
        place=file.path,
    )


def _split_pose(file: ParameterFile, body: Part) -> tuple[Model, list[tuple[int, Part]]]:
    file.require_width(body, 3 * BODY_JOINTS - 3, 3 * len(SMPL.names) - 3)
    model = SMPL if body.values.shape[1] > 3 * BODY_JOINTS else _model_of_parts(file)
    rotations = [(1, body)]
    if root := file.turns(*spellings.ROOT, joints=1):
        file.require_width(root, 3)
        rotations.append((0, root))
    elif spellings.OUTER_TURN not in file.arrays:
        warn(
            "has no 'root_orient' or 'global_orient', so the body never turns. "
            "If another key holds the pelvis's rotation, save it as one of those.",
            place=file.path,
        )
    for keys, first, joints in (*spellings.HANDS, *spellings.FACE):
        part = file.turns(*keys, joints=joints) if first in model.names else None
        if part is None or not part.values.shape[1]:
            continue
        if joints >= 15 and part.values.shape[1] < 3 * joints:
            _warn_of_pca(file, part)
            continue
        file.require_width(part, 3 * joints)
        rotations.append((model.names.index(first), part))
    return model, rotations


def _model_of_parts(file: ParameterFile) -> Model:
    has_face, has_hands = (
        any(file.first_key(keys) for keys, *_ in of) for of in (spellings.FACE, spellings.HANDS)
    )
    by_parts = SMPLX if has_face or "expression" in file.arrays else SMPLH if has_hands else SMPL
    return _named_model(file) or by_parts
