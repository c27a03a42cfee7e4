"""Capsules that fill a robot's solids."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Float64s
from ...skeleton.cache import remembered
from ...skeleton.roles import ROLE_NUMBER
from ...skeleton.volumes import VOLUME, Volumes
from ..rig import Rig, description_of, skeleton_of

_MOST_ABREAST = 3
_THINNEST = 0.002  # metres
_LEFT_OUT = 0.012  # how far a corner may stand out before its edge gets a capsule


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
    volumes = volumes[order]
    volumes.flags.writeable = False
    return volumes, np.array(collides, np.bool_)[order]


def _roles_of_bones(rig: Rig) -> list[int]:
    skeleton = skeleton_of(rig)
    own = {rig.index(role): ROLE_NUMBER[role] for role in rig.roles}
    return [
        next((own[b] for b in (bone, *skeleton.ancestors(bone)) if b in own), ROLE_NUMBER["hips"])
        for bone in range(len(rig.names))
    ]


def _filling(points: Float64s, radius: float) -> list[tuple[Float64s, float]]:
    """Capsules side by side along the hull's longest axis, and thinner ones in square edges."""
    if len(points) <= 2:
        return [(points[[0, -1]], radius)]
    frames = [np.eye(3), np.linalg.eigh(np.cov(points.T))[1].T]
    axes = min(frames, key=lambda frame: np.ptp(points @ frame.T, axis=0).prod())
    axes = axes[np.argsort(-np.ptp(points @ axes.T, axis=0))]
    local = points @ axes.T
    middle, half = (local.max(axis=0) + local.min(axis=0)) / 2, np.ptp(local, axis=0) / 2
    count = min(math.ceil(half[1] / max(half[2], _THINNEST) - 0.3), _MOST_ABREAST)
    radius = max(half[1:].mean() if count <= 1 else half[2], _THINNEST)
    core = np.maximum(half - radius, 0) * [1, count > 1, 0]
    rows = [(core * [1, y, 0], radius) for y in np.linspace(-1, 1, max(count, 1))]
    beyond = np.linalg.norm(np.maximum(abs(local - middle) - core, 0), axis=1) - radius
    if len(points) == 8 and beyond.min() > _LEFT_OUT:
        thin = radius / 3
        rows += [((half - thin) * [1, y, z], thin) for y, z in product((-1, 1), repeat=2)]
    return [((middle + np.array([end * [-1, 1, 1], end])) @ axes, size) for end, size in rows]
