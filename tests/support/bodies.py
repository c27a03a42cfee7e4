"""Measures of a motion on its skinned mesh, from the saved GLB and without the product's volumes.

Lengths are in metres on a body with legs of 0.85 m.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.model.rig import body_of
from support.gltf_files import local_matrix
from support.planting import LEG, SIDES, Motion, direction_error, rms_jerk
from support.skinning import Character

HAND_SAMPLE = 32  # vertices
TRUNK = ("hips", "spine", "chest", "neck", "head")


def part_of(rig, name):
    """The role that carries a node. Fingers count as their hand, and toes as their foot."""
    roles = {bone: role for role, bone in rig.roles.items()}
    bone = rig.names.index(name) if name in rig.names else -1
    while bone >= 0 and rig.names[bone] not in roles:
        bone = rig.parents[bone]
    role = roles[rig.names[bone]] if bone >= 0 else "prop"
    side, _, part = role.partition("_")
    if part.startswith(("thumb", "index", "middle", "ring", "pinky", "little")):
        return f"{side}_hand"
    return "trunk" if role.startswith(TRUNK) or part == "clavicle" else role.replace("toe", "foot")


def _node_matrices(file, frames):
    """(frames, nodes, 4, 4) of the last take, which has a key for every frame or for none."""
    nodes, take = file.doc["nodes"], file.doc["animations"][-1]
    local = np.tile([local_matrix(node) for node in nodes], (frames, 1, 1, 1))
    for channel in take["channels"]:
        node, path = channel["target"]["node"], channel["target"]["path"]
        keys = file.accessor(take["samplers"][channel["sampler"]]["output"]).astype(float)
        keys = keys if len(keys) == frames else keys[:1]
        if path == "translation":
            local[:, node, :3, 3] = keys
        elif path == "rotation":
            scale = nodes[node].get("scale", [1, 1, 1])
            local[:, node, :3, :3] = Rotation.from_quat(keys).as_matrix() * scale
    pending = list({*range(len(nodes))} - {c for node in nodes for c in node.get("children", [])})
    for node in pending:
        for child in nodes[node].get("children", []):
            local[:, child] = local[:, node] @ local[:, child]
            pending.append(child)
    return local


def winding_numbers(points, corners):
    """The solid angle of (triangles, 3, 3) over 4 pi. A far triangle counts as a dipole."""
    corners, points = corners - points[0], points - points[0]
    centres = (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3
    edges = corners[:, 1:] - corners[:, :1]
    areas = np.cross(edges[:, 0], edges[:, 1]) / 2
    squared = (centres**2).sum(1) - 2 * points @ centres.T + (points**2).sum(1)[:, None] + 1e-12
    angles = ((areas * centres).sum(1) - points @ areas.T) / (squared * np.sqrt(squared))
    point, near = np.nonzero(squared < 4 * np.einsum("tea,tea->t", edges, edges))
    a, b, c = np.moveaxis(corners[near] - points[point, None], 1, 0)
    la, lb, lc = (np.linalg.norm(v, axis=1) for v in (a, b, c))
    below = la * lb * lc + (a * b).sum(1) * lc + (b * c).sum(1) * la + (c * a).sum(1) * lb
    angles[point, near] = 2 * np.arctan2((a * np.cross(b, c)).sum(1), below)
    return angles.sum(1) / (4 * np.pi)


class Skin:
    """Some frames of a clip on its character's mesh. `path` takes the GLB."""

    def __init__(self, clip, frames, path):
        rig = clip.rig
        hr.Clip(rig, clip.poses[frames], 30).save(path)
        character = Character(path)
        names, owners = np.unique(character.owners, return_inverse=True)
        self.parts = np.array([part_of(rig, name) for name in names])[owners]
        self.character, self.triangles = character, character.triangles
        scale = LEG / (body_of(rig).leg_length * rig.meters_per_unit)
        self.vertices = character.skinned(_node_matrices(character.file, len(frames))) * scale

    def of(self, *endings):
        """A mask of the vertices of the parts whose names end so."""
        return np.any([np.char.endswith(self.parts, ending) for ending in endings], axis=0)

    def lowest(self, *endings):
        """(frames,)"""
        return self.vertices[:, self.of(*endings), 1].min(axis=1)

    def _hand(self, side):
        hand = np.flatnonzero(self.of(f"{side}_hand"))
        return hand[np.linspace(0, len(hand) - 1, HAND_SAMPLE).astype(int)]

    def hand_inside(self, frames):
        """(frames,): whether a quarter of either hand is in the trunk, the head or a thigh."""
        body = self.triangles[self.of("trunk", "upper_leg")[self.triangles].all(axis=1)]
        hands = np.concatenate([self._hand(side) for side in SIDES])
        shots = self.vertices[frames]
        inside = np.array([winding_numbers(v[hands], v[body]) > 0.6 for v in shots])
        return (inside.reshape(-1, len(SIDES), HAND_SAMPLE).mean(axis=2) >= 0.25).any(axis=1)

    def thigh_gap(self, side, frame):
        """From a hand to the surface of the legs, of which each triangle gives four points."""
        legs = self.triangles[self.of("_leg")[self.triangles].any(axis=1)]
        corners = self.vertices[frame][legs]
        middles = (corners + np.roll(corners, 1, axis=1)) / 2
        surface = np.concatenate([*np.moveaxis(middles, 1, 0), corners.mean(axis=1)])
        return cKDTree(surface).query(self.vertices[frame, self.of(f"{side}_hand")])[0].min()


