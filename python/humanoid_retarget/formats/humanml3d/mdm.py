"""The results.npy of MDM and its descendants: samples of joints or features, frames last."""

from functools import partial

import numpy as np

from ...base.errors import FormatError
from ...bodies.humanml3d import WIDTH
from .. import keypoints
from ..contents import Contents
from ..options import LoadOptions
from ..records import Found, Record
from .reader import contents_of

_KIT_JOINTS = 21
_FRAME_SHAPES = ((WIDTH, 1), *((count, 3) for count in (*keypoints.HUMANML3D_JOINTS, _KIT_JOINTS)))


def mdm_motions(record: Record, options: LoadOptions) -> list[Found]:
    shape = record["motion"].shape if "motion" in record else ()
    if len(shape) != 4 or shape[1:3] not in _FRAME_SHAPES or not shape[3]:
        return []
    texts = record.raw.get("text")
    texts = texts if isinstance(texts, list) and len(texts) == shape[0] else [None] * shape[0]
    return [
        Found(text if isinstance(text, str) else None, partial(_sample, record, number, options))
        for number, text in enumerate(texts)
    ]


def _sample(record: Record, number: int, options: LoadOptions) -> Contents:
    frames = np.moveaxis(record["motion"][number], -1, 0)
    if "lengths" in record:  # the rest is padding
        lengths = record["lengths"].ravel()
        if (
            lengths.dtype.kind not in "iuf"
            or number >= len(lengths)
            or not 1 <= lengths[number] < np.inf
        ):
            raise FormatError(
                f"'lengths' gives sample {number} no frames. Mend or drop it.", place=record.place
            )
        frames = frames[: int(lengths[number])]
    # Generators stand their bodies on +y, also those that lie.
    positions = keypoints.contents_of(
        frames, record.place, {**options, "up": options.get("up") or "+y"}
    )
    return positions or contents_of(frames[..., 0], record.place, options)
