"""Adds takes to a document, and removes them."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

from ...base.arrays import Float64s
from ...base.errors import FormatError
from .child import RATE_PROPERTY
from .document import Document, FbxRecord, Label, Long, Value

TICKS_PER_SECOND = 46_186_158_000  # unless a file says otherwise
_STACK, _CURVE = "AnimationStack", "AnimationCurve"
_ANIMATION = (_STACK, "AnimationLayer", "AnimationCurveNode", _CURVE)
_PROPERTIES = {"T": "Lcl Translation", "R": "Lcl Rotation"}
_SPANS = ("LocalTime", "ReferenceTime")
_LINEAR_KEY = 0x104
_FIRST_ID = 1_000_000
_LATEST_TICK = 2.0**62
_TIME_MODES: dict[float, int] = {120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 25: 10, 24: 11}
_CUSTOM_TIME_MODE = 14


def remove_takes(document: Document, *, only_empty: bool) -> None:
    objects, links = document.top.block("Objects"), document.top.block("Connections")
    parts = {document.key(each): each for each in objects.children or () if each.name in _ANIMATION}
    ends = {link: document.values(link)[1:3] for link in links.all("C")}
    members = defaultdict(list)
    for member, owner in (pair for pair in ends.values() if len(pair) == 2 and pair[0] in parts):
        members[owner].append(member)
    kept, removed = set(), set()
    for stack in objects.all(_STACK):
        whole = {document.key(stack)}
        for _ in _ANIMATION[1:]:
            whole |= {member for owner in whole if owner for member in members[owner]}
        if only_empty and any(parts[each].name == _CURVE for each in whole):
            kept |= whole
        else:
            removed |= whole
    removed -= kept
    gone = {parts[each] for each in removed}
    objects.children = [each for each in objects.children or () if each not in gone]
    links.children = [
        each for each in links.children or () if removed.isdisjoint(ends.get(each, ()))
    ]
    takes, names = document.top.block("Takes"), set(_names(document))
    takes.children = [each for each in takes.all("Take") if document.key(each) in names]


def names_of_takes(document: Document) -> list[str]:
    return [name.decode(errors="replace") for name in _names(document)]


def _names(document: Document) -> list[bytes]:
    stacks = document.top.block("Objects").all(_STACK)
    labels = (label for stack in stacks for label in document.values(stack)[1:2])
    return [document.name_in(label) for label in labels if isinstance(label, bytes)]


class NewTakes:
    """They go before the document's own takes, because most tools start with the first."""

    def __init__(self, document: Document, ticks_per_second: int, place: object) -> None:
        self._document, self._ticks_per_second, self._place = document, ticks_per_second, place
        used = set(map(document.key, document.top.block("Objects").children or ()))
        self._ids = (Long(number) for number in count(_FIRST_ID) if number not in used)
        self._objects: list[FbxRecord] = []
        self._links: list[FbxRecord] = []
        self._takes: list[tuple[str, float, Long]] = []  # name, rate and end

    def add(
        self, name: str, frames: int, fps: float, curves: Iterable[tuple[int, str, Float64s]]
    ) -> None:
        step = self._ticks_per_second / fps
        if not 1 <= step < _LATEST_TICK / frames:
            raise FormatError(
                f"FBX's key times cannot hold {frames:,} frames at {fps:g} fps. "
                "Resample the clip, or save it as .npz.",
                place=self._place,
            )
        ticks = np.rint(np.arange(frames) * step).astype(np.int64)
        record, end = self._document.record, Long(ticks[-1])
        spans = [(f"{span}Stop", "KTime", "Time", "", end) for span in ("Local", "Reference")]
        rate = (RATE_PROPERTY, "double", "Number", "U", fps)
        stack = self._add(_STACK, Label("AnimStack", name), self._properties(*spans, rate))
        layer = self._add("AnimationLayer", Label("AnimLayer", "BaseLayer"))
        self._link(layer, stack)
        for model, part, values in curves:
            firsts = zip("XYZ", values[0].tolist(), strict=True)
            defaults = self._properties(
                *((f"d|{axis}", "Number", "", "A", x) for axis, x in firsts)
            )
            node = self._add("AnimationCurveNode", Label("AnimCurveNode", part), defaults)
            self._link(node, layer)
            self._link(node, Long(model), _PROPERTIES[part])
            for axis, column in zip("XYZ", values.T.astype(np.float32), strict=True):
                ends_only = frames > 2 and (column == column[0]).all()
                keys = slice(None, None, frames - 1 if ends_only else 1)
                fields: dict[str, Value] = {
                    "Default": float(column[0]),
                    "KeyVer": 4008,
                    "KeyTime": ticks[keys],
                    "KeyValueFloat": column[keys],
                    "KeyAttrFlags": np.array([_LINEAR_KEY], np.int32),
                    "KeyAttrDataFloat": np.zeros(4, np.float32),
                    "KeyAttrRefCount": np.array([len(ticks[keys])], np.int32),
                }
                curve = self._add(_CURVE, Label("AnimCurve"), *map(record, fields, fields.values()))
                self._link(curve, node, f"d|{axis}")
        self._takes.append((name, fps, end))

    def finish(self, *, set_rate: bool) -> None:
        """`set_rate` gives the scene the rate of the first take, and its span."""
        document, record = self._document, self._document.record
        objects, takes = document.top.block("Objects"), document.top.block("Takes")
        old = objects.children or []
        first = next((at for at, each in enumerate(old) if each.name == _STACK), len(old))
        objects.children = [*old[:first], *self._objects, *old[first:]]
        document.top.block("Connections").add(*self._links)
        listed = [
            record("Take", name, children=[record(span, Long(0), end) for span in _SPANS])
            for name, _, end in self._takes
        ]
        name, fps, end = self._takes[0]
        takes.children = [record("Current", name), *listed, *takes.all("Take")]
        for scene in (
            each for top in document.top.all("Documents") for each in top.all("Document")
        ):
            document.put_property(scene, "ActiveAnimStackName", "KString", "", "", name)
        if set_rate:
            settings = document.top.block("GlobalSettings")
            mode = _TIME_MODES.get(fps, _CUSTOM_TIME_MODE)
            document.put_property(settings, "TimeMode", "enum", "", "", mode)
            document.put_property(settings, "CustomFrameRate", "double", "Number", "", fps)
            document.put_property(settings, "TimeSpanStart", "KTime", "Time", "", Long(0))
            document.put_property(settings, "TimeSpanStop", "KTime", "Time", "", end)
        _count_objects(document, ("Model", "NodeAttribute", *_ANIMATION))

    def _properties(self, *rows: tuple[Value, ...]) -> FbxRecord:
        record = self._document.record
        return record("Properties70", children=[record("P", *row) for row in rows])

    def _add(self, kind: str, label: Label, *children: FbxRecord) -> Long:
        number = next(self._ids)
        self._objects.append(self._document.record(kind, number, label, "", children=[*children]))
        return number

    def _link(self, member: Long, owner: Long, *property_name: str) -> None:
        kind = "OP" if property_name else "OO"
        self._links.append(self._document.record("C", kind, member, owner, *property_name))


def _count_objects(document: Document, kinds: Iterable[str]) -> None:
    """Definitions states how many objects of each kind there are, and their sum."""
    definitions, objects = document.top.block("Definitions"), document.top.block("Objects")
    types = {document.key(each): each for each in definitions.all("ObjectType")}
    for kind in kinds:
        if kind.encode() not in types:
            types[kind.encode()] = document.record("ObjectType", kind)
            definitions.add(types[kind.encode()])
        document.put(types[kind.encode()], "Count", len(objects.all(kind)))
    document.put(definitions, "Count", len(objects.children or ()) + 1)  # and GlobalSettings
