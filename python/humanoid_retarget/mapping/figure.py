"""A skeleton with its roles, and what can be measured on that before anything else is known."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .. import _core
from ..arrays import Float64s, Floats, Indices
from ..axes import AXES, nearest_axis
from ..roles import ROLES
from ..skeleton import Skeleton

REMEMBERED = 256  # entries in each cache of what follows from a skeleton alone
DIRECTIONS = {name: tuple(axis.tolist()) for name, axis in AXES.items()}
_AXIS_NAMES = {direction: name for name, direction in DIRECTIONS.items()}
_ESSENTIAL = ("hips", "left_upper_leg", "right_upper_leg")
# Multiples of the golden ratio spread evenly, and unlike a stride never fall in step with a gait.
_SPREAD = np.arange(1, 65) * (np.sqrt(5) - 1) / 2 % 1


class Posture(NamedTuple):
    """How far a pose is from a neutral stance. csrc/stance/posture.h defines each measure."""

    up: str
    facing: tuple[float, ...]
    size: float
    leg_length: float
    lean: float
    skew: float
    thigh_swing: float
    thigh_splay: float
    knee_bend: float
    foot_swing: float
    leg_asymmetry: float
    arm_swing: float
    elbow_bend: float
    arm_asymmetry: float
    limb_spread: float

    @property
    def forward(self) -> str:
        return nearest_axis(np.array(self.facing))

    @property
    def stands(self) -> bool:
        """Whether this is an upright body on both feet, if perhaps a hunched or bandy one."""
        return (
            any(self.facing)
            and self.lean < 30
            and self.skew < 10
            and max(self.thigh_swing, self.thigh_splay) < 35
            and self.knee_bend < 50
            and self.leg_asymmetry < 18
            and (self.foot_swing < 80 or self.faces_backward)
            and self.arm_swing < 125
        )

    @property
    def faces_backward(self) -> bool:
        """Whether both feet point behind what left and right make the front, as in a mirror."""
        return self.foot_swing > 110 and self.leg_asymmetry < 18

    @property
    def is_neutral(self) -> bool:
        """Whether it stands as it was modelled, and not as in a frame of some motion."""
        arms_match = self.arm_asymmetry < (15 if self.arms_are_out else 3)
        return self.stands and (self.is_square or arms_match)

    @property
    def is_square(self) -> bool:
        """Whether the trunk is upright and untwisted, whatever the limbs do."""
        return self.skew < 0.5 and self.lean < 30

    @property
    def is_formal(self) -> bool:
        """Whether it is a T-pose, an A-pose or the like."""
        bend = max(self.knee_bend, self.elbow_bend / 2, self.arm_asymmetry, self.lean)
        return self.stands and bend < 20

    @property
    def is_exact(self) -> bool:
        """Whether it is more symmetric than any actor."""
        return self.is_formal and max(self.leg_asymmetry, self.arm_asymmetry) < 0.5

    @property
    def arms_are_out(self) -> bool:
        return self.arm_swing < 60

    @property
    def is_t_pose(self) -> bool:
        """As an actor holds one."""
        legs = max(self.thigh_swing, self.thigh_splay, self.knee_bend)
        return max(self.lean, self.skew) < 15 and legs < 25 and self.arm_swing < 30

    @property
    def is_folded(self) -> bool:
        """True for the zero pose of bone-aligned offsets, which no body can take."""
        folded = self.thigh_swing > 140 or self.skew > 70 or self.limb_spread < 10
        return not self.stands and (folded or not any(self.facing))

    @property
    def deviation(self) -> float:
        """Degrees in all from a T-pose, in which what the solver corrects counts for little."""
        bends = self.lean + self.thigh_swing + self.knee_bend + self.elbow_bend
        return self.skew + self.leg_asymmetry + self.arm_asymmetry + bends / 2 + self.arm_swing / 20


class Figure:
    """Compares by value. `figure_of` returns the one that has already been measured."""

    def __init__(self, skeleton: Skeleton, roles: Mapping[str, str]) -> None:
        self.skeleton = skeleton
        self.roles = dict(roles)
        arrays = (skeleton.parents, skeleton.rest, skeleton.tips)
        self._value = (skeleton.names, *roles, *roles.values(), *(a.tobytes() for a in arrays))
        self._hash = hash(self._value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Figure) and self._value == other._value

    def __hash__(self) -> int:
        return self._hash

    @functools.cached_property
    def bones(self) -> Indices:
        """The bone of each role, or -1."""
        index, roles = self.skeleton.index, self.roles
        return np.array([index[roles[role]] if role in roles else -1 for role in ROLES], np.int32)

    @functools.cached_property
    def arrays(self) -> tuple[Indices, Indices, Indices, Float64s]:
        return self.skeleton.parents, self.skeleton.order, self.bones, self.skeleton.tips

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
        values = _core.measure_posture(self.arrays, poses, DIRECTIONS[up] if up else (0, 0, 0))
        return (
            None if values is None else Posture(_AXIS_NAMES[values[:3]], values[3:6], *values[6:])
        )


def figure_of(skeleton: Skeleton, roles: Mapping[str, str]) -> Figure:
    return _first_seen(Figure(skeleton, roles))


@functools.lru_cache(REMEMBERED)
def _first_seen(figure: Figure) -> Figure:
    return figure


def sample_frames(motion: Floats, count: int) -> Float64s:
    """A float64 copy of at most `count` frames, from all over the clip."""
    if len(motion) > count:
        motion = motion[(_SPREAD[:count] * len(motion)).astype(np.intp)]
    return np.array(motion, np.float64, order="C")
