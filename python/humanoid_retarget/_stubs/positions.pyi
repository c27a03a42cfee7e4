from ..arrays import Float32s, Float64s, Floats, Indices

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
