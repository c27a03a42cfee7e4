"""Where tasks run: on the user's executor, or else on workers of our own."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any, TypeVar

from ..base.errors import RetargetError, warn
from .pool import WorkerPool, usable_cores

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class Workers:
    """A context manager. It never shuts down the user's executor."""

    def __init__(self, executor: Any, jobs: int | None, most: int) -> None:
        if hasattr(executor, "get_executor"):  # a Dask client
            executor = executor.get_executor(pure=False)
        if executor is not None and not hasattr(executor, "submit"):
            raise RetargetError(
                f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}."
            )
        self.count = min(jobs or _width(executor), most)
        self._pool = WorkerPool(min(self.count, jobs or usable_cores()))
        self._executor: Executor = self._pool if executor is None else executor

    def __enter__(self) -> "Workers":
        if self._executor is self._pool:
            try:
                self._pool.start(self.count)
            except BaseException:
                self.kill_own()
                raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill_own()

    def kill_own(self) -> None:
        self._pool.shutdown()

    def submit(self, function: Callable[[_Task], _Result], task: _Task) -> Future[_Result]:
        try:
            return self._executor.submit(function, task)
        except BrokenExecutor:
            warn("The executor broke when a worker died. Local workers convert the rest.")
            self._executor = self._pool
            return self._pool.submit(function, task)


def _width(executor: Any) -> int:
    """Executors have no public way to tell, so this looks where the known ones keep it."""
    if hasattr(client := getattr(executor, "_client", None), "nthreads"):
        # A cluster may still be starting, and may grow on seeing work.
        return max(sum(client.nthreads().values()), usable_cores())  # type: ignore[union-attr]
    return getattr(executor, "_max_workers", None) or usable_cores()
