"""Bridges a clip's bad frames, and then runs the other repairs on each of its shots."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from ...base.arrays import Flags, Float32s, first_bad_pose
from ...base.errors import PoseError, RetargetError
from ...base.frames import runs_of
from ...model.clip import Clip, contacts_of
from ...model.edits.bridging import bridge, in_short_gaps
from ...model.loops import FEWEST_FRAMES
from ...model.rig import label_of
from ..cleanup.seam import Unrolled
from .glitches import find_leaps, moving_the_body
from .jitter import calm_bursts, smooth_jitter
from .level import level_floor
from .shot import Shot
from .skate import stop_skating
from .tracks import trace

_Step = Callable[[Shot], dict[str, float]]

_STEPS: dict[_Step, str] = {
    smooth_jitter: "jitter",
    calm_bursts: "jitter",
    level_floor: "level",
    stop_skating: "skate",
}
_SHORTEST_SHOT = 4  # frames


def repaired(clip: Clip, **switches: bool) -> Clip:
    _check(clip, switches)
    labels = None if (known := contacts_of(clip)) is None else known.copy()
    with np.errstate(over="ignore", invalid="ignore"):  # such a frame counts as lost
        poses = clip.poses.astype(np.float32, "C")
    tracks, lost = trace(clip.rig, poses)
    if lost.any():
        _require_bridgeable(clip, lost, switches["glitches"])
        _bridge(clip, poses, tracks, lost)
    glitches, cuts = find_leaps(tracks, len(poses), clip.fps)
    work = Clip(clip.rig, poses, clip.fps, contacts=labels, looping=clip._looping)
    if glitches[:1].any() != glitches[-1:].any() and work.looping:  # each end vouches for the other
        glitches[[0, -1]] = False
    if switches["glitches"]:
        ends = cuts
        _bridge(clip, poses, tracks, glitches)
    else:  # they stay, and must not be smeared
        ends, glitches = sorted({*cuts, *runs_of(glitches).ravel()} - {0, len(poses)}), lost
    info: dict[str, Any] = {"bridged": np.flatnonzero(lost | glitches).tolist(), "cuts": cuts}
    steps = [step for step, name in _STEPS.items() if switches[name]]
    if steps and len(work) >= FEWEST_FRAMES and work.looping:
        info |= _mend_loop(work, [s for s in steps if not ends or s is not smooth_jitter])
    else:
        info |= _mend(work, tracks, ends, steps)
    result = clip._derive(poses.astype(clip.poses.dtype, copy=False), clip.fps, labels)
    result.info["repair"] = info
    return result


def _check(clip: Clip, switches: dict[str, bool]) -> None:
    for name, value in switches.items():
        if not isinstance(value, bool | np.bool_):
            raise RetargetError(f"repair's {name} must be True or False, not {value!r}.")
    if clip.rig.joints:
        raise RetargetError(
            f"Repair would bend the robot {label_of(clip.rig)} in ways that its joints do not "
            "allow. Repair the motion before it goes onto the robot. If there is only this clip: "
            'retarget(retarget(clip, "standard").repair(), clip.rig).'
        )


def _require_bridgeable(clip: Clip, lost: Flags, bridges: bool) -> None:
    left = lost & ~in_short_gaps(lost, clip.fps) if bridges else lost
    if left.any():
        start, stop = runs_of(left)[0]
        if not bridges and (error := first_bad_pose(clip.poses, clip.rig.names)):
            raise error
        raise PoseError(
            "the poses are not finite, hold no rotation or lie too far from the origin, and "
            f"cannot be bridged. Repair the parts apart, as clip[:{start}] and clip[{stop}:].",
            place=f"Frames {start} to {stop - 1}",
        )


def _bridge(clip: Clip, poses: Float32s, tracks: Float32s, frames: Flags) -> None:
    if len(at := np.flatnonzero(frames)):
        bridge(poses, frames)
        tracks[..., at] = trace(clip.rig, poses[at])[0][..., : len(at)]


def _mend(
    clip: Clip, tracks: Float32s, cuts: list[int], steps: list[_Step], lead: int = 0
) -> dict[str, float]:
    """Edits the clip's poses in place. Each figure is that of the shot that changed the most."""
    changes: dict[str, float] = {}
    # A limb that pops must not be smeared, but the floor and the path go on through it.
    moves = moving_the_body(tracks, cuts, clip.fps)
    for step in steps:
        for start, stop in pairwise([0, *(cuts if step is smooth_jitter else moves), len(clip)]):
            if stop - start >= _SHORTEST_SHOT:
                for name, size in step(Shot(clip, tracks, slice(start, stop), lead)).items():
                    changes[name] = max(float(size), changes.get(name, 0))
    return changes


def _mend_loop(loop: Clip, steps: list[_Step]) -> dict[str, float]:
    laps = Unrolled(loop)
    poses = laps.clip.poses
    changes = _mend(laps.clip, trace(loop.rig, poses)[0], [], steps, laps.kept.start)
    laps.close(loop.rig, poses, None, laps.lap_on(loop.rig, poses, True))
    loop.poses[...] = poses[laps.kept]
    return changes
