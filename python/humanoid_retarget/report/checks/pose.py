"""Joints that go beyond what a person's can."""

from collections.abc import Iterator

from ... import _core
from ..findings import Finding
from . import limits
from .motion import MeasuredMotion

_WAYS = ("bends", "bends sideways", "twists")


def impossible_poses(motion: MeasuredMotion) -> Iterator[Finding]:
    """One finding for all joints, as they mostly have one cause."""
    roles, strains = motion.probes.joint_roles, motion.series[_core.STRAINS :]
    slack = limits.STRAIN_DEG
    rows = (motion.worst_strains.max(axis=1) > slack * motion.strictness).nonzero()[0].tolist()
    found = {
        row: it for row in rows if (it := motion.stretches(strains[row], slack, limits.STRAIN_S))
    }
    if not found or not (
        where := motion.stretches(strains[list(found)].max(axis=0), slack, limits.STRAIN_S)
    ):
        return
    row = max(found, key=lambda row: found[row].size)
    role, way = roles[row], _WAYS[motion.worst_strains[row].argmax()]
    if way == "bends" and role.endswith(("lower_leg", "lower_arm")):
        way = "bends backward"
    others = ", ".join(roles[other] for other in found if other != row)
    what = f"{role} {way} up to {{size:.0f}}° beyond a person's range"
    what += f" (also strained: {others})" if others else ""
    cause = "a wrong reference pose or map, or a fault of the capture"
    remedy = "Check the rig with the inspect command, and set reference= or roles=."
    shares = (strains[list(found)] > slack).mean(axis=1)
    if (shares > limits.SCRAMBLED_SHARE).sum() >= limits.SCRAMBLED_JOINTS:
        cause = "rotations in another joint order or convention, or a wrong reference pose"
        remedy = "Order the poses as rig.names is, or set reference=."
    yield motion.finding("impossible_pose", role, where, "deg", what, cause, remedy)
