"""A skeleton with its roles, and what can be measured on that before anything else is known."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from ... import _core
from ...base.arrays import Floats, Indices
from ...base.axes import AXES
from ...skeleton.body import rig_arguments
from ...skeleton.cache import remembered
from ...skeleton.hierarchy import Skeleton
from .neutrality import Posture

DIRECTIONS = {name: tuple(axis.tolist()) for name, axis in AXES.items()}
_AXIS_NAMES = {direction: name for name, direction in DIRECTIONS.items()}
_ESSENTIAL = ("hips", "left_upper_leg", "right_upper_leg")


class Figure:
    """Compares by value. `figure_of` returns the one that has already been measured."""

    def __init__(self, skeleton: Skeleton, roles: Mapping[str, str]) -> None:
        self.skeleton = skeleton
        self.roles = dict(roles)
        self._cache = skeleton._cache
        self._value = (skeleton, tuple(roles), tuple(roles.values()))
        self._hash = hash(self._value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Figure) and self._value == other._value

    def __hash__(self) -> int:
        return self._hash

    @functools.cached_property
    def bones(self) -> Indices:
        """The bone of each role, or -1."""
        return np.asarray(self.arrays["role_bones"])

    @functools.cached_property
    def arrays(self) -> dict[str, Any]:
        return rig_arguments(self.skeleton, self.roles, self.skeleton.rest)

    @functools.cached_property
    def rest(self) -> Posture | None:
        """The posture of the rest, or None if the roles make no body to measure."""
        if not all(role in self.roles for role in _ESSENTIAL):
            return None
        posture = self.posture(self.skeleton.rest)
        return posture if posture and posture.size > posture.leg_length > 0 else None

    def posture(self, pose: Floats, up: str | None = None) -> Posture | None:
        """Measured from `up`, or else the nearest axis. None for a pose that is not finite."""
        poses = np.array(pose[None], np.float64, order="C")
        try:
            found = _core.measure_posture(**self.arrays, poses=poses, up=DIRECTIONS.get(up or ""))
        except _core.Fault:
            return None
        return Posture(_AXIS_NAMES[found.pop("up")], **found)


def figure_of(skeleton: Skeleton, roles: Mapping[str, str]) -> Figure:
    return _first_seen(Figure(skeleton, roles))


@remembered
def _first_seen(figure: Figure) -> Figure:
    return figure
