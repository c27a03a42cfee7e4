"""The bones without a role that the clean-up moves: IK markers, twist bones and the root."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Float64s, Indices
from ...base.axes import AXES
from ...model.rig import Rig, body_of, skeleton_of
from ...skeleton.cache import remembered
from ...skeleton.roles import SIDES
from ...skeleton.tree import Tree
from ...skeleton.words import Words, words_of_bones

# Meanings of the words in a name; see skeleton/vocabulary.json.
_NO_MARKER = ("root", "pole", "hip", "hips", "shoulder")
_MARKED_PARTS = {"hand": ("hand", "wrist", "arm"), "foot": ("foot", "ankle", "heel", "toe", "leg")}

# In leg lengths.
_NAMED_MARKER_REACH = 0.35
_UNNAMED_MARKER_REACH = 0.01
_ON_THE_GROUND = 0.25


@dataclass(frozen=True, eq=False)
class Helpers:
    marked: Indices  # (bones,); the hand or foot that each marker follows, else -1
    named_twist: Flags  # (bones,)
    root: int  # the ancestor of the hips that can take the travel, or -1


@remembered
def helpers_of(rig: Rig) -> Helpers:
    positions = rig.world(rig.reference)[:, :3].astype(float) / body_of(rig).leg_length
    twist = np.array([words.say("twist") for words in _words(rig)])
    return Helpers(_find_markers(rig, positions), twist, _find_root(rig, positions))


def _words(rig: Rig) -> tuple[Words, ...]:
    return words_of_bones(skeleton_of(rig).hierarchy)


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
        words = _words(rig)[bone]
        named = (
            words.say("ik") and words.say(*_MARKED_PARTS[ends[end]]) and not words.say(*_NO_MARKER)
        )
        if distances.min() < (_NAMED_MARKER_REACH if named else _UNNAMED_MARKER_REACH):
            marked[bone] = end
    return marked


def _free_bones(rig: Rig) -> list[int]:
    """Those that no limb carries, and that carry no role."""
    tree, mapped = Tree(skeleton_of(rig)), set(map(rig.index, rig.roles))
    in_limb = {bone for start in mapped - {rig.index("hips")} for bone in tree.subtree(start)}
    others = (bone for bone in tree.order if bone not in in_limb)
    return [bone for bone in others if not any(tree.carries(bone, held) for held in mapped)]


def _find_root(rig: Rig, positions: Float64s) -> int:
    """Prefers a bone on the ground, then one named as a root, then the nearest to the hips."""
    body, up = body_of(rig), AXES[rig.up]
    floor = -float(body.standing_shift @ up) / body.leg_length

    def faults(bone: int) -> tuple[bool, bool]:
        aloft = positions[bone] @ up - floor > _ON_THE_GROUND
        return bool(aloft), not _words(rig)[bone].say("root")

    return min(skeleton_of(rig).ancestors(rig.index("hips")), key=faults, default=-1)
