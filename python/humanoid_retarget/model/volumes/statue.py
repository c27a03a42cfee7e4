"""Statue: a rig and its skin in the normalised rest, with the skin shared out among the roles."""

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.geometry import from_segment
from ...skeleton.roles import ROLE_NUMBER, TRUNK
from ...skeleton.skin import Skin
from ..resting import RestingBody
from ..rig import Rig, description_of, skeleton_of
from .costume import bare_head, bare_trunk

_LOAN_REACH = 1.3  # of a role's own girth; what lies further out is hair, cloth or a prop
_SKULL_LEGS = 0.22  # some heads keep only the jaw, and leave the skull to a child
_FEWEST_OWN = 8
_MOSTLY = 0.95  # of a role's points; to lose fewer is not worth telling


class Statue(RestingBody):
    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self._skins: dict[str, Float64s] = {}
        self.trimmed: set[str] = set()  # the roles that carry something besides flesh
        if skin := description_of(rig).skin:
            self._share_out(rig, skin)

    def mapped(self, *roles: str) -> list[str]:
        return [role for role in roles if role in self.bone]

    def segment(self, role: str) -> Float64s:
        """To the next joint of its chain, or else to its end; zero without either."""
        if later := self.later(role):
            return self.joint(later) - self.joint(role)
        return np.asarray(self._extents[ROLE_NUMBER[role]])

    def skin(self, *roles: str) -> Float64s:
        """(points, 3), perhaps none."""
        found = [self._skins[role] for role in roles if role in self._skins]
        return np.concatenate(found) if found else np.empty((0, 3))

    def _share_out(self, rig: Rig, skin: Skin) -> None:
        """A bone without a role lends its skin to the role above it, if that lies close by."""
        bones = skin.bones
        places = quaternions.rotate(self.rotations[bones], skin.points / self.leg_length)
        places += self.positions[bones]
        carriers = np.full(len(rig.names) + 1, -1)
        carriers[list(self.bone.values())] = list(self.bone.values())
        for bone in skeleton_of(rig).order.tolist():
            if carriers[bone] < 0:
                carriers[bone] = carriers[rig.parents[bone]]
        laden, carriers = carriers[np.isin(np.arange(len(carriers)), skin.laden)], carriers[bones]
        trunk_length = float(np.ptp([self.joint(role)[1] for role in self.mapped(*TRUNK)]))
        for role, bone in self.bone.items():
            points, owners = places[carriers == bone], bones[carriers == bone]
            own = owners == bone
            if _FEWEST_OWN <= own.sum() < len(own):
                distances = from_segment(points - self.joint(role), self.segment(role))
                girth = max(distances[own].max(), _SKULL_LEGS if role == "head" else 0)
                far = distances > _LOAN_REACH * girth
                # A skull may have ears, but a prop goes as a whole.
                shares = np.bincount(owners, far)[owners] / np.bincount(owners)[owners]
                points = points[~far & (shares <= (0.5 if role == "head" else 0))]
            if len(points) >= _FEWEST_OWN and role == "head":
                points = bare_head(points, self.joint(role))
            elif len(points) >= _FEWEST_OWN and role in TRUNK:
                points = bare_trunk(points, self.joint(role), self.segment(role), trunk_length)
            if len(points) < _MOSTLY * len(owners) or bone in laden:
                self.trimmed.add(role)
            self._skins[role] = points
