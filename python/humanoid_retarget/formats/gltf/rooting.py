"""Gives a character's file the root bone that root_motion="smooth_root" added to its rig."""

import numpy as np

from ..nodes.bones import Bones
from .accessors import Accessors
from .draft import Draft


def add_root(draft: Draft, accessors: Accessors, bones: Bones, hips: int, name: str) -> None:
    """It joins each skin that has the hips, so that importers take it for a bone."""
    node = bones.nodes[hips]
    root = draft.append("nodes", {"name": name, "children": [node]})
    for scene in draft.root.items("scenes"):
        if node in (tops := scene.indices("nodes", "nodes")):
            scene.data["nodes"] = [root if top == node else top for top in tops]
    for skin in draft.root.items("skins"):
        if node not in (joints := skin.indices("joints", "nodes")):
            continue
        skin.data["joints"] = [*joints, root]
        if "skeleton" in skin:
            skin.data["skeleton"] = root
        if "inverseBindMatrices" in skin:
            columns = accessors.floats(skin.follow("inverseBindMatrices", "accessors"), "MAT4")
            # The root is bound where it rests against the hips.
            own = columns[joints.index(node)].reshape(4, 4) @ bones.world_matrices()[hips].T
            matrices = np.vstack([columns[: len(joints)], own.ravel()]).astype(np.float32)
            skin.data["inverseBindMatrices"] = draft.add_accessor(matrices)
