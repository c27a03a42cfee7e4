"""Where tasks run: on the user's executor, or else on local processes, which loky manages."""

import asyncio
import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

import loky

from ..base.errors import RetargetError, warn

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

TASKS_PER_WORKER = 2  # one running, and one ready
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc would hand each clip's arrays back to the kernel, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # a long clip is no leak
}
_launch_guard = threading.Lock()


class Workers:
    """Closing it kills the local processes. It never shuts down the user's executor."""

    def __init__(self, executor: Any, jobs: int | None, most: int) -> None:
        if hasattr(executor, "get_executor"):  # a Dask client
            executor = executor.get_executor(pure=False)
        if executor is not None and not hasattr(executor, "submit"):
            raise RetargetError(
                f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}."
            )
        self.count: int = min(jobs or _width(executor), most)
        self._local_count = min(self.count, jobs or loky.cpu_count())
        self._executor: Executor | None = executor
        self._local = ExitStack()
        self.is_local = executor is None

    def close(self) -> None:
        self._local.close()

    def submit(self, function: Callable[[_Task], _Result], task: _Task) -> Future[_Result]:
        if type(self._executor).__module__ == "distributed.cfexecutor":
            return _submit_to_dask(self._executor, function, task)
        try:
            if self._executor is not None:
                return self._executor.submit(function, task)
        except BrokenExecutor:
            if not self.is_local:
                warn("The executor broke when a worker died. Local workers convert the rest.")
        self.close()
        lifeline, _ = map(self._local.enter_context, multiprocessing.Pipe(duplex=False))
        with _launching():
            pool = loky.ProcessPoolExecutor(
                self._local_count,
                initializer=_end_with_parent,
                initargs=(lifeline,),
                env=_ENVIRONMENT | dict(os.environ),
            )
            self._local.callback(pool.shutdown, kill_workers=True)
            self._executor, self.is_local = cast(Executor, pool), True
            return self._executor.submit(function, task)  # this starts the processes


def _submit_to_dask(
    executor: Any, function: Callable[[_Task], _Result], task: _Task
) -> Future[_Result]:
    """Its own futures never end if fetching a result fails, as it may when a worker dies."""
    remote = executor._client.submit(function, task, **executor._kwargs)

    async def fetch() -> _Result:
        return cast(_Result, await remote)

    return asyncio.run_coroutine_threadsafe(fetch(), executor._client.loop.asyncio_loop)


def _width(executor: Any) -> Any:
    """Executors have no public way to tell, so this looks where the known ones keep it."""
    if hasattr(client := getattr(executor, "_client", None), "nthreads"):
        # A cluster may still be starting, and may grow on seeing work.
        return max(sum(client.nthreads().values()), loky.cpu_count())  # type: ignore[union-attr]
    return getattr(executor, "_max_workers", None) or loky.cpu_count()


@contextmanager
def _launching() -> Iterator[None]:
    """What loky's processes must inherit, its resource trackers too, and it has no setting for."""
    additions = {
        # They import from where we do, and not from the current folder, which may be a download.
        "PYTHONSAFEPATH": ("", ["1"]),
        "PYTHONPATH": (os.pathsep, sys.path),
        # A tracker frees the semaphores that a killed or hurried exit leaves, and would say so.
        "PYTHONWARNINGS": (",", ["ignore:resource_tracker"]),
    }
    with _launch_guard, ExitStack() as undo:
        for name, (separator, values) in additions.items():
            if (before := os.environ.get(name)) is None:
                undo.callback(os.environ.pop, name)
            else:
                undo.callback(os.environ.update, {name: before})
            os.environ[name] = separator.join(map(str, filter(None, [before, *values])))
        caller = multiprocessing.current_process()
        if caller.daemon:  # such as a Pool's worker. It may have children that end with it.
            undo.callback(setattr, caller, "daemon", True)
            caller.daemon = False
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            if stream is None:  # loky flushes both
                undo.enter_context(redirect(io.StringIO()))
        try:
            if sys.platform != "win32":  # Ctrl-C is for the parent, which stops in good order
                resource_tracker.ensure_running()  # first, because it unblocks signals
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield
        except OSError as error:
            raise RetargetError(
                f"Cannot start a worker with {sys.executable}: {error.strerror}. "
                "Use fewer jobs=, or pass an executor.",
                keywords=["jobs"],
            ) from None


def _end_with_parent(lifeline: Connection) -> None:
    """Runs in each new worker. loky's would outlive a parent that is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        if sys.platform == "win32":
            os._exit(1)
        os.killpg(0, signal.SIGKILL)  # with its own children, such as the reader of an FBX file

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setsid()
    threading.Thread(target=watch, daemon=True).start()
