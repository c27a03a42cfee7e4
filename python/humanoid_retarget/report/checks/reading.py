"""Motion that was read wrongly. Each suspicion is tested on a few frames, read the other way."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import quaternions
from ...base.arrays import Float64s
from ...base.axes import AXES, nearest_axis
from ...base.frames import sample_frames
from ...model.rig import Rig, skeleton_of
from ...skeleton.cache import remembered
from ...skeleton.roles import BODY_ROLES, TRUNK
from ..anomalies import backward_parts, looks_like_wxyz
from ..findings import Finding
from ..pairing import figure_of
from . import limits
from .motion import MeasuredMotion

_SAMPLES = 16
# Whether a part hardly turns about left, up and forward.
_STIFF = {
    **dict.fromkeys((*TRUNK[1:], "clavicle", "toe"), (1, 1, 1)),
    "lower_leg": (0, 1, 1),
    "lower_arm": (0, 0, 1),
}
_KIND = "wrong_reading"


def wxyz_order(motion: MeasuredMotion) -> Iterator[Finding]:
    worst = float(motion.worst_strains.max(initial=0))
    if worst > limits.STRAIN_DEG and looks_like_wxyz(motion.rig, motion.poses):
        what = "Joints turn up to {size:.0f}° beyond a person's range"
        cause = "rotations in wxyz order, which must be xyzw"
        remedy = "Reorder them with poses[..., [0, 1, 2, 4, 5, 6, 3]]."
        yield motion.finding(_KIND, "hips", motion.throughout(worst), "deg", what, cause, remedy)


def joint_order(motion: MeasuredMotion) -> Iterator[Finding]:
    """SMPL lists its joints level by level, and simulators list them limb by limb."""
    if (stiff := _stiff_joints(motion.rig)) is None:
        return
    bones, projections = stiff
    sample = quaternions.normalize(motion.poses[:: -(-motion.frames // _SAMPLES), bones, 3:])
    turns = sample[..., :3].transpose(1, 2, 0, 3) @ projections
    sines = np.sqrt((turns * turns).reshape(2, -1).sum(axis=1) / (len(sample) * len(projections)))
    stored, reordered = np.degrees(2 * np.arcsin(np.minimum(sines, 1)))
    if stored > limits.REORDERED_DEG and reordered < limits.REORDERED_RELIEF * stored:
        what = "Joints turn by about {size:.0f}° where they should be stiff"
        cause = "another joint order: limb by limb, as simulators have it"
        remedy = "Put the rotations in the order of rig.names."
        where = motion.throughout(float(stored))
        yield motion.finding(_KIND, "hips", where, "deg", what, cause, remedy)


@remembered
def _stiff_joints(rig: Rig) -> tuple[NDArray[np.intp], Float64s] | None:
    """(2, bones) places as they are and limb by limb, and (bones, 3, 3) axes that turn little.

    Rotations can change places unnoticed only where every bone has the same axes at rest.
    """
    if not np.allclose(np.abs(rig.reference[1:, 6]), 1, atol=limits.UNTURNED):
        return None
    place = skeleton_of(rig).order.argsort()
    figure, projections = figure_of(rig), {}
    for role in BODY_ROLES:
        for part, axes in _STIFF.items():
            if role.endswith(part) and role in figure.bone:
                bone = figure.bone[role]
                projections[bone] = quaternions.as_matrix(figure.rotations[bone]).T * axes
    bones = np.array([list(projections), place[list(projections)]])
    return None if (bones[0] == bones[1]).all() else (bones, np.array(list(projections.values())))


def mirror_image(motion: MeasuredMotion) -> Iterator[Finding]:
    lead = motion.series[_core.KNEES_LEAD]
    suspect = lead.mean() < limits.BACKWARD_KNEES or _rests_backward(motion.rig)
    parts = backward_parts(motion.rig, motion.poses) if suspect else []
    # A mirror turns the feet too. Knees alone point to rotations on the wrong joints.
    if "feet" in parts or (parts and "left_toe" not in motion.rig.roles):
        what = f"The {' and '.join(parts)} face backward"
        cause = "a mirror image, as left-handed axes or swapped sides give"
        where = motion.throughout(180.0, int(lead.argmin()))
        role = "left_lower_leg" if "knees" in parts else "left_foot"
        yield motion.finding(_KIND, role, where, "deg", what, cause, "Load it with mirrored=True.")


@remembered
def _rests_backward(rig: Rig) -> bool:
    return bool(backward_parts(rig, rig.reference[None]))


def wrong_up(motion: MeasuredMotion) -> Iterator[Finding]:
    """One who lies, swims or falls is level too, but has no floor under the soles."""
    upright = motion.series[_core.UPRIGHT]
    if upright.mean() > limits.LEANING:
        return
    rig, figure = motion.rig, motion.probes.figure
    joints = rig.world(sample_frames(motion.poses, 4 * _SAMPLES))[..., :3] / motion.probes.unit
    feet, head = joints[:, figure.foot_bones], joints[:, figure.bone[motion.probes.moving[-1]]]
    lines = head - feet.mean(axis=1)
    line = (lines / np.maximum(np.linalg.norm(lines, axis=1, keepdims=True), 1e-9)).mean(axis=0)
    axis = nearest_axis(line)
    if axis == rig.up or line @ AXES[axis] < limits.ALONG_AXIS:
        return
    soles = (feet @ AXES[axis]).min(axis=1)
    level = np.median(soles)
    is_steady = np.median(np.abs(soles - level)) < limits.UNEVEN_LEGS
    lies = np.quantile(np.abs(motion.lowest), 0.9) < limits.LYING_LEGS
    lies &= motion.extent < limits.IN_PLACE_LEGS
    lies &= motion.series[_core.MASS_HEIGHT].mean() > limits.RESTING_MASS_LEGS
    rises = np.ptp(motion.lowest) > limits.IN_PLACE_LEGS
    stands = abs(level) < limits.LYING_LEGS or rises or axis[1] == rig.up[1]
    if is_steady and stands and not lies:
        where = motion.throughout(float(np.degrees(np.arccos(np.clip(upright.mean(), -1, 1)))))
        what, cause = "The body leans by {size:.0f}° on no support", "a wrong up axis"
        yield motion.finding(_KIND, "hips", where, "deg", what, cause, f'Load it with up="{axis}".')
