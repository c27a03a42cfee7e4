"""RestingBody: a humanoid's normalised rest, free of its rig's axes and unit."""

import numpy as np
from numpy.typing import NDArray

from ..base import quaternions
from ..base.arrays import Float64s, Floats
from ..skeleton.body import find_landmarks
from ..skeleton.roles import ROLE_NUMBER, ROLES
from .rig import Rig, body_of

SHORTEST_SEGMENT_LEGS = 1e-3
SomeBones = slice | list[int] | NDArray[np.intp]


class RestingBody:
    """In leg lengths and character axes: X to the left, Y up from the floor, and Z forward."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.body = body = body_of(rig)
        self.bone = {role: rig.index(role) for role in rig.roles}
        self.leg_length = body.leg_length
        self.to_character = quaternions.inverse(body.frame)
        self.positions = self.places(body.rest, slice(None))
        self.rotations = quaternions.multiply(self.to_character, body.rest[:, 3:])
        self._landmarks = landmarks = find_landmarks(body, SHORTEST_SEGMENT_LEGS)
        self._extents, self._palms = (
            quaternions.rotate(self.to_character, vectors) / self.leg_length
            for vectors in (landmarks.extents, landmarks.palms)
        )

    def places(self, world: Floats, bones: SomeBones) -> Float64s:
        """Of some bones, for world poses."""
        return quaternions.rotate(self.to_character, world[..., bones, :3]) / self.leg_length

    def joint(self, role: str) -> Float64s:
        return np.asarray(self.positions[self.bone[role]])

    def later(self, role: str) -> str | None:
        """The next mapped role along the chain that does not coincide with this one."""
        number = self._landmarks.later[ROLE_NUMBER[role]]
        return ROLES[number] if number >= 0 else None
