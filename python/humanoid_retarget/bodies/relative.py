"""The "relative" features, which suit any rig. csrc/edit/features.h lays out a row."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..base import backend, quaternions
from ..base.arrays import Flags, Float32s, Float64s, Floats, check_pose_values
from ..base.axes import character_frame
from ..base.errors import PoseError
from ..base.geometry import local_poses
from ..model.clip import Clip, contacts_of
from ..model.rig import Rig, body_of, skeleton_of
from ..model.rotations import from_rotations
from ..retargeting.retargeter import Retargeter
from ..skeleton.cache import remembered

_ROOT, _CONTACTS = 4, 4  # columns
_X, _Y, _Z = np.eye(3)
_AGREE_M = 1e-3  # rounding stays under this, and no model's output does
_SLIDES_M = 1e-4  # a bone that strays less from its place keeps it exactly
_POSES_AT_ONCE, _FEWEST_AT_ONCE = 1 << 15, 256  # decoding takes ten times their memory


class _Pelvis(NamedTuple):
    hangs: Flags  # (bones,); below the hips
    left: Float64s  # the body's axes in the frame of its hips
    forward: Float64s


def width_of(rig: Rig) -> int:
    return _ROOT + 12 * len(rig.names) + _CONTACTS


def encode(clip: Clip) -> Float32s:
    rig, pelvis = clip.rig, _pelvis(clip.rig)
    features = np.empty((len(clip), width_of(rig)), np.float32)
    try:
        _core.encode_features(
            poses=clip.poses,
            parents=rig.parents,
            order=skeleton_of(rig).order,
            hips=rig.index("hips"),
            hangs=pelvis.hangs,
            left=pelvis.left.tolist(),
            forward=pelvis.forward.tolist(),
            space_from_world=quaternions.inverse(character_frame(rig.up, rig.forward)).tolist(),
            meters_per_unit=rig.meters_per_unit,
            fps=clip.fps,
            features=features,
            backend=backend.active,
        )
    except _core.Fault:
        check_pose_values(clip.poses, rig.names)
        raise PoseError("The poses are too large for float32. Check their unit.") from None
    if len(clip) > 1:  # the motion goes on as it was, and does not stop dead
        velocities = slice(-_CONTACTS - 3 * len(rig.names), -_CONTACTS)
        features[-1, :3], features[-1, velocities] = features[-2, :3], features[-2, velocities]
    contacts = contacts_of(clip)
    if contacts is None:
        contacts = _onto_itself(rig)(clip).contacts
    features[:, -_CONTACTS:] = 0 if contacts is None else contacts
    return features


def decode(features: Float64s, rig: Rig, fps: float) -> Clip:
    frames, bones = len(features), len(rig.names)
    root, sixes, offsets, velocities, contacts = np.split(
        features, np.cumsum([_ROOT, 6 * bones, 3 * bones, 3 * bones]), axis=1
    )
    heading = quaternions.from_rotation_vector(_before(root[:, 2] / fps)[:, None] * _Y)
    facing = quaternions.multiply(character_frame(rig.up, rig.forward), heading)[:, None]
    steps = quaternions.rotate(facing, (root[:, :1] * _X + root[:, 1:2] * _Z)[:, None]) / fps
    path, hangs = _before(steps), _pelvis(rig).hangs
    poses = from_rotations(sixes.astype(np.float32).reshape(frames, bones, 6), "6d_columns")
    strays, disagreement = np.zeros(bones), 0.0
    for start in range(0, frames, length := max(_POSES_AT_ONCE // bones, _FEWEST_AT_ONCE)):
        rows, more = slice(start, start + length), slice(start, start + length + 1)
        from_floor = offsets[more].reshape(-1, bones, 3) + root[more, 3, None, None] * _Y
        joints = path[more] + quaternions.rotate(facing[more], from_floor)
        _place(rig, part := poses[rows], joints[:length], facing[rows, 0])
        moves = quaternions.rotate(facing[more], velocities[more].reshape(-1, bones, 3))[:-1] / fps
        disagreement = np.abs(np.diff(joints, axis=0) - moves).max(initial=disagreement)
        strays = np.maximum(strays, np.abs(part[..., :3] - rig.reference[:, :3]).max(axis=(0, 2)))

    # Positions can tell that a bone slides, but in a model's output they are only noise on it.
    rigid = hangs & ~((disagreement < _AGREE_M) & (strays * rig.meters_per_unit > _SLIDES_M))
    poses[:, rigid, :3] = rig.reference[rigid, :3]
    return Clip(rig, poses, fps, contacts=contacts > 0.5).centered()


def _place(rig: Rig, poses: Floats, joints: Float64s, facing: Float64s) -> None:
    """Gives the poses their translations, and turns the bones that do not hang from the hips."""
    hangs = _pelvis(rig).hangs
    world = np.empty(poses.shape)
    world[..., :3] = joints / rig.meters_per_unit
    for bone in skeleton_of(rig).order.tolist():
        frame = world[:, rig.parents[bone], 3:] if hangs[bone] else facing
        world[:, bone, 3:] = quaternions.multiply(frame, poses[:, bone, 3:])
    local = local_poses(world, rig.parents)
    poses[..., :3], poses[:, ~hangs, 3:] = local[..., :3], local[:, ~hangs, 3:]


def _before(steps: Float64s) -> Float64s:
    """For each frame, the sum of the steps that lead to it."""
    return np.cumsum(steps, axis=0) - steps


@remembered
def _pelvis(rig: Rig) -> _Pelvis:
    hips, skeleton = rig.index("hips"), skeleton_of(rig)
    rest = quaternions.inverse(body_of(rig).rest[hips, 3:])
    axes = quaternions.multiply(rest, character_frame(rig.up, rig.forward))
    hangs = np.array([hips in skeleton.ancestors(bone) for bone in range(len(rig.names))])
    return _Pelvis(hangs, quaternions.rotate(axes, _X), quaternions.rotate(axes, _Z))


@remembered
def _onto_itself(rig: Rig) -> Retargeter:
    """Changes nothing, but labels the contacts."""
    return Retargeter(rig, rig)
