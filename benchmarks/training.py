"""What a training loop calls on a short clip, which stays in the cache."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import humanoid_retarget as hr

from .inputs import CORPUS, NO_CORPUS, rig_pair, walking_clip
from .timing import Row, ratio

FRAMES = 300
_CAPTURE, _CHARACTER = CORPUS / "bvh/cmu_01_01_jumps.bvh", CORPUS / "gltf/mesh2motion_male.glb"
_COPY = "`np.copyto` of the same bytes"


def _poses_of(path: Path) -> object:
    with np.load(path) as arrays:
        return arrays["poses"]


def _rows(label: str, clip: hr.Clip, target: hr.Rig) -> Iterator[Row]:
    retargeter = hr.Retargeter(clip.rig, target)
    result, out = retargeter(clip), retargeter.solve(clip.poses)
    both = (clip.poses.size + out.size) // 2
    # Each with the numbers that its copy moves, and its limit.
    works = {
        "`solve`": (partial(retargeter.solve, clip.poses, out=out), both, 3.5),
        "`world()`": (result.world, out.size, 10),
        "`as_rotations`, 6D": (partial(hr.as_rotations, out, "6d_columns"), out.size, 10),
        "`mirror()`": (result.mirror, out.size, 12),
        "Solve and clean-up": (partial(retargeter, clip), both, 40),
        "`evaluate`": (partial(hr.evaluate, clip, result), both, 300),
    }
    for name, (work, size, most) in works.items():
        numbers = np.ones(size, np.float32)
        copy = partial(np.copyto, np.empty_like(numbers), numbers)
        yield Row(f"{name}, {label}", ratio(work, copy), _COPY, most)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.npz")
        result.save(path)
        loading = ratio(partial(hr.load, path), partial(_poses_of, path))
    yield Row(f"Loading our `.npz`, {label}", loading, "`np.load` of its poses", 2.5)


def run() -> Iterator[Row]:
    yield from _rows("65 bones onto 65", walking_clip(FRAMES), rig_pair()[1])
    label = "a capture onto a skinned character"
    if _CAPTURE.exists() and _CHARACTER.exists():
        yield from _rows(label, hr.load(_CAPTURE)[:FRAMES], hr.load_rig(_CHARACTER))
    else:
        yield Row(label.capitalize(), None, _COPY, note=NO_CORPUS)
