"""Float64 models of SMPL's kinematics and of HumanML3D's processing, written frame by frame."""

import functools

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import corpus_clip, corpus_names
from support.geometry import forward_kinematics

SIDES = ("left", "right")
LIMB_SEGMENTS = [
    (f"{side}_{start}", f"{side}_{end}")
    for side in SIDES
    for chain in (("upper_arm", "lower_arm", "hand"), ("upper_leg", "lower_leg", "foot"))
    for start, end in (chain[:2], chain[1:])
]
MOVING_CLIPS = [
    name
    for name in corpus_names(
        *("bvh/*.bvh", "smpl/*", "asf_amc/*_11_*.amc", "fbx/pab_run.fbx", "fbx/*_idle.fbx"),
        *("gltf/cesiumman_walk.glb", "gltf/kaykit_mage.glb", "gltf/mesh2motion_sample.glb"),
    )
    if not name.endswith(("tpose.bvh", "_pose.smpl"))
]
BODY_PARENTS = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19]
CHAINS = {
    (0, 2, 5, 8, 11): ("-x", "-y", "-y", "+z"),
    (0, 1, 4, 7, 10): ("+x", "-y", "-y", "+z"),
    (0, 3, 6, 9, 12, 15): ("+y", "+y", "+y", "+y", "+z"),
    (9, 14, 17, 19, 21): ("-x", "-y", "-y", "-y"),
    (9, 13, 16, 18, 20): ("+x", "-y", "-y", "-y"),
}
UP, FRONT = np.array([0.0, 1, 0]), np.array([0.0, 0, 1])


def joints_of(clip):
    return forward_kinematics(clip.rig.parents, clip.poses)[0]


def limb_vectors(clip):
    joints, index = joints_of(clip), clip.rig.index
    return np.stack([joints[:, index(b)] - joints[:, index(a)] for a, b in LIMB_SEGMENTS], axis=1)


@functools.cache
def walk(model="smpl"):
    clip = hr.retarget(hr.load("standard"), model, cleanup=False)
    clip.poses.flags.writeable = False
    return clip


@functools.cache
def on_smpl(name):
    clip = corpus_clip(name)[:1500]
    return clip if name.startswith("smpl/") else hr.retarget(clip, "smpl", cleanup=False)


def shortest_swing(start, end):
    axis = np.cross(start, end)
    sine = np.linalg.norm(axis)
    return Rotation.from_rotvec(axis / (sine or 1) * np.arctan2(sine, start @ end))


def dataset_skeleton(positions, lengths):
    """`lengths[j]` is the distance from joint j to its parent."""
    first = positions[0]
    leg = np.linalg.norm(first[5] - first[2]) + np.linalg.norm(first[8] - first[5])
    result = np.empty_like(positions)
    result[:, 0] = positions[:, 0] * (lengths[5] + lengths[8]) / leg
    for joint in range(1, 22):
        bone = positions[:, joint] - positions[:, BODY_PARENTS[joint]]
        bone *= lengths[joint] / np.linalg.norm(bone, axis=1, keepdims=True)
        result[:, joint] = result[:, BODY_PARENTS[joint]] + bone
    return result


def dataset_normalize(positions):
    first = positions[0]
    moved = positions - [first[0, 0], positions[..., 1].min(), first[0, 2]]
    facing = np.cross(UP, first[2] - first[1] + first[17] - first[16])
    return moved @ shortest_swing(facing, FRONT).as_matrix().T


def dataset_encode(positions):
    across = positions[:, 1] - positions[:, 2] + positions[:, 17] - positions[:, 16]
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    facing = gaussian_filter1d(np.cross(UP, across), 20, axis=0, mode="nearest")
    headings = [Rotation.identity(), *(shortest_swing(each, FRONT) for each in facing[1:])]
    rows = []
    for frame, pose in enumerate(positions[:-1]):
        now, then, step = headings[frame], headings[frame + 1], positions[frame + 1] - pose
        turn = np.arcsin((then * now.inv()).as_quat(canonical=True)[1])
        sixes = np.zeros((22, 6))
        for chain, axes in CHAINS.items():
            previous = now
            for parent, joint, axis in zip(chain, chain[1:], axes, strict=False):
                offset = np.eye(3)["xyz".index(axis[1])] * float(axis[0] + "1")
                swing = shortest_swing(offset, pose[joint] - pose[parent])
                sixes[joint] = (previous.inv() * swing).as_matrix().T[:2].ravel()
                previous = swing
        root = [turn, *then.apply(step[0])[[0, 2]], pose[0, 1]]
        local = now.apply(pose[1:] - pose[0] * [1, 0, 1])
        still = [step[joint] @ step[joint] < 0.002 for joint in (7, 10, 8, 11)]
        rows.append([*root, *local.ravel(), *sixes[1:].ravel(), *now.apply(step).ravel(), *still])
    return np.array(rows)
