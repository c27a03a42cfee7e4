"""Where a robot's joints sat at a limit, and where the motion was more than it can do."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Float32s, Float64s
from ...base.frames import runs_of
from ...model.clip import Clip
from ...model.rig import skeleton_of
from ...model.robots.angles import columns_of, unwrapped
from ...model.robots.qpos import as_qpos
from ...model.robots.stand_in import stand_in_of
from ...skeleton.roles import toward_hips
from .. import tolerances
from ..comparison import DIRECTION, REAL, Comparison, degrees_apart
from ..findings import Finding, Inquiry, Spans
from ..pairing import LIMB_SEGMENTS, Pairing
from ..travel import Travel
from .likeness import as_human, retargeted_again

_NEEDS_REACH = (*LIMB_SEGMENTS, "hips", "spine2", "left_foot", "right_foot")


def _departures(source: Clip, result: Clip, roles: list[str]) -> Float32s | float:
    """(roles, frames): degrees from where the robot's joints bring each link at best."""
    if (again := retargeted_again(source, result)) is None:
        return np.inf
    return degrees_apart(as_human(again), as_human(result), roles)


class JointInquiry(Inquiry):
    """It changes the real error in `compared`. What a robot lacks, such as a wrist, is no error,
    and where a limb is out of reach, its direction alone counts.
    """

    def __init__(
        self, pairing: Pairing, compared: Comparison, travel: Travel, source: Clip, robot: Clip
    ) -> None:
        faults, real = compared._replace(errors=compared.errors.copy()), compared.errors[REAL]
        super().__init__(pairing, faults, travel, robot.fps)
        if real.max() > tolerances.ERROR_DEG:
            faults.errors[REAL] = np.minimum(real, _departures(source, robot, pairing.roles))
        self.lost = np.minimum(compared.errors[DIRECTION], real)
        self.lost *= faults.errors[REAL] <= tolerances.ERROR_DEG
        self.lost[~np.isin(pairing.roles, _NEEDS_REACH)] = 0
        real[:] = np.maximum(faults.errors[REAL], self.lost)

        self.rig = rig = robot.rig
        qpos = unwrapped(rig, as_qpos(robot))
        values = qpos[:, columns_of(rig)[:-1]]
        low, high = np.array([joint.range for joint in rig.joints]).T
        balls = np.array([joint.kind == "ball" for joint in rig.joints])
        values[:, balls], low[balls] = 2 * np.arccos(abs(values[:, balls]).clip(max=1)), -np.inf
        # (joints, frames), and negative within the limit.
        self.beyond: Float64s = np.maximum(low - values, values - high).T
        self.speeds = abs(np.diff(values, axis=0, prepend=values[:1])).T * self.fps
        # Fingers that are never driven may well rest at the end of their range.
        ends = stand_in_of(rig).anatomy.bones.values()
        driven = {bone for end in ends for bone in (end, *skeleton_of(rig).ancestors(end))}
        is_driven = np.array([[joint.bone in driven] for joint in rig.joints])
        self.at_limit = (self.beyond > -tolerances.AT_LIMIT_RAD) & is_driven

    def findings(self) -> tuple[Finding, ...]:
        return (*self._illegal(), *self._out_of_reach(), *super().findings())

    def joint_limits(self) -> dict[str, Spans]:
        """The joint that is held longest comes first."""
        held = self.at_limit.sum(axis=1)
        order = [number for number in np.argsort(-held, kind="stable") if held[number]]
        return {
            self.rig.joints[number].name: tuple(map(tuple, runs_of(self.at_limit[number]).tolist()))
            for number in order
        }

    def _illegal(self) -> Iterator[Finding]:
        """No result of this package has these, but an edited one or another tool's may."""
        for joint, beyond, speeds in zip(self.rig.joints, self.beyond, self.speeds, strict=True):
            unit, scale = ("cm", 100) if joint.kind == "slide" else ("deg", np.degrees(1))
            for excess, slack, per, what in (
                (beyond, tolerances.AT_LIMIT_RAD, "", "outside its range"),
                (speeds - joint.speed, tolerances.OVER_SPEED * joint.speed, "/s", "too fast"),
            ):
                if (wrong := excess > slack).any():
                    frame, spans, when = self._worst(excess.astype(np.float32), wrong)
                    size = float(excess[frame] * scale)
                    amount = f"{size:.1f}{'°' if unit == 'deg' else ' cm'}{per}"
                    message = f"The joint {joint.name} is up to {amount} {what} {when}."
                    role = self._role_of(joint.bone)
                    yield Finding("joint", role, frame, spans, size, unit + per, message)

    def _out_of_reach(self) -> list[Finding]:
        """Worst first. A part that is only carried along by the one above is not named again."""
        found, rows, lost = [], self.pairing.row, self.lost
        for role in (role for role in _NEEDS_REACH if role in rows):
            error = lost[rows[role]]
            wrong = error > tolerances.OUT_OF_REACH_DEG
            for above in [rows[r] for r in toward_hips(role) if r in LIMB_SEGMENTS and r in rows]:
                inherited = error < lost[above] + tolerances.INHERITED_DEG
                wrong &= ~(inherited & (lost[above] > tolerances.OUT_OF_REACH_DEG))
            if wrong.any():
                frame, spans, when = self._worst(error, wrong)
                size = float(error[frame])
                message = f"{role} is out of the robot's reach by up to {size:.0f}° {when}."
                if held := self._held(role, frame):
                    message += f" At a limit: {', '.join(held)}."
                found.append(Finding("reach", role, frame, spans, size, "deg", message))
        return sorted(found, key=lambda finding: -finding.size)

    def _held(self, role: str, frame: int) -> list[str]:
        """Those at a limit among the joints of the role's limb, or of the trunk."""
        anatomy = stand_in_of(self.rig).anatomy
        bones, linkage = anatomy.bones, anatomy.linkage
        if role in ("hips", "spine2"):
            joints = linkage.between(bones["hips"], bones["chest"])
            joints += linkage.between(bones["chest"], bones["hips"])
        else:
            joints = linkage.between(bones["chest" if "arm" in role else "hips"], bones[role])
        return [self.rig.joints[joint].name for joint in joints if self.at_limit[joint, frame]]

    def _role_of(self, bone: int) -> str:
        """The first role that the bone carries, or else the last above it."""
        below = stand_in_of(self.rig).anatomy.linkage.below[bone]
        roles = {self.rig.index(role): role for role in self.rig.roles}
        line = (*below, *skeleton_of(self.rig).ancestors(bone))
        return next((roles[each] for each in line if each in roles), "hips")
