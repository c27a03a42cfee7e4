"""convert_dataset: from its arguments to a job, which is then run."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from pathlib import Path

from typing_extensions import Unpack

from ..base.errors import RetargetError, check_choice
from ..base.files import PathLike
from ..base.limits import checked_rate
from ..formats.features import LAYOUTS
from ..formats.options import LoadOptions, SaveOptions
from ..formats.registry import output_format
from ..formats.robots.motion import names_a_robot
from ..model.rig import Rig
from ..retargeting.retargeter import RetargetOptions
from . import folder
from .arguments import (
    Target,
    checked_jobs,
    checked_limits,
    checked_min_frames,
    checked_options,
    checked_retargeting,
    checked_take,
    checked_target,
    option_files,
)
from .consistency import guarding_statistics, warn_of_a_mix
from .executors import Workers
from .failures import full_disk
from .job import Job, published, revoke_old_tickets
from .layout import OutputLayout
from .manifest import Manifest
from .run import run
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
    repair: bool = False,
    mirror: bool = False,
    center: bool = False,
    min_frames: int | None = None,
    statistics: bool | str = False,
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
        repair: Mend each source with `Clip.repair` first.
        mirror: Add a mirrored copy of each clip.
        center: Start each clip at the origin, facing forward.
        min_frames: Fail the clips whose output would have fewer frames.
        statistics: Write mean.npy and std.npy over all frames: of the outputs' own numbers or,
            given its name, of a layout of `as_features`.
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
        fps=None if fps is None else checked_rate(fps),
        trim_calibration=bool(trim_calibration),
        repair=bool(repair),
        center=bool(center),
        mirrorings=(False, True) if mirror else (False,),
        min_frames=checked_min_frames(min_frames),
        quality=bool(quality),
        reject=checked_limits(reject, quality),
        load_options=checked_options(load_options, LoadOptions, "load_options"),
        save_options=checked_options(save_options, SaveOptions, "save_options"),
        retarget_options=checked_retargeting(retarget_options, target.rig, own_keywords),
    )
    job.format.check_rig(job.target, output)
    if statistics and job.format.name in ("mjlab", "amp"):
        raise RetargetError(
            f"statistics= reads the outputs again, but {job.format.name!r} is only written. "
            "Leave it out, or use another format.",
            keywords=["statistics"],
        )
    if features := statistics if isinstance(statistics, str) else None:
        check_choice("layout of statistics", features, LAYOUTS)
    manifest = Manifest(job.output)
    layout = _layout(sources, job, target, manifest, bool(statistics))
    with (
        _resumable(job.output),
        closing(Workers(executor, checked_jobs(jobs), layout.count)) as workers,
        folder.locked(job.output),
    ):
        if revoke_old_tickets(job.output) or manifest.journal.exists():  # a run was killed
            folder.remove_partial_files(job.output)
        if manifest.journal.exists():
            manifest.commit()
        inputs = _side_files(job)
        with published(job) as ticket, guarding_statistics(manifest, bool(statistics), inputs):
            summary = run(job, ticket, layout, manifest, workers, progress)
            if statistics:
                write_statistics(job, manifest, workers, features)
        warn_of_a_mix(job, manifest)
    return summary


def _side_files(job: Job) -> list[str]:
    return [os.path.realpath(path) for path in option_files(job.load_options, job.save_options)]


def _layout(
    sources: PathLike | Iterable[PathLike],
    job: Job,
    target: Target,
    manifest: Manifest,
    statistics: bool,
) -> OutputLayout:
    if job.output.exists() and not job.output.is_dir():
        raise RetargetError(f"{job.output} is a file, but a dataset needs a folder. Name another.")
    manifest.require_ours()
    side_files = _side_files(job)
    for name in (folder.MEAN, folder.DEVIATION) if statistics else ():
        if os.path.realpath(job.output / name) in side_files:
            raise RetargetError(
                f"{job.output / name} is an input, and statistics= would overwrite it. "
                "Move it, or name another output folder.",
                keywords=["statistics"],
            )
    selection = Selection(
        sources, str(job.output), manifest.is_output, side_files, names_a_robot(job.load_options)
    )
    return OutputLayout(selection, job.format.suffixes[0], [*side_files, *target.files])


@contextmanager
def _resumable(output: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        _add_note(interrupt, f"To go on, {_RESUME}")
        raise
    except OSError as error:
        if full_disk(error):
            _add_note(error, f"Make room for {output}, and {_RESUME}")
        raise


def _add_note(error: BaseException, note: str) -> None:
    """BaseException.add_note, which Python 3.10 lacks."""
    vars(error).setdefault("__notes__", []).append(note)
