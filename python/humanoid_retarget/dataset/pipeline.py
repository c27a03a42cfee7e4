"""Feeds sources to the workers in batches, and hands their outcomes on by sorted path."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass

from ..base.errors import RetargetError
from .converter import Batch, Order, Outcome, convert_batch
from .executors import Workers
from .failures import Problem, describe_error
from .job import Job, Ticket
from .layout import Source
from .references import References
from .rows import blank_row, entry_of, failed

TASKS_PER_WORKER = 2  # one running, and one ready
_BATCH_FILES = 32
_BATCH_BYTES = 16 << 20
_SLOW_SUFFIXES = (".fbx",)  # each starts a process, whatever its size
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
    def __init__(self, job: Job, ticket: Ticket, workers: Workers, deliver: Deliver) -> None:
        self._job, self._ticket, self._workers, self._deliver = job, ticket, workers, deliver
        self._references = References(job.output)
        self._unsettled: deque[_Slot] = deque()  # may yet offer a reference
        self._settled: deque[_Slot] = deque()  # the ones before those, until they are delivered
        self._again: deque[_Slot] = deque()
        self._suspects: deque[_Slot] = deque()
        self._running: dict[Future[tuple[list[Outcome], OSError | None]], list[_Slot]] = {}
        self._started = self._submitted = self._answered = self._blamed = 0
        self.lost_a_worker = False

    def run(self, orders: Iterator[Order], count: int) -> None:
        try:
            while self._fill(orders, count):
                for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                    self._collect(future)
                self._settle()
                self._deliver_ready()
        except BaseException:
            self._stop()
            raise

    def _fill(self, orders: Iterator[Order], count: int) -> bool:
        """Start tasks up to the bound, and say whether any is running."""
        if self._suspects:
            if not self._running:
                self._submit([self._suspects[0]])
            return True
        while len(self._running) < TASKS_PER_WORKER * self._workers.count:
            if self._again:
                self._submit(self._repeats())
            elif slots := self._fresh(orders, count - self._started):
                self._submit(slots, stops_at_offer=True)
            else:
                break
        return bool(self._running)

    def _submit(self, slots: list[_Slot], stops_at_offer: bool = False) -> None:
        self._submitted += 1
        batch = Batch(self._ticket, self._submitted, [slot.order for slot in slots], stops_at_offer)
        self._running[self._workers.submit(convert_batch, batch)] = slots

    def _fresh(self, orders: Iterator[Order], left: int) -> list[_Slot]:
        workers = self._workers.count
        if len(self._unsettled) + len(self._settled) >= _WAITING_FILES_PER_WORKER * workers:
            return []
        # Small at the start, while references are settled, and at the end, to finish together.
        most = min(self._started, left) // (2 * TASKS_PER_WORKER * workers)
        slots = _batch(map(_Slot, orders), most)
        self._started += len(slots)
        self._unsettled += slots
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
        if outcomes and outcomes[-1].offer is not None:
            self._again += slots[len(outcomes) :]
        elif len(outcomes) < len(slots):
            raise RetargetError(f"{self._ticket.path} was removed while the conversion ran.")

    def _retry(self, slots: list[_Slot], error: Exception) -> None:
        self.lost_a_worker = True
        for slot in slots:
            slot.losses += 1
            if slot.losses < _MOST_LOSSES:
                (self._again if slot.losses == 1 else self._suspects).append(slot)
                continue
            self._blamed += 1
            if self._blamed >= _MOST_BLAMED_AT_FIRST and not self._answered:
                raise RetargetError(
                    f"No worker has finished a file ({describe_error(error)}). Check that the "
                    "workers have enough memory, and can import humanoid_retarget."
                ) from error
            source = slot.order.source
            problem = Problem(
                "worker",
                f"{source.path}: the worker died on this file {_MOST_LOSSES} times "
                f"({describe_error(error)}). It may have run out of memory.",
            )
            slot.outcome = Outcome((entry_of(failed(blank_row(source, self._job), problem)),))

    def _settle(self) -> None:
        """An offer counts only once every earlier file has answered."""
        while self._unsettled and (outcome := self._unsettled[0].outcome) is not None:
            slot = self._unsettled.popleft()
            self._settled.append(slot)
            if outcome.offer is not None:
                slot.order = slot.order._replace(reference=self._references.adopt(outcome.offer))
                slot.outcome = None
                self._again.append(slot)

    def _deliver_ready(self) -> None:
        ready = []
        while self._settled and (outcome := self._settled[0].outcome) is not None:
            ready.append((self._settled.popleft().order.source, outcome))
        self._deliver(ready)

    def _stop(self) -> None:
        """Keep all that is finished, so that the next run need not redo it."""
        self._ticket.revoke()
        try:
            for future in wait(self._running, _GRACE_SECONDS).done:
                with suppress(Exception, KeyboardInterrupt):  # Ctrl-C may have hit the workers too
                    self._collect(future)
        finally:
            for future in self._running:
                future.cancel()
            self._workers.kill_own()
        slots = (*self._settled, *self._unsettled)
        with suppress(OSError):
            self._deliver(
                [(s.order.source, s.outcome) for s in slots if s.outcome and s.outcome.entries]
            )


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
