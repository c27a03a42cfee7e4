"""Batched geometry in NumPy. A pose is a position, and then an xyzw rotation."""

import numpy as np
from numpy.typing import ArrayLike

from . import quaternions
from .arrays import Float64s, Floats, frozen

ORIGIN = frozen(np.array([0.0, 0.0, 0.0, *quaternions.IDENTITY]))


def unturned(offsets: ArrayLike) -> Float64s:
    """Poses with these (count, 3) positions, and no rotation."""
    positions = np.asarray(offsets, np.float64)
    return np.hstack([positions, np.tile(quaternions.IDENTITY, (len(positions), 1))])


def carried(frames: Floats, points: ArrayLike) -> Float64s:
    """Where points lie that are given in these frames."""
    return frames[..., :3] + quaternions.rotate(frames[..., 3:], points)


def composed(frames: Floats, poses: Floats) -> Float64s:
    """The same for poses."""
    turns = quaternions.multiply(frames[..., 3:], poses[..., 3:])
    return np.concatenate([carried(frames, poses[..., :3]), turns], axis=-1)


def seen_from(frames: Floats, poses: Floats) -> Float64s:
    """The inverse of `composed`."""
    back = quaternions.inverse(frames[..., 3:])
    offsets = quaternions.rotate(back, poses[..., :3] - frames[..., :3])
    return np.concatenate([offsets, quaternions.multiply(back, poses[..., 3:])], axis=-1)


def local_poses(world: Floats, parents: ArrayLike) -> Float64s:
    """From (..., bones, 7) world poses."""
    above = world[..., np.asarray(parents), :]
    above[..., np.less(parents, 0), :] = ORIGIN
    return seen_from(above, world)


def from_segment(points: Floats, along: Floats) -> Float64s:
    """The distances of points from segments that start at the origin."""
    squares = np.maximum((along * along).sum(axis=-1), np.finfo(float).tiny)
    shares = np.clip((points * along).sum(axis=-1), 0, squares) / squares
    return np.asarray(np.linalg.norm(points - shares[..., None] * along, axis=-1))


def outline(reach: Floats, most: int, slack: float) -> list[int]:
    """A few points that stand for all. `reach` is (directions, points): how far each lies.

    The first leads in the first direction, and each next is the one the others miss by most.
    """
    taken = [int(reach[0].argmax())]
    while len(taken) < most:
        missed = reach.max(axis=1) - reach[:, taken].max(axis=1)
        if missed.max() < slack:
            break
        taken.append(int(reach[missed.argmax()].argmax()))
    return taken
