"""Steps that no body makes: a teleport, a cut to another pose, a glitch, or too fast a path."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base.arrays import Float32s
from ..findings import Finding
from . import limits
from .motion import MeasuredMotion, Stretches

_Frames = NDArray[np.intp]


def cuts(motion: MeasuredMotion) -> Iterator[Finding]:
    jumps, glitches = _jumps_and_glitches(motion)
    if len(jumps):
        what, cause = "{role} jumps by {{size:.0f}} cm", "a cut between takes, or a lost track"
        remedy = "Split the clip there, as in clip[:{0}] and clip[{0}:]."
        yield _finding(motion, jumps, what, cause, remedy)
    if len(glitches):
        what = "{role} leaps {{size:.0f}} cm and back"
        cause = "a glitch of the tracker, such as a swap of left and right"
        yield _finding(motion, glitches, what, cause, "clip.repair() bridges it.")


def _jumps_and_glitches(motion: MeasuredMotion) -> tuple[_Frames, _Frames]:
    """The first frame after each cut, and each lone frame that is out of line."""
    steps, spikes = motion.series[_core.HIPS_STEP :][:2], motion.series[_core.SPIKE]
    strictness, last = motion.strictness, motion.frames - 1
    jumps = np.flatnonzero(
        (steps[0] > limits.TELEPORT_LEGS * strictness)
        | (steps[1] > limits.POSE_CUT_LEGS * strictness)
    )
    if len(jumps):
        least = np.array([[limits.TELEPORT_LEGS], [limits.POSE_CUT_LEGS]])
        usual = _around(steps, jumps, (-2, -1, 1, 2))
        jumps = jumps[
            (steps[:, jumps] > strictness * (least + limits.STEP_RATIO * usual)).any(axis=0)
        ]
    glitches = np.flatnonzero(spikes > limits.SPIKE_LEGS * strictness) - 1
    if len(glitches):
        usual = _around(steps, glitches, (-2, -1, 2, 3)).sum(axis=0)
        least_spike = strictness * (limits.SPIKE_LEGS + limits.STEP_RATIO * usual)
        glitches = glitches[spikes[np.minimum(glitches + 1, last)] > least_spike]
        jumps = np.setdiff1d(jumps, np.append(glitches, glitches + 1))
    return jumps, glitches


def _around(steps: Float32s, frames: _Frames, offsets: tuple[int, ...]) -> Float32s:
    """The second largest of the steps nearby, as one may belong to the same fault."""
    near = frames[:, None] + offsets
    mirrored = frames[:, None] + offsets[::-1]
    near = np.where((near < 1) | (near >= steps.shape[1]), mirrored, near)
    return np.sort(steps[:, near.clip(1, steps.shape[1] - 1)], axis=-1)[..., -2]


def _finding(
    motion: MeasuredMotion, frames: _Frames, what: str, cause: str, remedy: str
) -> Finding:
    steps = motion.series[_core.HIPS_STEP :][:2, frames]
    frame, probes = int(frames[steps.max(axis=0).argmax()]), motion.probes
    bones = [probes.figure.bone[role] for role in probes.moving]
    before, after = motion.rig.world(motion.poses[frame - 1 : frame + 1])[:, bones, :3]
    moves = np.linalg.norm(after - before, axis=1) / probes.unit
    hips, pose = motion.series[_core.HIPS_STEP :][:2, frame]
    role, size = ("hips", hips) if hips > pose else (probes.moving[moves.argmax()], moves.max())
    where = Stretches(tuple((at, at + 1) for at in frames.tolist()), frame, float(size))
    what = what.format(role="The body" if role == "hips" else role)
    return motion.finding(
        "cut", role, where, "cm", what, cause, remedy.format(frame + motion.first)
    )


def impossible_speed(motion: MeasuredMotion) -> Iterator[Finding]:
    limit = limits.FASTEST_LEGS_S / motion.fps
    steps = motion.series[_core.HIPS_STEP]
    where = motion.stretches(steps, limit, limits.FASTEST_S)
    if where and motion.extent > limits.FASTEST_LEGS_S * limits.FASTEST_S:
        step = float(np.median(steps[steps > limit * motion.strictness]))
        where = where._replace(size=step * motion.fps * motion.cm / 100)
        cause = (
            "travel in another unit than the bones, a wrong rate, or features whose first "
            "three columns are absolute and were summed as speeds"
        )
        remedy = "Scale the travel, set fps=, or store those columns as differences."
        what = "The body travels at {size:.0f} m/s"
        yield motion.finding("wrong_reading", "hips", where, "m/s", what, cause, remedy)
