"""Packs both clips and their errors for the viewer, within a bound on size.

The data is a table of whole numbers, one row a channel and one column a sampled frame: the frame's
number, the contacts as bits, each figure's points relative to their parents, then the errors.
Each row is stored as differences, split into byte planes, and deflated; assets/recording.js
undoes that.
"""

import base64
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.printing import printable
from ..model.clip import Clip, contacts_of
from ..model.volumes.flesh import volumes_of
from ..skeleton.roles import FINGER_ROLES
from .assessment import MEASURES, Assessment
from .figure import MeasuredFigure
from .pairing import figure_of
from .palette import BONE, FULL_SCALE, HEAT
from .stick_figure import Point, points_of, positions_of, volume_ends

_STEPS_PER_LEG = 1000
_STEPS_PER_FULL_SCALE = 300
_MOST_VALUES = 8_000_000  # bounds the browser's memory and the time to pack
_MOST_BYTES = 6_750_000  # 9 MB in base64
_MOST_STEPS = 2**29  # so that a difference, doubled, fits in 32 bits
_BATCH_FRAMES = 1024

Frames = NDArray[np.intp]


def record(clips: list[Clip], facts: Assessment) -> dict[str, Any]:
    """JSON-ready. One clip is shown alone, with no errors."""
    figures = [figure_of(clip.rig) for clip in clips]
    points = [points_of(figure) for figure in figures]
    points = [
        [*own, *volume_ends(figure, own)] for figure, own in zip(figures, points, strict=True)
    ]
    roles = facts.roles if len(clips) > 1 else []
    channels = 2 + 3 * sum(map(len, points)) + len(MEASURES) * len(roles)
    stride = math.ceil(facts.frames * channels / _MOST_VALUES)
    while True:
        frames = _sampled_frames(facts, stride)
        rows = [frames[None], _contact_bits(clips, facts)[None, frames]]
        for which, clip in enumerate(clips):
            floor = facts.travel.floors[which]
            rows.append(_point_rows(clip, figures[which], points[which], frames, floor))
        packed = _pack([*rows, _error_rows(facts, frames)] if roles else rows)
        if len(packed) <= _MOST_BYTES:
            break
        stride = math.ceil(stride * len(packed) / _MOST_BYTES)
    return {
        "fps": facts.fps,
        "samples": len(frames),
        "stepsPerLeg": _STEPS_PER_LEG,
        "stepsPerFullScale": _STEPS_PER_FULL_SCALE,
        "figures": [
            _described(*parts, roles) for parts in zip(facts.titles, figures, points, strict=False)
        ],
        "roles": roles,
        "measures": [
            {"label": measure.label, "unit": measure.unit, "fullScale": full}
            for measure, full in zip(MEASURES, FULL_SCALE, strict=True)
        ],
        "findings": [
            {"role": finding.role, "frame": finding.frame, "message": finding.message}
            for finding in facts.findings
        ],
        "colors": {"bone": BONE, "heat": HEAT},
        "table": base64.b64encode(packed).decode(),
    }


def _sampled_frames(facts: Assessment, stride: int) -> Frames:
    kept = [facts.frames - 1, *(finding.frame for finding in facts.findings)]
    return np.union1d(np.arange(0, facts.frames, stride), kept)


def _contact_bits(clips: list[Clip], facts: Assessment) -> NDArray[Any]:
    labels = [contacts.T for contacts in map(contacts_of, clips[::-1]) if contacts is not None]
    return np.asarray(np.packbits([*labels, facts.travel.contacts][0], 0, "little")[0])


def _point_rows(
    clip: Clip, figure: MeasuredFigure, points: list[Point], frames: Frames, floor: float
) -> NDArray[Any]:
    steps = np.empty((len(points), 3, len(frames)), np.int32)
    for first in range(0, len(frames), _BATCH_FRAMES):
        batch = slice(first, first + _BATCH_FRAMES)
        places = positions_of(points, figure, clip.poses[frames[batch]]) - [0, floor, 0]
        rounded = np.rint(np.nan_to_num(places) * _STEPS_PER_LEG)
        steps[..., batch] = rounded.clip(-_MOST_STEPS, _MOST_STEPS).transpose(1, 2, 0)
    steps[1:] -= steps[[point.parent for point in points[1:]]]
    return steps.reshape(-1, len(frames))


def _error_rows(facts: Assessment, frames: Frames) -> NDArray[Any]:
    """Each sample has the worst error up to the next, so that no short fault is lost."""
    worst = np.maximum.reduceat(facts.errors, frames, axis=-1)
    steps = worst * (_STEPS_PER_FULL_SCALE / np.array(FULL_SCALE, np.float32))[:, None, None]
    return np.asarray(np.rint(np.fmin(steps, _MOST_STEPS))).reshape(-1, len(frames))


def _pack(rows: list[NDArray[Any]]) -> bytes:
    table = np.concatenate(rows, dtype=np.int32, casting="unsafe")
    table[:, 1:] = np.diff(table)
    folded = ((table << 1) ^ (table >> 31)).astype("<i4")  # small negatives become small too
    return zlib.compress(folded.view(np.uint8).reshape(-1, 4).T.tobytes(), 4)


def _described(
    title: str, figure: MeasuredFigure, points: list[Point], roles: list[str]
) -> dict[str, Any]:
    bones = [point.bone for point in points]
    return {
        "title": printable(title),
        "height": float(figure.positions[bones, 1].max()),
        "feet": [bones.index(bone) for bone in figure.foot_bones],
        "radii": (volumes_of(figure.rig)["radius"] / figure.leg_length).round(4).tolist(),
        "points": [
            {
                "parent": point.parent,
                "row": roles.index(point.role) if point.role in roles else -1,
                "shape": _shape(point),
            }
            for point in points
        ],
    }


def _shape(point: Point) -> str:
    if not point.role:
        return "volume"
    if point.role == "head":
        return "head"
    is_palm = point.role.endswith("_hand") and not point.offset.any()
    return "thin" if is_palm or point.role in FINGER_ROLES else "limb"
