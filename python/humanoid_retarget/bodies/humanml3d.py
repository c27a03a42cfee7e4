"""Between (frames, 22, 3) positions and the 263 features, as the dataset's own processing has it.

Its oddities are kept on purpose, because pretrained models have learnt them.
"""

import numpy as np

from ..base import quaternions
from ..base.arrays import Float64s, Floats
from ..model.rotations import as_rotations, from_rotations
from .smpl import BODY_JOINTS, SMPL

FPS = 20.0
WIDTH = 263
CONTACTS = slice(259, WIDTH)
ENDING_KEY = "humanml3d_ending"  # in clip.info
SAME_PLACE_M = 1e-4
PARENTS = SMPL.parents[1:BODY_JOINTS]  # of joints 1 to 21

GROUP_STARTS = (1, 3, 4, 67, 193, 259)  # of the columns that share one deviation, after the first
_LOCAL_POSITIONS, _STEPS = slice(4, 67), slice(193, 259)
_HIPS, _SHOULDERS, _COLLARS = (1, 2), (16, 17), (13, 14)  # left, right
_RIGHT_THIGH_AND_SHIN = [4, 7]  # among the bones, which end at joints 1 to 21
_FEET = [7, 10, 8, 11]
_STILL_M2 = 0.002  # a squared step
_HEADING_SIGMA = 20  # frames
_LANDING_STEPS = 3  # how much further than in the step before a body may sink
_X, _Y, _Z = np.eye(3)
# Each bone's direction in the dataset's own zero pose, whose arms hang.
_UNIT_OFFSETS = np.array(
    [_X, -_X, _Y, -_Y, -_Y, _Y, -_Y, -_Y, _Y, _Z, _Z, _Y, _X, -_X, _Z, *[-_Y] * 6]
)


def bones_of(positions: Floats) -> Floats:
    return positions[..., 1:BODY_JOINTS, :] - positions[..., PARENTS, :]


def with_lengths(positions: Float64s, lengths: Float64s) -> Float64s:
    """Every bone keeps its direction, and the root's path is scaled as the right leg is."""
    bones = bones_of(positions)
    own = np.linalg.norm(bones[0], axis=-1)
    scale = lengths[_RIGHT_THIGH_AND_SHIN].sum() / own[_RIGHT_THIGH_AND_SHIN].sum()
    bones = quaternions.normalize(bones) * lengths[:, None]
    result: Float64s = positions * scale
    for bone, parent in enumerate(PARENTS):
        result[:, bone + 1] = result[:, parent] + bones[:, bone]
    return result


def normalized(positions: Float64s) -> Float64s:
    """The lowest joint of the clip at height 0, and the first frame at the origin, facing +Z."""
    x, _, z = positions[0, 0]
    left = _leftward(positions[0], _SHOULDERS) + _leftward(positions[0], _HIPS)
    yaw, lowest = np.arctan2(left[2], left[0]), positions[..., 1].min(axis=1)
    if max(abs(x), abs(z), abs(yaw)) < SAME_PLACE_M and _is_about_to_land(lowest):
        return positions
    return _turned(positions - (x, lowest.min(), z), np.full(len(positions), yaw))


def _is_about_to_land(lowest: Float64s) -> bool:
    """The dataset's joint files lack their last frame, which may be the one on the floor."""
    return bool(0 < lowest[-1] == lowest.min() <= _LANDING_STEPS * (lowest[-2] - lowest[-1]))


def encode(positions: Float64s) -> Float64s:
    """From normalised positions. The last frame gives only the steps that lead to it."""
    yaw = _yaw_to_front(positions)
    steps = np.diff(positions, axis=0)
    # Wrapping is the one departure: the dataset's arcsine has the wrong sign past a half turn.
    turn = (np.diff(yaw) + np.pi) % (2 * np.pi) - np.pi
    local = _turned(positions - positions[:, :1] * (1, 0, 1), yaw)[:-1]
    columns = (
        turn / 2,
        _turned(steps[:, :1], yaw[1:])[:, 0, ::2],
        local[:, 0, 1],
        local[:, 1:],
        _swings(positions[:-1], yaw[:-1]),
        _turned(steps, yaw[:-1]),
        np.square(steps[:, _FEET]).sum(axis=-1) < _STILL_M2,
    )
    return np.hstack([column.reshape(len(steps), -1) for column in columns])


def decode(features: Float64s) -> Float64s:
    """Positions come from the root's columns and the local positions; the rest is redundant."""
    yaw = _summed_yaw(features)
    steps = np.zeros((len(features), 1, 3))
    steps[1:, 0, ::2] = features[:-1, 1:3]
    local = np.zeros((len(features), BODY_JOINTS, 3))
    local[:, 0, 1] = features[:, 3]
    local[:, 1:] = features[:, _LOCAL_POSITIONS].reshape(-1, BODY_JOINTS - 1, 3)
    return _turned(local, -yaw) + np.cumsum(_turned(steps, -yaw), axis=0)


def ending(features: Float64s, positions: Float64s) -> Float64s | None:
    """The last decoded frame and the one that its steps lead to, unless the steps are inexact."""
    steps = features[-2:, _STEPS].reshape(-1, BODY_JOINTS, 3)
    reached = positions[-2:] + _turned(steps, -_summed_yaw(features)[-2:])
    is_exact = np.abs(reached[0] - positions[-1]).max() < SAME_PLACE_M
    return np.stack([positions[-1], reached[-1]]) if is_exact else None


def _summed_yaw(features: Float64s) -> Float64s:
    return 2 * (np.cumsum(features[:, 0]) - features[:, 0])


def _leftward(positions: Float64s, pair: tuple[int, int]) -> Float64s:
    return positions[..., pair[0], :] - positions[..., pair[1], :]


def _turned(points: Float64s, yaw: Float64s) -> Float64s:
    """(frames, joints, 3), each frame about +Y."""
    cos, sin = np.cos(yaw)[:, None], np.sin(yaw)[:, None]
    x, y, z = np.moveaxis(points, -1, 0)
    return np.stack([cos * x + sin * z, y, cos * z - sin * x], axis=-1)


def has_wide_hips(pose: Float64s) -> bool:
    """The heading comes from the shoulder line less the hip line, which then turns round."""
    hips, shoulders = (np.linalg.norm(_leftward(pose, pair)) for pair in (_HIPS, _SHOULDERS))
    return bool(hips >= shoulders)


def _yaw_to_front(positions: Float64s) -> Float64s:
    # The dataset swaps the two hips here, and forces the first frame to zero.
    left = quaternions.normalize(_leftward(positions, _SHOULDERS) - _leftward(positions, _HIPS))
    radius = 4 * _HEADING_SIGMA
    bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / _HEADING_SIGMA) ** 2)
    x, z = (np.convolve(np.pad(left[:, axis], radius, "edge"), bell, "valid") for axis in (0, 2))
    yaw = np.arctan2(z, x)
    yaw[0] = 0
    return np.asarray(yaw)


def _swings(positions: Float64s, yaw: Float64s) -> Floats:
    """Each bone's world swing, relative to the previous one of its chain, as 6D."""
    root = quaternions.from_rotation_vector(yaw[:, None, None] * _Y)
    world = np.hstack([root, quaternions.swing(_UNIT_OFFSETS, bones_of(positions))])
    # The arms' chains start from the root's rotation, not the chest's.
    previous = np.where(np.isin(np.arange(1, BODY_JOINTS), _COLLARS), 0, PARENTS)
    local = quaternions.multiply(quaternions.inverse(world[:, previous]), world[:, 1:])
    return as_rotations(from_rotations(local, "xyzw"), "6d_columns")
