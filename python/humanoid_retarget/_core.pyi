from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from .base.arrays import Flags, Float32s, Float64s, Floats, Indices

BACKENDS: dict[str, int]

class Fault(Exception):
    """Bad data, for Python to word. `args` holds the fault's name, then its integers."""

class _Rig(TypedDict):
    parents: Indices
    order: Indices
    reference: Floats
    tips: Floats
    role_bones: Indices

# csrc/python/quaternions.c
def multiply_quaternions(a: Float64s, b: Float64s, /) -> Float64s: ...
def cross_vectors(a: Float64s, b: Float64s, /) -> Float64s: ...
def normalize_vectors(vectors: Float64s, /) -> Float64s: ...
def rotate_vectors(q: Float64s, vectors: Float64s, /) -> Float64s: ...

# csrc/python/kinematics.c
def to_world(*, parents: Indices, order: Indices, poses: Floats, backend: int) -> None: ...

# csrc/python/body.c
SIDES: tuple[str, ...]
TRUNK: tuple[str, ...]
LIMB_PARTS: tuple[str, ...]
DIGITS: tuple[str, ...]
DIGIT_JOINTS: tuple[str, ...]

def create_body(
    *,
    hosts: Indices,
    volumes: Float64s,
    up: Sequence[float],
    forward: Sequence[float],
    preset: str,
    feet_swing_with_legs: bool,
    bare_hand_turn: Sequence[float],
    **rig: Unpack[_Rig],
) -> tuple[object, bytes, bytes, bytes, float, float]: ...
def find_landmarks(
    *,
    body: object,
    least: float,
    earlier: Indices,
    later: Indices,
    extents: Float64s,
    palms: Float64s,
) -> None: ...

# csrc/python/solve.c
PRESETS: tuple[str, ...]
MODES: tuple[str, ...]
NO_MODE: int
REASONS: tuple[str, ...]

def create_plan(
    *,
    source: object,
    target: object,
    preset: str,
    modes: NDArray[np.uint8],
    still_digits: int,
    changes_nothing: bool,
    turns_world: bool,
    horizontal_scale: float | None,
    vertical_scale: float | None,
) -> tuple[object, bytes, bytes, tuple[float, float]]: ...
def solve(
    *, plan: object, poses: object, out: object, threads: object, known_apart: bool, backend: int
) -> Float32s: ...

# csrc/python/cleanup.c
PASS_SWITCHES: tuple[str, ...]  # for each pass, the switch that asks for it
ROOT_MOTIONS: tuple[str, ...]

def create_cleanup(
    *,
    source: object,
    target: object,
    wanted: Flags,
    root_motion: str,
    root: int,
    scale: tuple[float, float],
    turn: Sequence[float],
    copied: bool,
    skinned: bool,
    source_has_floor: bool,
    marked: Indices,
    named_twist: Flags,
) -> tuple[object, dict[str, str], tuple[int, int]]: ...
def clean_up(
    *,
    plan: object,
    source: Floats,
    fps: float,
    poses: Float32s,
    contacts: Flags | None,
    pins: Float32s | None,
    scratch: NDArray[np.uint8] | None,
    backend: int,
) -> tuple[
    dict[str, float], list[tuple[int, int, float]], list[tuple[int, float, int]], NDArray[np.uint8]
]: ...

# csrc/python/repair.c
def trace_points(
    *,
    body: object,
    poses: Float32s,
    bones: Indices,
    offsets: Float64s,
    tracks: Float32s,
    faults: Float32s,
    backend: int,
) -> None: ...
def measure_leaps(*, tracks: Float32s, leaps: Float32s, backend: int) -> None: ...
def smooth_rows(
    *, rows: Float32s, weights: Float32s | None, order: int, stiffness: float, backend: int
) -> None: ...

# csrc/python/edit.c
def resample(*, source: Floats, result: Floats, step: float, size: float, backend: int) -> None: ...
def settle_signs(*, poses: Floats, backend: int) -> None: ...
def measure_seam(
    *,
    parents: NDArray[np.int32],
    order: NDArray[np.int32],
    poses: Floats,
    joints: NDArray[np.int32],
    hips: int,
    up: Sequence[float],
    meters_per_unit: float,
) -> tuple[float, float, bool]: ...
def mirror(
    *, poses: Floats, result: Floats, maps: Floats, sources: NDArray[np.int32], backend: int
) -> None: ...
def convert_layout(
    *, layout: str, to_poses: bool, poses: Floats, rotations: Floats, backend: int
) -> None: ...
def encode_features(
    *,
    poses: Floats,
    parents: Indices,
    order: Indices,
    hips: int,
    hangs: Flags,
    left: Sequence[float],
    forward: Sequence[float],
    space_from_world: Sequence[float],
    meters_per_unit: float,
    fps: float,
    features: Float32s,
    backend: int,
) -> None: ...

