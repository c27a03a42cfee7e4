"""The solver's tables of what must stay above the floor, and apart. See csrc/robot/robot.h."""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import quaternions
from ...base.arrays import Float64s
from ...base.geometry import from_segment, outline
from ...model.rig import Rig
from ...model.robots.solids import capsules_of_robot
from ...skeleton.roles import SIDES
from .hinges import Hinges, Table

_BALL = np.dtype([("node", "i4"), ("centre", "f4", 3), ("radius", "f4")])
_HULL = np.dtype([("bound", _BALL), ("first", "i4"), ("end", "i4")])
_CAPSULE = np.dtype("i4, 3f4, 3f4, f4, f4")
_PAIR = np.dtype("i4, i4, i4, i4, f4")
_DEEPEST_GRAZE_M = 0.004
# In legs.
_BARE_RADIUS = 0.04  # around a joint whose link has no shape
_BARE_SOLE = np.array([(x, y, 0) for x in (-0.08, 0.18) for y in (-0.05, 0.05)])
_GRAZE = 0.008  # how far capsules may overlap
_SLIGHT = 0.005  # a capsule that stands out less from the others is left out
_MOST_CAPSULES = 16  # of one node
# The ways in which a sole meets the floor. The first finds the big toe.
_DOWNWARD = np.array(
    [(x, y, -z) for z in (6, 2, 20) for x in (1, -1, 0) for y in (0.3, -0.3, 1, -1)]
)


def _balls(nodes: object, centres: Float64s, radii: object) -> Table:
    balls = np.empty(len(centres), _BALL)
    balls["node"], balls["centre"], balls["radius"] = nodes, centres, radii
    return balls


def floor_tables(hinges: Hinges) -> dict[str, Table]:
    linkage = hinges.linkage
    nodes = np.take(hinges.node, linkage.balls["bone"])
    shapes = _balls(nodes, hinges.in_legs(linkage.points), linkage.balls["radius"] / hinges.leg)
    soles = np.concatenate([_sole(hinges, shapes, side) for side in SIDES])
    bare = [(node, hinges.in_legs(place)) for node, place in _joints(hinges) if node not in nodes]
    guessed = np.array([(node, place, _BARE_RADIUS) for node, place in bare], _BALL)
    balls = np.unique(np.concatenate([shapes, soles, guessed]))  # which sorts them by node
    hulls = []
    for node in np.unique(balls["node"]):
        rows = np.flatnonzero(balls["node"] == node)
        centres = balls["centre"][rows]
        middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
        reach = (np.linalg.norm(centres - middle, axis=1) + balls["radius"][rows]).max()
        hulls.append(((node, middle, reach), rows[0], rows[-1] + 1))
    return {"balls": balls, "hulls": np.array(hulls, _HULL), "soles": soles}


def _joints(hinges: Hinges) -> list[tuple[int, Float64s]]:
    """Points that outline a robot without shapes: its joints above the ankles, and its ends."""
    linkage, bones = hinges.linkage, hinges.anatomy.bones
    shins = [bones[f"{side}_lower_leg"] for side in SIDES]
    low = {bone for shin in shins for bone in linkage.below[shin][1:]}
    links = sorted(set(linkage.link) - low)
    ends = [bones[role] for role in ("head", "left_hand", "right_hand") if role in bones]
    return [(hinges.node[bone], linkage.world[bone, :3]) for bone in links] + [
        (hinges.node[bone], linkage.end(bone)) for bone in ends
    ]


def _sole(hinges: Hinges, shapes: Table, side: str) -> Table:
    anatomy, foot = hinges.anatomy, hinges.anatomy.bones[f"{side}_foot"]
    own = shapes[np.isin(shapes["node"], np.take(hinges.node, hinges.linkage.below[foot]))]
    if not len(own):
        under = anatomy.centres[f"{side}_foot"] * [1, 1, 0] + _BARE_SOLE * hinges.leg
        points = hinges.linkage.world[foot, :3] + hinges.at_rest(
            foot, under - anatomy.world[foot, :3]
        )
        own = _balls(hinges.node[foot], hinges.in_legs(points), 0)
    inward = -1 if side == "left" else 1
    ways = hinges.at_rest(foot, quaternions.normalize(_DOWNWARD * [1, inward, 1]))
    taken = outline(ways @ own["centre"].T + own["radius"], _core.SOLE_BALLS, 1e-6)
    return np.asarray(own[np.resize(taken, _core.SOLE_BALLS)])


