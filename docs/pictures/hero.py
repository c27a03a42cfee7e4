"""A skinned character for the pictures: smooth shapes around a skeleton with short legs."""

from itertools import product

import numpy as np

from humanoid_retarget.bodies.standard import Proportions, standard_rig
from support.gltf_files import Builder

RIG = standard_rig(
    Proportions(
        thigh=0.35,
        shin=0.33,
        hip_width=0.19,
        torso=0.48,
        shoulder_width=0.42,
        upper_arm=0.25,
        forearm=0.22,
        fingers=False,
    )
)
PLACES = RIG.world(RIG.rest)[:, :3].astype(float)
CELL_M = 0.007
WEIGHT_FADE_M = 0.022
CHEST_M = 0.06  # so that the ribs do not follow the arms


def at(role, left=0.0, up=0.0, forward=0.0):
    return PLACES[RIG.index(role)] + (left, up, forward)


def ball(centre, radius):
    return centre, centre + 1e-6, radius, radius


def garments():
    """Each has a colour, a blending distance and tapered capsules. Its right mirrors its left."""
    shoulder, elbow, wrist = (at(f"left_{part}") for part in ("upper_arm", "lower_arm", "hand"))
    hip, knee, ankle = (at(f"left_{part}") for part in ("upper_leg", "lower_leg", "foot"))
    skin, dark = (0.87, 0.63, 0.47), (0.2, 0.13, 0.11)
    face = [
        ball(at("head", 0, 0.11, 0.005), 0.122),
        ball(at("head", 0, 0.045, 0.035), 0.085),
        ball(at("head", 0, 0.075, 0.135), 0.016),
        ball(at("head", 0.122, 0.08, 0), 0.022),
        (at("neck", 0, -0.03), at("head", 0, 0.03, -0.01), 0.05, 0.046),
    ]
    hair = [
        ball(at("head", 0, 0.135, -0.02), 0.128),
        (at("head", 0, 0.205, 0.075), at("head", 0.06, 0.19, 0.045), 0.052, 0.045),
    ]
    eye = (at("head", 0.046, 0.102, 0.111), at("head", 0.046, 0.114, 0.111), 0.012, 0.012)
    arm = [
        (np.add(shoulder, (0.12, 0, 0)), elbow, 0.043, 0.041),
        (np.add(elbow, (0.03, 0, 0)), wrist, 0.044, 0.028),
        *(
            (
                np.add(wrist, (0.04, 0, z * 0.7)),
                np.add(wrist, (0.125 - abs(z), -0.015, z)),
                0.021,
                0.014,
            )
            for z in (-0.024, 0, 0.024)
        ),
        (np.add(wrist, (0.025, -0.005, 0.02)), np.add(wrist, (0.065, -0.025, 0.06)), 0.018, 0.013),
    ]
    shirt = [
        (at("hips", 0.04, 0.075), at("spine2", 0.06, 0.03, 0.005), 0.108, 0.112),
        (at("neck", 0.03, -0.055, -0.01), np.add(shoulder, (-0.025, -0.012, 0)), 0.058, 0.046),
        (np.add(shoulder, (0.03, -0.004, 0)), np.add(shoulder, (0.12, 0, 0)), 0.05, 0.054),
    ]
    trousers = [
        ball(at("hips", 0.04, -0.025, -0.005), 0.103),
        (np.add(hip, (-0.01, -0.02, 0)), knee, 0.083, 0.062),
        (knee, np.add(ankle, (0, 0.055, 0)), 0.06, 0.046),
    ]
    shoe = [
        (np.add(ankle, (0, -0.03, -0.015)), np.add(ankle, (0, -0.042, 0.14)), 0.046, 0.036),
        (np.add(ankle, (0, 0.005, 0)), np.add(ankle, (0, -0.035, 0.07)), 0.04, 0.036),
    ]
    return [
        (skin, 0.015, face),
        (dark, 0.025, hair),
        (dark, 0.001, [eye]),
        (skin, 0.012, arm),
        ((0.1, 0.6, 0.6), 0.03, shirt),
        ((0.2, 0.27, 0.42), 0.015, trousers),
        ((0.96, 0.5, 0.16), 0.015, shoe),
    ]


