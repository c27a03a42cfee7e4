"""BVH loading and saving, beside NumPy's text functions and other BVH libraries.

The peers are optional: pip install pybvh bvhio upc-pymotion
"""

import importlib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import humanoid_retarget as hr

from .timing import Row, ratio

_GOAL = 1 / 8
_FRAMES, _FEW_FRAMES = 2000, 300
_Pair = tuple[Callable[[], object], Callable[[], object]]


def _write_sample(path: Path, frames: int) -> tuple[int, np.ndarray]:
    """The built-in walk as exporters write it, with noise and six decimals in every column.

    Returns the lines before the numbers, and the numbers.
    """
    walk = hr.load("standard")
    hr.Clip(walk.rig, walk.poses[np.arange(frames) % len(walk)], walk.fps).save(path)
    lines = path.read_text().splitlines()
    rows = np.loadtxt(lines[-frames:])
    rows[:, 3:] += np.random.default_rng(0).normal(0, 2, rows[:, 3:].shape)
    np.savetxt(path, rows, "%.6f", header="\n".join(lines[:-frames]), comments="")
    return len(lines) - frames, rows


def _pybvh(source: str, output: str) -> _Pair:
    io = importlib.import_module("pybvh.io")
    loaded = io.read_bvh_file(source)
    return lambda: io.read_bvh_file(source), lambda: io.write_bvh_file(loaded, output)


def _bvhio(source: str, output: str) -> _Pair:
    bvhio = importlib.import_module("bvhio")
    loaded = bvhio.readAsBvh(source)
    return lambda: bvhio.readAsBvh(source), lambda: bvhio.writeBvh(output, loaded, 6)


def _pymotion(source: str, output: str) -> _Pair:
    loaded = importlib.import_module("pymotion.io.bvh").BVH()
    loaded.load(source)
    return lambda: loaded.load(source), lambda: loaded.save(output)


_PEERS = {"pybvh": _pybvh, "bvhio": _bvhio, "upc-pymotion": _pymotion}


def _against_numpy(folder: Path, frames: int, goal: float | None) -> Iterator[Row]:
    source = folder / f"{frames}.bvh"
    skipped, rows = _write_sample(source, frames)
    clip = hr.load(source)
    note = f"{len(clip.rig.names)} bones, {source.stat().st_size / 1e6:.1f} MB"
    load = ratio(lambda: hr.load(source), lambda: np.loadtxt(source, skiprows=skipped))
    yield Row(f"BVH load, {frames:,} frames", load, "`np.loadtxt`", goal, note=note)
    save = ratio(
        lambda: clip.save(folder / "ours.bvh"), lambda: np.savetxt(folder / "a.txt", rows, "%.6f")
    )
    yield Row(f"BVH save, {frames:,} frames", save, '`np.savetxt` with "%.6f"', goal)


def _against_peers(source: Path) -> Iterator[Row]:
    clip = hr.load(source)
    ours = (lambda: hr.load(source), lambda: clip.save(source.with_stem("ours")))
    for name, prepare in _PEERS.items():
        try:
            theirs = prepare(str(source), str(source.with_stem(name)))
            for work, peer, own in zip(("load", "save"), theirs, ours, strict=True):
                yield Row(f"{name}: BVH {work}, {len(clip):,} frames", ratio(peer, own), "ours")
        except Exception as error:  # a peer may fail in any way
            yield Row(f"{name}: BVH", None, "ours", note=f"{type(error).__name__}: {error}")


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _against_numpy(Path(folder), _FRAMES, _GOAL)
        yield from _against_numpy(Path(folder), _FEW_FRAMES, None)
        yield from _against_peers(Path(folder) / f"{_FRAMES}.bvh")
