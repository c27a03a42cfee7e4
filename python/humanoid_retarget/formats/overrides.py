"""Applies what the user says about a rig's reference pose, axes and unit."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Float64s, frozen
from ..base.axes import turn_between, turn_roots, usual_forward
from ..base.errors import MappingError, RetargetError, warn
from ..model.rig import Rig, label_of, skeleton_of
from ..skeleton.description import Description, Known
from ..skeleton.hierarchy import Skeleton
from .contents import Motion

_HELD_POSE = 0.05  # how far any part of a quaternion may change in a file that holds one pose


def frame_pose(motion: Motion | None, frame: int, label: str) -> Float64s:
    frames = 0 if motion is None else len(motion.poses)
    if motion is None or not -frames <= frame < frames:
        raise RetargetError(
            f"reference={frame} names no frame of {label}, which has {frames}. "
            "Frames count from 0.",
            keywords=["reference"],
        )
    return np.asarray(motion.poses[frame], np.float64)


def borrowed_pose(skeleton: Skeleton, other: Rig, motion: Motion | None, label: str) -> Float64s:
    """The rest, with the rotations of another file's held pose or else of its reference."""
    pose = other.reference
    if motion and len(motion.poses) and np.ptp(motion.poses[..., 3:], axis=0).max() < _HELD_POSE:
        pose = np.asarray(motion.poses[0], np.float64)
    index = skeleton_of(other).index
    missing = [name for name in skeleton.names if name not in index]
    if missing:
        problem = f"The reference {label_of(other)} lacks {len(missing)} of the bones of {label}"
        if 2 * len(missing) > len(skeleton.names):
            raise MappingError(f"{problem}, such as {missing[0]!r}. It must be the same skeleton.")
        warn(f"{problem}, such as {missing[0]!r}. They keep their rest pose.")
    borrowed = skeleton.rest.copy()
    for name in index.keys() & skeleton.index:
        borrowed[skeleton.index[name], 3:] = pose[index[name], 3:]
    return borrowed


def check_right_angle(up: str, forward: str) -> None:
    if forward[1] == up[1]:
        raise RetargetError(f"forward ({forward}) must be at right angles to up ({up}).")


def amended(stored: Description, skeleton: Skeleton, given: Known) -> Description:
    """A stored description, with the user's word in place of its own."""
    up = given.up or stored.up
    forward = given.forward or (stored.forward if up == stored.up else usual_forward(up))
    check_right_angle(up, forward)
    reference = stored.reference if given.reference is None else given.reference
    if given.reference is None and (up, forward) != (stored.up, stored.forward):
        # The reference keeps standing, on the new axes.
        turn = turn_between((stored.up, stored.forward), (up, forward))
        reference = reference.copy()
        turn_roots(reference, skeleton.parents < 0, turn)
    facts = {"up": given.up, "unit": given.meters_per_unit, "reference": given.reference}
    by_user = {fact: "user" for fact, value in facts.items() if value is not None}
    return replace(
        stored,
        up=up,
        forward=forward,
        meters_per_unit=given.meters_per_unit or stored.meters_per_unit,
        reference=frozen(reference),
        provenance=replace(stored.provenance, **by_user),  # type: ignore[arg-type]
    )
