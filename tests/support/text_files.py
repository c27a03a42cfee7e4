"""Small BVH, ASF and AMC texts, and a plain float64 reading of BVH to compare with."""

import warnings
from contextlib import contextmanager

import numpy as np
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.geometry import degrees_between_rotations, forward_kinematics, matrices

SIX = "Xposition Yposition Zposition Zrotation Xrotation Yrotation"
THREE = "Zrotation Xrotation Yrotation"
# Name, depth, offset. The feet are 90 below the root.
BONES = [
    ("Pelvis", 0, (0, 90, 0)),
    ("ThighL", 1, (10, -5, 0.5)),
    ("FootL", 2, (0, -85, 1.25)),
    ("ThighR", 1, (-10, -5, 0.5)),
    ("FootR", 2, (0, -85, 1.25)),
    ("Skull", 1, (0, 70.5, 0)),
]
ASF = """:version 1.10
:units
  length 0.45
  angle deg
:documentation
  A leg. Its name and length are made up.
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    id 1
    name strut
    direction 1 0 0
    length 2
    axis 0 0 0 XYZ
  end
  begin
    id 2
    name upper
    direction 0 -0.6 0.8
    length 5
    axis 10 25 40 XYZ
    dof rx ry rz
    limits (-160.0 20.0)
           (-70.0 70.0)
           (-70.0 70.0)
  end
  begin
    id 3
    name lower
    direction 0 -1 0
    length 7.5
    axis -30 15 20 ZXY
    dof rz rx
  end
:hierarchy
  begin
    root strut
    strut upper
    upper lower
  end
"""
AMC = """# made up
:FULLY-SPECIFIED
:DEGREES
1
root 1.5 17 -3 10 20 30
upper -40.5 12 33
lower 55 -20.25
2
root 2.5 18 -4 15 25 35
upper -45.5 14 31
lower 50 -25.25
3
root 3.5 19 -5 20 30 40
upper -50.5 16 29
lower 45 -30.25
"""


def bvh_head(root=SIX, joints=THREE, bones=BONES):
    lines = ["HIERARCHY"]
    for number, (name, depth, offset) in enumerate(bones):
        channels = joints if depth else root
        lines += [f"{'JOINT' if depth else 'ROOT'} {name}", "{"]
        lines += ["OFFSET " + " ".join(map(str, offset))]
        lines += [f"CHANNELS {len(channels.split())} {channels}".strip()]
        following = bones[number + 1][1] if number + 1 < len(bones) else 0
        if following <= depth:
            lines += ["End Site", "{", "OFFSET 0 1.5 4", "}", *"}" * (depth - following + 1)]
    return "\n".join(lines) + "\n"


def bvh_text(rows=None, frame_time="0.0333333", **head):
    rows = some_rows() if rows is None else rows
    body = "".join(" ".join(f"{value:.4f}" for value in row) + "\n" for row in rows)
    return f"{bvh_head(**head)}MOTION\nFrames: {len(rows)}\nFrame Time: {frame_time}\n{body}"


def some_rows(frames=5, width=21):
    """A standing body, for the default channels."""
    rows = np.random.default_rng(frames).uniform(-12, 12, (frames, width))
    rows[:, 1:2] = rows[:, 1:2] / 10 + 90
    return rows


def plain_reading(text):
    """Poses of a tidy file whose position channels replace the offsets."""
    head, _, motion = text.partition("MOTION")
    joints = []
    for block in head.split("OFFSET")[1:]:
        words = block.split()
        if words[3] == "CHANNELS":
            joints.append(([float(word) for word in words[:3]], words[5 : 5 + int(words[4])]))
    words = motion.split()
    columns = iter(np.array(words[5:], float).reshape(int(words[1]), -1).T)
    poses = np.zeros((int(words[1]), len(joints), 7))
    for bone, (offset, channels) in enumerate(joints):
        poses[:, bone, :3], rotation = offset, Rotation.identity(len(poses))
        for name, values in zip(channels, columns, strict=False):
            if name.endswith("position"):
                poses[:, bone, "XYZ".index(name[0])] = values
            elif name.endswith("rotation"):
                rotation = rotation * Rotation.from_euler(name[0], values[:, None], degrees=True)
        poses[:, bone, 3:] = rotation.as_quat()
    return poses


def written(folder, content, name="clip.bvh"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@contextmanager
def no_warning_from_reading():
    """The little rigs here are no humanoids, and what detection says of them does not matter."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    # A reader names the file by its whole path.
    odd = [w for w in caught if w.category is not hr.RetargetWarning or "/" in str(w.message)]
    assert [str(warning.message) for warning in odd] == []


def load_quietly(path, **options):
    with no_warning_from_reading():
        return hr.load(path, **options)


def assert_same_poses(actual, expected, degrees=2e-4):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual[..., :3], expected[..., :3], rtol=3e-7, atol=2e-6)
    turn = degrees_between_rotations(matrices(actual[..., 3:]), matrices(expected[..., 3:]))
    assert turn.max(initial=0) < degrees


def joint_positions(clip, names=None):
    positions = forward_kinematics(clip.rig.parents, clip.poses)[0]
    return positions[:, [clip.rig.names.index(name) for name in names or clip.rig.names]]
