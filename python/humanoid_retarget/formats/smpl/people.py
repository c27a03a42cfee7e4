"""Finds each person's SMPL parameters in nested data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base import quaternions
from ...base.errors import FormatError, PoseError, warn
from ...bodies.smpl import BODY_JOINTS, BY_JOINT_COUNT, SMPL
from ...model.rotations import as_rotations, from_rotations
from ..contents import Contents
from ..options import LoadOptions
from ..records import Found, Record
from . import spellings
from .named import named_contents
from .reading import ParameterFile
from .spellings import producer_of

_POSE_KEYS = (*spellings.WHOLE, *spellings.BODY)
MARKS = frozenset({*_POSE_KEYS, "trans2joint", "tracked_ids"})
_JOINT_COUNTS = (BODY_JOINTS - 1, BODY_JOINTS, len(SMPL.names) - 1, *BY_JOINT_COUNT)
_FRAME_SHAPES = {
    *(shape for count in _JOINT_COUNTS for shape in ((3 * count,), (count, 3), (count, 3, 3))),
    *((width,) for width in spellings.WITH_PCA_HANDS),
}
_OMOMO_WIDTH, _OMOMO_TURNS = 276, slice(144, None)  # after 24 positions and their velocities


def smpl_motions(record: Record, options: LoadOptions) -> list[Found]:
    if _is_omomo(record):
        return [Found(None, partial(_read_omomo, record, options))]
    people = _by_track(record) or _by_frame(record) or _by_row(record)
    return [Found(name, partial(read_person, person, options)) for name, person in people.items()]


def read_person(record: Record, options: LoadOptions) -> Contents:
    if producer_of(record) is spellings.PRODUCERS["4D-Humans"]:
        warn(
            "the distance from the camera is for an assumed focal length, so it can be far off "
            "and jitter. To drop the travel, use root_motion='in_place'.",
            place=record.place,
            keywords=["root_motion"],
        )
    return named_contents(ParameterFile(record.place, _inner(record), options, producer_of(record)))


def _inner(record: Record) -> Record:
    if (within := producer_of(record).within) is None:
        return record
    return record.of({**record.raw, **record.of(record.raw[within]).raw})


def _leading_axes(record: Record) -> tuple[int, ...] | None:
    """The axes of the pose before those of one frame. None if there is no such pose."""
    shape = next((record[key].shape for key in _POSE_KEYS if key in record), ())
    return next((shape[:n] for n in range(3) if shape[n:] in _FRAME_SHAPES), None)


def _by_row(record: Record) -> Mapping[str | None, Record]:
    """One person, or a batch of them along the first axis."""
    axes = _leading_axes(_inner(record))
    if axes is None or 0 in axes:
        return {}
    if len(axes) < 2 or 1 in axes:
        return {None: record}

    def row(number: int, value: Any) -> NDArray[Any]:
        array = record.as_array(value)
        return np.asarray(array[number]) if array.ndim > 1 and len(array) == axes[0] else array

    return {str(n): replace(record, as_array=partial(row, n)) for n in range(axes[0])}


def _by_frame(record: Record) -> Mapping[str | None, Record]:
    """A list of single poses is one take, or with EasyMocap's "id", one take for each person."""
    people = defaultdict(list)
    for number, key in enumerate(record.raw):
        frame = record.of(record.raw[key])
        if key != str(number) or _leading_axes(frame) not in ((), (1,)):
            return {}
        person = frame.raw.get("id")
        people[str(person) if isinstance(person, int) else None].append(frame.raw)
    return {name: _stacked(record, frames) for name, frames in people.items()}


def _by_track(record: Record) -> Mapping[str | None, Record]:
    """4D-Humans has an entry for each image, whose lists have an item for each tracked person."""
    tracks = defaultdict(list)
    for number, value in enumerate(record.raw.values()):
        frame = record.of(value).raw
        lists = [frame.get(key) for key in ("tid", "smpl", "camera")]
        if not all(isinstance(each, list) for each in lists):
            return {}
        for track, smpl, camera in zip(*lists, strict=False):
            if isinstance(track, int) and isinstance(smpl, dict):
                extra = {"tid": track, "transl": camera, "frame_ids": frame.get("time", number)}
                tracks[str(track)].append(smpl | extra)
    return {track: _stacked(record, frames) for track, frames in tracks.items()}


def _stacked(record: Record, frames: Sequence[Mapping[str, Any]]) -> Record:
    """A word, such as the gender, is the first frame's."""
    return record.of(
        {
            key: value if isinstance(value, str | None) else [frame.get(key) for frame in frames]
            for key, value in frames[0].items()
        }
    )


def _is_omomo(record: Record) -> bool:
    has_keys = producer_of(record) is spellings.PRODUCERS["OMOMO"]
    return has_keys and record["motion"].shape[1:] == (_OMOMO_WIDTH,)


def _read_omomo(record: Record, options: LoadOptions) -> Contents:
    """Its rotations are the world's, as PyTorch3D's 6D."""
    motion = ParameterFile(record.place, record, options).numbers("motion")
    try:
        world = from_rotations(motion[:, _OMOMO_TURNS].reshape(-1, BODY_JOINTS, 6), "6d_rows")
    except PoseError as error:
        raise FormatError(str(error), place=record.place) from None
    from_parent = quaternions.inverse(world[:, SMPL.parents[1:BODY_JOINTS], 3:])
    world[:, 1:, 3:] = quaternions.multiply(from_parent, world[:, 1:, 3:])
    made = {"poses": as_rotations(world, "axis_angle"), spellings.PELVIS: motion[:, :3]}
    return read_person(record.of({**record.raw, **made}), options)
