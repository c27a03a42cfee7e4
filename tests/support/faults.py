"""Results with known faults, planted by SciPy's kinematics."""

import functools

import numpy as np
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.geometry import character_axes, forward_kinematics, quaternions_of


@functools.cache
def walk_pair(target="smplx"):
    """The built-in walk and its clean result. Shared, so edit only copies."""
    source = hr.load("standard")
    return source, hr.retarget(source, target)


def copy_of(clip, poses=None, keep_info=True):
    copy = hr.Clip(clip.rig, np.array(clip.poses if poses is None else poses), clip.fps)
    copy.info = dict(clip.info) if keep_info else {}
    return copy


def joints(clip, *roles):
    """(frames, 3) for each role, in character axes: left, up, forward."""
    positions, _ = forward_kinematics(clip.rig.parents, clip.poses)
    return [positions[:, clip.rig.index(role)] @ character_axes(clip.rig) for role in roles]


def turned(clip, role, frames, degrees, axis):
    """Turns a bone, with all that it carries, about (frames, 3) axes in character axes."""
    faulty, bone = copy_of(clip), clip.rig.index(role)
    _, rotations = forward_kinematics(clip.rig.parents, clip.poses[frames])
    axis = np.broadcast_to(axis, (len(clip), 3))[frames] @ character_axes(clip.rig).T
    vectors = np.radians(degrees) * axis / np.linalg.norm(axis, axis=-1, keepdims=True)
    world = Rotation.from_rotvec(vectors).as_matrix() @ rotations[:, bone]
    parent = clip.rig.parents[bone]
    above = rotations[:, parent] if parent >= 0 else np.eye(3)
    faulty.poses[frames, bone, 3:] = quaternions_of(np.swapaxes(above, -1, -2) @ world)
    return faulty


def bent(clip, role, end, frames, degrees):
    """Swings the segment from `role` to `end` by exactly this angle."""
    start, stop = joints(clip, role, end)
    return turned(clip, role, frames, degrees, np.cross(stop - start, [0.9, 0.1, 0.4]))


def twisted(clip, role, before, frames, degrees):
    """Rolls a bone about the segment that leads to it."""
    start, stop = joints(clip, before, role)
    return turned(clip, role, frames, degrees, stop - start)


def moved(clip, meters, role=None):
    """Moves a bone, or else the whole body, by (frames, 3) or (3,) metres in character axes."""
    faulty, rig = copy_of(clip), clip.rig
    shift = np.asarray(meters) @ character_axes(rig).T / rig.meters_per_unit
    if role is None:
        faulty.poses[:, rig.parents < 0, :3] += shift[..., None, :]
        return faulty
    bone = rig.index(role)
    above = forward_kinematics(rig.parents, clip.poses)[1][:, rig.parents[bone]]
    faulty.poses[:, bone, :3] += np.einsum("fji,fj->fi", above, shift)
    return faulty


def repeated(clip, frames):
    return copy_of(clip, clip.poses[np.arange(frames) % len(clip)])


def renamed(clip, text):
    """The same motion, with `text` in the clip's name and in every bone's."""
    rig = clip.rig
    named = hr.Rig(
        [text + name for name in rig.names],
        rig.parents,
        rig.rest,
        roles={role: text + name for role, name in rig.roles.items()},
        up=rig.up,
        forward=rig.forward,
        meters_per_unit=rig.meters_per_unit,
        reference=rig.reference,
        tips=rig.tips,
    )
    return hr.Clip(named, clip.poses, clip.fps, name=text)
