"""Stores a clip again in other ways that leave its joints where they are."""

import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.detect.detection import describe
from humanoid_retarget.model.rig import assemble, skeleton_of
from humanoid_retarget.report.calibration import calibration_frames
from humanoid_retarget.skeleton.description import Evidence, Known
from humanoid_retarget.skeleton.hierarchy import Skeleton
from humanoid_retarget.skeleton.roles import CHAINS
from support.geometry import (
    character_axes,
    degrees_between_rotations,
    forward_kinematics,
    local_poses,
)

IDENTITY = [0.0, 0.0, 0.0, 1.0]
strict = pytest.mark.filterwarnings("error::humanoid_retarget.RetargetWarning")


def detected(skeleton, poses, fps=30.0, *, bind_pose=None, stated=None, **given):
    """The clip that a loader makes of these parts."""
    poses = np.asarray(poses, np.float32)
    evidence = Evidence(Known(**given), {}, stated or Known(), bind_pose, poses, "clip.bvh")
    return hr.Clip(assemble(skeleton, describe(skeleton, evidence), "clip.bvh"), poses, fps)


def redetected(clip, poses=None, **given):
    poses = clip.poses if poses is None else poses
    return detected(skeleton_of(clip.rig), poses, clip.fps, **given)


def moved(rig, poses, rotation=None, shift=(0.0, 0.0, 0.0)):
    """Turns the whole motion about the origin, then shifts it."""
    poses, rotation = np.array(poses, np.float64), rotation or Rotation.identity()
    for root in np.flatnonzero(rig.parents < 0):
        poses[:, root, :3] = rotation.apply(poses[:, root, :3]) + shift
        poses[:, root, 3:] = (rotation * Rotation.from_quat(poses[:, root, 3:])).as_quat()
    return poses


def bone_directions(rig):
    """At rest: to the next role, else to the first child or the tip, else as the parent points."""
    positions, rotations = forward_kinematics(rig.parents, rig.rest)
    heirs = {}
    for chain in CHAINS:
        bones = [rig.index(role) for role in chain if role in rig.roles]
        for bone in bones[1:]:
            heirs.setdefault(rig.parents[bone], bone)
    directions = np.zeros_like(positions)
    for bone in skeleton_of(rig).order:
        children = [heirs[bone]] if bone in heirs else skeleton_of(rig).children[bone]
        offers = [positions[child] - positions[bone] for child in children]
        offers += [rotations[bone] @ rig.tips[bone], directions[rig.parents[bone]]]
        offers.append(character_axes(rig)[:, 1])
        offer = next(offer for offer in offers if np.linalg.norm(offer) > 1e-4)
        directions[bone] = offer / np.linalg.norm(offer)
    return directions


def _frame(direction, axis, roll, helpers):
    """A rotation that takes `axis` to `direction`."""
    if roll == "shortest":
        return Rotation.align_vectors([direction], [axis])[0]
    helper = next(helper for helper in helpers if abs(helper @ direction) < 0.7)
    return Rotation.align_vectors([direction, helper], [axis, np.roll(axis, 1)], [np.inf, 1])[0]


def bone_aligned(clip, axis=0, *, roll="level", mirrored=False, seed=0):
    """The skeleton and poses with every offset along one axis, and no rotation in the rest.

    `roll` is "level" (a second axis faces forward or up), "shortest" (a plain swing from the
    world's axes) or "random". With `mirrored`, the right side's bones point backward.
    """
    rig, random = clip.rig, np.random.default_rng(seed)
    _, up, forward = character_axes(rig).T
    right = {rig.index(role) for role in rig.roles if role.startswith("right")}
    _, rest_rotations = forward_kinematics(rig.parents, rig.rest)
    changes = []
    for bone, direction in enumerate(bone_directions(rig)):
        own = np.eye(3)[axis] * (-1 if mirrored and bone in right else 1)
        frame = _frame(direction, own, roll, (forward, up, np.cross(up, forward)))
        if roll == "random":
            frame = frame * Rotation.from_rotvec(own * random.uniform(-np.pi, np.pi))
        changes.append(rest_rotations[bone].T @ frame.as_matrix())
    return with_bone_axes(clip, np.array(changes), rest_rotations=False)


def with_bone_axes(clip, changes, *, rest_rotations, rest=None):
    """Turns each bone's own axes by a (bones, 3, 3) matrix."""
    rig = clip.rig

    def restored(poses):
        positions, rotations = forward_kinematics(rig.parents, poses)
        return local_poses(rig.parents, positions, rotations @ changes)

    rest = restored(rig.rest if rest is None else rest)
    if not rest_rotations:
        rest[:, 3:] = IDENTITY
    tips = np.einsum("bji,bj->bi", changes, rig.tips)
    return Skeleton(rig.names, rig.parents, rest, tips), restored(clip.poses)


def posed_at_rest(clip, frame, *, baked):
    """The skeleton and poses with one frame as the rest; `baked` into offsets, as a BVH would."""
    rest = clip.poses[frame].astype(np.float64)
    rotations = forward_kinematics(clip.rig.parents, rest)[1]
    changes = np.swapaxes(rotations, 1, 2) if baked else np.tile(np.eye(3), (len(rest), 1, 1))
    return with_bone_axes(clip, changes, rest_rotations=not baked, rest=rest)


def renamed(skeleton, names=None):
    names = names or [str(number) for number in range(len(skeleton.names))]
    return Skeleton(names, skeleton.parents, skeleton.rest, skeleton.tips)


def role_differences(first, second):
    """Degrees between two clips on one rig: the mean over frames, for each role."""
    rig = first.rig
    rotations = [forward_kinematics(rig.parents, clip.poses)[1] for clip in (first, second)]
    degrees = degrees_between_rotations(*rotations).mean(axis=0)
    return {role: degrees[rig.index(role)] for role in rig.roles}


def differences_on_standard(first, second):
    """`role_differences` of two clips put on the standard rig, for the roles that they have."""
    results = [hr.retarget(clip, "standard", cleanup=False) for clip in (first, second)]
    differences = role_differences(*results)
    return {role: differences[role] for role in first.rig.roles if role in differences}


def without_calibration(clip, most_frames=150):
    """An actor needs about a second more to leave a T-pose."""
    start = calibration_frames(clip)
    clip = clip[start + (round(clip.fps) if start > clip.fps / 4 else 0) :]
    return clip[:: len(clip) // most_frames + 1]


def guessed(*parts, **given):
    """`detected`, for input on which a warning is fair."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        return detected(*parts, **given)
