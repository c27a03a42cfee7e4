"""The run of a job, in two phases.

The first goes over all sources, and settles the shared references. Only a file's motion tells
whether it needs one, and reading is a large part of the cost. So a file that needs no new
reference is converted there and then. The second phase converts the few that had to wait.
"""

import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from tqdm import tqdm

from .claims import Claims
from .converter import Order, Outcome
from .executors import Workers
from .folder import remove_partial_files
from .job import Job, Ticket
from .layout import OutputLayout, Source
from .manifest import Manifest
from .pipeline import Pipeline
from .references import References
from .sources import path_order
from .summary import Summary


def run(
    job: Job,
    ticket: Ticket,
    layout: OutputLayout,
    manifest: Manifest,
    workers: Workers,
    progress: bool,
) -> Summary:
    summary, references = Summary(manifest.path), References(job.output)
    pipeline = Pipeline(job, ticket, workers)
    waiting: list[Order] = []

    def record(outcomes: list[tuple[Source, Outcome]]) -> None:
        manifest.append(row.line for _, outcome in outcomes for row in outcome.rows)
        for source, outcome in outcomes:
            summary._add(source.path, outcome.rows)
            for row in outcome.rows:
                if row.output and not row.reused:
                    claims.confirm(row.output, source.path)
        advance(len(outcomes))

    def settle(outcomes: list[tuple[Source, Outcome]]) -> None:
        record([(source, outcome) for source, outcome in outcomes if outcome.offer is None])
        for source, (_, offer) in outcomes:
            if offer is not None:
                waiting.append(
                    Order(source, manifest.lines_of(source.stem), references.adopt(offer))
                )

    manifest.begin()
    try:
        with (
            closing(Claims(manifest, layout.suffix)) as claims,
            _progress_bar(layout.count, progress) as advance,
        ):
            orders = (Order(s, manifest.lines_of(s.stem)) for s in layout.sources(manifest, claims))
            pipeline.map(orders, layout.count, settle)
            if waiting:
                second_start = manifest.journal.stat().st_size
                pipeline.map(waiting, len(waiting), record)
                manifest.merge(second_start)
                summary.failed.sort(key=lambda failure: path_order(failure.source))
    except BaseException:
        remove_partial_files(job.output)
        with suppress(OSError):  # on a full disk the journal stays, for the next run to commit
            manifest.commit()
        raise
    # Another executor, such as Dask, may run a dead worker's task again without telling.
    if pipeline.lost_a_worker or not workers.is_local:
        remove_partial_files(job.output)
    manifest.commit(finished=layout.selection.covers)
    claims.finish()
    return summary


@contextmanager
def _progress_bar(files: int, wanted: bool) -> Iterator[Callable[[int], object]]:
    if not wanted:
        yield lambda _: None
        return
    if "ipykernel" in sys.modules and importlib.util.find_spec("ipywidgets"):
        from tqdm.notebook import tqdm as bar_type
    else:
        bar_type = tqdm
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    # A log file gets a line now and then, and none from a short run.
    pace = {} if watched else {"mininterval": 30.0, "maxinterval": 30.0, "delay": 30.0}
    with bar_type(total=files, unit="file", **pace) as bar:
        yield bar.update
