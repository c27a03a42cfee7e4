"""The script that process.py starts. It imports neither NumPy nor this package.

Each line of its input is a JSON request. The answer is one line of JSON, followed by the float64
numbers that this line counts. The binding of ufbx cannot free a scene safely, so every request is
answered by a fork, which ends without cleaning up. If a fork dies, this script ends with its code.
"""

import faulthandler
import importlib
import json
import math
import os
import signal
import sys
from array import array
from contextlib import suppress
from typing import Any, NoReturn

OUT_OF_MEMORY = 71
KILLED = 128  # plus the signal, as in a shell
_ANSWERED = 70
_HEADROOM_BYTES = 64 << 20


def _limit_resources(max_bytes: float, max_seconds: float) -> None:
    faulthandler.dump_traceback_later(max_seconds, exit=True)  # it needs no lock of Python's
    if sys.platform == "win32":
        return
    import resource

    in_use = 0
    with suppress(OSError), open("/proc/self/statm") as statm:
        in_use = int(statm.read().split()[0]) * resource.getpagesize()
    for kind, amount in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_AS, math.ceil(in_use + _HEADROOM_BYTES + max_bytes)),
    ):
        with suppress(OSError, OverflowError, ValueError):
            resource.setrlimit(kind, (amount, amount))


def _answer_and_end(child: Any, request: dict[str, Any]) -> NoReturn:
    _limit_resources(request["max_bytes"], request["max_seconds"])
    numbers, output = array("d"), sys.stdout.buffer
    try:
        answer = child.answer_or_error(request, numbers)
        output.write(json.dumps(answer | {"numbers": len(numbers)}).encode() + b"\n")
        output.write(numbers)
        output.flush()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    os._exit(_ANSWERED)


def _exit_code(fork: int) -> int:
    signal.signal(signal.SIGTERM, lambda *_: os.kill(fork, signal.SIGKILL))
    code = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return code if code >= 0 else KILLED - code


def _serve() -> None:
    sys.path.insert(0, os.path.dirname(__file__))  # PYTHONSAFEPATH leaves it out
    child = importlib.import_module("child")
    for served, line in enumerate(sys.stdin.buffer):
        request = json.loads(line)
        sys.path[:] = request["sys_path"]
        if served == 1:  # a fork has survived the import, and the next ones are spared it
            with suppress(Exception):
                importlib.import_module("ufbx")
        if sys.platform == "win32" or not (fork := os.fork()):
            _answer_and_end(child, request)
        if (code := _exit_code(fork)) != _ANSWERED:
            os._exit(code)


if __name__ == "__main__":
    _serve()
