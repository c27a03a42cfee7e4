"""GMR's pickled dictionary of a robot's motion."""

import math
import pickle
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ...base.errors import FormatError
from ...base.files import replacing
from ...base.geometry import ORIGIN
from ...model.clip import Clip
from ..contents import Contents
from ..options import LoadOptions, SaveOptions
from ..records import Found, Record, summary
from .motion import contents_of, robot_of, rows_of

_KEYS = ("root_pos", "root_rot", "dof_pos")


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    (clip,) = clips
    rows, unmoved = rows_of(clip), clip.poses.astype(np.float32)
    unmoved[:, 0] = ORIGIN
    motion = {
        "fps": clip.fps,
        **{key: part.copy() for key, part in zip(_KEYS, np.hsplit(rows, [3, 7]), strict=True)},
        "local_body_pos": clip.rig.world(unmoved)[..., :3].copy(),
        "link_body_list": list(clip.rig.names),
    }
    # NumPy 2 names a module that NumPy 1 lacks, but both know the old name. Protocol 3 spells it
    # once, as a line of text, before any array's bytes.
    data = pickle.dumps(motion, protocol=3)
    with replacing(path) as file:
        file.write(data.replace(b"cnumpy._core.multiarray\n", b"cnumpy.core.multiarray\n", 1))


def gmr_motions(record: Record, options: LoadOptions) -> list[Found]:
    is_gmr = all(key in record for key in _KEYS)
    return [Found(None, partial(_read, record, options))] if is_gmr else []


def _read(record: Record, options: LoadOptions) -> Contents:
    path = Path(str(record.place))
    robot = robot_of(options, path)
    parts = [record[key] for key in _KEYS]
    shapes = [part.shape for part in parts if part.ndim == 2 and part.dtype.kind in "fiu"]
    if len(shapes) < len(parts) or shapes[:2] != [(len(parts[2]), 3), (len(parts[2]), 4)]:
        raise FormatError(
            f"it holds {summary(dict(zip(_KEYS, parts, strict=True)))}, but GMR's arrays are "
            "numbers of shape (frames, 3), (frames, 4) and (frames, joints). Export it again.",
            place=path,
        )
    rate = record["fps"] if "fps" in record else np.zeros(0)
    fps = float(rate.item()) if rate.size == 1 and rate.dtype.kind in "fiu" else 0
    rows = np.hstack(parts, dtype=np.float64)
    return contents_of(rows, robot, fps if 0 < fps < math.inf else None, path, options)
