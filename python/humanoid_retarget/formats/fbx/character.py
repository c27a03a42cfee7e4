"""Opens the FBX file that a rig came from, so that takes can be added to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import warn
from ...base.files import check_file, read_bytes
from ...base.limits import check_limit
from ...model.edits.rooting import has_added_root
from ...model.origins import FbxOrigin
from ...model.rig import Rig
from ..nodes.bones import Bones
from ..nodes.character import reading_again, require_unchanged
from .binary import MAGIC, BinaryDocument
from .curves import Models, xyz_rotations
from .document import Document, FbxRecord
from .process import ask_child
from .reader import bones_of
from .rooting import add_root, describe_root
from .settling import settle_rotation, settle_scales
from .takes import remove_takes
from .textual import TextDocument

_VERSIONS = range(7000, 8000)  # before these, objects have no ids and takes another form


@dataclass(frozen=True)
class Character:
    document: Document
    models: Models
    ticks_per_second: int
    has_motion: bool


def open_character(rig: Rig, origin: FbxOrigin, path: Path, drop_takes: bool) -> Character | None:
    """The file as it is now, if it still has the rig's skeleton. None if it cannot be extended."""
    with reading_again(path):
        check_file(origin.path)
        check_limit(origin.limits, "max_bytes", origin.path.stat().st_size, origin.path)
        data = read_bytes(origin.path)
        scene = ask_child(origin.path, [], None, origin.limits, for_writing=True).scene
        bones = bones_of(origin.path, scene, origin.limits)
    if gains_root := bones.skeleton.names == rig.names[:-1] and has_added_root(rig):
        hips = bones.nodes[rig.index("hips")]
        describe_root(scene, hips, rig.names[-1])
        bones = bones_of(origin.path, scene, origin.limits)
    require_unchanged(bones.skeleton, rig, origin.path, path)
    version = scene["version"]
    if version not in _VERSIONS or not (scene["ascii"] or data.startswith(MAGIC)):
        warn(
            f"{origin.path.name} is an FBX file of version {version / 1000:.1f}, which cannot be "
            "extended, so only its skeleton is saved with the motion. To keep the rest, export "
            "the character as FBX 2011 or later, and retarget onto that.",
            place=path,
        )
        return None
    with reading_again(path):
        document = (
            TextDocument(origin.path, origin.limits, data)
            if scene["ascii"]
            else BinaryDocument(origin.path, origin.limits, version, data)
        )
        remove_takes(document, only_empty=not drop_takes)
        if gains_root:
            add_root(document, _models_of(document, scene["nodes"][:-1])[1][hips], rig.names[-1])
        models = _models(document, bones, scene)
    has_motion = not drop_takes and any(take["moves"] for take in scene["takes"])
    return Character(document, models, scene["ticks_per_second"], has_motion)


def _models_of(
    document: Document, nodes: list[dict[str, Any]]
) -> tuple[list[FbxRecord], list[int]]:
    """Each node's record and id. ufbx hides the ids, but numbers elements in the file's order."""
    records = document.top.block("Objects").all("Model")
    ids = [key for key in map(document.key, records) if isinstance(key, int) and abs(key) < 2**63]
    if not len(records) == len(set(ids)) == len(nodes):
        raise document.damaged("its models do not each have an id of their own")
    places = np.argsort([node["element"] for node in nodes]).argsort().tolist()
    return [records[at] for at in places], [ids[at] for at in places]


def _models(document: Document, bones: Bones, scene: dict[str, Any]) -> Models:
    nodes = scene["nodes"]
    (models, ids), used = _models_of(document, nodes), [nodes[node] for node in bones.nodes]
    settle_scales(document, models, nodes, bones.tree)
    settled = [settle_rotation(document, models[node], nodes[node]) for node in bones.nodes]
    offset, pivot, scaling_offset, scaling_pivot, scale = np.array(
        [node["pivots"] for node in used]
    ).swapaxes(0, 1)
    inner = scaling_offset + scaling_pivot * (1 - scale) - pivot
    return Models(
        bones,
        [ids[node] for node in bones.nodes],
        # Every joint is keyed, so that none keeps the pose of the take played before.
        [node in bones.joints or settled[bone] for bone, node in enumerate(bones.nodes)],
        [node["order"] for node in used],
        xyz_rotations(np.array([node["orientation_deg"] for node in used], np.float64)),
        np.stack([offset + pivot, inner], axis=1),
        scene["turn"] and np.array(scene["turn"]),
    )
