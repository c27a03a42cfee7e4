"""The solver against a memory copy, and the costs of getting ready."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

import humanoid_retarget as hr

from .inputs import rig_pair, walking_clip
from .timing import Row, ratio

_COPY = "`np.copyto` of the same bytes"


def _solving(retargeter: hr.Retargeter, frames: int, threads: int = 1) -> partial[object]:
    poses = walking_clip(frames).poses
    return partial(retargeter.solve, poses, out=retargeter.solve(poses), threads=threads)


def _against_copy(solve: partial[object]) -> float:
    """The copy moves half of input plus output."""
    source = np.ones((solve.args[0].size + solve.keywords["out"].size) // 2, np.float32)
    return ratio(solve, partial(np.copyto, np.empty_like(source), source), seconds=2)


def _importing(module: str) -> float:
    script = (
        f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    )
    cached = {
        name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"
    }
    return float(subprocess.check_output([sys.executable, "-c", script], env=cached))


def _building(source: hr.Rig, target: hr.Rig) -> hr.Retargeter:
    """Forgets what the rigs keep from earlier pairs, so that all of the work is measured."""
    for rig in (source, target):
        rig._cache.cache_clear()
    return hr.Retargeter(source, target)


def run() -> Iterator[Row]:
    source, target = rig_pair()
    default, classic = (
        hr.Retargeter(source, target, preset=name) for name in ("default", "classic")
    )
    yield Row(
        "`solve`, 200,000 frames, one thread", _against_copy(_solving(default, 200_000)), _COPY, 2.0
    )
    yield Row(
        "`solve`, 200,000 frames, two threads",
        _against_copy(_solving(default, 200_000, 2)),
        _COPY,
        1.3,
    )
    yield Row("`solve`, classic preset, 300 frames", _against_copy(_solving(classic, 300)), _COPY)
    yield Row(
        "`solve`, one frame, call included",
        ratio(_solving(default, 1), _solving(default, 300)),
        "`solve`, 300 frames",
        0.1,
    )
    yield Row(
        "Building a `Retargeter`",
        ratio(partial(_building, source, target), _solving(default, 10_000)),
        "`solve`, 10,000 frames",
        1.0,
    )
    ours, numpys = np.min(
        [(_importing("humanoid_retarget"), _importing("numpy")) for _ in range(15)], axis=0
    )
    yield Row("`import humanoid_retarget`", ours / numpys, "`import numpy`", 1.5)
