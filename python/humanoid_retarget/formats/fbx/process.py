"""Keeps server.py running, so that a crash or a hang in the FBX library becomes a FormatError."""

import atexit
import importlib.util
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from ...base.arrays import Float64s
from ...base.errors import FormatError, import_extra
from ...base.limits import Limits, over_limit
from . import server

_LONGEST_WAIT_S = 1e6  # a timer overflows somewhere above this
_PARTING_S = 0.5
_REMEDY = "Download or export it again, or convert it to .glb."


@dataclass(frozen=True)
class Answer:
    scene: dict[str, Any]
    numbers: Float64s


class _Server:
    def __init__(self, sys_path: list[str]) -> None:
        self.sys_path = sys_path
        # subprocess, because a daemonic worker may not have multiprocessing children.
        self.process = subprocess.Popen(
            [sys.executable, "-S", server.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,  # a buffer has a lock, which a fork of this process might inherit held
        )
        self._input = cast(IO[bytes], self.process.stdin)
        self._output = cast(IO[bytes], self.process.stdout)

    def ask(self, request: dict[str, Any]) -> Answer | None:
        """None if it ended without a whole answer."""
        with (
            suppress(BrokenPipeError, ValueError),
            open(self._output.fileno(), "rb", closefd=False) as output,
        ):
            self._input.write(json.dumps(request).encode() + b"\n")
            scene = json.loads(output.readline())
            count = scene["numbers"]
            return Answer(scene, np.frombuffer(output.read(8 * count), np.float64, count))
        return None

    def stop(self) -> int:
        """In a fork of the process that started it, this only closes the inherited pipes."""
        self._input.close()
        self._output.close()
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(_PARTING_S)
        self.process.terminate()
        return self.process.wait()


_idle: list[_Server] = []  # one for each thread that has read at the same time


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_stop_idle)


def ask_child(
    path: Path,
    takes: list[int] | None,
    fps: float | None,
    limits: Limits,
    *,
    for_writing: bool = False,
) -> Answer:
    if importlib.util.find_spec("ufbx") is None:
        import_extra("ufbx", "fbx", f"{path}: reading FBX")
    request = {
        "path": os.fspath(path.absolute()),
        "takes": takes,
        "for_writing": for_writing,
        "fps": fps and float(fps),
        "max_bytes": float(limits.max_bytes),
        "max_seconds": min(float(limits.max_seconds), _LONGEST_WAIT_S),
        "sys_path": [os.fspath(folder) for folder in sys.path],
    }
    answer = _run(path, request, limits)
    if "error" in answer.scene:
        raise _refusal(path, answer.scene["error"], answer.scene["message"], limits)
    return answer


def _running(sys_path: list[str]) -> _Server:
    with suppress(IndexError):
        while (found := _idle.pop()).process.poll() is not None or found.sys_path != sys_path:
            found.stop()
        return found
    return _Server(sys_path)


def _run(path: Path, request: dict[str, Any], limits: Limits) -> Answer:
    try:
        running = _running(request["sys_path"])
    except OSError as error:
        raise FormatError(
            f"the process that reads FBX did not start: {error}. Convert the file to .glb.",
            place=path,
        ) from None
    answer, start = None, time.monotonic()
    try:
        answer = running.ask(request)
    finally:
        if answer and sys.platform != "win32":  # without fork, it answers only once
            _idle.append(running)
        else:
            code = running.stop()
    if answer:
        return answer
    if time.monotonic() - start >= request["max_seconds"]:
        problem = f"the FBX library did not finish within {limits.max_seconds:g} s, and was stopped"
        raise over_limit("max_seconds", problem, path)
    if code == server.OUT_OF_MEMORY:
        raise _refusal(path, "MemoryError", "", limits)
    if code == 0:
        raise FormatError(f"the FBX library gave a garbled answer. {_REMEDY}", place=path)
    number = -code if code < 0 else code - server.KILLED
    cause = signal.strsignal(number) if 0 < number < signal.NSIG else f"exit code {code}"
    raise FormatError(
        f"the FBX library crashed ({cause}). The file is damaged, or needs more memory "
        f"than Limits(max_bytes={limits.max_bytes:,}). {_REMEDY}",
        place=path,
        keywords=["max_bytes"],
    )


def _refusal(path: Path, kind: str, message: str, limits: Limits) -> FormatError:
    if "Memory" in kind:
        problem = f"the FBX library needs more memory than the limit of {limits.max_bytes:,} bytes"
        return over_limit("max_bytes", problem, path)
    if kind in ("ImportError", "ModuleNotFoundError"):
        return FormatError(
            f"ufbx cannot be imported ({message}). Install the package ufbx again.",
            place=path,
        )
    return FormatError(
        f"is truncated, damaged or not FBX ({message[:200] or kind}). {_REMEDY}", place=path
    )
