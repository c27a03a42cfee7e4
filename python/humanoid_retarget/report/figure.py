"""MeasuredFigure: one rig as the report sees it, in character axes and leg lengths."""

from functools import cached_property

import numpy as np

from ..base import quaternions
from ..base.arrays import Float32s, Float64s, Floats, frozen
from ..model.resting import SHORTEST_SEGMENT_LEGS, RestingBody, SomeBones
from ..model.rig import Rig
from ..skeleton.roles import ROLE_NUMBER, ROLES, SIDES

LEFT, UP, FORWARD = np.eye(3)


class MeasuredFigure(RestingBody):
    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.pelvis_legs = self.body.pelvis_height / self.leg_length
        self.leg_meters = self.leg_length * rig.meters_per_unit

    def turns(self, world: Floats, bones: SomeBones) -> Float64s:
        """Some bones' changes from rest, for world poses."""
        rotations = quaternions.multiply(self.to_character, world[..., bones, 3:])
        return quaternions.multiply(rotations, quaternions.inverse(self.rotations[bones]))

    def earlier(self, role: str) -> str | None:
        """As `later`, toward the chain's start."""
        number = self._landmarks.earlier[ROLE_NUMBER[role]]
        return ROLES[number] if number >= 0 else None

    def palm(self, side: str) -> Float64s:
        """From the wrist to the knuckles; zero without them."""
        return np.asarray(self._palms[SIDES.index(side)])

    def tip(self, role: str) -> Float64s | None:
        """From a leaf joint to its end, where the rig has one."""
        tip = self._extents[ROLE_NUMBER[role]]
        return tip if tip @ tip > SHORTEST_SEGMENT_LEGS**2 else None

    @cached_property
    def foot_bones(self) -> list[int]:
        """Left heel, left toe, right heel, right toe; the nearest joint stands in for one."""
        parts = ("toe", "foot", "lower_leg", "upper_leg")
        return [
            next(self.bone[role] for part in wanted if (role := f"{side}_{part}") in self.bone)
            for side in SIDES
            for wanted in (parts[1:], parts)
        ]

    @cached_property
    def to_soles(self) -> Float32s:
        """(4, 3): from each of `foot_bones` down to the floor, in the bone's own frame."""
        unrest = quaternions.inverse(self.rotations[self.foot_bones])
        offsets = quaternions.rotate(unrest, -self.positions[self.foot_bones] * UP)
        return frozen(offsets.astype(np.float32))

    @cached_property
    def foot_shape(self) -> Float64s:
        """(2, 3): from each ankle to the floor under its toe."""
        ankles, toes = self.positions[self.foot_bones[::2]], self.positions[self.foot_bones[1::2]]
        return np.asarray(toes * (1 - UP) - ankles)
