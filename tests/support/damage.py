"""The damage that generators and estimators do to a clip, and measures against its truth.

Lengths are in metres, on a body with legs of 0.85 m.
"""

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.base import quaternions
from humanoid_retarget.base.axes import AXES
from humanoid_retarget.model.rig import body_of

FEET = ("left_foot", "left_toe", "right_foot", "right_toe")
LIMBS = [
    (f"{side}_{upper}", f"{side}_{lower}")
    for side in ("left", "right")
    for chain in (("upper_leg", "lower_leg", "foot"), ("upper_arm", "lower_arm", "hand"))
    for upper, lower in (chain[:2], chain[1:])
]


def axes_of(rig):
    """Rows: left, up and forward."""
    return np.array([np.cross(AXES[rig.up], AXES[rig.forward]), AXES[rig.up], AXES[rig.forward]])


def meters(rig):
    return 0.85 / body_of(rig).leg_length


def joints(clip, *roles):
    """(frames, roles, 3), with Y up."""
    bones = [clip.rig.index(role) for role in roles or clip.rig.roles]
    return clip.world()[:, bones, :3].astype(float) @ axes_of(clip.rig).T * meters(clip.rig)


def hips(clip):
    return joints(clip, "hips")[:, 0]


def moved(clip, shifts):
    poses = clip.poses.copy()
    poses[:, clip.rig.parents < 0, :3] += (shifts @ axes_of(clip.rig) / meters(clip.rig))[:, None]
    return hr.Clip(clip.rig, poses, clip.fps)


def with_travel(clip, factor):
    return moved(clip, (hips(clip) - hips(clip)[0]) * [factor - 1, 0, factor - 1])


def without_translation(clip):
    return moved(clip, -hips(clip))


def drifting(clip, height):
    return moved(clip, np.linspace(0, height, len(clip))[:, None] * [0, 1, 0])


def pitched(clip, degrees):
    """So that the way from its start to its farthest place climbs."""
    way = (hips(clip) - hips(clip)[0]) * [1, 0, 1]
    axis = quaternions.normalize(np.cross(way[np.linalg.norm(way, axis=1).argmax()], [0, 1, 0]))
    turn = quaternions.from_rotation_vector(np.radians(degrees) * axis @ axes_of(clip.rig))
    poses, roots = clip.poses.copy(), clip.rig.parents < 0
    poses[:, roots, :3] = quaternions.rotate(turn, poses[:, roots, :3])
    poses[:, roots, 3:] = quaternions.multiply(turn, poses[:, roots, 3:])
    return hr.Clip(clip.rig, poses, clip.fps)


def as_estimated(clip, noise=0.0):
    """Through SMPL's joint positions, each with this deviation along each axis."""
    points = hr.retarget(clip, "smpl").world()[:, :22, :3]
    points = points + np.random.default_rng(7).normal(0, noise, points.shape)
    return hr.from_positions(points, layout="smpl", fps=clip.fps)


def swapped(clip, frames):
    """With left and right exchanged in some frames, where the body is."""
    mirrored = clip.mirror()
    other = moved(mirrored, hips(clip) - hips(mirrored)).poses
    poses = clip.poses.copy()
    poses[frames] = other[frames]
    return hr.Clip(clip.rig, poses, clip.fps)


def _ground_speeds(clip):
    """(steps, feet, ends), in metres a second."""
    feet = joints(clip, *(r if r in clip.rig.roles else r[:-3] + "foot" for r in FEET))
    return np.linalg.norm(np.diff(feet[..., ::2], axis=0), axis=-1).reshape(-1, 2, 2) * clip.fps


def skate(clip, truth):
    """The mean speed of each foot's stiller end, while the truth has that foot on the floor."""
    labels = hr.retarget(truth, truth.rig).contacts.reshape(-1, 2, 2).any(axis=2)
    return _ground_speeds(clip).min(axis=2)[labels[1:] & labels[:-1]].mean()


def climb(clip, truth):
    """How far the height of the hips strays from the truth's, from its least to its most."""
    return np.ptp(hips(clip)[:, 1] - hips(truth)[:, 1])


def path_length(clip):
    steps = np.diff(hips(clip)[:: max(round(clip.fps / 5), 1), ::2], axis=0)
    return np.linalg.norm(steps, axis=1).sum()


def knee_jerk(clip):
    knees = joints(clip, "left_lower_leg", "right_lower_leg")
    return np.linalg.norm(np.diff(knees, 3, axis=0), axis=-1).mean()


def limb_degrees(clip, truth):
    """(frames, limbs)."""
    ours, theirs = (
        quaternions.normalize(np.hstack([np.diff(joints(c, *limb), axis=1) for limb in LIMBS]))
        for c in (clip, truth)
    )
    return np.degrees(np.arccos(np.clip((ours * theirs).sum(axis=-1), -1, 1)))


def distance(clip, truth):
    """(frames, roles)."""
    return np.linalg.norm(joints(clip) - joints(truth), axis=-1)
