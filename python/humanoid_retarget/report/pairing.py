"""Pairing: the kernel's tables for two rigs, prepared once."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..base import quaternions
from ..base.arrays import frozen
from ..model.rig import Rig, skeleton_of
from ..skeleton.cache import remembered
from ..skeleton.roles import ARMS, LEGS, ROLES, TRUNK
from .figure import Figure, toward_hips
from .segments import shared_segment
from .tolerances import KERNEL_LIMITS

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
        slots: For each rig, the kernel's number for each bone that it needs.
        table: The rows, without what the real error needs: Guidance adds that.
        has_point: (4, 1). Whether both rigs have the left foot, left toe, right foot, right toe.
    """

    def __init__(self, source: Rig, result: Rig, wanted: Iterable[str]) -> None:
        self.figures = figures = (figure_of(source), figure_of(result))
        shared = figures[0].bone.keys() & figures[1].bone.keys()
        self.roles = [role for role in wanted if role in shared]
        self.row = {role: row for row, role in enumerate(self.roles)}
        self.segments = [shared_segment(role, *figures) for role in self.roles]
        self.bones = np.array([[figure.bone[role] for role in self.roles] for figure in figures])
        self.slots = [self._slots(figure) for figure in figures]
        self.layouts = list(map(_layout, figures, self.slots))
        self.table = frozen(self._table())
        self.limbs = frozen(np.array([self._limb_rows(limb) for limb in LIMBS], np.int32))
        self.has_point = np.array([[role in shared] for leg in LEGS.values() for role in leg[2:]])
        feet_differ = np.linalg.norm(figures[0].foot_shape - figures[1].foot_shape, axis=-1).max()
        limits = KERNEL_LIMITS._replace(planting_legs=KERNEL_LIMITS.planting_legs + feet_differ)
        self.limits = frozen(np.array(limits, np.float32))

    @cached_property
    def ancestors(self) -> list[list[int]]:
        """For each row, the rows toward the hips, nearest first."""
        return [[self.row[r] for r in toward_hips(role) if r in self.row] for role in self.roles]

    def _limb_rows(self, limb: tuple[str, ...]) -> list[int]:
        whole = all(role in self.row for role in limb)
        return [self.row[role] if whole else -1 for role in limb]

    def _slots(self, figure: Figure) -> dict[int, int]:
        """Numbers the bones of the rows and of the trunk, and their ancestors, parents first."""
        skeleton = skeleton_of(figure.rig)
        ends = (segment.end for segment in self.segments if segment.end)
        bones = [figure.bone[role] for role in (*self.roles, *ends, *TRUNK) if role in figure.bone]
        parents, needed = skeleton.parents.tolist(), {-1}
        for bone in bones + figure.foot_bones:
            while bone not in needed:
                needed.add(bone)
                bone = parents[bone]
        order = [-1, *(bone for bone in skeleton.order.tolist() if bone in needed)]
        return {bone: slot for slot, bone in enumerate(order)}

    def _table(self) -> NDArray[np.void]:
        table = np.zeros(len(self.roles), ROW)
        for which, (figure, slot) in enumerate(zip(self.figures, self.slots, strict=True)):
            unrest = quaternions.inverse(figure.rotations[self.bones[which]])
            directions = [segment.directions[which] for segment in self.segments]
            ends = [figure.bone[s.end] if s.end else -1 for s in self.segments]
            table["joint"][:, which] = [slot[bone] for bone in self.bones[which]]
            table["end"][:, which] = [slot[bone] for bone in ends]
            table["axis"][:, which] = quaternions.rotate(unrest, quaternions.normalize(directions))
            table["unrest"][:, which] = unrest
        return table


def _layout(figure: Figure, slot: dict[int, int]) -> tuple[object, ...]:
    """hr_compared_clip, without its poses."""
    steps = [(bone, slot[figure.rig.parents[bone]]) for bone in slot if bone >= 0]
    return (
        frozen(np.array(steps, np.int32)),
        figure.to_soles,
        slot[figure.bone["hips"]],
        tuple(slot[figure.bone[leg[0]]] for leg in LEGS.values()),
        tuple(slot[bone] for bone in figure.foot_bones),
        tuple(figure.to_character.tolist()),
        1 / figure.leg_length,
    )


@remembered
def figure_of(rig: Rig) -> Figure:
    return Figure(rig)


@remembered
def pairing_of(source: Rig, result: Rig, wanted: tuple[str, ...] = ROLES) -> Pairing:
    return Pairing(source, result, wanted)
