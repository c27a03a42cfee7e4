"""Comparing two pose arrays as motion, whatever their quaternions' signs."""

import numpy as np

from support.geometry import degrees_between_rotations, forward_kinematics


def leg_length(rig):
    joints = forward_kinematics(rig.parents, rig.reference)[0]
    legs = [
        [rig.index(f"{side}_{part}") for part in ("upper_leg", "lower_leg", "foot")]
        for side in ("left", "right")
    ]
    return np.linalg.norm(np.diff(joints[legs], axis=1), axis=-1).sum() / 2


def assert_same_motion(rig, actual, expected, bones=slice(None)):
    """World rotations within 0.01 degrees, and joints within what that moves a foot."""
    (a, a_turns), (b, b_turns) = (
        forward_kinematics(rig.parents, poses) for poses in (actual, expected)
    )
    names = np.array(rig.names)[bones]
    degrees = degrees_between_rotations(a_turns, b_turns)[:, bones].max(axis=0, initial=0)
    assert degrees.max() < 0.01, dict(
        zip(names[degrees >= 0.01], degrees[degrees >= 0.01], strict=True)
    )
    gaps = np.linalg.norm(a - b, axis=-1)[:, bones].max(axis=0, initial=0) / leg_length(rig)
    assert gaps.max() < np.radians(0.01), (names[gaps.argmax()], gaps.max())
