"""Finds the hips, the spine and the neck, once the limbs are known."""

import math
from collections.abc import Sequence

from ...skeleton.roles import SPINE
from ...skeleton.tree import Bones, Tree, both
from ...skeleton.vectors import dot, minus

_FAR_FROM_THIGHS = 1.0  # in thigh lengths: such a fork is a root on the floor
_PELVIS_NEARNESS = 0.3  # of the fork's distance from the thighs; such a parent is the pelvis
_CHEST_NEARNESS = 0.33  # of the same; a fork so near the shoulders is the chest
_FORK_CLEARANCE = 0.3  # in hip widths; a fork nearer to the thighs is the pelvis itself
_NECK_LEVEL = 0.97  # of the way from the thighs to the shoulders


def find_hips(tree: Tree, bones: Bones) -> int | None:
    """The bone that carries both legs and the spine, or the pelvis just above it (Biped)."""
    if not (thighs := both(bones, "upper_leg")):
        return None
    upper_body = both(bones, "upper_arm") or [bones.get("head", thighs[0])]
    fork = tree.fork([*thighs, *upper_body])
    middle = tree.middle(thighs)

    def distance(bone: int) -> float:
        return math.dist(tree.position[bone], middle)

    thigh_length = tree.distance(thighs[0], bones.get("left_lower_leg", thighs[0])) or math.inf
    below_shoulders = math.dist(tree.position[fork], tree.middle(upper_body))
    if fork >= 0 and below_shoulders < _CHEST_NEARNESS * distance(fork):
        return fork  # the body hangs from its chest, which any other choice would leave behind
    if fork < 0 or distance(fork) > _FAR_FROM_THIGHS * thigh_length:
        named = [bone for bone in tree.order if says_hips(tree, bone)]
        options = [bone for bone in (tree.fork(thighs), *named) if bone >= 0]

        def faults(bone: int) -> tuple[bool, bool, float]:
            is_near = distance(bone) < _FAR_FROM_THIGHS * thigh_length
            holds_legs = is_near and tree.carries(bone, thighs[0])
            return not holds_legs, bone not in named, distance(bone)

        return min(options, key=faults, default=None)
    parent = tree.parent[fork]
    if parent < 0 or says_hips(tree, fork):
        return fork
    if says_hips(tree, parent) and tree.words[fork].say("spine"):
        return parent
    is_raised = distance(fork) > _FORK_CLEARANCE * tree.distance(*thighs)
    return parent if is_raised and distance(parent) < _PELVIS_NEARNESS * distance(fork) else fork


def says_hips(tree: Tree, bone: int) -> bool:
    words = tree.words[bone]
    return words.side is None and words.say("hips", "hip") and not words.say("other", "end")


def find_neck(tree: Tree, bones: Bones) -> int | None:
    """The first bone so named; else the first past the arms, or the one they hang from (Biped)."""
    arms, thighs = both(bones, "upper_arm"), both(bones, "upper_leg")
    if not (arms and thighs and "hips" in bones):
        return None
    if "head" not in bones:
        return next(
            (bone for bone in tree.subtree(tree.fork(arms)) if _says(tree, bone, "neck")), None
        )
    path = tree.path(tree.fork([bones["hips"], bones["head"]]), bones["head"])[:-1]
    for bone in path:
        if _says(tree, bone, "neck"):
            return bone
    chest = tree.fork([*arms, bones["head"]])
    unnamed = [bone for bone in path if not _says(tree, bone, "spine")]
    if past_arms := [bone for bone in unnamed if not tree.carries(bone, chest)]:
        return past_arms[0]
    base = tree.middle(thighs)
    trunk = minus(tree.middle(arms), base)
    is_high = dot(minus(tree.position[chest], base), trunk) > _NECK_LEVEL * dot(trunk, trunk)
    return chest if is_high and chest in unnamed[2:] else None


def _says(tree: Tree, bone: int, meaning: str) -> bool:
    words = tree.words[bone]
    return words.side is None and words.say(meaning) and not words.say("other")


def spine_path(tree: Tree, bones: Bones) -> list[int]:
    """The bones between the hips and the neck or head, else up to the fork of the arms."""
    if "hips" not in bones:
        return []
    for role in ("neck", "head"):
        if role in bones and (path := tree.path(bones["hips"], bones[role])):
            return path[:-1]
    arms = both(bones, "upper_arm")
    return tree.path(bones["hips"], tree.fork(arms)) if arms else []


def loose_spine(tree: Tree, bones: Bones) -> list[int]:
    """A spine that does not hang from the hips."""
    top = bones.get("neck", bones.get("head"))
    if top is None or "hips" not in bones:
        return []
    if path := tree.path(tree.fork([bones["hips"], top]), top)[:-1]:
        return path
    named = [
        bone
        for bone in tree.order
        if _says(tree, bone, "spine")
        and not tree.words[bone].say("helper", "end")
        and not tree.carries(bone, bones.get("left_upper_leg", bones["hips"]))
        and not tree.carries(bone, bones["hips"])
    ]
    return sorted(named, key=lambda bone: -tree.distance(bone, top))


def spine_roles(path: Sequence[int]) -> Bones:
    """A long spine's roles are spread from its first bone to its last."""
    if len(path) > len(SPINE):
        step = (len(path) - 1) / (len(SPINE) - 1)
        path = [path[int(level * step + 0.5)] for level in range(len(SPINE))]
    return dict(zip(SPINE, path, strict=False))
