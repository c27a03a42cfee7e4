"""The default executor: a thread pool in which each call runs in a child interpreter.

ProcessPoolExecutor would import the user's script again, fail every task when one worker dies,
and leave its workers behind when the parent is killed. These children do none of that.
"""

import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, ParamSpec, TypeVar

from ..base.errors import RetargetError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc would hand each clip's arrays back to the kernel, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


class WorkerDied(Exception):
    pass


def usable_cores() -> int:
    """Those that the affinity mask and a container's quota allow."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as file:
        quota, period = map(int, file.read().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ENVIRONMENT | dict(os.environ),
            start_new_session=True,  # Ctrl-C goes to the parent alone, which stops in good order
        )

    def call(self, request: bytes) -> tuple[Any, BaseException | None]:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests is not None
        assert replies is not None
        try:
            requests.write(request)
            requests.flush()
            result, error = pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            status = self.close()
            how = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
            raise WorkerDied(how) from None
        return result, error

    def kill(self) -> None:
        if self.process.returncode is None:
            with suppress(OSError):
                _kill_group(self.process.pid)

    def close(self) -> int:
        self.kill()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()
        return self.process.wait()


class WorkerPool(ThreadPoolExecutor):
    """Its shutdown does not wait for running calls: it kills them."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers, thread_name_prefix="humanoid-retarget")
        self._guard = threading.Lock()
        self._children: set[_Child] = set()
        self._idle: queue.SimpleQueue[_Child] = queue.SimpleQueue()
        self._closing = False

    def start(self, workers: int) -> None:
        """Ahead of the first call, so that they load while the parent prepares."""
        for _ in range(workers):
            self._idle.put(self._new_child())

    def submit(
        self,
        fn: Callable[_Arguments, _Result],
        /,
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> Future[_Result]:
        return super().submit(self._call, pickle.dumps((fn, args, kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._guard:
            self._closing = True
            for child in self._children:
                child.kill()
        super().shutdown(cancel_futures=True)
        for child in self._children:
            child.close()

    def _new_child(self) -> _Child:
        with self._guard:
            if self._closing:
                raise WorkerDied("the run has stopped")
            try:
                child = _Child()
            except OSError as error:
                raise RetargetError(
                    f"Cannot start a worker with {sys.executable}: {error.strerror}. "
                    "Use fewer jobs=, or pass an executor.",
                    keywords=["jobs"],
                ) from None
            self._children.add(child)
            return child

    def _call(self, request: bytes) -> Any:
        try:
            child = self._idle.get_nowait()
        except queue.Empty:
            child = self._new_child()
        result, error = child.call(request)
        self._idle.put(child)
        if error is not None:
            raise error
        return result


def serve() -> None:
    """A child's life: answer calls until the parent closes the pipe, or dies."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a stray print must not corrupt a reply
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    while True:
        function, args, kwargs = requests.get()
        reply: tuple[Any, Exception | None]
        try:
            reply = (function(*args, **kwargs), None)
        except Exception as error:
            reply = (None, error)
        try:
            replies.write(pickle.dumps(reply))
            replies.flush()
        except OSError:
            _kill_group(os.getpid())


def _listen(pipe: IO[bytes], requests: "queue.SimpleQueue[Any]") -> None:
    """On a thread of its own, so that the parent's death ends even a call that hangs."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        _kill_group(os.getpid())


def _kill_group(leader: int) -> None:
    """The group holds the worker's own children too, such as the one that reads an FBX file."""
    if sys.platform == "win32":
        os.kill(leader, signal.SIGTERM)
    else:
        os.killpg(leader, signal.SIGKILL)
