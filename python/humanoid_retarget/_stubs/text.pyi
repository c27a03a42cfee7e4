import numpy as np
from numpy.typing import NDArray

from ..arrays import Float32s, Float64s, Indices

def count_words(text: bytes, start: int, backend: int, /) -> tuple[int, int]: ...
def parse_numbers(
    text: bytes, start: int, values: Float32s, line_ends: NDArray[np.int64], backend: int, /
) -> int: ...
def channels_to_poses(
    rows: Float32s,
    columns: Indices,
    offsets: Float32s,
    axes: Float32s | None,
    poses: Float32s,
    backend: int,
    /,
) -> None: ...
def poses_to_channels(
    poses: Float32s, columns: Indices, maps: Float32s, rows: Float64s, backend: int, /
) -> None: ...
def print_rows(rows: Float64s, exponents: bool, backend: int, /) -> bytes: ...
def find_bad_pose(poses: Float32s, backend: int, /) -> int: ...
def measure_strays(poses: Float32s, rest: Float32s, out: Float32s, backend: int, /) -> None: ...
def fold_crc32(data: bytes | memoryview, crc: int, backend: int, /) -> tuple[bytes, int]: ...
def count_amc_frames(text: bytes, start: int, /) -> int: ...
def parse_amc(
    text: bytes,
    start: int,
    names: bytes,
    table: Indices,
    complete: bool,
    rows: Float32s,
    last_seen: NDArray[np.int64],
    /,
) -> tuple[int, int, int, int]: ...
