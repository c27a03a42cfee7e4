import numpy as np
from numpy.typing import NDArray

from ..arrays import Float32s, Indices

def count_words(text: bytes, start: int, backend: int, /) -> tuple[int, int]: ...
def parse_numbers(
    text: bytes, start: int, values: Float32s, line_ends: NDArray[np.int64], backend: int, /
) -> int: ...
def channels_to_poses(
    rows: Float32s, columns: Indices, offsets: Float32s, poses: Float32s, backend: int, /
) -> None: ...
