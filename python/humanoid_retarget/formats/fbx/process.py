"""Runs child.py, so that a crash or a hang in the FBX library becomes a FormatError."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Float64s
from ...base.errors import FormatError, import_extra
from ...base.limits import Limits, over_limit

_CHILD = Path(__file__).with_name("child.py")
_LONGEST_WAIT_S = 1e6  # poll() overflows a little above this
_REMEDY = "Download or export it again, or convert it to .glb."


@dataclass(frozen=True)
class Answer:
    scene: dict[str, Any]
    numbers: Float64s


def ask_child(path: Path, takes: list[int] | None, fps: float | None, limits: Limits) -> Answer:
    if importlib.util.find_spec("ufbx") is None:
        import_extra("ufbx", "fbx", f"{path}: reading FBX")
    request = {
        "path": os.fspath(path),
        "takes": takes,
        "fps": fps and float(fps),
        "max_bytes": float(limits.max_bytes),
        "max_seconds": min(float(limits.max_seconds), _LONGEST_WAIT_S),
        "sys_path": [os.fspath(folder) for folder in sys.path],
    }
    output = _run(path, request, limits)
    try:
        end = output.index(b"\n")
        answer = Answer(json.loads(output[:end]), np.frombuffer(output, np.float64, offset=end + 1))
    except ValueError:
        raise FormatError(f"the FBX library gave a garbled answer. {_REMEDY}", place=path) from None
    if "error" in answer.scene:
        raise _refusal(path, answer.scene["error"], answer.scene["message"], limits)
    return answer


def _run(path: Path, request: dict[str, Any], limits: Limits) -> bytes:
    # subprocess, because a daemonic worker may not have multiprocessing children.
    try:
        child = subprocess.run(
            [sys.executable, "-S", os.fspath(_CHILD)],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=request["max_seconds"],
        )
    except subprocess.TimeoutExpired:
        problem = f"the FBX library did not finish within {limits.max_seconds:g} s, and was stopped"
        raise over_limit("max_seconds", problem, path) from None
    except OSError as error:
        raise FormatError(
            f"the process that reads FBX did not start: {error}.", place=path
        ) from None
    if child.returncode == 0:
        return child.stdout
    last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
    if "MemoryError" in last_words:
        raise _refusal(path, "MemoryError", "", limits)
    code = child.returncode
    cause = signal.strsignal(-code) if code < 0 else f"exit code {code} {last_words}".strip()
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
