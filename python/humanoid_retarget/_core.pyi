from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Float32s, Float64s, Floats, Indices

BACKENDS: dict[str, int]

class Fault(Exception):
    """Bad data, for Python to word. `args` holds the fault's name, then its integers."""

def to_world(parents: Indices, order: Indices, poses: Floats, /) -> None: ...
def create_body(
    parents: Indices,
    order: Indices,
    reference: Floats,
    tips: Floats,
    role_bones: Indices,
    up: list[float],
    forward: list[float],
    feet_swing_with_legs: bool,
    classic: bool,
    /,
) -> object: ...
def body_facts(body: object, /) -> tuple[bytes, bytes, bytes, bytes, float, float]: ...
def create_plan(
    source: object,
    target: object,
    modes: bytes,
    still_digits: int,
    copies: bool,
    judges_head: bool,
    neutral_head_lean: tuple[float, float],
    scale: tuple[float, float],
    /,
) -> tuple[object, bytes, bytes, tuple[float, float]]: ...
def solve(
    plan: object, poses: object, out: object, threads: object, backend: int, known_apart: bool, /
) -> Float32s | tuple[int, int] | None: ...

# csrc/python/cleanup.c
ROOT_MOTIONS: tuple[str, ...]

def create_cleanup(
    *,
    source: object,
    target: object,
    passes: int,
    root_motion: str,
    root: int,
    scale: tuple[float, float],
    turn: Sequence[float],
    tilted_path: bool,
    copied: bool,
    marked: Indices,
    named_twist: Flags,
) -> tuple[object, int, tuple[int, int]]: ...
def cleanup_scratch_size(*, plan: object, frames: int, fps: float) -> int: ...
def clean_up(
    *,
    plan: object,
    source: Floats,
    fps: float,
    poses: Float32s,
    contacts: Flags | None,
    scratch: NDArray[np.uint8],
    backend: int,
) -> tuple[float, tuple[float, float]]: ...

# csrc/python/edit.c
def resample(*, source: Floats, result: Floats, step: float, size: float, backend: int) -> None: ...

# csrc/python/stance.c
_Figure = tuple[Indices, Indices, Indices, Float64s]

# Each overwrites `poses`, which are local, and skips frames that are not finite.
def measure_posture(
    figure: _Figure, poses: Float64s, up: Sequence[float], /
) -> tuple[float, ...] | None: ...
def score_verticals(figure: _Figure, poses: Float64s, /) -> tuple[float, ...]: ...
def measure_steps(figure: _Figure, poses: Float64s, /) -> tuple[float, ...]: ...
def infer_stance(
    figure: _Figure,
    poses: Float64s,
    up: Sequence[float],
    frame: Sequence[float],
    conventions: Float64s,
    legs_only: bool,
    pose: Float64s,
    /,
) -> int: ...

# csrc/python/text.c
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

# csrc/python/positions.c
def convert_layout(poses: Floats, rotations: Floats, layout: int, to_poses: bool, /) -> int: ...
def median_lengths(
    joints: Indices, positions: Float32s, lengths: Float64s, backend: int, /
) -> bool: ...
def fit_poses(
    joints: Indices,
    positions: Float32s,
    lengths: Float64s,
    directions: Float64s,
    is_known: bool,
    up: list[float],
    fps: float,
    keep_positions: bool,
    stance: Float64s,
    poses: Float32s,
    backend: int,
    /,
) -> None: ...

# csrc/python/evaluate.c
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
