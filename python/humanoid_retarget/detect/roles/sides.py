"""Tells left from right on a rig whose names may not say.

Each cue gives log odds that a pair of limbs is labelled correctly. Toes point forward, knees bend
forward and hands are chiral; habits of file formats only break ties.
"""

import math
from collections.abc import Sequence

from ...base.axes import AXES
from ...skeleton.landmarks import is_folded, trunk_vector
from ...skeleton.roles import ARM_PARTS, LEG_PARTS, SIDES, opposite
from ...skeleton.tree import Bones, Tree, both
from ...skeleton.vectors import Vector, cosine, cross, dot, minus, rejection, unit
from .fingers import map_fingers

# The log odds of each cue at its clearest.
_NAMED = 100.0  # a side in a name settles it
_TOES = 4.0  # they point forward on nearly every rig
_GIVEN = 3.0  # the user's forward; plain toes still outweigh it
_KNEES = 3.0  # they bend forward, but may rest locked
_HANDS = 1.5  # the thumb is on the palm's side
_THUMBS = 1.5  # they point forward, unless the palms do
_SPINE_BEHIND = 1.0  # it holds in a folded pose too
_ELBOWS = 0.7  # they bend backward, unless the arm is rolled
_POSITIVE_OFFSETS = 0.6  # a habit of bone-aligned rigs
_USUAL_AXES = 0.4  # a habit of formats
_LEFT_FIRST = 0.1  # a habit of exporters
_SURE = 1.6  # five to one, which the habits alone never reach

_FULL_BEND = 0.06  # a joint's distance from its limb's chord, in limb lengths
_FULL_OPPOSITION = 0.25  # the sine of the thumb's angle out of the palm
_FULL_SETBACK = 0.15  # of the spine behind the thighs, in hip widths
_ALONG_COSINE = 0.9  # shoulders and hips that lie along one line share their sides


def with_sides(poses: Sequence[Tree], bones: Bones, forward: str | None) -> tuple[Bones, bool]:
    """The map with its limbs swapped as needed, and whether that is sure.

    `poses` starts with the one that the map came from. `forward` is the user's.
    """
    tree = poses[0]
    bodies = [pose for pose in poses if not is_folded(pose, bones)]
    agreement = _mean(
        [
            cosine(_across(pose, bones, "arm"), _across(pose, bones, "leg"))
            for pose in bodies or poses
        ]
    )
    # In a folded pose, chest and pelvis may each have their own axes.
    are_linked = bool(bodies) or abs(agreement) > _ALONG_COSINE
    if are_linked and agreement < 0:
        bones = _swapped(bones, ARM_PARTS)
    arms = _own_odds(tree, bones, "arm") + _HANDS * _chirality(tree, bones)
    legs = _own_odds(tree, bones, "leg")
    if are_linked:
        arms = legs = arms + legs + _mean([_facing_odds(pose, bones) for pose in bodies])
    if forward and tree in bodies:
        arms = legs = arms + _GIVEN * cosine(_forward(tree, bones, "leg"), AXES[forward].tolist())
    for parts, odds in ((ARM_PARTS, arms), (LEG_PARTS, legs)):
        if odds < 0:
            bones = _swapped(bones, parts)
    return bones, min(abs(arms), abs(legs)) > _SURE


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0


def _clipped(value: float) -> float:
    return max(-1.0, min(1.0, value))


def _swapped(bones: Bones, parts: Sequence[str]) -> Bones:
    return {
        opposite(role) if role.partition("_")[2] in parts else role: bone
        for role, bone in bones.items()
    }


def _across(tree: Tree, bones: Bones, limb: str) -> Vector:
    """From right to left."""
    left, right = both(bones, f"upper_{limb}")
    if is_folded(tree, bones):  # only the first bones of the two branches are in place
        fork = tree.fork((left, right))
        left, right = tree.path(fork, left)[0], tree.path(fork, right)[0]
    return tree.span(right, left)


def _forward(tree: Tree, bones: Bones, limb: str) -> Vector:
    return unit(cross(_across(tree, bones, limb), trunk_vector(tree, bones)))


