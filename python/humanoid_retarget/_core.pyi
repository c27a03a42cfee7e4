# ruff: noqa: F403
from ._stubs.cleanup import *
from ._stubs.evaluate import *
from ._stubs.positions import *
from ._stubs.stance import *
from ._stubs.text import *
from .arrays import Float32s, Floats, Indices

BACKENDS: dict[str, int]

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
