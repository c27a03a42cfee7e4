"""Whole conversions of a folder of BVH files, against np.loadtxt merely reading them."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from loky import cpu_count

from .inputs import CORPUS, NO_CORPUS
from .motion_folders import write_folder
from .timing import Row

FILES = 2000
ROUNDS = 3
_SMALL_FILE_BYTES = 200_000  # ten times all the files would take 40 GB, and measure the disk

_CONVERT = """
import resource, sys
import humanoid_retarget as hr
data, output, jobs, quality = sys.argv[1:]
summary = hr.convert_dataset(
    data, "smplx", output, jobs=int(jobs), quality=quality == "True", progress=False
)
assert not summary.failed and not summary.unchanged, summary
own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
if sys.platform == "linux":  # there, ru_maxrss starts from the size of the launching process
    own = next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line)
print(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_LOADTXT = """
import multiprocessing, pathlib, sys
import numpy as np
def read(path):
    with open(path, "rb") as file:
        header = next(n for n, line in enumerate(file, 1) if line.startswith(b"Frame Time"))
    np.loadtxt(path, skiprows=header)
paths = sorted(map(str, pathlib.Path(sys.argv[1]).rglob("*.bvh")))
with multiprocessing.get_context("fork").Pool(int(sys.argv[2])) as pool:
    pool.map(read, paths, chunksize=16)
"""


class Run(NamedTuple):
    seconds: float  # of the whole program, from the interpreter's start
    peaks: list[int]  # the memory of the parent, and of the largest worker


def _program(code: str, data: Path, *arguments: object) -> Run:
    command = [sys.executable, "-c", code, *map(str, (data, *arguments))]
    # An installed package has its bytecode. A checkout may be set up to compile on each start.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(data.with_name("pyc"))}
    environment = os.environ | bytecode
    os.sync()  # or this run would pay for writing out the last one's files
    for path in data.rglob("*.bvh"):  # nor should it pay for input that has left the page cache
        path.read_bytes()
    start = time.perf_counter()
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment).stdout
    return Run(time.perf_counter() - start, list(map(int, printed.split())))


def _convert(data: Path, jobs: int, quality: bool = False) -> Run:
    output = data.with_name("output")
    try:
        return _program(_CONVERT, data, output, jobs, quality)
    finally:
        shutil.rmtree(output, ignore_errors=True)


def run() -> Iterator[Row]:
    if not (originals := sorted(CORPUS.glob("bvh/*.bvh"))):
        yield Row("dataset conversion", None, "np.loadtxt", note=NO_CORPUS)
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield from _speed(write_folder(Path(scratch, "data"), originals, FILES))
        shutil.rmtree(Path(scratch, "data"))
        small = [path for path in originals if path.stat().st_size < _SMALL_FILE_BYTES]
        yield from _growth(
            *(write_folder(Path(scratch, f"{n}"), small, n) for n in (FILES, 10 * FILES))
        )


def _speed(data: Path) -> Iterator[Row]:
    cores = min(cpu_count(), 2)
    rounds = [
        (
            _program(_LOADTXT, data, cores),
            _convert(data, cores),
            _convert(data, cores, quality=True),
            _convert(data, 1),
        )
        for _ in range(ROUNDS)
    ]
    loadtxt, plain, judged, alone = map(min, zip(*rounds, strict=True))
    speed, reading = f"speed of converting {FILES:,} files", f"np.loadtxt on {cores} cores"
    note = f"{plain.seconds:.1f} s against {loadtxt.seconds:.1f} s"
    yield Row(speed, loadtxt.seconds / plain.seconds, reading, at_least=3, note=note)
    yield Row(f"{speed}, with quality", loadtxt.seconds / judged.seconds, reading, at_least=2)
    yield Row(f"speed of {cores} workers", alone.seconds / plain.seconds, "one", at_least=1.7)


def _growth(data: Path, tenfold: Path) -> Iterator[Row]:
    cores = min(cpu_count(), 2)
    rounds = [(_convert(data, cores), _convert(tenfold, cores)) for _ in range(ROUNDS)]
    small, large = map(min, zip(*rounds, strict=True))
    baseline = f"{FILES:,} small files"
    yield Row("time for ten times the files", large.seconds / small.seconds, baseline, at_most=10)
    for who, peak, before in zip(("parent", "worker"), large.peaks, small.peaks, strict=True):
        yield Row(f"peak memory of the {who} for them", peak / before, baseline, at_most=1.2)