def collision_tables(robot: Rig, hinges: Hinges) -> dict[str, Table]:
    """Neighbouring links are no pair, and a pair that overlaps at rest may overlap that much."""
    linkage, bones = hinges.linkage, hinges.anatomy.bones
    volumes, collides = capsules_of_robot(robot)
    hands = [bone for side in SIDES for bone in linkage.below[bones[f"{side}_lower_arm"]]]
    volumes = volumes[collides | np.isin(volumes["bone"], hands) | (not collides.any())]
    ends = linkage.placed(np.repeat(volumes["bone"], 2).tolist(), volumes["ends"])
    ends = hinges.in_legs(ends).reshape(-1, 2, 3)
    nodes, radii = np.take(hinges.node, volumes["bone"]), volumes["radius"] / hinges.leg
    kept = _essential(nodes, ends, radii)
    volumes, ends, nodes, radii = volumes[kept], ends[kept], nodes[kept], radii[kept]
    middles, halves = ends.mean(axis=1), (ends[:, 1] - ends[:, 0]) / 2
    own = list(zip(nodes, middles, halves, radii, strict=True))
    bounds = [(n, *_bound(ends[nodes == n], radii[nodes == n])) for n in range(len(hinges.table))]
    capsules = [
        (node, middle, half / max(length, 1e-9), length, radius)
        for node, middle, half, radius in bounds + own
        for length in [math.hypot(*half)]
    ]

    a, b = np.triu_indices(len(volumes), 1)
    links, parts = np.take(linkage.link, volumes["bone"]), hinges.table["f1"][nodes]
    above = np.take(linkage.link, np.maximum(robot.parents[links], 0))
    lowers = [bones[f"{side}_lower_{limb}"] for side in SIDES for limb in ("leg", "arm")]
    outer = np.isin(links, [bone for lower in lowers for bone in linkage.below[lower]])
    segments = 2 * parts + outer  # the links of one segment are built to clear each other
    kept = (segments[a] != segments[b]) & (above[a] != links[b]) & (above[b] != links[a])
    a, b = a[kept], b[kept]
    apart = np.minimum(
        radii[a] + radii[b], _distances(middles[a] - middles[b], halves[a], halves[b])
    )
    graze = min(_GRAZE, _DEEPEST_GRAZE_M / hinges.leg)
    groups = defaultdict(list)
    for one, other, least in zip(a.tolist(), b.tolist(), apart - graze, strict=True):
        one, other = sorted((one, other), key=nodes.__getitem__)
        row = len(bounds) + one, len(bounds) + other, 0, 0, max(least, 0)
        groups[nodes[one], nodes[other]].append(row)
    pairs, start = [], len(groups)
    for (one, other), rows in groups.items():
        pairs.append((one, other, start, start + len(rows), bounds[one][3] + bounds[other][3]))
        start += len(rows)
    pairs += [row for rows in groups.values() for row in sorted(rows, key=lambda row: row[1])]
    return {"capsules": np.array(capsules, _CAPSULE), "pairs": np.array(pairs, _PAIR)}


def _essential(nodes: NDArray[np.int_], ends: Float64s, radii: Float64s) -> list[int]:
    """Of each node, the capsules that stand out furthest from those already taken."""
    kept = []
    for node in np.unique(nodes):
        own = np.flatnonzero(nodes == node)
        points = np.linspace(ends[own, 0], ends[own, 1], 5)
        outside, taken = np.full(points.shape[:2], np.inf), own[radii[own].argmax()]
        for _ in range(_MOST_CAPSULES):
            kept.append(taken)
            gaps = from_segment(points - ends[taken, 0], ends[taken, 1] - ends[taken, 0])
            outside = np.minimum(outside, gaps + radii[own] - radii[taken])
            if outside.max() < _SLIGHT:
                break
            taken = own[outside.max(axis=0).argmax()]
    return sorted(kept)


def _bound(ends: Float64s, radii: Float64s) -> tuple[Float64s, Float64s, float]:
    """The middle, the half and the radius of one capsule around several."""
    if not len(radii):
        return np.zeros(3), np.zeros(3), 0.0
    points = ends.reshape(-1, 3)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    axis = np.linalg.svd(points - middle, full_matrices=False)[2][0]
    half = axis * abs((points - middle) @ axis).max()
    return middle, half, (from_segment(points - middle + half, 2 * half) + radii.repeat(2)).max()


def _distances(apart: Float64s, first: Float64s, second: Float64s) -> Float64s:
    """Between segments, given by the gap of their middles and by their halves."""
    points = apart + np.linspace(-1, 1, 17)[:, None, None] * first
    return np.asarray(from_segment(points + second, 2 * second).min(axis=0))
