"""Motion that was read wrongly. Each suspicion is tested on a few frames, read the other way."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import quaternions
from ...base.arrays import Float64s, Floats
from ...base.axes import AXES, nearest_axis
from ...base.frames import sample_frames
from ...bodies.bearing import bearing_in
from ...model.rig import Rig, skeleton_of
from ...skeleton.cache import remembered
from ...skeleton.roles import BODY_ROLES
from ..anomalies import looks_like_wxyz
from ..findings import Finding
from ..pairing import figure_of
from . import limits
from .motion import MeasuredMotion

_SAMPLES = 16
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
    if (judged := _usual_turns(motion.rig)) is None:
        return
    bones, axes, usual = judged
    sample = quaternions.normalize(motion.poses[:: -(-motion.frames // _SAMPLES), bones, 3:])
    sines = np.abs(sample[..., :3].transpose(1, 2, 0, 3) @ axes)  # (orders, bones, frames, 3)
    stored, reordered = np.sqrt(((sines / usual) ** 2).sum(axis=-1)).mean(axis=(1, 2))
    if stored > limits.REORDERED_TURNS and reordered < limits.REORDERED_RELIEF * stored:
        what = "Joints turn by up to {size:.0f}° more than is usual for them"
        cause = "another joint order: limb by limb, as simulators have it"
        remedy = "Put the rotations in the order of rig.names."
        excess = (np.arcsin(np.minimum(sines[0], 1)) - np.arcsin(usual)).max(axis=-1).mean(axis=1)
        where = motion.throughout(float(np.degrees(2 * excess.max())))
        yield motion.finding(_KIND, "hips", where, "deg", what, cause, remedy)


@remembered
def _usual_turns(rig: Rig) -> tuple[NDArray[np.intp], Float64s, Float64s] | None:
    """(2, bones) places as they are and limb by limb, (bones, 3, 3) character axes, and
    (bones, 1, 3) the sines of half the usual turn about each.

    Rotations can change places unnoticed only where every bone has the same axes at rest.
    """
    if not np.allclose(np.abs(rig.reference[1:, 6]), 1, atol=limits.UNTURNED):
        return None
    place = skeleton_of(rig).order.argsort()
    figure = figure_of(rig)
    degrees = {
        figure.bone[role]: usual
        for role in BODY_ROLES
        for part, usual in limits.USUAL_TURNS_DEG.items()
        if part in role and role in figure.bone
    }
    bones = np.array([list(degrees), place[list(degrees)]])
    if (bones[0] == bones[1]).all():
        return None
    axes = quaternions.as_matrix(figure.rotations[bones[0]]).swapaxes(1, 2)
    return bones, axes, np.sin(np.radians(list(degrees.values())) / 2)[:, None]


def mirror_image(motion: MeasuredMotion) -> Iterator[Finding]:
    lead = motion.series[_core.KNEES_LEAD]
    suspect = lead.mean() < limits.BACKWARD_KNEES or _rests_backward(motion.rig)
    parts = bearing_in(motion.rig, motion.poses).backward_parts if suspect else []
    # A mirror turns the feet too. Knees alone point to rotations on the wrong joints.
    if "feet" in parts or (parts and "left_toe" not in motion.rig.roles):
        what = f"The {' and '.join(parts)} face backward"
        cause = "a mirror image, as left-handed axes or swapped sides give"
        where = motion.throughout(180.0, int(lead.argmin()))
        role = "left_lower_leg" if "knees" in parts else "left_foot"
        yield motion.finding(_KIND, role, where, "deg", what, cause, "Load it with mirrored=True.")


@remembered
def _rests_backward(rig: Rig) -> bool:
    return bool(bearing_in(rig, rig.reference[None]).backward_parts)


def wrong_up(motion: MeasuredMotion) -> Iterator[Finding]:
    """One who lies, swims or falls is level too, but has no floor along another axis."""
    upright = motion.series[_core.UPRIGHT].mean()
    if upright > limits.LEANING:
        return
    rig = motion.rig
    joints = rig.world(sample_frames(motion.poses, 4 * _SAMPLES))[..., :3] / motion.probes.unit
    if axis := _standing_axis(motion, joints) or _floor_axis(motion, joints):
        where = motion.throughout(float(np.degrees(np.arccos(np.clip(upright, -1, 1)))))
        what, cause = "The body leans by {size:.0f}° on no support", "a wrong up axis"
        yield motion.finding(_KIND, "hips", where, "deg", what, cause, f'Load it with up="{axis}".')


def _floor_axis(motion: MeasuredMotion, joints: Floats) -> str | None:
    """Another axis, along which the body keeps coming down to 0 and never goes under."""
    body = joints[:, list(motion.probes.figure.bone.values())]
    lowest = (body @ np.array(list(AXES.values())).T).min(axis=1)
    misses = np.abs(np.quantile(lowest, limits.ON_FLOOR_SHARES, axis=0)).max(axis=0)
    by_axis = dict(zip(AXES, misses.tolist(), strict=True))
    best = min(by_axis, key=by_axis.__getitem__)
    others = min(by_axis[motion.rig.up], by_axis[nearest_axis(-AXES[best])])
    return best if by_axis[best] < limits.OFF_ZERO_LEGS and others > limits.LYING_LEGS else None


def _standing_axis(motion: MeasuredMotion, joints: Floats) -> str | None:
    """Another axis, along which the body stands on a steady level, which need not be 0."""
    figure = motion.probes.figure
    feet, head = joints[:, figure.foot_bones], joints[:, figure.bone[motion.probes.moving[-1]]]
    line = quaternions.normalize(head - feet.mean(axis=1)).mean(axis=0)
    axis = nearest_axis(line)
    if axis == motion.rig.up or line @ AXES[axis] < limits.ALONG_AXIS:
        return None
    soles = (feet @ AXES[axis]).min(axis=1)
    level = np.median(soles)
    is_steady = np.median(np.abs(soles - level)) < limits.UNEVEN_LEGS
    lies = np.quantile(np.abs(motion.lowest), 0.9) < limits.LYING_LEGS
    lies &= motion.extent < limits.IN_PLACE_LEGS
    lies &= motion.series[_core.MASS_HEIGHT].mean() > limits.RESTING_MASS_LEGS
    rises = np.ptp(motion.lowest) > limits.IN_PLACE_LEGS
    stands = abs(level) < limits.LYING_LEGS or rises or axis[1] == motion.rig.up[1]
    return axis if is_steady and stands and not lies else None
