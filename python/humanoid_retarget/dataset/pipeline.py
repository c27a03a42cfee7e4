"""A map of orders over the workers, in batches and in order, that outlasts a worker's death."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass

from ..base.errors import RetargetError
from ..formats.registry import BY_SUFFIX
from .converter import Batch, Order, Outcome, convert_batch
from .executors import TASKS_PER_WORKER, Workers
from .failures import Problem, describe_error
from .job import Job, Ticket
from .layout import Source
from .rows import blank_row, failure

_BATCH_FILES = 32
_BATCH_BYTES = 16 << 20
_SLOW_SUFFIXES = tuple(suffix for suffix, format in BY_SUFFIX.items() if format.starts_a_process)
_WAITING_FILES_PER_WORKER = 256  # how far the others may run ahead of a slow file
# A lost file is tried in a task of its own, then with nothing else running. Only then is it blamed.
_MOST_LOSSES = 3
_MOST_BLAMED_AT_FIRST = 8  # with no answer at all by then, the workers are at fault
_GRACE_SECONDS = 2.0  # for the files in hand when a run stops

Deliver = Callable[[list[tuple[Source, Outcome]]], None]


@dataclass(slots=True)
class _Slot:
    order: Order
    outcome: Outcome | None = None
    losses: int = 0


class Pipeline:
    def __init__(self, job: Job, ticket: Ticket, workers: Workers) -> None:
        self._job, self._ticket, self._workers = job, ticket, workers
        self._undelivered: deque[_Slot] = deque()
        self._again: deque[_Slot] = deque()
        self._suspects: deque[_Slot] = deque()
        self._running: dict[Future[tuple[list[Outcome], OSError | None]], list[_Slot]] = {}
        self._started = self._total = self._submitted = self._answered = self._blamed = 0
        self.lost_a_worker = False

    def map(self, orders: Iterable[Order], count: int, deliver: Deliver) -> None:
        """If it is stopped, it still delivers the rows that are finished, with gaps between."""
        fresh, self._total = map(_Slot, orders), self._started + count
        try:
            while self._fill(fresh):
                for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                    self._collect(future)
                ready = []
                while self._undelivered and (outcome := self._undelivered[0].outcome) is not None:
                    ready.append((self._undelivered.popleft().order.source, outcome))
                deliver(ready)
        except BaseException:
            self._stop()
            slots = self._undelivered
            with suppress(OSError):
                deliver(
                    [(s.order.source, s.outcome) for s in slots if s.outcome and s.outcome.rows]
                )
            raise

    def _fill(self, fresh: Iterator[_Slot]) -> bool:
        """Start tasks up to the bound, and say whether any is running."""
        if self._suspects:
            if not self._running:
                self._submit([self._suspects[0]])
            return True
        while len(self._running) < TASKS_PER_WORKER * self._workers.count:
            if not (slots := self._repeats() if self._again else self._next(fresh)):
                break
            self._submit(slots)
        return bool(self._running)

    def _submit(self, slots: list[_Slot]) -> None:
        self._submitted += 1
        batch = Batch(self._ticket, self._submitted, [slot.order for slot in slots])
        self._running[self._workers.submit(convert_batch, batch)] = slots

    def _next(self, fresh: Iterator[_Slot]) -> list[_Slot]:
        workers = self._workers.count
        if len(self._undelivered) >= _WAITING_FILES_PER_WORKER * workers:
            return []
        # Small at the start, to show progress at once, and at the end, to finish together.
        most = min(self._started, self._total - self._started) // (2 * TASKS_PER_WORKER * workers)
        slots = _batch(fresh, most)
        self._started += len(slots)
        self._undelivered += slots
        return slots

    def _repeats(self) -> list[_Slot]:
        def untroubled() -> Iterator[_Slot]:
            while self._again and not self._again[0].losses:
                yield self._again.popleft()

        return _batch(untroubled(), _BATCH_FILES) or [self._again.popleft()]

    def _collect(self, future: Future[tuple[list[Outcome], OSError | None]]) -> None:
        slots = self._running.pop(future)
        if self._suspects and slots[0] is self._suspects[0]:
            self._suspects.popleft()
        try:
            outcomes, full_disk = future.result()
        except (RetargetError, ImportError):  # about the set-up: a task catches what a file causes
            raise
        except Exception as error:  # each kind of executor has its own error for a dead worker
            self._retry(slots, error)
            return
        self._answered += len(outcomes)
        for slot, outcome in zip(slots, outcomes, strict=False):
            slot.outcome = outcome
        if full_disk is not None:
            raise full_disk
        if not outcomes:
            raise RetargetError(
                f"{self._ticket.path} was removed while the conversion ran. Run it again."
            )
        self._again += slots[len(outcomes) :]

    def _retry(self, slots: list[_Slot], error: Exception) -> None:
        self.lost_a_worker = True
        how = " ".join(describe_error(error).split())
        for slot in slots:
            slot.losses += 1
            if slot.losses < _MOST_LOSSES:
                (self._again if slot.losses == 1 else self._suspects).append(slot)
                continue
            self._blamed += 1
            if self._blamed >= _MOST_BLAMED_AT_FIRST and not self._answered:
                raise RetargetError(
                    f"No worker has finished a file ({how}). Check that the workers have enough "
                    "memory, and can import humanoid_retarget."
                ) from error
            source = slot.order.source
            text = (
                f"{source.path}: the worker died on this file {_MOST_LOSSES} times. It may have "
                f"run out of memory. ({how})"
            )
            slot.outcome = Outcome(
                (failure(blank_row(source, self._job), Problem("worker", text)),)
            )

    def _stop(self) -> None:
        self._ticket.revoke()
        try:
            for future in wait(self._running, _GRACE_SECONDS).done:
                with suppress(Exception, KeyboardInterrupt):  # Ctrl-C may have hit the workers too
                    self._collect(future)
        finally:
            self._workers.close()  # first: loky fails its futures, and trips over a cancelled one
            for future in self._running:
                future.cancel()


def _batch(slots: Iterator[_Slot], most: int) -> list[_Slot]:
    """At least one, if there is any."""
    batch, size = [], 0
    for slot in slots:
        batch.append(slot)
        source = slot.order.source
        size += _BATCH_BYTES if source.path.lower().endswith(_SLOW_SUFFIXES) else source.size
        if len(batch) >= min(most, _BATCH_FILES) or size >= _BATCH_BYTES:
            break
    return batch
