"""Reading an FBX file costs as much as that file, and not as much as starting a process."""

import importlib.util
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import humanoid_retarget as hr

from .timing import Row, ratio

_FRAMES = 200


def run() -> Iterator[Row]:
    work, baseline = f"FBX load, {_FRAMES} frames", "a file of ten times its size"
    if importlib.util.find_spec("ufbx") is None:
        yield Row(work, None, baseline, at_most=0.2, note="ufbx is not installed")
        return
    rig = hr.load_rig("standard")
    poses = np.tile(rig.rest, (20 * _FRAMES, 1, 1))
    poses[..., 3:6] = np.random.default_rng(0).normal(0, 0.1, poses[..., 3:6].shape)
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.fbx"), Path(folder, "large.fbx")

        def size(path: Path, frames: int) -> int:
            hr.Clip(rig, poses[:frames], 30).save(path)
            return path.stat().st_size

        sizes = size(small, _FRAMES), size(large, len(poses))
        frames = round(np.interp(10 * sizes[0], sizes, (_FRAMES, len(poses))))
        note = f"{sizes[0]:,} and {size(large, frames):,} bytes"
        figure = ratio(lambda: hr.load(small), lambda: hr.load(large))
        yield Row(work, figure, baseline, at_most=0.2, note=note)
