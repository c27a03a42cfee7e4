"""Capsules that fill a robot's solids."""

import math

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Float64s, frozen
from ...skeleton.cache import remembered
from ...skeleton.roles import ROLE_NUMBER
from ...skeleton.volumes import VOLUME, Volumes
from ..rig import Rig, description_of, skeleton_of

_MOST_ABREAST = 4
_INSETS = (1, 0.5)  # of the axes from the faces, in halves of the hull's thickness
_SLIM = 1.3  # radii; capsules this far apart leave only a shallow groove
# In metres.
_THINNEST = 0.002
_BULKY = 0.05  # half the thickness of a hull that may take two layers
_LEFT_OUT = 0.002  # how far a corner may stand out
_PRICE = 0.012  # the waste that one more capsule must save


@remembered
def capsules_of_robot(rig: Rig) -> tuple[Volumes, NDArray[np.bool_]]:
    """By rising role, and whether each is of a collision shape."""
    mechanism = description_of(rig).mechanism
    assert mechanism
    balls, roles = mechanism.balls, _roles_of_bones(rig)
    rows, collides = [], []
    for solid in np.unique(balls["solid"]):
        own = balls[balls["solid"] == solid]
        bone = own["bone"][0]
        for ends, radius in _filling(own["place"].astype(np.float64), float(own["radius"][0])):
            rows.append((ends, radius, bone, roles[bone], 1))
            collides.append(own["collides"][0])
    volumes = np.array(rows, VOLUME)
    order = np.argsort(volumes["role"], kind="stable")
    return frozen(volumes[order]), np.array(collides, np.bool_)[order]


def _roles_of_bones(rig: Rig) -> list[int]:
    skeleton = skeleton_of(rig)
    own = {rig.index(role): ROLE_NUMBER[role] for role in rig.roles}
    return [
        next((own[b] for b in (bone, *skeleton.ancestors(bone)) if b in own), ROLE_NUMBER["hips"])
        for bone in range(len(rig.names))
    ]


def _filling(points: Float64s, radius: float) -> list[tuple[Float64s, float]]:
    """Capsules side by side that take in the hull, laid out in the way that wastes least room."""
    if len(points) <= 2:
        return [(points[[0, -1]], radius)]
    frames = [np.eye(3), np.linalg.eigh(np.cov(points.T))[1].T]
    axes = min(frames, key=lambda frame: np.ptp(points @ frame.T, axis=0).prod())
    local = points @ axes.T
    middle, half = (local.max(axis=0) + local.min(axis=0)) / 2, np.ptp(local, axis=0) / 2
    layouts = [
        _layout(local - middle, half, along, inset) for along in range(3) for inset in _INSETS
    ]
    _, cores, size = min(layouts, key=lambda layout: layout[0])
    return [((middle + ends) @ axes, size) for ends in cores]


def _layout(
    points: Float64s, half: Float64s, along: int, inset: float
) -> tuple[float, list[Float64s], float]:
    """How far the capsules stand out of the box, their ends, and their radius."""
    thin, wide = sorted({0, 1, 2} - {along}, key=lambda axis: half[axis])
    core = np.maximum(half - inset * half[thin], 0)
    if half[thin] < _BULKY or inset == 1:
        core[thin] = 0
    if half[wide] < _SLIM * half[thin] and not core[thin]:
        core[wide] = 0
    beyond = np.linalg.norm(np.maximum(abs(points) - core, 0), axis=1).max()
    radius = max(beyond - _LEFT_OUT, inset * half[thin], _THINNEST)
    count = min(math.ceil(2 * core[wide] / (_SLIM * radius)) + 1, _MOST_ABREAST)
    axes = np.eye(3) * core
    cores = [
        np.outer([-1, 1], axes[along]) + across * axes[wide] + side * axes[thin]
        for across in np.linspace(-1, 1, count)
        for side in ((-1, 1) if core[thin] else (0,))
    ]
    return float(np.maximum(core + radius - half, 0).sum() + _PRICE * len(cores)), cores, radius
