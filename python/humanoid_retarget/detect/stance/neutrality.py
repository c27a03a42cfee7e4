"""How far a pose is from a neutral stance, and what kind of pose that makes it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.axes import nearest_axis


class _Measures(NamedTuple):
    """csrc/stance/posture.h defines each."""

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
    arm_lift: float
    elbow_bend: float
    arm_asymmetry: float
    limb_spread: float


class Posture(_Measures):
    """Each verdict holds its own limits, in degrees."""

    @cached_property
    def forward(self) -> str:
        return nearest_axis(np.array(self.facing))

    @cached_property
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
            and not self._has_aligned_limbs
        )

    @cached_property
    def faces_backward(self) -> bool:
        """Whether both feet point behind what left and right make the front, as in a mirror."""
        return self.foot_swing > 110 and self.leg_asymmetry < 18

    @cached_property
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
    def is_loose_t_pose(self) -> bool:
        """As a tired actor holds one, or a dancer passes through."""
        legs = max(self.thigh_swing, self.thigh_splay, self.knee_bend)
        arms = self.arm_swing < 55 and self.arm_lift > 50
        return self.is_t_pose or (max(self.lean, self.skew) < 20 and legs < 35 and arms)

    @cached_property
    def is_folded(self) -> bool:
        """True for the zero pose of bone-aligned offsets, which no body can take."""
        folded = self.thigh_swing > 140 or self.skew > 70 or self.limb_spread < 10
        return not self.stands and (folded or self._has_aligned_limbs or not any(self.facing))

    @property
    def _has_aligned_limbs(self) -> bool:
        """Whether both arms lie along the spine's axis, or two limbs point to the same side."""
        arms_are_up = self.arm_lift > 175 and self.arm_asymmetry < 5
        return arms_are_up or max(self.arm_asymmetry, self.leg_asymmetry) > 175

    @property
    def deviation(self) -> float:
        """Degrees in all from a T-pose, in which what the solver corrects counts for little."""
        bends = self.lean + self.thigh_swing + self.knee_bend + self.elbow_bend
        return self.skew + self.leg_asymmetry + self.arm_asymmetry + bends / 2 + self.arm_swing / 20
