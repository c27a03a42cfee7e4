"""Gathers a character's buffers and textures, unchanged, into one self-contained draft."""

import re

from ...base.errors import warn
from ...base.limits import Limits, check_limit
from .asset import MESHOPT, Asset
from .draft import Draft
from .storage import companion_file, is_data_uri

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_IMAGE_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/ktx2": re.compile(rb"\xabKTX 20"),
    "image/avif": re.compile(rb"....ftypavi", re.DOTALL),
    "image/vnd-ms.dds": re.compile(rb"DDS "),
    "image/gif": re.compile(rb"GIF8"),
    "image/bmp": re.compile(rb"BM"),
}


def draft_of(asset: Asset, limits: Limits) -> Draft:
    """Takes over the asset's JSON: read nothing from the asset afterwards."""
    draft = Draft(asset.root)
    draft.other_chunks = [(kind, data.read(0, data.size)) for kind, data in asset.other_chunks]
    _merge_buffers(asset, draft, limits)
    _embed_images(asset, draft, limits)
    return draft


def _merge_buffers(asset: Asset, draft: Draft, limits: Limits) -> None:
    """A GLB has one binary chunk. The placeholders of compressed views stay as they are."""
    root = asset.root
    entries = list(zip(root.items("buffers"), asset.buffers, strict=True))
    stored = [buffer for buffer, storage in entries if storage]
    total = sum(buffer.integer("byteLength") for buffer in stored)
    check_limit(limits, "max_bytes", total, root.label)
    buffers = [
        {key: value for key, value in stored[0].data.items() if key != "uri"} if stored else {}
    ]
    homes = []  # each buffer's new index, and its offset there
    for buffer, storage in entries:
        if storage:
            homes.append((0, draft.add_bytes(storage.read(0, buffer.integer("byteLength")))))
        else:
            homes.append((len(buffers), 0))
            buffers.append(buffer.data)
    for view in root.items("bufferViews"):
        for span in filter(None, (view, view.extension(*MESHOPT))):
            start = asset.view_start(span)
            span.data["buffer"], offset = homes[span.index("buffer", "buffers")]
            if offset:
                span.data["byteOffset"] = start + offset
    root.data["buffers"] = buffers


def _embed_images(asset: Asset, draft: Draft, limits: Limits) -> None:
    left_out = []
    for image in asset.root.items("images"):
        uri = image.text("uri", "")
        if not uri or is_data_uri(uri) or _WEB_ADDRESS.match(uri):
            continue
        file = companion_file(image, asset.path)
        head = file.read(0, min(file.size, 16)) if file else b""
        kind = next(
            (kind for kind, begins in _IMAGE_SIGNATURES.items() if begins.match(head)), None
        )
        if file is None or kind is None:
            left_out.append(uri)
            continue
        check_limit(limits, "max_bytes", file.size, image.place)
        del image.data["uri"]
        image.data |= {"bufferView": draft.add_view(file.read(0, file.size)), "mimeType": kind}
    if left_out:
        warn(
            f"these textures are missing, or are no images, so the saved file only "
            f"names them: {', '.join(map(repr, left_out))}. Put them beside the character.",
            place=asset.path,
        )
