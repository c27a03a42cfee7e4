# ruff: noqa: F403
from ._stubs.cleanup import *
from ._stubs.evaluate import *
from ._stubs.positions import *
from ._stubs.text import *
from .arrays import Floats, Indices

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
