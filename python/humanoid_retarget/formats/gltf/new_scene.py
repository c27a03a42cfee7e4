"""A glTF document for a rig that came from none: Y-up, in metres, in its reference pose."""

import numpy as np

from ...base import quaternions
from ...model.rig import Rig
from ...version import VERSION
from ..nodes.bones import TIP_SUFFIX
from ..nodes.space import to_y_up
from .draft import Draft, Json
from .entry import OUR_EXTRAS, JsonObject


def new_draft(rig: Rig, label: str) -> Draft:
    """The nodes are the rig's bones, in their order, and then one for each tip."""
    asset = {"version": "2.0", "generator": f"humanoid-retarget {VERSION}"}
    draft = Draft(JsonObject({"asset": asset, "buffers": [{}]}, label))
    pose = to_y_up(rig, rig.reference)
    rotations = quaternions.normalize(pose[:, 3:]).tolist()
    nodes: list[Json] = [
        {"name": name, "translation": translation, "rotation": rotation}
        for name, translation, rotation in zip(
            rig.names, pose[:, :3].tolist(), rotations, strict=True
        )
    ]
    for role in rig.roles:
        nodes[rig.index(role)]["extras"] = {OUR_EXTRAS: {"role": role}}
    parents = rig.parents.tolist()
    for bone in np.flatnonzero(rig.tips.any(axis=1)).tolist():
        tip = rig.tips[bone] * rig.meters_per_unit
        nodes.append({"name": rig.names[bone] + TIP_SUFFIX, "translation": tip.tolist()})
        parents.append(bone)
    for node, parent in enumerate(parents):
        if parent >= 0:
            nodes[parent].setdefault("children", []).append(node)
    draft.root.data["nodes"] = nodes
    return draft
