"""Pairing: the kernel's tables for two rigs, prepared once."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..base import quaternions
from ..base.arrays import frozen
from ..model.rig import Rig
from ..skeleton.cache import remembered
from ..skeleton.roles import ARMS, LEGS, ROLES, toward_hips
from .figure import MeasuredFigure
from .segments import shared_segment
from .tolerances import KERNEL_LIMITS, error_limit_deg

LIMBS = (*(leg[:3] for leg in LEGS.values()), *(arm[1:] for arm in ARMS.values()))
LIMB_SEGMENTS = tuple(role for limb in LIMBS for role in limb[:2])
# hr_compared_role in csrc/evaluate/compare.h
ROW = np.dtype(
    [
        ("joint", "i4", 2),
        ("end", "i4", 2),
        ("guide", "i4", 2),
        ("is_aimed", "i4"),
        ("slack_deg", "f4"),
        ("axis", "f4", (2, 3)),
        ("unrest", "f4", (2, 4)),
        ("expected", "f4", (2, 4)),
    ]
)


class Pairing:
    """One row for each wanted role that both rigs have.

    Attributes:
        table: The rows, without what the real error needs: Guidance adds that.
        has_point: (4, 1). Whether both rigs have the left foot, left toe, right foot, right toe.
    """

    def __init__(self, source: Rig, result: Rig, wanted: Iterable[str]) -> None:
        self.figures = figures = (figure_of(source), figure_of(result))
        shared = figures[0].bone.keys() & figures[1].bone.keys()
        self.roles = [role for role in wanted if role in shared]
        self.row = {role: row for row, role in enumerate(self.roles)}
        self.error_limits = np.array([error_limit_deg(role) for role in self.roles])
        self.segments = [shared_segment(role, *figures) for role in self.roles]
        self.bones = np.array([[figure.bone[role] for role in self.roles] for figure in figures])
        self.feet = frozen(np.array([figure.foot_bones for figure in figures], np.int32))
        self.to_soles = frozen(np.array([figure.to_soles for figure in figures]))
        self.table = frozen(self._table())
        self.limbs = frozen(np.array([self._limb_rows(limb) for limb in LIMBS], np.int32))
        self.has_point = np.array([[role in shared] for leg in LEGS.values() for role in leg[2:]])
        feet_differ = np.linalg.norm(figures[0].foot_shape - figures[1].foot_shape, axis=-1).max()
        self.limits = KERNEL_LIMITS._replace(
            planting_legs=KERNEL_LIMITS.planting_legs + feet_differ
        )

    @cached_property
    def ancestors(self) -> list[list[int]]:
        """For each row, the rows toward the hips, nearest first."""
        return [[self.row[r] for r in toward_hips(role) if r in self.row] for role in self.roles]

    def _limb_rows(self, limb: tuple[str, ...]) -> list[int]:
        whole = all(role in self.row for role in limb)
        return [self.row[role] if whole else -1 for role in limb]

    def _table(self) -> NDArray[np.void]:
        table = np.zeros(len(self.roles), ROW)
        for which, figure in enumerate(self.figures):
            unrest = quaternions.inverse(figure.rotations[self.bones[which]])
            directions = [segment.directions[which] for segment in self.segments]
            table["joint"][:, which] = self.bones[which]
            table["end"][:, which] = [figure.bone[s.end] if s.end else -1 for s in self.segments]
            table["axis"][:, which] = quaternions.rotate(unrest, quaternions.normalize(directions))
            table["unrest"][:, which] = unrest
        return table


@remembered
def figure_of(rig: Rig) -> MeasuredFigure:
    return MeasuredFigure(rig)


@remembered
def pairing_of(source: Rig, result: Rig, wanted: tuple[str, ...] = ROLES) -> Pairing:
    return Pairing(source, result, wanted)
