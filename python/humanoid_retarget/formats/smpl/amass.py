"""AMASS .npz files, in the spellings of AMASS itself and of the smplx package."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import FormatError, warn
from ...bodies.smpl import BODY_JOINTS, BY_JOINT_COUNT, MODELS, SMPL, SMPLH, SMPLX, Model
from ...model.clip import Clip
from ...model.origins import Shape
from ..contents import Contents
from ..numpy_files import Archive, write_npz
from ..options import LoadOptions, SaveOptions, limits_of
from .reading import ParameterFile, Part
from .shape import model_joints
from .writing import parameters_of

_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "frame_rate", "framerate", "fps")
_WHOLE_KEYS = ("poses", "fullpose", "full_pose", "pose")
_BODY_KEYS = ("pose_body", "body_pose")
_TRAVEL_KEYS = ("trans", "transl", "translation", "root_trans")
_LIKE_TRAVEL = re.compile(r"trans|^th$|root_?pos|cam_t", re.IGNORECASE)
# Each part's keys, its first joint, and its number of joints.
_HANDS = (
    (("pose_hand",), "left_index1", 30),
    (("left_hand_pose", "pose_lhand"), "left_index1", 15),
    (("right_hand_pose", "pose_rhand"), "right_index1", 15),
)
_FACE = (
    (("pose_jaw", "jaw_pose"), "jaw", 1),
    (("pose_eye",), "left_eye_smplhf", 2),
    (("leye_pose",), "left_eye_smplhf", 1),
    (("reye_pose",), "right_eye_smplhf", 1),
)
_USUAL_BETAS, _DMPLS = 16, 8


def read(path: Path, options: LoadOptions) -> Contents:
    with Archive(path, limits_of(options)) as arrays:
        file = ParameterFile(path, arrays, options)
        if whole := file.part(*_WHOLE_KEYS):
            model, rotations = _whole_pose(file, whole)
        elif body := file.part(*_BODY_KEYS):
            model, rotations = _split_pose(file, body)
        elif "betas" in arrays and not file.first_key(_TRAVEL_KEYS):
            model, rotations = _named_model(file) or SMPLH, []
        else:
            raise _no_motion(file)
        translation = file.part(*_TRAVEL_KEYS)
        if rotations and translation is None:
            _warn_of_unread_travel(file)
        return file.contents(model, file.shape("betas"), rotations, translation, _RATE_KEYS)


def _warn_of_unread_travel(file: ParameterFile) -> None:
    if key := next((key for key in file.arrays if _LIKE_TRAVEL.search(key)), None):
        warn(
            f"has no 'trans' or 'transl', so the body stays in place. "
            f"If {key!r} holds its translation, save it as 'trans'.",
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
        f"is neither this package's .npz nor AMASS, which has 'poses', 'pose_body' "
        f"or 'body_pose'. Its keys are: {keys}. {remedy}",
        place=file.path,
        keywords=["body_model"] if "J_regressor" in file.arrays else [],
    )


def _named_model(file: ParameterFile) -> Model | None:
    """For a file whose widths leave the model open."""
    name = file.word("surface_model_type", "model_type") or ""
    named = MODELS.get(name.replace("-", "").replace("+", "").partition("_")[0])
    if named or (body_model := file.options.get("body_model")) is None:
        return named
    joints = model_joints(body_model, Shape(), limits_of(file.options))
    return SMPLX if len(joints) == len(SMPLX.names) else None


def _whole_pose(file: ParameterFile, whole: Part) -> tuple[Model, list[tuple[int, Part]]]:
    if whole.values.shape[1] == 3 * BODY_JOINTS:
        return _named_model(file) or SMPL, [(0, whole)]
    file.require_width(whole, *(3 * count for count in BY_JOINT_COUNT))
    return BY_JOINT_COUNT[whole.values.shape[1] // 3], [(0, whole)]


def _split_pose(file: ParameterFile, body: Part) -> tuple[Model, list[tuple[int, Part]]]:
    file.require_width(body, 3 * BODY_JOINTS - 3, 3 * len(SMPL.names) - 3)
    model = SMPL if body.values.shape[1] > 3 * BODY_JOINTS else _model_of_parts(file)
    rotations = [(1, body)]
    if root := file.part("root_orient", "global_orient"):
        file.require_width(root, 3)
        rotations.append((0, root))
    else:
        warn(
            "has no 'root_orient' or 'global_orient', so the body never turns. "
            "If another key holds the pelvis's rotation, save it as one of those.",
            place=file.path,
        )
    for keys, first, joints in (*_HANDS, *_FACE):
        part = file.part(*keys) if first in model.names else None
        if part is None or not part.values.shape[1]:
            continue
        if joints >= 15 and part.values.shape[1] < 3 * joints:
            warn(
                f"{part.key!r} holds {part.values.shape[1]} PCA weights, not joint "
                "rotations, so the fingers stay at rest. Export it with use_pca=False.",
                place=file.path,
            )
            continue
        file.require_width(part, 3 * joints)
        rotations.append((model.names.index(first), part))
    return model, rotations


def _model_of_parts(file: ParameterFile) -> Model:
    has_face, has_hands = (any(file.first_key(keys) for keys, *_ in of) for of in (_FACE, _HANDS))
    by_parts = SMPLX if has_face or "expression" in file.arrays else SMPLH if has_hands else SMPL
    return _named_model(file) or by_parts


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
        **dict.fromkeys(_RATE_KEYS[:2], clips[0].fps),
        "surface_model_type": model.name,
    }
    if model is SMPLH:
        arrays["dmpls"] = np.zeros((frames, _DMPLS))
    if model is SMPLX:
        keys = ("root_orient", "pose_body", "pose_jaw", "pose_eye", "pose_hand")
        arrays.update(zip(keys, np.split(poses, [3, 66, 69, 75], axis=1), strict=True))
        arrays.update(num_betas=len(betas), mocap_time_length=frames / clips[0].fps)
    write_npz(path, arrays)
