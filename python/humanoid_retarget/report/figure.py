"""MeasuredFigure: one rig as the report sees it, in character axes and leg lengths."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..base import quaternions
from ..base.arrays import Float32s, Float64s, Floats, frozen
from ..model.rig import Rig, body_of
from ..skeleton.body import find_landmarks
from ..skeleton.roles import ROLE_NUMBER, ROLES, SIDES

LEFT, UP, FORWARD = np.eye(3)
_SHORTEST_SEGMENT_LEGS = 1e-3
_Bones = slice | list[int] | NDArray[np.intp]


class MeasuredFigure:
    """Positions and rotations here are those of the normalised rest."""

    def __init__(self, rig: Rig) -> None:
        self.body = body = body_of(rig)
        self.rig = rig
        self.bone = {role: rig.index(role) for role in rig.roles}
        self.leg_length = float(body.leg_length)
        self.pelvis_legs = body.pelvis_height / body.leg_length
        self.leg_meters = self.leg_length * rig.meters_per_unit
        self.to_character = quaternions.inverse(body.frame)
        self.positions = self.places(body.rest, slice(None))
        self.rotations = quaternions.multiply(self.to_character, body.rest[:, 3:])
        self._landmarks = landmarks = find_landmarks(body, _SHORTEST_SEGMENT_LEGS)
        self._extents, self._palms = (
            quaternions.rotate(self.to_character, vectors) / self.leg_length
            for vectors in (landmarks.extents, landmarks.palms)
        )

    def places(self, world: Floats, bones: _Bones) -> Float64s:
        """Of some bones, for world poses."""
        return quaternions.rotate(self.to_character, world[..., bones, :3]) / self.leg_length

    def turns(self, world: Floats, bones: _Bones) -> Float64s:
        """Their changes from rest."""
        rotations = quaternions.multiply(self.to_character, world[..., bones, 3:])
        return quaternions.multiply(rotations, quaternions.inverse(self.rotations[bones]))

    def joint(self, role: str) -> Float64s:
        return np.asarray(self.positions[self.bone[role]])

    def later(self, role: str) -> str | None:
        """The next mapped role along the chain that does not coincide with this one."""
        number = self._landmarks.later[ROLE_NUMBER[role]]
        return ROLES[number] if number >= 0 else None

    def earlier(self, role: str) -> str | None:
        """The same toward the chain's start."""
        number = self._landmarks.earlier[ROLE_NUMBER[role]]
        return ROLES[number] if number >= 0 else None

    def palm(self, side: str) -> Float64s:
        """From the wrist to the knuckles; zero without them."""
        return np.asarray(self._palms[SIDES.index(side)])

    def tip(self, role: str) -> Float64s | None:
        """From a leaf joint to its end, where the rig has one."""
        tip = self._extents[ROLE_NUMBER[role]]
        return tip if tip @ tip > _SHORTEST_SEGMENT_LEGS**2 else None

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
