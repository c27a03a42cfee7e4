"""Restates what FBX readers disagree on, so that all play a take as Autodesk's tools would.

Each function changes a model's record, and its node as child.py describes it.
"""

from typing import Any

import numpy as np

from ..nodes.tree import NodeTree
from .document import Document, FbxRecord

INHERITS_ALL = 1  # an InheritType
_SPHERIC = 6  # a RotationOrder


def settle_rotation(document: Document, model: FbxRecord, node: dict[str, Any]) -> bool:
    """Says whether anything changed.

    Autodesk's tools ignore an orientation that is switched off, and ufbx applies it. They turn a
    spheric joint in the order XYZ, and ufbx does not turn it at all.
    """
    unoriented = not node["oriented"] and bool(np.any(node["orientation_deg"]))
    unordered = node["order"] == _SPHERIC or bool(node["order"] and not node["oriented"])
    if unoriented:
        node["orientation_deg"] = np.zeros((2, 3))
        for name in ("PreRotation", "PostRotation"):
            document.put_property(model, name, "Vector3D", "Vector", "", 0.0, 0.0, 0.0)
    if unordered:
        node["order"] = 0
        document.put_property(model, "RotationOrder", "enum", "", "", 0)
    return unoriented or unordered


def settle_scales(
    document: Document, models: list[FbxRecord], nodes: list[dict[str, Any]], tree: NodeTree
) -> None:
    """Blender and assimp lack segment scale compensation. Where plain scales give the very same
    scene, they take its place: not if a scale is uneven, keyed, or about a pivot."""
    links = document.top.block("Connections").all("C")
    if (
        all(node["compensation"] == 1 for node in nodes)
        or any((left != 1).any() for left in tree.compensated.values())
        or any(np.any(nodes[index]["pivots"][:4]) for index in tree.compensated)
        or any(b"Lcl Scaling" in link.encoded for link in links)
    ):
        return
    for index in tree.compensated:
        scale = map(float, nodes[index]["transform"][7:])
        document.put_property(models[index], "Lcl Scaling", "Lcl Scaling", "", "A", *scale)
        document.put_property(models[index], "InheritType", "enum", "", "", INHERITS_ALL)
