"""A generated walk with a turn on the standard rig: footsteps first, then legs that reach them."""

import numpy as np
from numpy.typing import ArrayLike

from ..base import quaternions as quat
from ..base.arrays import Float64s
from ..base.axes import AXES
from ..skeleton.hierarchy import Skeleton
from ..skeleton.roles import DIGITS, SIDES
from .standard import ANKLE_HEIGHT

_SECONDS = 8.0
_SPEED = 0.95  # metres per second
_STRIDE_S = 1.15  # two steps
_STANCE = 0.6  # the share of a stride that a foot is down
_TURN_S = (2.5, 5.5)
_TURN = np.pi / 2
_HEEL_RISE = np.radians(32)
_X, _Y, _Z = AXES["+x"], AXES["+y"], AXES["+z"]


def walk(skeleton: Skeleton, fps: float) -> Float64s:
    times = np.arange(round(_SECONDS * fps) + 1) / fps
    poses = np.tile(skeleton.rest, (len(times), 1, 1))
    track = {name: poses[:, bone] for name, bone in skeleton.index.items()}
    phase = 2 * np.pi * times / _STRIDE_S
    _move_trunk(track, times, phase)
    for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
        _step(track, side, sign, times)
        _swing_arm(track, side, sign, phase)
    return poses


def _about(axis: Float64s, radians: ArrayLike) -> Float64s:
    return quat.from_rotation_vector(np.asarray(radians)[..., None] * axis)


def _ease(value: Float64s, start: float, end: float) -> Float64s:
    share = np.clip((value - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def _heading(times: Float64s) -> Float64s:
    return _about(_Y, _TURN * _ease(times, *_TURN_S))


def _path(times: Float64s) -> Float64s:
    grid, step = np.linspace(-2, _SECONDS + 2, 2401, retstep=True)
    points = np.cumsum(quat.rotate(_heading(grid), _Z) * _SPEED * step, axis=0)
    return np.stack([np.interp(times, grid, x) - np.interp(0, grid, x) for x in points.T], axis=-1)


def _move_trunk(track: dict[str, Float64s], times: Float64s, phase: Float64s) -> None:
    bob = -0.035 + 0.016 * np.cos(2 * phase - 2 * np.pi * _STANCE)
    sway = quat.rotate(_heading(times), 0.015 * np.sin(phase)[:, None] * _X)
    track["hips"][:, :3] += _path(times) + sway + bob[:, None] * _Y
    twist = -0.08 * np.cos(phase)
    track["hips"][:, 3:] = quat.multiply(_heading(times), _about(_Y, twist))
    for name in ("spine0", "spine1", "spine2"):
        track[name][:, 3:] = quat.multiply(_about(_Y, -0.6 * twist), _about(_X, 0.025))
    # The eyes lead the turn.
    lead = _TURN * (_ease(times + 0.5, *_TURN_S) - _ease(times, *_TURN_S))
    for name in ("neck", "head"):
        track[name][:, 3:] = quat.multiply(_about(_Y, 0.4 * twist + lead / 2), _about(_X, -0.03))


def _step(track: dict[str, Float64s], side: str, sign: float, times: Float64s) -> None:
    delay = (1 - sign) / 4
    stride, phase = np.divmod(times / _STRIDE_S + delay, 1)
    travel = _ease(phase, _STANCE, 1)
    # The time at which the body passes the spot that the foot is over; constant while it is down.
    passing = (stride + travel - delay + 0.4 * _STANCE) * _STRIDE_S
    heading = _heading(passing)
    toe_offset = track[f"{side}_toe"][0, :3]
    beside = sign * 0.08 * _X + ANKLE_HEIGHT * _Y + toe_offset
    lift = 0.06 * np.sin(np.pi * np.clip((phase - _STANCE) / (1 - _STANCE), 0, 1)) ** 2
    toe = _path(passing) + quat.rotate(heading, beside) + lift[:, None] * _Y
    pitch = _HEEL_RISE * (_ease(phase, 0.33, _STANCE + 0.08) - _ease(phase, _STANCE + 0.08, 0.95))
    foot = quat.multiply(heading, _about(_X, pitch))
    shin = _reach(track, side, toe - quat.rotate(foot, toe_offset), heading)
    track[f"{side}_foot"][:, 3:] = quat.multiply(quat.inverse(shin), foot)
    track[f"{side}_toe"][:, 3:] = _about(_X, -pitch * (1 - _ease(phase, _STANCE, 0.8)))


def _reach(track: dict[str, Float64s], side: str, ankle: Float64s, heading: Float64s) -> Float64s:
    """Bend the leg onto `ankle`, with the knee toward `heading`. Returns the shin's rotation."""
    hips, upper, lower = (
        track[name] for name in ("hips", f"{side}_upper_leg", f"{side}_lower_leg")
    )
    thigh, shin = -lower[0, 1], -track[f"{side}_foot"][0, 1]
    line = ankle - hips[:, :3] - quat.rotate(hips[:, 3:], upper[:, :3])
    span = np.minimum(np.linalg.norm(line, axis=-1), 0.9999 * (thigh + shin))
    at_hip = np.arccos((thigh**2 + span**2 - shin**2) / (2 * thigh * span))
    at_knee = np.arccos((span**2 - thigh**2 - shin**2) / (2 * thigh * shin))
    aimed = quat.multiply(quat.multiply(quat.swing(-_Y, line), heading), _about(_X, -at_hip))
    upper[:, 3:] = quat.multiply(quat.inverse(hips[:, 3:]), aimed)
    lower[:, 3:] = _about(_X, at_knee)
    return quat.multiply(aimed, lower[:, 3:])


def _swing_arm(track: dict[str, Float64s], side: str, sign: float, phase: Float64s) -> None:
    back = sign * np.cos(phase)
    lowered = _about(_Z, -sign * np.radians(78))
    track[f"{side}_clavicle"][:, 3:] = _about(_Z, -sign * 0.06)
    track[f"{side}_upper_arm"][:, 3:] = quat.multiply(_about(_X, 0.08 + 0.33 * back), lowered)
    track[f"{side}_lower_arm"][:, 3:] = _about(_Y, -sign * (0.42 - 0.2 * back))
    track[f"{side}_hand"][:, 3:] = _about(_Y, sign * 0.08 * back)
    for number, digit in enumerate(DIGITS):
        curl = _about(_Z, -sign * (0.1 + 0.07 * number + 0.05 * back))
        for name in track:
            if name.startswith(f"{side}_{digit}"):
                track[name][:, 3:] = curl
