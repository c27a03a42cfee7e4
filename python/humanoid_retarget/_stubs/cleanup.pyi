from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Float32s, Floats, Indices

def create_cleanup(
    source_body: object,
    target_body: object,
    passes: int,
    root_motion: int,
    root: int,
    scale: tuple[float, float],
    turn: Sequence[float],
    tilted_path: bool,
    copied: bool,
    marked: Indices,
    named_twist: Flags,
    /,
) -> tuple[object, int, tuple[int, int]]: ...
def clean_up(
    plan: object,
    source: Floats,
    fps: float,
    poses: Float32s,
    contacts: Flags | None,
    scratch: NDArray[np.uint8] | None,
    backend: int,
    /,
) -> tuple[int, float, tuple[float, float], NDArray[np.uint8]]: ...
def resample(source: Floats, result: Floats, step: float, size: float, backend: int, /) -> bool: ...
