"""Guidance: the turn that each mode asks of each role, which the real error is measured from."""

import numpy as np
from numpy.typing import NDArray

from ..base import quaternions
from ..base.arrays import Flags, Float64s
from ..model.rig import Rig
from ..skeleton.cache import remembered
from ..skeleton.roles import FINGER_ROLES
from .pairing import LIMB_SEGMENTS, Pairing
from .redistribution import chain_guides, shared_roles
from .segments import canonical_frames, frames_along


class Guidance:
    """A role is guided by the source's bone of that role or, in an unequal chain, by two around it.

    Attributes:
        aligned: (rows, 4). A role that points where the source's does has the source's turn times
            this.
        unjudged: The roles of fingers with other phalanges, where no one joint has a right answer.
        chained: The roles of an unequal spine or neck.
    """

    def __init__(self, pairing: Pairing, classic: bool) -> None:
        self.pairing = pairing
        figures, roles = pairing.figures, pairing.roles
        between = chain_guides(*figures, classic)
        self.unjudged = shared_roles(*figures).intersection(FINGER_ROLES)
        self.chained = between.keys() & set(roles)
        theirs, ours = (canonical_frames(roles, *pair) for pair in (figures, figures[::-1]))
        self.aligned = quaternions.multiply(theirs, quaternions.inverse(ours))
        bones, frames = (np.stack([own, own], axis=1) for own in (pairing.bones[0], theirs))
        for role in self.chained:
            guides, row = between[role], pairing.row[role]
            bones[row] = [guide.bone for guide in guides]
            frames[row] = frames_along([role, role], [guide.direction for guide in guides])
        self._bones = bones
        self._unrest = quaternions.inverse(figures[0].rotations[bones])
        # A guide of another role may point elsewhere than the role's own bone.
        to_role = quaternions.multiply(frames, quaternions.inverse(theirs)[:, None])
        self._unrest_aligned = quaternions.multiply(self._unrest, to_role)
        self._judged = np.array([role not in self.unjudged for role in roles])
        self._fingers = self._judged & [role in FINGER_ROLES for role in roles]
        self._limbs = (pairing.table["end"][:, 0] >= 0) & [role in LIMB_SEGMENTS for role in roles]
        self._forearms = self._limbs & [role.endswith("_lower_arm") for role in roles]

    def table(
        self, offsets: Float64s, absolute: Flags, slack_deg: Float64s, rolls_forearms: bool
    ) -> NDArray[np.void]:
        """The rows for a result whose turns should be the source's times (rows, 4) `offsets`."""
        table = self.pairing.table.copy()
        unrest = np.where(absolute[:, None, None], self._unrest_aligned, self._unrest)
        table["expected"] = quaternions.multiply(unrest, offsets[:, None])
        table["slack_deg"] = slack_deg
        table["is_aimed"] = absolute & (self._fingers | self._limbs)
        # Only the aim counts of a forearm whose roll is meant, and of a phalanx, on whose roll rigs
        # do not agree.
        rolls_freely = absolute & (self._fingers | self._forearms & rolls_forearms)
        table["guide"] = np.where((self._judged & ~rolls_freely)[:, None], self._bones, -1)
        return table


@remembered
def guidance_of(source: Rig, pairing: Pairing, classic: bool) -> Guidance:
    """Kept in the cache of `source`."""
    return Guidance(pairing, classic)
