"""Reads the project's own .npz, and hands any other to the AMASS reader."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import POSE_WIDTH, first_bad_pose, positive_number
from ...base.axes import axis_name
from ...base.errors import FormatError, RetargetError
from ...base.limits import check_limit
from ...skeleton.cache import new_cache
from ...skeleton.description import Description, Provenance, Traits
from ...skeleton.hierarchy import Skeleton
from ...skeleton.roles import ROLES
from ...skeleton.skin import Skin
from ...version import VERSION
from ..contents import Contents, Motion, NoMotionError, Take
from ..numpy_files import Archive
from ..options import LoadOptions, check_depth, limits_of
from ..overrides import check_right_angle
from ..registry import BY_NAME
from ..schema import FORMAT_VERSION, details_from_json
from .mechanism import mechanism_of

_MOTION_KEYS = {"fps", "info", "name", "contacts", "looping", "poses"}  # the writer puts them last
_LARGEST_SHARED_RIG = 1 << 18  # bytes
_shared_rigs = new_cache()


def read(path: Path, options: LoadOptions) -> Contents:
    with Archive(path, limits_of(options)) as arrays:
        if "format_version" in arrays:
            try:
                return _contents(arrays, path, options)
            except FormatError:
                raise
            except (ValueError, RecursionError) as error:
                raise FormatError(
                    f"the stored clip is damaged. {str(error).rstrip('.')}. Save it again.",
                    place=path,
                ) from None
        if "body_pos_w" in arrays or "dof_positions" in arrays:
            raise NoMotionError(
                "it holds a robot's motion as mjlab or Isaac Lab trains on it, which is written "
                "but not read. Load the CSV that it was made from, or pass its arrays to "
                "from_qpos().",
                place=path,
            )
    return BY_NAME["amass"].read(path, options)


def _contents(arrays: Archive, path: Path, options: LoadOptions) -> Contents:
    """Reading a rig takes longer than reading a short clip, and a dataset's files share theirs."""
    stored = arrays.bytes_before(_MOTION_KEYS, _LARGEST_SHARED_RIG)
    slot: list[Contents] = _shared_rigs((stored, limits_of(options))) if stored else []
    if not slot:
        slot.append(_rig(arrays, path, options))
    motion = _motion(arrays, slot[0].skeleton, options)
    name = _array(arrays, "name", "U", ()).item() if "name" in arrays else None
    return replace(slot[0], takes=[Take(name, lambda: motion, has_motion=len(motion.poses) > 0)])


def _rig(arrays: Archive, path: Path, options: LoadOptions) -> Contents:
    version = _array(arrays, "format_version", "iu", ()).item()
    if version > FORMAT_VERSION:
        raise FormatError(
            f"it has format version {version}, but humanoid-retarget {VERSION} reads only up "
            f"to version {FORMAT_VERSION}. Open it with the release that wrote it, or a later one.",
            place=path,
        )
    if version < 1:
        raise RetargetError(f"There is no format version {version}.")
    details, names = _json(arrays, "rig_details"), _array(arrays, "names", "U", (None,))
    check_limit(limits_of(options), "max_bones", len(names), path)
    exact_names, provenance, traits, origin = details_from_json(details, names.tolist())
    parents = _array(arrays, "parents", "iu", names.shape)
    rest = _array(arrays, "rest", "f", (len(names), POSE_WIDTH))
    skeleton = Skeleton(exact_names, parents, rest, _array(arrays, "tips", "f", (len(names), 3)))
    check_depth(limits_of(options), skeleton, path)
    description = _description(arrays, skeleton, provenance, traits)
    return Contents(skeleton, [], origin=origin, description=description)


def _motion(arrays: Archive, skeleton: Skeleton, options: LoadOptions) -> Motion:
    poses = _array(arrays, "poses", "f", (None, len(skeleton.names), POSE_WIDTH))
    poses = np.ascontiguousarray(poses, np.float32 if poses.itemsize <= 4 else np.float64)
    if error := first_bad_pose(poses, skeleton.names):
        raise error
    contacts = _array(arrays, "contacts", "b", (len(poses), 4)) if "contacts" in arrays else None
    fps = options.get("fps") or _positive(arrays, "fps")
    looping = _array(arrays, "looping", "b", ()).item() if "looping" in arrays else None
    return Motion(poses, fps, contacts, _json(arrays, "info"), looping)


def _description(
    arrays: Archive, skeleton: Skeleton, provenance: Provenance, traits: Traits
) -> Description:
    listed = _array(arrays, "roles", "U", skeleton.parents.shape).tolist()
    name_of = dict(zip(listed, skeleton.names, strict=True))
    roles = {role: name_of[role] for role in ROLES if role in name_of}
    if len(roles) != len(listed) - listed.count(""):
        raise RetargetError("'roles' holds a role that is unknown or repeated.")
    up, forward = (axis_name(_array(arrays, key, "U", ()).item(), key) for key in ("up", "forward"))
    check_right_angle(up, forward)
    return Description(
        roles,
        up,
        forward,
        _positive(arrays, "meters_per_unit"),
        skeleton.checked_pose(_array(arrays, "reference", "f", skeleton.rest.shape), "reference"),
        provenance,
        traits,
        _skin(arrays, skeleton) if "skin" in arrays else None,
        mechanism_of(partial(_array, arrays), skeleton) if "joint_name" in arrays else None,
    )


def _skin(arrays: Archive, skeleton: Skeleton) -> Skin:
    rows = _array(arrays, "skin", "i", (None, 4)).astype("<i2")
    laden = _array(arrays, "skin_laden", "i", (None,)).tolist() if "skin_laden" in arrays else ()
    skin = Skin(_positive(arrays, "skin_step"), rows.tobytes(), tuple(laden))
    if not len(rows) or skin.bones.min() < 0 or skin.bones.max() >= len(skeleton.names):
        raise RetargetError("'skin' is empty, or names a bone that the rig lacks.")
    return skin


def _array(arrays: Archive, key: str, kinds: str, shape: tuple[int | None, ...]) -> NDArray[Any]:
    """`kinds` are letters of numpy.dtype.kind, and None in `shape` is any length."""
    if key not in arrays:
        raise RetargetError(f"The array {key!r} is missing.")
    array = arrays[key]
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if not fits or array.dtype.kind not in kinds:
        raise RetargetError(f"The array {key!r} has shape {array.shape} and dtype {array.dtype}.")
    if array.dtype.kind == "U" and array.reshape(-1).view(np.uint32).max(initial=0) > 0x10FFFF:
        raise RetargetError(f"The array {key!r} holds no valid text.")
    return array


def _positive(arrays: Archive, key: str) -> float:
    return positive_number(_array(arrays, key, "fiu", ()).item(), key)


def _json(arrays: Archive, key: str) -> dict[str, Any]:
    value = json.loads(_array(arrays, key, "SU", ()).item()) if key in arrays else {}
    if not isinstance(value, dict):
        raise RetargetError(f"{key!r} is no JSON object.")
    return value
