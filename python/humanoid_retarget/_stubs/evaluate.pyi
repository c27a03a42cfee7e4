import numpy as np
from numpy.typing import NDArray

from ..arrays import Float32s, Float64s, Indices

def compare_clips(
    source: Float32s,
    source_layout: tuple[object, ...],
    result: Float32s,
    result_layout: tuple[object, ...],
    roles: Indices,
    limbs: Indices,
    limits: Float32s,
    errors: Float32s,
    tracks: Float32s,
    jerks: Float32s,
    flips: NDArray[np.uint8],
    flip_counts: Indices,
    backend: int,
    /,
) -> bool: ...
def summarize_series(series: Float32s, share: float, out: Float64s, backend: int, /) -> None: ...
