"""How far a character's volumes are from its skinned mesh, in real poses.

Run as a script, it prints the table of docs/volumes.md.
"""

import tempfile
from pathlib import Path

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.base import quaternions
from humanoid_retarget.model.rig import body_of
from humanoid_retarget.model.volumes.flesh import volumes_of
from support.bodies import Skin, part_of
from support.body_cases import CHARACTERS, character_named, clip_named
from support.planting import LEG

# Flat hands and fists, kneeling, sitting and lying.
_CLIPS = ("fall", "cartwheel", "plank", "get_up", "sit", "box")
_POSES, _FLOORS = 4, 40  # of each clip, and for each pose
# The parts that are measured, and the neighbours that share their flesh.
GROUPS = {
    "hand": (("right_hand",), ()),
    "trunk": (("trunk",), ("head", "upper_leg", "lower_leg", "upper_arm")),
    "head": (("head",), ("trunk",)),
    "leg": (("right_upper_leg", "right_lower_leg"), ("right_foot", "trunk")),
    "foot": (("right_foot",), ("right_lower_leg",)),
}


def _among(parts, endings):
    return np.any([np.char.endswith(parts, ending) for ending in endings], axis=0)


def fit_of(character, folder):
    """Centimetres on legs of 0.85 m, which 95% of the cases stay within.

    For each group, the gap between the lowest points of mesh and volumes, over floors in all
    directions. For "surface", from the trunk's and thighs' vertices to the volumes' surface.
    """
    rig = character_named(character)
    results = (hr.retarget(clip_named(name), rig, cleanup=False).poses for name in _CLIPS)
    poses = np.concatenate([p[np.linspace(0, len(p) - 1, _POSES).astype(int)] for p in results])
    skin = Skin(hr.Clip(rig, poses, 30), np.arange(len(poses)), folder / "fit.glb")
    volumes, scale = volumes_of(rig), LEG / body_of(rig).leg_length
    bones = rig.world(poses)[:, volumes["bone"], None]
    ends = (bones[..., :3] + quaternions.rotate(bones[..., 3:], volumes["ends"])) * scale
    radii, head = volumes["radius"] * scale, rig.index("head")
    carriers = np.array([part_of(rig, rig.names[bone]) for bone in volumes["bone"]])
    carriers[volumes["bone"] == head] = "head"
    mesh, skull = skin.character, {head}
    for bone, parent in enumerate(rig.parents):
        skull |= {bone} if parent in skull else set()
    parts = np.where(np.isin(mesh.owners, np.take(rig.names, [*skull])), "head", skin.parts)
    # Sintel's boots are partly weighted to the root, and stretch toward it.
    loose = np.array([part_of(rig, node.get("name")) == "prop" for node in mesh.file.doc["nodes"]])
    parts[(loose[mesh.nodes] * mesh.weights).sum(axis=1) > 0.01] = "prop"
    downs = quaternions.normalize(np.random.default_rng(0).normal(size=(_FLOORS, 3))).T
    misses = {}
    for group, (own, others) in GROUPS.items():
        near, solids = _among(parts, own + others), _among(carriers, own + others)
        depths = skin.vertices[:, near] @ downs
        gaps = ((ends[:, solids] @ downs).max(axis=2) + radii[solids, None]).max(axis=1)
        touches = _among(parts[near], own)[depths.argmax(axis=1)]
        misses[group] = (gaps - depths.max(axis=1))[touches]
    solids = _among(carriers, ("trunk", "head", "upper_leg"))
    along = (ends[:, solids, 1] - ends[:, solids, 0])[:, None]
    offsets = skin.vertices[:, _among(parts, ("trunk", "upper_leg"))][:, ::7, None]
    offsets = offsets - ends[:, None, solids, 0]
    shares = ((offsets * along).sum(-1) / ((along**2).sum(-1) + 1e-12)).clip(0, 1)
    distances = np.linalg.norm(offsets - shares[..., None] * along, axis=-1)
    misses["surface"] = (distances - radii[solids]).min(axis=-1)
    return {group: 100 * float(np.quantile(abs(gaps), 0.95)) for group, gaps in misses.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in CHARACTERS:
            cells = (f"{miss:.1f}" for miss in fit_of(name, Path(scratch)).values())
            print(f"| {name} | {' | '.join(cells)} |")
