"""Which way each role points at rest, on two rigs alike.

This follows the definition of the canonical frames, but shares only landmarks with the solver,
whose results it is used to judge.
"""

from typing import NamedTuple

import numpy as np

from ..base import quaternions
from ..base.arrays import Float64s
from ..skeleton.roles import CHAIN_OF, FINGER_ROLES, TRUNK
from .figure import FORWARD, LEFT, UP, MeasuredFigure

_PARALLEL_SINE = 1e-3


class Segment(NamedTuple):
    """What the direction error compares."""

    end: str | None  # the role at its far end; without one, the bone carries `directions`
    directions: tuple[Float64s, Float64s]  # at rest: the source's and the result's


def shared_segment(role: str, source: MeasuredFigure, result: MeasuredFigure) -> Segment:
    chain, firsts = CHAIN_OF[role], (source.later(role), result.later(role))
    onward = chain[max(chain.index(first) if first else len(chain) for first in firsts) :]
    if end := next((end for end in onward if end in source.bone and end in result.bone), None):
        return Segment(end, (_toward(source, role, end), _toward(result, role, end)))
    return Segment(None, (_at_end(role, source, result), _at_end(role, result, source)))


def canonical_frames(roles: list[str], figure: MeasuredFigure, other: MeasuredFigure) -> Float64s:
    """(roles, 4) rotations: X along each role's own segment, Z toward its secondary direction."""
    return frames_along(roles, [_own_direction(role, figure, other) for role in roles])


def frames_along(roles: list[str], directions: list[Float64s]) -> Float64s:
    x = quaternions.normalize(directions)
    z = np.zeros_like(x)
    wanted = np.array([_secondary(role, along) for role, along in zip(roles, x, strict=True)])
    for secondary in (UP, FORWARD, wanted):
        square = secondary - x * (x * secondary).sum(axis=1, keepdims=True)
        z = np.where(np.linalg.norm(square, axis=1, keepdims=True) > _PARALLEL_SINE, square, z)
    z = quaternions.normalize(z)
    return quaternions.from_matrix(np.stack([x, np.cross(z, x), z], axis=-1))


def _toward(figure: MeasuredFigure, role: str, end: str) -> Float64s:
    return figure.joint(end) - figure.joint(role)


def _own_direction(role: str, figure: MeasuredFigure, other: MeasuredFigure) -> Float64s:
    later = figure.later(role)
    return _toward(figure, role, later) if later else _at_end(role, figure, other)


def _at_end(role: str, figure: MeasuredFigure, other: MeasuredFigure) -> Float64s:
    side, _, part = role.partition("_")
    if part in ("foot", "toe"):
        return np.asarray(FORWARD)
    if part == "hand" and figure.palm(side).any() and other.palm(side).any():
        return figure.palm(side)
    if role in FINGER_ROLES and role in other.bone:
        tip = figure.tip(role)
        if tip is not None and other.tip(role) is not None:
            return tip
    if earlier := figure.earlier(role):
        return _toward(figure, earlier, role)
    if role in FINGER_ROLES and f"{side}_hand" in figure.bone:
        return _toward(figure, f"{side}_hand", role)
    if role in TRUNK or part.endswith("leg"):
        return np.asarray(UP if role in TRUNK else -UP)
    return np.asarray(LEFT if side == "left" else -LEFT)


def _secondary(role: str, along: Float64s) -> Float64s:
    if role in TRUNK or role.endswith("leg"):
        return np.asarray(FORWARD)
    if role in FINGER_ROLES or role.endswith(("foot", "toe")):
        return np.asarray(UP)
    return np.array([-along[2], 0.0, along[0]])  # along x up
