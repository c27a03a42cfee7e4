from collections.abc import Sequence

from ..arrays import Float64s, Indices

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
