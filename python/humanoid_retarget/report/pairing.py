"""Pairing: the kernel's tables for two rigs, prepared once."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .. import quaternions
from ..arrays import Flags, Float64s, frozen
from ..rig import Rig
from ..roles import ARMS, FINGER_ROLES, LEGS, ROLES
from .figure import UP, Figure, toward_hips
from .redistribution import Guide, chain_guides, shared_roles
from .segments import canonical_frames, frames_along, shared_segment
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
_CACHED_PAIRS = 64


class Pairing:
    """One row for each wanted role that both rigs have.

    Attributes:
        table: The rows, without what the real error needs.
        ancestors: For each row, the rows toward the hips, nearest first.
        aligned: (roles, 4). A role that instead points where the source's does has the source's
            turn times this.
        has_toes: (2, 1). Whether both rigs have the left toe, and the right.
        shared: Roles of a spine or finger whose motion is shared among other joints.
    """

    def __init__(self, source: Rig, result: Rig, wanted: Iterable[str], classic: bool) -> None:
        self.figures = figures = (figure_of(source), figure_of(result))
        self.roles = [role for role in wanted if role in source.roles and role in result.roles]
        self.row = {role: row for row, role in enumerate(self.roles)}
        self.shared = shared_roles(*figures)
        self.ancestors = [
            [self.row[other] for other in toward_hips(role) if other in self.row]
            for role in self.roles
        ]
        self.segments = [shared_segment(role, *figures) for role in self.roles]
        self.bones = np.array([[figure.bone[role] for role in self.roles] for figure in figures])
        theirs, ours = (canonical_frames(self.roles, *pair) for pair in (figures, figures[::-1]))
        self.aligned = quaternions.multiply(theirs, quaternions.inverse(ours))
        self._find_guides(chain_guides(*figures, classic), theirs)
        slots = [self._slots(0, self.guides.ravel().tolist()), self._slots(1, [])]
        self.layouts = [_layout(figure, own) for figure, own in zip(figures, slots, strict=True)]
        self._guide_slots = np.array([[slots[0][bone] for bone in pair] for pair in self.guides])
        self.table = frozen(self._table(slots))
        self.limbs = frozen(np.array([self._limb_rows(limb) for limb in LIMBS], np.int32))
        self.has_toes = np.array(
            [[all(leg[3] in f.bone for f in figures)] for leg in LEGS.values()]
        )
        feet_differ = np.linalg.norm(figures[0].foot_shape - figures[1].foot_shape, axis=-1).max()
        limits = KERNEL_LIMITS._replace(planting_legs=KERNEL_LIMITS.planting_legs + feet_differ)
        self.limits = frozen(np.array(limits, np.float32))

    def table_for(
        self, offsets: Float64s, absolute: Flags, slack_deg: Float64s
    ) -> NDArray[np.void]:
        """The rows for a result whose turns should be the source's times (roles, 4) `offsets`."""
        table = self.table.copy()
        table["slack_deg"] = slack_deg
        expected = np.where(absolute[:, None, None], self._guides_aligned, table["expected"])
        table["expected"] = quaternions.multiply(expected, offsets[:, None])
        fingers = absolute & [role in FINGER_ROLES and self.is_judged(role) for role in self.roles]
        limbs = absolute & [role in LIMB_SEGMENTS for role in self.roles]
        table["is_aimed"] = fingers | limbs
        # Rigs do not agree on a phalanx's roll, so only its aim counts.
        guided = ~fingers & [self.is_judged(role) for role in self.roles]
        table["guide"] = self._guide_slots * guided[:, None]
        return table

    def is_judged(self, role: str) -> bool:
        """No one joint of a finger with other phalanges has a right answer."""
        return role not in self.shared or role not in FINGER_ROLES

    def _find_guides(self, between: dict[str, tuple[Guide, Guide]], frames: Float64s) -> None:
        """A role's own bone guides it, unless it lies `between` two that may point elsewhere."""
        self.guides = np.stack([self.bones[0]] * 2, axis=1)
        own = np.stack([frames] * 2, axis=1)
        for role in between.keys() & self.row.keys():
            self.guides[self.row[role]] = [guide.bone for guide in between[role]]
            own[self.row[role]] = frames_along([role] * 2, [g.direction for g in between[role]])
        self._guides_unrest = quaternions.inverse(self.figures[0].rotations[self.guides])
        to_role = quaternions.multiply(own, quaternions.inverse(frames)[:, None])
        self._guides_aligned = quaternions.multiply(self._guides_unrest, to_role)

    def _limb_rows(self, limb: tuple[str, ...]) -> list[int]:
        whole = all(role in self.row for role in limb)
        return [self.row[role] if whole else -1 for role in limb]

    def _slots(self, which: int, guides: list[int]) -> dict[int, int]:
        """Numbers the bones that the rows need, and their ancestors, parents first."""
        figure = self.figures[which]
        skeleton = figure.rig._skeleton
        roles = [*self.roles, *(segment.end for segment in self.segments if segment.end), "hips"]
        needed = {-1}
        for bone in [*(figure.bone[role] for role in roles), *figure.foot_bones, *guides]:
            while bone not in needed:
                needed.add(bone)
                bone = int(skeleton.parents[bone])
        order = [-1, *(bone for bone in skeleton.order.tolist() if bone in needed)]
        return {bone: slot for slot, bone in enumerate(order)}

    def _table(self, slots: list[dict[int, int]]) -> NDArray[np.void]:
        table = np.zeros(len(self.roles), ROW)
        for which, (figure, slot) in enumerate(zip(self.figures, slots, strict=True)):
            unrest = quaternions.inverse(figure.rotations[self.bones[which]])
            directions = [segment.directions[which] for segment in self.segments]
            ends = [figure.bone[s.end] if s.end else -1 for s in self.segments]
            table["joint"][:, which] = [slot[bone] for bone in self.bones[which]]
            table["end"][:, which] = [slot[bone] for bone in ends]
            table["axis"][:, which] = quaternions.rotate(unrest, quaternions.normalize(directions))
            table["unrest"][:, which] = unrest
        table["expected"] = self._guides_unrest
        return table


def _layout(figure: Figure, slot: dict[int, int]) -> tuple[object, ...]:
    """hr_compared_clip, without its poses."""
    steps = [(bone, slot[figure.rig.parents[bone]]) for bone in slot if bone >= 0]
    unrest = quaternions.inverse(figure.rotations[figure.foot_bones])
    to_soles = quaternions.rotate(unrest, -figure.positions[figure.foot_bones] * UP)
    return (
        frozen(np.array(steps, np.int32)),
        frozen(to_soles.astype(np.float32)),
        slot[figure.bone["hips"]],
        tuple(slot[figure.bone[leg[0]]] for leg in LEGS.values()),
        tuple(slot[bone] for bone in figure.foot_bones),
        tuple(figure.to_character.tolist()),
        1 / figure.leg_length,
    )


@lru_cache(_CACHED_PAIRS)
def figure_of(rig: Rig) -> Figure:
    return Figure(rig)


@lru_cache(_CACHED_PAIRS)
def pairing_of(
    source: Rig, result: Rig, wanted: tuple[str, ...] = ROLES, classic: bool = False
) -> Pairing:
    return Pairing(source, result, wanted, classic)