# csrc/python/stance.c
# Each overwrites `poses`, which are local, and skips frames that are not finite.
def measure_posture(
    *, poses: Float64s, up: Sequence[float] | None, **rig: Unpack[_Rig]
) -> dict[str, Any]: ...
def score_verticals(*, poses: Float64s, **rig: Unpack[_Rig]) -> tuple[float, ...]: ...
def measure_steps(*, poses: Float64s, **rig: Unpack[_Rig]) -> tuple[float, ...]: ...
def infer_stance(
    *,
    poses: Float64s,
    up: Sequence[float],
    frame: Sequence[float],
    conventions: Float64s,
    legs_only: bool,
    stance: Float64s,
    **rig: Unpack[_Rig],
) -> int: ...

# csrc/python/text.c
def count_words(*, text: bytes, start: int, backend: int) -> tuple[int, int]: ...
def parse_numbers(
    *, text: bytes, start: int, values: Float32s, line_ends: NDArray[np.int64], backend: int
) -> int: ...
def count_amc_frames(*, text: bytes, start: int) -> int: ...
def parse_amc(
    *,
    text: bytes,
    start: int,
    names: bytes,
    table: Indices,
    complete: bool,
    rows: Float32s,
    last_seen: NDArray[np.int64],
) -> int: ...
def channels_to_poses(
    *,
    poses: Float32s,
    rows: Float32s,
    columns: Indices,
    offsets: Float32s,
    axes: Float32s | None,
    backend: int,
) -> None: ...
def poses_to_channels(
    *, poses: Float32s, rows: Float64s, columns: Indices, maps: Float32s, backend: int
) -> None: ...
def print_rows(*, rows: Float64s, exponents: bool, backend: int) -> bytes: ...
def find_bad_pose(*, poses: Float32s, backend: int) -> int: ...
def measure_strays(*, poses: Float32s, rest: Float32s, strays: Float32s, backend: int) -> None: ...

# csrc/python/positions.c
def median_lengths(
    *, joints: Indices, positions: Float32s, lengths: Float64s, backend: int
) -> None: ...
def find_bearing(
    *, joints: Indices, positions: Float32s
) -> tuple[tuple[float, float, float], float, float]: ...
def fit_poses(
    *,
    joints: Indices,
    positions: Float32s,
    lengths: Float64s,
    directions: Float64s,
    is_known: bool,
    up: Sequence[float],
    fps: float,
    keep_positions: bool,
    stance: Float64s,
    poses: Float32s,
    backend: int,
) -> None: ...

# csrc/python/evaluate.c
DIRECTION_ERROR: int
ROTATION_ERROR: int
POSITION_ERROR: int
REAL_ERROR: int
MEASURES: int
TRACKED_POINTS: int
MEAN: int
QUANTILE: int
MAXIMUM: int
WORST_FRAME: int
FIGURES: int
HIPS_X: int
MASS_HEIGHT: int
UPRIGHT: int
KNEES_LEAD: int
LOWEST: int
HIPS_STEP: int
POSE_STEP: int
SPIKE: int
NOISE: int
SLIP: int
HAND_DEPTHS: int
PART_HEIGHTS: int
STRAINS: int
MOST_LAG: int
MOST_POINTS: int
MAX_LANES: int

def measure_motion(
    *,
    body: object,
    poses: Floats,
    joints: Indices,
    points: Indices,
    lag: int,
    unit: float,
    bearing_band: float,
    series: Float32s,
    strains: Float32s,
    backend: int,
) -> None: ...
def compare_clips(
    *,
    source_body: object,
    source: Floats,
    result_body: object,
    result: Floats,
    roles: Indices,
    limbs: Indices,
    feet: Indices,
    to_soles: Float32s,
    errors: Float32s,
    tracks: Float32s,
    jerks: Float32s,
    flips: NDArray[np.uint8],
    flip_counts: Indices,
    backend: int,
    **limits: float,
) -> None: ...
def summarize_series(
    *, series: Float32s, share: float, figures: Float64s, backend: int
) -> None: ...

ROBOT_SEEDS: int
SOLE_BALLS: int

def drive_robot(
    *,
    stand_in: Floats,
    contacts: NDArray[np.bool_],
    fps: float,
    has_floor: bool,
    poses: Float32s,
    backend: int,
    scratch: NDArray[np.uint8] | None,
    **robot: object,
) -> NDArray[np.uint8]: ...
