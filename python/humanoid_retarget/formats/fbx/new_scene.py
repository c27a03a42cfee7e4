"""A binary FBX for a rig that came from none: Y-up, in centimetres, in its reference pose."""

from pathlib import Path

import numpy as np

from ...base import quaternions
from ...base.limits import Limits
from ...model.rig import Rig, skeleton_of
from ...version import VERSION
from ..nodes.bones import TIP_SUFFIX, Bones
from ..nodes.space import to_y_up
from ..nodes.tree import NodeTree
from .binary import CREATION_TIME, FILE_ID, BinaryDocument
from .curves import Models, euler_degrees
from .document import Document, FbxRecord, Label, Long, Value
from .settling import INHERITS_ALL

METERS_PER_UNIT = 0.01
_FBX_VERSION = 7400
_AXES = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0}
_STAMP = {
    "Year": 1970,
    "Month": 1,
    "Day": 1,
    "Hour": 10,
    "Minute": 0,
    "Second": 0,
    "Millisecond": 0,
}
_FIRST_MODEL = 100_000_000  # its attribute has the next id, and so on


def new_scene(rig: Rig, names: list[str], path: Path) -> tuple[Document, Models]:
    """The models are the rig's bones, in their order, and then a null for each tip."""
    bones, tipped = len(names), np.flatnonzero(rig.tips.any(axis=1)).tolist()
    pose = to_y_up(rig, rig.reference, METERS_PER_UNIT)
    unturned = np.tile(quaternions.IDENTITY, (bones, 2, 1))
    angles = euler_degrees(pose[None], [0] * bones, unturned)[0]
    tips = rig.tips[tipped] * (rig.meters_per_unit / METERS_PER_UNIT)
    ids = [Long(_FIRST_MODEL + 2 * node) for node in range(bones + len(tipped))]
    document = _empty_scene(path)
    # Blender joins the hips to a bone that points at them, and they can then no longer travel.
    above_hips = skeleton_of(rig).ancestors(rig.index("hips")) if "hips" in rig.roles else []
    for node, (name, parent, translation, rotation) in enumerate(
        zip(
            [*names, *(names[bone] + TIP_SUFFIX for bone in tipped)],
            [*rig.parents.tolist(), *tipped],
            [*pose[:, :3].tolist(), *tips.tolist()],
            [*angles.tolist(), *np.zeros_like(tips).tolist()],
            strict=True,
        )
    ):
        is_limb = node < bones and node not in above_hips
        model = add_model(document, ids[node], name, ids[parent] if parent >= 0 else 0, is_limb)
        for part, values in (("Lcl Translation", translation), ("Lcl Rotation", rotation)):
            document.put_property(model, part, part, "", "A+", *values)

    transforms = np.column_stack([pose, np.ones((bones, 3))])
    tree = NodeTree(str(path), names, rig.parents.tolist(), transforms, [False] * bones)
    found = Bones(tree, range(bones), Limits(max_bones=bones, max_depth=bones))
    keyed, pivots = [True] * bones, np.zeros((bones, 2, 3))
    return document, Models(found, [*ids[:bones]], keyed, [0] * bones, unturned, pivots)


def add_model(document: Document, number: int, name: str, parent: int, is_limb: bool) -> FbxRecord:
    """A limb or a null. Its attribute takes the next id."""
    record, own, attribute = document.record, Long(number), Long(number + 1)
    kind = "LimbNode" if is_limb else "Null"
    flags = [record("TypeFlags", "Skeleton" if is_limb else "Null")]
    model = record("Model", own, Label("Model", name), kind, children=[record("Version", 232)])
    document.put_property(model, "InheritType", "enum", "", "", INHERITS_ALL)
    document.put_property(model, "DefaultAttributeIndex", "int", "Integer", "", 0)
    objects, links = document.top.block("Objects"), document.top.block("Connections")
    objects.add(
        record("NodeAttribute", attribute, Label("NodeAttribute"), kind, children=flags), model
    )
    links.add(record("C", "OO", own, Long(parent)), record("C", "OO", attribute, own))
    return model


def _empty_scene(path: Path) -> Document:
    document = BinaryDocument(path, Limits(), _FBX_VERSION)
    record, creator = document.record, f"humanoid-retarget {VERSION}"

    def block(name: str, *values: Value, **fields: Value) -> FbxRecord:
        return record(name, *values, children=list(map(record, fields, fields.values())))

    header = block("FBXHeaderExtension", FBXHeaderVersion=1003, FBXVersion=_FBX_VERSION)
    header.add(block("CreationTimeStamp", Version=1000, **_STAMP), record("Creator", creator))
    settings = block("GlobalSettings", Version=1000)
    for name, axis in _AXES.items():
        document.put_property(settings, name, "int", "Integer", "", axis)
        document.put_property(settings, f"{name}Sign", "int", "Integer", "", 1)
    document.put_property(settings, "UnitScaleFactor", "double", "Number", "", 1.0)
    scenes = block("Documents", Count=1)
    scenes.add(block("Document", Long(_FIRST_MODEL - 1), "Scene", "Scene", RootNode=Long(0)))
    definitions = block("Definitions", Version=100, Count=0)
    definitions.add(block("ObjectType", "GlobalSettings", Count=1))
    document.top.add(header, record("FileId", FILE_ID), record("CreationTime", CREATION_TIME))
    document.top.add(record("Creator", creator), settings, scenes, block("References"), definitions)
    return document
