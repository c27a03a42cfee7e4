"""Random variations on a sketch: other proportions, extra appendages, other axes."""

import numpy as np
from scipy.spatial.transform import Rotation

# Each hangs from a role, as a name and the offsets of its bones. `@` makes a mirrored pair.
APPENDAGES = {
    "tail": [("Tail", "hips", [(0, -0.03, -0.1)] + [(0, -0.08, -0.12)] * 6)],
    "wings": [
        (
            "Wing_@",
            "chest",
            [(0.06, 0.05, -0.1), (0.3, 0.2, -0.15), (0.45, 0.1, -0.1), (0.4, -0.2, 0)],
        )
    ],
    "twin tails": [("Hair_@", "head", [(0.1, 0.15, -0.05), *[(0.03, -0.2, -0.02)] * 5])],
    "hair": [
        (
            f"Hair{strand}_@",
            "head",
            [(0.02 * strand, 0.15, 0.02 * strand - 0.12), *[(0.01, -0.08, 0)] * 3],
        )
        for strand in range(1, 5)
    ],
    "skirt": [
        (f"Skirt{panel}_@", "hips", [(x, 0, z), *[(0.2 * x, -0.2, 0.2 * z)] * 3])
        for panel, (x, z) in enumerate([(0.07, 0.12), (0.17, 0), (0.07, -0.13)])
    ],
    "cape": [("Cape_@", "chest", [(0.12, 0.1, -0.12), *[(0.02, -0.3, -0.05)] * 4])],
    "sword": [("Sword", "right_hand", [(-0.08, -0.02, 0), (0, 0, 0.15), (0, 0, 0.8)])],
    "ears": [("Ear_@", "head", [(0.06, 0.15, 0), (0.02, 0.12, 0), (0.02, 0.12, 0)])],
    "hat": [("Hat", "head", [(0, 0.2, 0), (0, 0.12, -0.03)])],
    "backpack": [("Backpack", "chest", [(0, 0.05, -0.2), (0, 0.25, 0)])],
    "breasts": [("Bust_@", "chest", [(0.07, 0, 0.08), (0.01, 0, 0.05), (0, 0, 0.03)])],
}


def with_appendage(body, kind):
    spine = sorted(role for role in body.roles if role.startswith("spine"))
    for name, role, offsets in APPENDAGES[kind]:
        body = body.with_chain(name, spine[-1] if role == "chest" else role, offsets)
    return body


def varied(body, random):
    """The body changed at random, and the appendages that it gained."""
    size = {"arm": random.uniform(0.75, 1.25), "leg": random.uniform(0.6, 1.25)}
    for part, limb in (
        ("lower_arm", "arm"),
        ("hand", "arm"),
        ("lower_leg", "leg"),
        ("foot", "leg"),
    ):
        body = body.stretched(part, size[limb] * random.uniform(0.9, 1.1))
    body = body.with_arms_lowered(random.choice([0, 45, 80]))
    kinds = random.choice(list(APPENDAGES), random.integers(4), replace=False).tolist()
    for kind in kinds:
        body = with_appendage(body, kind)
    return body.shuffled(random).turned(random), kinds


def bone_aligned(body, random):
    """A rest with no rotations, whose offsets lie along X; and a clip that stands still."""
    bones = {bone: role for role, bone in body.roles.items()}
    rotations = []
    for bone, position in enumerate(body.positions):
        children = [child for child, parent in enumerate(body.parents) if parent == bone]
        central = [c for c in children if not bones.get(c, "left").startswith(("left", "right"))]
        main = central or sorted(children, key=lambda c: (c not in bones, -len(body.below(c))))
        along = body.positions[main[0]] - position if main else np.zeros(3)
        along = along if np.linalg.norm(along) > 1e-9 else random.normal(size=3)
        across = np.cross(along, random.normal(size=3))
        axes = np.stack([along, across, np.cross(along, across)], axis=1)
        rotations.append(axes / np.linalg.norm(axes, axis=0))
    stance = body.rest(np.array(rotations))
    rest = stance.copy()
    rest[:, 3:] = Rotation.identity().as_quat()
    return rest, np.array([stance] * 3, np.float32)
