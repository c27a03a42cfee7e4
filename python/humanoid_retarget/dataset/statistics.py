"""The mean and the deviation of a dataset, over all its frames."""

import io
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..base.arrays import Float64s, Floats
from ..base.errors import hearing
from ..formats.loading import load
from .executors import TASKS_PER_WORKER, Workers
from .folder import DEVIATION, MEAN, write_if_changed
from .job import Job
from .manifest import Manifest

_BATCH_FILES = 64  # fixed, so that the sums are the same with any number of workers


@dataclass(frozen=True)
class Moments:
    frames: int = 0
    mean: Float64s | float = 0.0
    squares: Float64s | float = 0.0  # summed, about the mean

    def __add__(self, other: "Moments") -> "Moments":
        """Chan's update, which stays exact where the mean is far larger than the deviation."""
        frames = self.frames + other.frames
        step, share = other.mean - self.mean, other.frames / max(frames, 1)
        squares = self.squares + other.squares + step**2 * self.frames * share
        return Moments(frames, self.mean + step * share, squares)


def write_statistics(job: Job, manifest: Manifest, workers: Workers) -> None:
    paths = (
        str(job.output / row["output"])
        for row in manifest.rows()
        if row["status"] == "ok" and row["options"] == job.options
        if (job.output / row["output"]).exists()
    )
    total, batches = Moments(), iter(lambda: list(islice(paths, _BATCH_FILES)), [])
    while wave := list(islice(batches, TASKS_PER_WORKER * workers.count)):
        for batch, future in [(batch, workers.submit(moments_of, batch)) for batch in wave]:
            # A dead worker's batch is done here, where any other fault will show again.
            total += moments_of(batch) if future.exception() else future.result()
    if total.frames:
        for name, array in ((MEAN, total.mean), (DEVIATION, np.sqrt(total.squares / total.frames))):
            np.save(buffer := io.BytesIO(), np.asarray(array, np.float32))
            write_if_changed(job.output / name, buffer.getvalue())


def moments_of(paths: list[str]) -> Moments:
    total = Moments()
    for path in paths:
        if len(values := _frames(path).astype(np.float64)):
            mean = values.mean(axis=0)
            total += Moments(len(values), mean, ((values - mean) ** 2).sum(axis=0))
    return total


def _frames(path: str) -> Floats:
    """What a model reads from this output: HumanML3D's vectors, or else the poses."""
    if path.endswith(".npy"):
        vectors: Floats = np.load(path)
        return vectors
    with hearing():
        return load(path).poses
