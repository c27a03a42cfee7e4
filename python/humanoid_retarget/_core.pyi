# ruff: noqa: F403
from ._stubs.cleanup import *
from ._stubs.evaluate import *
from ._stubs.positions import *
from ._stubs.text import *
from .arrays import Floats, Indices

BACKENDS: dict[str, int]

def to_world(parents: Indices, order: Indices, poses: Floats, /) -> None: ...
