"""Removes a character's own animations from a draft, with the accessors and bytes of their keys."""

import re
from collections.abc import Iterator
from typing import Any

from .asset import MESHOPT
from .draft import Draft, Json

# Extensions that name accessors and views only in the ways that this module knows.
_KNOWN = re.compile(
    r"(KHR|EXT)_(materials|texture|lights)_\w+|VRM|VRMC_\w+|KHR_animation_pointer|KHR_xmp\w*"
    r"|KHR_mesh_quantization|KHR_draco_mesh_compression|(KHR|EXT)_meshopt_compression"
)
_ALIGNMENT = 4


def drop_animations(draft: Draft) -> None:
    """An unknown extension may count on any index, so then the keys stay in the file, unused."""
    root = draft.root
    samplers = [each for take in root.items("animations") for each in take.items("samplers")]
    keys = {each.index(end, "accessors") for each in samplers for end in ("input", "output")}
    root.data.pop("animations", None)
    if not keys or not all(_KNOWN.fullmatch(str(name)) for name in root.array("extensionsUsed")):
        return
    views = {owner[key] for owner, key in _views_in([root.array("accessors")[k] for k in keys])}
    _remove_unused(root.data, "accessors", keys, list(_accessors_in(draft)))
    _remove_unused(root.data, "bufferViews", views, list(_views_in(root.data)))
    data = draft.take_bytes()
    for view in root.items("bufferViews"):
        for span in filter(None, (view, view.extension(*MESHOPT))):
            if span.integer("buffer") == 0:
                start = span.integer("byteOffset", 0)
                kept = data[start - start % _ALIGNMENT : start + span.integer("byteLength")]
                span.data["byteOffset"] = draft.add_bytes(kept) + start % _ALIGNMENT


def _remove_unused(
    root: Json, collection: str, among: set[int], uses: list[tuple[Json, str]]
) -> None:
    unused = among - {owner[key] for owner, key in uses}
    kept = [index for index in range(len(root.get(collection, ()))) if index not in unused]
    root[collection] = [root[collection][index] for index in kept]
    renumbered = {old: new for new, old in enumerate(kept)}
    for owner, key in uses:
        owner[key] = renumbered.get(owner[key], owner[key])


def _accessors_in(draft: Draft) -> Iterator[tuple[Json, str]]:
    """Each object and key that names an accessor."""
    uses = [(skin.data, "inverseBindMatrices") for skin in draft.root.items("skins")]
    for part in (part for mesh in draft.root.items("meshes") for part in mesh.items("primitives")):
        tables = (part.child("attributes"), *part.items("targets"))
        uses += [(part.data, "indices"), *((of.data, key) for of in tables for key in of.data)]
    return ((owner, key) for owner, key in uses if isinstance(owner.get(key), int))


def _views_in(value: Any) -> Iterator[tuple[Json, str]]:
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), dict):
            if isinstance(item.get("bufferView"), int):
                yield item, "bufferView"
            pending += [member for key, member in item.items() if key != "extras"]
        elif isinstance(item, list):
            pending += item
