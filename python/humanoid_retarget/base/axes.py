"""Coordinate axes by name: "+y", "-z" and so on."""

import functools

import numpy as np

from . import quaternions
from .arrays import Flags, Float64s, Floats, frozen
from .errors import check_choice

AXES: dict[str, Float64s] = {
    sign + letter: frozen(np.eye(3)[number] * float(sign + "1") + 0.0)
    for sign in "+-"
    for number, letter in enumerate("xyz")
}


def axis_name(value: object, what: str) -> str:
    """Accepts "Y" for "+y"."""
    name = value.strip().lower() if isinstance(value, str) else value
    if name in ("x", "y", "z"):
        name = f"+{name}"
    check_choice(f"{what} axis", name, AXES)
    return str(name)


def nearest_axis(direction: Float64s) -> str:
    number = int(np.abs(direction).argmax())
    return ("-" if direction[number] < 0 else "+") + "xyz"[number]


def usual_forward(up: str) -> str:
    return "-y" if up[1] == "z" else "+z"


@functools.cache
def character_frame(up: str, forward: str) -> Float64s:
    """The rotation from a Y-up world that faces +Z to one with these axes."""
    left = np.cross(AXES[up], AXES[forward])
    return frozen(quaternions.from_matrix(np.stack([left, AXES[up], AXES[forward]], axis=-1)))


def turn_between(old: tuple[str, str], new: tuple[str, str]) -> Float64s:
    """The rotation from a world with one pair of up and forward axes to one with another."""
    return quaternions.multiply(character_frame(*new), quaternions.inverse(character_frame(*old)))


def turn_roots(poses: Floats, roots: Flags, turn: Float64s) -> None:
    """Turns whole bodies about the origin, in place. Each bone keeps its own axes."""
    poses[..., roots, :3] = quaternions.rotate(turn, poses[..., roots, :3])
    poses[..., roots, 3:] = quaternions.multiply(turn, poses[..., roots, 3:])