def _own_odds(tree: Tree, bones: Bones, limb: str) -> float:
    """From the names and the habits, which hold in any pose."""
    odds = 0.0
    for side, bone in zip(SIDES, both(bones, f"lower_{limb}"), strict=True):
        if named := tree.words[bone].side:
            odds += _NAMED if named == side else -_NAMED
    left, right = both(bones, f"upper_{limb}")
    odds += _LEFT_FIRST if left < right else -_LEFT_FIRST
    if is_folded(tree, bones):
        # Mirroring a limb negates its offsets, and the left one is built first.
        offsets = [sum(tree.pose[bone, :3]) for bone in both(bones, f"lower_{limb}")]
        odds += _POSITIVE_OFFSETS * ((offsets[0] > 0) * 1.0 - (offsets[1] > 0))
        odds += _SPINE_BEHIND * _spine_behind(tree, bones) * (limb == "leg")
    return odds + _USUAL_AXES * _usual_axes(tree, bones, limb)


def _spine_behind(tree: Tree, bones: Bones) -> float:
    """The spine leaves the pelvis behind the hip joints."""
    thighs = both(bones, "upper_leg")
    spine = tree.path(tree.fork(thighs), tree.fork(both(bones, "upper_arm")))
    if len(spine) < 2:
        return 0.0
    across = _across(tree, bones, "leg")
    forward = unit(cross(across, tree.span(*spine[:2])))
    ahead = dot(minus(tree.middle(thighs), tree.position[spine[0]]), forward)
    return _clipped(ahead / (_FULL_SETBACK * math.hypot(*across) or 1.0))


def _usual_axes(tree: Tree, bones: Bones, limb: str) -> float:
    """+X is left, or in simulators forward. A trunk bone along X has left on +Z or -Y."""
    left = unit(_across(tree, bones, limb))
    if is_folded(tree, bones):
        return dot(left, (1.0, -1.0, 1.0))
    return left[0] + _forward(tree, bones, limb)[0]


def _facing_odds(tree: Tree, bones: Bones) -> float:
    odds = 0.0
    for side in SIDES:
        leg = [bones[role] for part in LEG_PARTS if (role := f"{side}_{part}") in bones]
        arm = [bones[role] for part in ARM_PARTS[1:] if (role := f"{side}_{part}") in bones]
        across = _across(tree, bones, "leg")
        if len(leg) > 2:
            odds += _KNEES / 2 * _bend(tree, leg, cross(tree.span(leg[0], leg[2]), across))
            toes = tree.span(*leg[2:]) if len(leg) > 3 else tree.tip[leg[2]]
            ahead = cross(tree.span(leg[1], leg[2]), across)
            odds += _TOES / 2 * _clipped(2 * cosine(toes, ahead))
        forward = _forward(tree, bones, "arm")
        if len(arm) > 2:
            odds -= _ELBOWS / 2 * _bend(tree, arm, forward)
        if hand := _hand(tree, bones, side):
            odds += _THUMBS / 2 * cosine(rejection(hand[1], hand[0]), forward)
    return odds


def _bend(tree: Tree, limb: Sequence[int], toward: Vector) -> float:
    aside = rejection(tree.span(limb[0], limb[1]), tree.span(limb[0], limb[2]))
    return _clipped(dot(aside, unit(toward)) / (_FULL_BEND * tree.length(limb[:3]) or 1.0))


def _hand(tree: Tree, bones: Bones, side: str) -> tuple[Vector, Vector, Vector] | None:
    """From the wrist to the index knuckle, to the thumb's middle joint and to the last knuckle."""
    wrist = bones.get(f"{side}_hand", bones[f"{side}_lower_arm"])
    fingers = map_fingers(tree, wrist, side)
    knuckles = [
        bone for role, bone in fingers.items() if "proximal" in role and "thumb" not in role
    ]
    thumb = fingers.get(f"{side}_thumb_intermediate")
    if thumb is None or not knuckles:
        return None
    return tree.span(wrist, knuckles[0]), tree.span(wrist, thumb), tree.span(wrist, knuckles[-1])


def _chirality(tree: Tree, bones: Bones) -> float:
    """The thumb lies on the palm's side of the hand, whatever the arm does."""
    odds = 0.0
    for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
        if hand := _hand(tree, bones, side):
            index, thumb, last = hand
            palm = cross(index, minus(index, last))
            odds += sign * _clipped(cosine(thumb, palm) / _FULL_OPPOSITION) / 2
    return odds
