"""The bones without a role that the clean-up moves: IK markers, twist bones and the root."""

import re
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Float64s, Indices
from ...base.axes import AXES
from ...model.rig import Rig, body_of, skeleton_of
from ...skeleton.roles import SIDES

_IK = re.compile(r"IK|(?<![a-zA-Z])[iI]k|[^a-zA-Z]ik|ik(?![a-z])")
_NO_MARKER = re.compile(r"root|pole|knee|elbow|hip|shoulder")
_MARKED_PARTS = {
    "hand": re.compile(r"hand|wrist|arm"),
    "foot": re.compile(r"foot|feet|ankle|heel|toe|leg"),
}
_TWIST = re.compile(r"twist|roll", re.IGNORECASE)
_ROOT = re.compile(r"root|reference|motion|traj", re.IGNORECASE)

# In leg lengths.
_NAMED_MARKER_REACH = 0.35
_UNNAMED_MARKER_REACH = 0.01
_ON_THE_GROUND = 0.25


@dataclass(frozen=True, eq=False)
class Helpers:
    marked: Indices  # (bones,); the hand or foot that each marker follows, else -1
    named_twist: Flags  # (bones,)
    root: int  # the ancestor of the hips that can take the travel, or -1


def helpers_of(rig: Rig) -> Helpers:
    """Kept with the rig."""
    helpers: Helpers | None = vars(rig).get("_helpers")
    if helpers is None:
        positions = rig.world(rig.reference)[:, :3].astype(float) / body_of(rig).leg_length
        twist = np.array([_TWIST.search(name) is not None for name in rig.names])
        helpers = Helpers(_find_markers(rig, positions), twist, _find_root(rig, positions))
        vars(rig)["_helpers"] = helpers
    return helpers


def _find_markers(rig: Rig, positions: Float64s) -> Indices:
    marked = np.full(len(rig.names), -1, np.int32)
    ends = {
        rig.index(role): part
        for part in _MARKED_PARTS
        for role in (f"{side}_{part}" for side in SIDES)
        if role in rig.roles
    }
    for bone in _free_bones(rig) if ends else ():
        distances = np.linalg.norm(positions[list(ends)] - positions[bone], axis=1)
        end = list(ends)[distances.argmin()]
        named = _names_a_marker(rig.names[bone], ends[end])
        if distances.min() < (_NAMED_MARKER_REACH if named else _UNNAMED_MARKER_REACH):
            marked[bone] = end
    return marked


def _names_a_marker(name: str, part: str) -> bool:
    folded = name.lower()
    return bool(
        _IK.search(name) and _MARKED_PARTS[part].search(folded) and not _NO_MARKER.search(folded)
    )


def _free_bones(rig: Rig) -> list[int]:
    """Those that no limb carries, and that carry no role."""
    parents, order = rig.parents.tolist(), skeleton_of(rig).order.tolist()
    index = skeleton_of(rig).index
    bearing = {index[name] for name in rig.roles.values()}
    in_limb = bearing - {rig.index("hips")}
    for bone in order:
        if parents[bone] in in_limb:
            in_limb.add(bone)
    for bone in reversed(order):
        if bone in bearing:
            bearing.add(parents[bone])
    return [bone for bone in order if bone not in bearing and bone not in in_limb]


def _find_root(rig: Rig, positions: Float64s) -> int:
    """Prefers a bone on the ground, then one named as a root, then the nearest to the hips."""
    body, up = body_of(rig), AXES[rig.up]
    floor = -float(body.standing_shift @ up) / body.leg_length

    def faults(bone: int) -> tuple[bool, bool]:
        aloft = positions[bone] @ up - floor > _ON_THE_GROUND
        return bool(aloft), _ROOT.search(rig.names[bone]) is None

    return min(skeleton_of(rig).ancestors(rig.index("hips")), key=faults, default=-1)