def distance(points, start, end, radius=0.0, end_radius=0.0):
    """To the surface of a tapered capsule; negative inside it."""
    share = np.clip((points - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
    nearest = start + share[..., None] * (end - start)
    return np.linalg.norm(points - nearest, axis=-1) - radius - share * (end_radius - radius)


def surface(blend, capsules):
    """Vertices and triangles, by surface nets: one vertex in each cell that the surface crosses."""

    def field(points):
        points = np.concatenate([np.hypot(points[..., :1], blend), points[..., 1:]], axis=-1)
        fade = blend / 3
        return -fade * np.logaddexp.reduce([-distance(points, *one) / fade for one in capsules])

    ends = np.array([end for capsule in capsules for end in capsule[:2]])
    margin = max(max(capsule[2:]) for capsule in capsules) + 0.03
    low, high = ends.min(axis=0) - margin, ends.max(axis=0) + margin
    low[0] = -high[0]
    grid = np.stack(np.mgrid[tuple(map(slice, low, high, [CELL_M] * 3))], axis=-1)
    inside, quads = field(grid) < 0, []
    for axis, sign in product(range(3), (1, -1)):
        along, u, v = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        edges = np.argwhere(np.diff(inside.astype(int), axis=axis) == -sign)
        quads.append(edges[:, None] - np.array([u + v, v, 0 * along, u])[::sign])
    cells, corners = np.unique(np.concatenate(quads).reshape(-1, 3), axis=0, return_inverse=True)
    points = low + (cells + 0.5) * CELL_M
    for _ in range(3):  # onto the surface
        slope = np.stack([field(points + step) - field(points - step) for step in np.eye(3) / 1e4])
        points -= (field(points) * slope / np.linalg.norm(slope, axis=0)).T
    return points, corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].ravel()


def weights(points):
    """The four nearest bones of each point, and their shares."""
    ends = PLACES + RIG.tips
    for bone, parent in reversed(list(enumerate(RIG.parents))[1:]):
        ends[parent] = PLACES[bone]
    gaps = np.stack([distance(points, *bone) for bone in zip(PLACES, ends, strict=True)], axis=1)
    gaps[:, RIG.index("spine2")] -= CHEST_M
    bones = np.argsort(gaps)[:, :4]
    shares = np.exp(-np.take_along_axis(gaps, bones, 1) / WEIGHT_FADE_M)
    return bones, shares / shares.sum(axis=1, keepdims=True)


def save_hero(path):
    """Writes a GLB, and returns each garment's colour and number of triangles."""
    file, primitives, painted = Builder(), [], []
    file.nodes[:] = [
        {"name": name, "translation": pose[:3].tolist()}
        for name, pose in zip(RIG.names, RIG.rest, strict=True)
    ]
    for bone, parent in list(enumerate(RIG.parents))[1:]:
        file.nodes[parent].setdefault("children", []).append(bone)
    file.doc["skins"][0]["joints"] = list(range(len(PLACES)))
    matrices = np.tile(np.eye(4), (len(PLACES), 1, 1))
    matrices[:, :3, 3] = PLACES
    file.bind(matrices)
    for colour, blend, capsules in garments():
        points, corners = surface(blend, capsules)
        bones, shares = weights(points)
        attributes = {
            "POSITION": file.accessor(points),
            "JOINTS_0": file.accessor(bones, "u1"),
            "WEIGHTS_0": file.accessor(shares),
        }
        primitives.append({"attributes": attributes, "indices": file.accessor(corners, "u4")})
        painted.append((colour, len(corners) // 3))
    mesh = file.add("meshes", {"primitives": primitives})
    file.doc["scenes"][0]["nodes"].append(file.add("nodes", {"mesh": mesh, "skin": 0}))
    file.save(path)
    return painted