def _spread(frames, count):
    frames = np.flatnonzero(frames)
    return frames[np.unique(np.linspace(0, len(frames) - 1, min(count, len(frames))).astype(int))]


def _palm(motion, side):
    wrist = motion[f"{side}_hand"]
    knuckles = [r for d in ("middle", "index") if motion.has(r := f"{side}_{d}_proximal")]
    return motion[knuckles[0]] if knuckles else wrist


def _supports(source, side):
    """The frames in which a hand is at its lowest, if that is on the floor."""
    height = np.minimum(source[f"{side}_hand"], _palm(source, side))[:, 1]
    return (height < height.min() + 0.01) & (height < 0.12)


def _rests_on_thigh(source, side):
    """The frames in which a palm lies still on top of a level thigh."""
    palm, hip = _palm(source, side), source[f"{side}_upper_leg"]
    thigh = source[f"{side}_lower_leg"] - hip
    share = np.clip(((palm - hip) * thigh).sum(1) / (thigh**2).sum(1), 0, 1)
    away = palm - hip - share[:, None] * thigh
    still = np.linalg.norm(np.gradient(palm, axis=0), axis=1) * source.fps < 0.1
    level = np.abs(thigh[:, 1]) < 0.5 * np.linalg.norm(thigh, axis=1)
    return still & level & (np.linalg.norm(away, axis=1) < 0.26) & (away[:, 1] > 0)


def _hand_slide(source, result):
    excesses = []
    for side in SIDES:
        role = f"{side}_hand"
        bears = (source[role][:, 1] < 0.1) & (source.ground_speed(role) < 0.1)
        excess = result.ground_speed(role) - source.ground_speed(role)
        excesses.extend(np.maximum(excess[bears], 0))
    return np.mean(excesses) if excesses else np.nan


@dataclass(frozen=True)
class Figures:
    """NaN where the clip has no such contact."""

    inside: float  # the share of the frames
    thigh_gap: float  # the largest, of a hand that rests on a thigh
    support: float  # the farthest from the floor, of a hand that bears on it
    sole_depth: float
    body_depth: float  # of all but the feet
    direction: float  # the limbs' mean error, in degrees
    wrist_jerk: float  # against the plain solve
    hand_slide: float  # the mean speed of a bearing wrist, beyond the source's


def measure(clip, target, path, samples=24, **options):
    """Hands are tested for being inside in `samples` frames, and depths in three times as many."""
    source, result = Motion(hr.retarget(clip, clip.rig)), hr.retarget(clip, target, **options)
    moved, plain = Motion(result), Motion(hr.retarget(clip, target, cleanup=False))
    even = _spread(np.ones(len(clip)), 3 * samples)
    bearing, resting = (
        [(side, frame) for side in SIDES for frame in _spread(find(source, side), 3)]
        for find in (_supports, _rests_on_thigh)
    )
    skin = Skin(result, [*even, *(frame for _, frame in bearing + resting)], path)
    rows = itertools.count(len(even))
    heights = [abs(skin.lowest(f"{side}_hand")[next(rows)]) for side, _ in bearing]
    gaps = [skin.thigh_gap(side, next(rows)) for side, _ in resting]
    jerks = [rms_jerk([motion[f"{side}_hand"] for side in SIDES]) for motion in (moved, plain)]
    return Figures(
        skin.hand_inside(slice(0, len(even), 3)).mean(),
        max(gaps, default=np.nan),
        max(heights, default=np.nan),
        max(-skin.lowest("foot").min(), 0),
        max(-skin.lowest("trunk", "leg", "arm", "hand").min(), 0),
        direction_error(source, moved),
        jerks[0] / jerks[1] if jerks[1] else np.nan,
        _hand_slide(source, moved),
    )
