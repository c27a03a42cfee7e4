"""Cleanup: one switch for each pass that runs after the solver."""

from dataclasses import dataclass

import numpy as np

from ... import _core
from ...base.errors import RetargetError
from ...base.public import public

ROOT_MOTIONS = _core.ROOT_MOTIONS
WITHOUT_TRAVEL = ("in_place", "treadmill")


@public
@dataclass(frozen=True, kw_only=True)
class Cleanup:
    """Which clean-up passes run. Pass it as ``cleanup=``.

    Args:
        ground: Shift the whole clip vertically, so that its floor is at height 0.
        soles: Remove a constant tilt of the planted soles.
        feet: Keep planted heels and toes where the source has them.
        hands: Bring together hands that meet on the source.
        twist: Give twist bones, or a skinned forearm without any, their share of the limb's roll.
        markers: Make IK marker bones follow their hand or foot.
        relax_hands: Give a relaxed curl to the digits that the source lacks.
        supports: Put on the floor whatever rests on it on the source, and nothing through it.
        collisions: Keep hands and forearms out of the body, and on it where the source's touch it.
    """

    ground: bool = True
    soles: bool = True
    feet: bool = True
    hands: bool = True
    twist: bool = True
    markers: bool = True
    relax_hands: bool = False
    supports: bool = True
    collisions: bool = True

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, bool | np.bool_):
                raise RetargetError(f"Cleanup's {name} must be True or False, not {value!r}.")
            object.__setattr__(self, name, bool(value))
