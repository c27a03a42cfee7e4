"""convert_dataset: from its arguments to a job, and the run of that job."""

import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Unpack

from ..base.arrays import positive_number
from ..base.errors import RetargetError
from ..base.files import PathLike
from ..formats.options import LoadOptions, SaveOptions
from ..formats.registry import output_format
from ..model.rig import Rig
from ..retargeting.retargeter import RetargetOptions
from . import folder
from .arguments import (
    Target,
    checked_jobs,
    checked_limits,
    checked_options,
    checked_retargeting,
    checked_take,
    checked_target,
    option_files,
)
from .converter import Order, Outcome
from .executors import Workers
from .failures import full_disk
from .job import Job, Ticket, published, revoke_old_tickets
from .layout import Layout, Source
from .manifest import Manifest
from .pipeline import Pipeline
from .sources import Selection, absolute
from .statistics import write_statistics
from .summary import Summary

_RESUME = "run the same conversion again: it resumes where it stopped."


def convert_dataset(
    sources: PathLike | Iterable[PathLike],
    target: Rig | PathLike | Target,
    output: PathLike,
    *,
    format: str = "npz",
    executor: Executor | None = None,
    jobs: int | None = None,
    clip: int | str | None = None,
    fps: float | None = None,
    trim_calibration: bool = True,
    mirror: bool = False,
    center: bool = False,
    statistics: bool = False,
    quality: bool = True,
    reject: Mapping[str, float] | None = None,
    progress: bool = True,
    load_options: LoadOptions | None = None,
    save_options: SaveOptions | None = None,
    **retarget_options: Unpack[RetargetOptions],
) -> Summary:
    """Put every clip of some folders, globs or files onto one rig, and list them in a manifest.

    A second call redoes only what is missing, changed or made with other options. A file that
    fails is in the result's `failed`, and raises nothing. A full disk raises OSError.

    Args:
        sources: A folder, a file or a glob pattern, or several of them.
        target: A Rig, a file or a built-in's name.
        output: The folder, which mirrors the tree of the sources.
        format: Any format that `Clip.save` writes.
        executor: Where to run: any Executor, or a Dask client. By default, local processes.
        jobs: The number of workers; by default all cores, or all that the executor has.
        clip: Only the take with this index or name; by default every take that has motion.
        fps: Resample to this rate.
        trim_calibration: Drop leading calibration frames, such as a T-pose.
        mirror: Add a mirrored copy of each clip.
        center: Start each clip at the origin, facing forward.
        statistics: Write mean.npy and std.npy, over all frames.
        quality: Put each clip's quality figures in the manifest.
        reject: Fail the clips with a figure above its limit: ``{"foot_slide_cm_s": 1.0}``.
        progress: Show a progress bar in a terminal or a notebook.
        load_options: Keywords of `load`, for each source whose format takes them.
        save_options: Keywords of `Clip.save`.
        **retarget_options: Keywords of `Retargeter`.
    """
    target = checked_target(target)
    own_keywords = convert_dataset.__kwdefaults__ or ()
    job = Job(
        output=Path(absolute(output)),
        target=target.rig,
        format=output_format(Path(output), format),
        clip=checked_take(clip),
        fps=None if fps is None else positive_number(fps, "fps"),
        trim_calibration=bool(trim_calibration),
        center=bool(center),
        mirror=bool(mirror),
        quality=bool(quality),
        reject=checked_limits(reject, quality),
        load_options=checked_options(load_options, LoadOptions, "load_options"),
        save_options=checked_options(save_options, SaveOptions, "save_options"),
        retarget_options=checked_retargeting(retarget_options, target.rig, own_keywords),
    )
    manifest = Manifest(job.output)
    layout = _layout(sources, job, target, manifest, statistics)
    with (
        _resumable(job.output),
        Workers(executor, checked_jobs(jobs), layout.count) as workers,
        folder.locked(job.output),
    ):
        _recover(manifest)
        with published(job) as ticket:
            summary = _run(job, ticket, layout, manifest, workers, progress)
            if statistics:
                write_statistics(job, manifest, workers)
    return summary


def _layout(
    sources: PathLike | Iterable[PathLike],
    job: Job,
    target: Target,
    manifest: Manifest,
    statistics: bool,
) -> Layout:
    if job.output.exists() and not job.output.is_dir():
        raise RetargetError(f"{job.output} is a file, but a dataset needs a folder. Name another.")
    manifest.require_ours()
    side_files = [os.path.realpath(p) for p in option_files(job.load_options, job.save_options)]
    for name in (folder.MEAN, folder.DEVIATION) if statistics else ():
        if os.path.realpath(job.output / name) in side_files:
            raise RetargetError(
                f"{job.output / name} is an input, and statistics= would overwrite it. "
                "Move it, or name another output folder.",
                keywords=["statistics"],
            )
    selection = Selection(sources, str(job.output), manifest.is_output, side_files)
    return Layout(selection, job.format.suffixes[0], [*side_files, *target.files])


def _recover(manifest: Manifest) -> None:
    """Tidy up after a run that was killed."""
    if revoke_old_tickets(manifest.output) or manifest.journal.exists():
        folder.remove_partial_files(manifest.output)
    if manifest.journal.exists():
        manifest.commit()


def _run(
    job: Job, ticket: Ticket, layout: Layout, manifest: Manifest, workers: Workers, progress: bool
) -> Summary:
    summary = Summary(manifest.path)

    def deliver(outcomes: list[tuple[Source, Outcome]]) -> None:
        manifest.append(entry.line for _, outcome in outcomes for entry in outcome.entries)
        for source, outcome in outcomes:
            summary._add(source.path, outcome.entries)
        advance(len(outcomes))

    manifest.begin()
    try:
        with _progress_bar(layout.count, progress) as advance:
            pipeline = Pipeline(job, ticket, workers, deliver)
            orders = (Order(s, manifest.lines_of(s.stem)) for s in layout.sources(manifest))
            pipeline.run(orders, layout.count)
    except BaseException:
        folder.remove_partial_files(job.output)
        with suppress(OSError):  # on a full disk the journal stays, for the next run to commit
            manifest.commit()
        raise
    if pipeline.lost_a_worker:
        folder.remove_partial_files(job.output)
    manifest.commit(finished=layout.selection)
    return summary


@contextmanager
def _resumable(output: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"To go on, {_RESUME}")
        raise
    except OSError as error:
        if full_disk(error):
            error.add_note(f"Make room for {output}, and {_RESUME}")
        raise


@contextmanager
def _progress_bar(files: int, wanted: bool) -> Iterator[Callable[[int], object]]:
    if not wanted:
        yield lambda _: None
        return
    if "ipykernel" in sys.modules and importlib.util.find_spec("ipywidgets"):
        from tqdm.notebook import tqdm
    else:
        from tqdm import tqdm
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    # A log file gets a line now and then, and none from a short run.
    pace = {} if watched else {"mininterval": 30.0, "maxinterval": 30.0, "delay": 30.0}
    with tqdm(total=files, unit="file", **pace) as bar:
        yield bar.update
