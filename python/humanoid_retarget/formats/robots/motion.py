"""What the files of a robot's motion share: rows of joint values, and no skeleton."""

from pathlib import Path

import numpy as np

from ...base.arrays import POSE_WIDTH, Flags, Float64s
from ...base.errors import FormatError, RetargetError, warn
from ...base.files import as_path, check_file
from ...base.limits import check_limit
from ...base.quaternions import WXYZ, XYZW
from ...model.clip import Clip
from ...model.rig import Rig, assemble, description_of, label_of, skeleton_of
from ...model.robots.angles import columns_of, unwrapped
from ...model.robots.qpos import as_qpos, from_qpos
from ..contents import Contents, Motion, NoMotionError, Take
from ..options import LoadOptions, limits_of
from . import description

USUAL_FPS = 30.0
_SUFFIXES = (".xml", ".urdf", ".xacro")
_INSET = 1e-6  # keeps a joint at its limit within it, after a file has rounded it
_NOT_UNIT = 0.05
_FAR_OUTSIDE = 0.2  # radians beyond a range, which no recording's noise explains


def rows_of(clip: Clip) -> Float64s:
    """`as_qpos` with the root's rotation as xyzw, and no jump in a hinge that turns freely."""
    rows = unwrapped(clip.rig, as_qpos(clip))
    rows[:, 3:7] = rows[:, 3:7][:, XYZW]
    for joint, column in zip(clip.rig.joints, columns_of(clip.rig), strict=False):
        values, (low, high) = rows[:, column], joint.range
        if joint.kind != "ball":
            values[abs(values - low) < _INSET] = low + _INSET
            values[abs(values - high) < _INSET] = high - _INSET
    return rows


def names_a_robot(options: LoadOptions) -> bool:
    given = options.get("skeleton")
    if given is None or isinstance(given, Rig):
        return bool(given and given.joints)
    return as_path(given).suffix.lower() in _SUFFIXES


def robot_of(options: LoadOptions, place: object) -> Rig:
    if not names_a_robot(options):
        raise NoMotionError(
            "a robot's joint values mean nothing without the robot. "
            "Name its MJCF or URDF file with skeleton=.",
            place=place,
            keywords=["skeleton"],
        )
    if isinstance(given := options["skeleton"], Rig):
        return given
    check_file(path := as_path(given))
    contents = description.read(path, options)
    assert contents.description
    return assemble(contents.skeleton, contents.description, path.name)


def is_unit(rotations: Float64s) -> Flags:
    return np.asarray(abs(np.hypot.reduce(rotations, axis=1) - 1) < _NOT_UNIT)


def contents_of(
    rows: Float64s, robot: Rig, fps: float | None, path: Path, options: LoadOptions
) -> Contents:
    """`rows` are as `rows_of` gives them, and `fps` is what the file states."""
    if rows.shape[1] != (width := columns_of(robot)[-1]):
        raise FormatError(
            f"it has {rows.shape[1]} values a frame, but {label_of(robot)} needs {width}: 3 for "
            f"the position, 4 for the rotation and {width - 7} for the joints. Name the robot that "
            "it was made for with skeleton=, or remove other columns, such as the time.",
            place=path,
            keywords=["skeleton"],
        )
    size = len(rows) * len(robot.names) * POSE_WIDTH * rows.itemsize
    check_limit(limits_of(options), "max_bytes", size, path)
    if frames := np.flatnonzero(~is_unit(rows[:, 3:7])).tolist():
        raise FormatError(
            f"in frame {frames[0]}, the root's rotation {rows[frames[0], 3:7].tolist()} is no unit "
            "quaternion. A frame is a position, an xyzw rotation, and then the joints.",
            place=path,
        )
    if not (fps := options.get("fps") or fps):
        warn(
            f"it states no frame rate, so {USUAL_FPS:g} fps is assumed. Pass fps= to set it.",
            place=path,
            keywords=["fps"],
        )
    qpos = np.hstack([rows[:, :3], rows[:, 3:7][:, WXYZ], rows[:, 7:]])
    try:
        clip = from_qpos(qpos, robot, fps=fps or USUAL_FPS)
    except RetargetError as error:
        raise FormatError(str(error), place=path) from None
    _warn_of_ranges(qpos, robot, path)
    motion = Motion(clip.poses.astype(np.float32), clip.fps)
    takes = [Take(None, lambda: motion)]
    return Contents(skeleton_of(robot), takes, description=description_of(robot))


def _warn_of_ranges(qpos: Float64s, robot: Rig, path: Path) -> None:
    for joint, column in zip(robot.joints, columns_of(robot), strict=False):
        beyond = abs(qpos[:, column] - np.clip(qpos[:, column], *joint.range))
        if joint.kind == "hinge" and beyond.max(initial=0) > _FAR_OUTSIDE:
            warn(
                f"in frame {beyond.argmax()}, {joint.name!r} is {beyond.max():.2f} radians outside "
                f"its range. The joints must be in radians, and in the order of {label_of(robot)}.",
                place=path,
            )
            return
