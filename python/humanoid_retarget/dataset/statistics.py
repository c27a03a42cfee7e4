"""The mean and the deviation of a dataset, over all its frames."""

import io
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ..base.arrays import Float64s, Floats
from ..base.errors import hearing
from ..bodies.humanml3d import FPS, GROUP_STARTS
from ..formats.features import as_features
from ..formats.loading import load
from .executors import TASKS_PER_WORKER, Workers
from .folder import DEVIATION, MEAN, write_if_changed
from .job import Job
from .manifest import Manifest

_CONSTANT = 1e-5  # dividing by a smaller deviation would only magnify rounding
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


def write_statistics(job: Job, manifest: Manifest, workers: Workers, layout: str | None) -> None:
    """`layout` is one of as_features, or None for the outputs' own numbers."""
    paths = (
        str(job.output / row["output"])
        for row in manifest.rows()
        if row["status"] == "ok" and not job.changes_since(row)
        if (job.output / row["output"]).exists()
    )
    normalized = {key: value for key, value in job.save_options.items() if key in ("mean", "std")}
    robot = {"skeleton": job.target} if job.format.needs_a_robot else {}
    task = partial(moments_of, layout=layout, load_options=normalized | robot)
    total, batches = Moments(), iter(lambda: list(islice(paths, _BATCH_FILES)), [])
    while wave := list(islice(batches, TASKS_PER_WORKER * workers.count)):
        for batch, future in [(batch, workers.submit(task, batch)) for batch in wave]:
            # A dead worker's batch is done here, where any other fault will show again.
            total += task(batch) if future.exception() else future.result()
    if total.frames:
        for name, array in ((MEAN, total.mean), (DEVIATION, _deviation(total, layout))):
            np.save(buffer := io.BytesIO(), np.asarray(array, np.float32))
            write_if_changed(job.output / name, buffer.getvalue())


def _deviation(total: Moments, layout: str | None) -> Float64s:
    deviation = np.asarray(np.sqrt(total.squares / total.frames))
    if layout == "humanml3d":
        for group in np.split(deviation, GROUP_STARTS):
            group[:] = group.mean()
    return deviation if layout is None else np.where(deviation < _CONSTANT, 1.0, deviation)


def moments_of(paths: list[str], layout: str | None, load_options: dict[str, Any]) -> Moments:
    total = Moments()
    for path in paths:
        if len(values := _frames(path, layout, load_options).astype(np.float64)):
            mean = values.mean(axis=0)
            total += Moments(len(values), mean, ((values - mean) ** 2).sum(axis=0))
    return total


def _frames(path: str, layout: str | None, load_options: dict[str, Any]) -> Floats:
    """What a model reads from this output: features, HumanML3D's own vectors, or the poses."""
    if path.endswith(".npy"):
        vectors: Floats = np.load(path)
        if layout is None or (layout == "humanml3d" and vectors.ndim == 2 and not load_options):
            return vectors
    with hearing():
        clip = load(path, **load_options)
        if layout == "humanml3d" and (len(clip) - 1) / clip.fps < 1 / FPS:  # too short for a row
            return np.zeros((0, 0))
        return as_features(clip, layout) if layout else clip.poses
