"""A stance for a rig whose rest is none. The method is in csrc/stance."""

import fnmatch
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ... import _core
from ...base.arrays import Float64s, Floats, Indices, frozen
from ...base.axes import AXES, character_frame
from ...skeleton.cache import remembered
from ...skeleton.roles import BODY_ROLES, ROLE_NUMBER, ROLES
from .figure import DIRECTIONS, Figure

_OTHER_AXES = math.cos(math.radians(65) / 2)  # a wrong convention is off by 90 degrees or more
_USUAL_NECK_LEAN = math.radians(15)  # well within the leans that the solver takes for anatomy
_LEAST_CONTRADICTIONS = 2
_DIGITS_KEPT = 9  # so that clips that agree on a stance give it the same bytes


def _conventions(hint: Mapping[str, Any]) -> Float64s:
    """The rows of hr_convention, from a family's data. Its keys are patterns of roles."""
    table = np.zeros((len(ROLES), 7))
    for field, columns in (("along", slice(0, 3)), ("forward", slice(3, 6))):
        for patterns, axis in hint.get(field, {}).items():
            table[_matching(patterns), columns] = AXES[axis]
    table[ROLE_NUMBER["neck"], 6] = _USUAL_NECK_LEAN if hint.get("neck_leans") else 0
    return table


def _matching(patterns: str) -> Indices:
    roles = [role for part in patterns.split("|") for role in fnmatch.filter(ROLES, part)]
    return np.array([ROLE_NUMBER[role] for role in roles], np.int32)


# Even a few frames of any motion show the axes of these bones.
_TELLING = _matching("hips|spine*|*_clavicle|*_upper_arm|*_upper_leg")
_NO_CONVENTIONS = frozen(_conventions({}))


def stance_from_poses(
    figure: Figure, poses: Float64s, poses_up: str, axes: tuple[str, str], legs_only: bool = False
) -> Float64s | None:
    """Overwrites `poses`. `axes` are the result's up and forward. None if they show nothing."""
    stance, used = _infer(figure, poses, poses_up, axes, _NO_CONVENTIONS, legs_only)
    return _canonical(stance) if used and np.isfinite(stance).all() else None


def stance_from_geometry(
    figure: Figure, hint: Mapping[str, Any], axes: tuple[str, str]
) -> Float64s:
    return _from_geometry(figure, json.dumps(hint), axes)


@remembered
def _from_geometry(figure: Figure, hint: str, axes: tuple[str, str]) -> Float64s:
    nothing = np.empty((0, *figure.skeleton.rest.shape))
    conventions = _conventions(json.loads(hint))
    return frozen(_canonical(_infer(figure, nothing, axes[0], axes, conventions, False)[0]))


def contradicts(figure: Figure, poses: Float64s, stance: Float64s, axes: tuple[str, str]) -> bool:
    """Whether `poses`, which are overwritten, show other bone axes than `stance` assumes."""
    seen, used = _infer(figure, poses, axes[0], axes, _NO_CONVENTIONS, legs_only=False)
    bones = figure.bones[_TELLING]
    others = _half_cosines(figure, stance, seen)[bones[bones >= 0]] < _OTHER_AXES
    return bool(used and np.count_nonzero(others) >= _LEAST_CONTRADICTIONS)


def degrees_apart(figure: Figure, first: Float64s, second: Float64s) -> float:
    """The largest difference between two poses, in the world rotation of a body role."""
    bones = figure.bones[: len(BODY_ROLES)]
    cosine = _half_cosines(figure, first, second)[bones[bones >= 0]].min()
    return math.degrees(2 * math.acos(min(cosine, 1)))


def _half_cosines(figure: Figure, first: Float64s, second: Float64s) -> Floats:
    world = figure.skeleton.world(np.array([first, second]))[..., 3:]
    return np.asarray(np.abs((world[0] * world[1]).sum(axis=1)))


def _infer(
    figure: Figure,
    poses: Float64s,
    up: str,
    axes: tuple[str, str],
    conventions: Float64s,
    legs_only: bool,
) -> tuple[Float64s, int]:
    stance = np.empty_like(figure.skeleton.rest)
    used = _core.infer_stance(
        **figure.arrays,
        poses=poses,
        up=DIRECTIONS[up],
        frame=character_frame(*axes).tolist(),
        conventions=conventions,
        legs_only=legs_only,
        stance=stance,
    )
    return stance, used


def _canonical(stance: Float64s) -> Float64s:
    rotations = stance[:, 3:].round(_DIGITS_KEPT)
    largest = rotations[np.arange(len(stance)), np.abs(rotations).argmax(axis=1)]
    stance[:, 3:] = rotations * np.sign(largest)[:, None] + 0.0
    return stance
