"""Gives a character's file the root bone that root_motion="smooth_root" added to its rig."""

from itertools import count
from typing import Any

from .document import Document, Long
from .new_scene import add_model


def describe_root(scene: dict[str, Any], hips: int, name: str) -> None:
    """Appends its node, as child.py would describe it."""
    nodes, zero = scene["nodes"], [0, 0, 0]
    root = {
        "name": name,
        "element": 1 + max(node["element"] for node in nodes),
        "transform": [*zero, *zero, 1, 1, 1, 1],
        "orientation_deg": [zero] * 2,
        "pivots": [*[zero] * 4, [1, 1, 1]],
        "order": 0,
    }
    scene["joints"] = [*(scene["joints"] or range(len(nodes))), len(nodes)]
    nodes.append(nodes[hips] | root)
    nodes[hips]["parent"] = len(nodes) - 1


def add_root(document: Document, hips_id: int, name: str) -> None:
    used = set(map(document.key, document.top.block("Objects").children or ()))
    root = next(number for number in count(1) if used.isdisjoint((number, number + 1)))
    add_model(document, root, name, 0, is_limb=False)
    links, old = document.top.block("Connections"), [b"OO", hips_id, 0]
    links.children = [link for link in links.children or () if document.values(link) != old]
    links.add(document.record("C", "OO", Long(hips_id), Long(root)))
