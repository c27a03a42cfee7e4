"""Numbers the spine, once the hips and the top of the trunk are known."""

from collections.abc import Sequence

from ..roles import SIDES, SPINE
from .tree import Bones, Tree


def spine_path(tree: Tree, bones: Bones) -> list[int]:
    """The bones between the hips and the neck or head, else up to the fork of the arms."""
    if "hips" not in bones:
        return []
    for role in ("neck", "head"):
        if role in bones and (path := tree.path(bones["hips"], bones[role])):
            return path[:-1]
    arms = [bones[role] for side in SIDES if (role := f"{side}_upper_arm") in bones]
    return tree.path(bones["hips"], tree.fork(arms)) if len(arms) == len(SIDES) else []


def spine_roles(path: Sequence[int]) -> Bones:
    """A long spine's roles are spread from its first bone to its last."""
    if len(path) > len(SPINE):
        step = (len(path) - 1) / (len(SPINE) - 1)
        path = [path[int(level * step + 0.5)] for level in range(len(SPINE))]
    return dict(zip(SPINE, path, strict=False))
