"""Chooses, once, which build of the kernels runs."""

import os

from .. import _core

VARIABLE = "HUMANOID_RETARGET_BACKEND"


def _choose() -> int:
    name = os.environ.get(VARIABLE, "").strip().lower()
    if not name:
        return max(_core.BACKENDS.values())
    if name not in _core.BACKENDS:
        raise ImportError(
            f"{VARIABLE}={name} cannot run on this machine. "
            f"Unset it, or use one of: {', '.join(_core.BACKENDS)}."
        )
    return _core.BACKENDS[name]


# Read as `backend.active` at each call, so that tests can run every backend in one process.
active = _choose()
