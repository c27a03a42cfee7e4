"""Writes VRM Animation: only humanoid bones, at rest in a T-pose, of which only the hips travel."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s, Floats
from ...base.axes import character_frame, turn_roots
from ...base.geometry import unturned
from ...bodies.standard import Proportions, standard_rig
from ...model.clip import Clip
from ...model.origins import GltfOrigin
from ...model.rig import Rig, origin_of
from ...retargeting.retargeter import retarget
from ...skeleton.cache import remembered
from ...skeleton.roles import ARMS, FINGERS, LEGS, SIDES, SPINE, toward_hips
from ..contents import NeededRig
from ..nodes.character import rig_to_save
from ..options import SaveOptions
from .humanoid import SPINE_BONES, VRM_ANIMATION, vrm_roles
from .writer import add_animations, new_scene

_REQUIRED = {"hips", "head"}.union(*(ARMS[side][1:] + LEGS[side][:3] for side in SIDES))
_LEVEL_ARM = np.cos(np.radians(10))


def needed_rig(rig: Rig, options: SaveOptions) -> NeededRig | None:
    if rig.roles.keys() >= _REQUIRED and not rig.roles.keys().isdisjoint(SPINE):
        return None
    return NeededRig("a spine, a head, hands and feet", "standard", {})


def write(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    rig = rig_to_save(clips, GltfOrigin, path)
    origin = origin_of(rig)
    is_vrm = isinstance(origin, GltfOrigin) and origin.path.suffix.lower() in (".vrm", ".vrma")
    humanoid, sources, t_pose = _humanoid(rig, is_vrm)
    draft, bones = new_scene(humanoid, path)
    draft.add_to_scene(0)
    poses = [_local(humanoid, _world(rig, clip.poses)[:, sources], t_pose) for clip in clips]
    add_animations(draft, bones, clips, poses, path, sliding=[0])
    table = {name: {"node": node} for node, name in enumerate(humanoid.names)}
    extension = {"specVersion": "1.0", "humanoid": {"humanBones": table}}
    draft.root.data |= {"extensionsUsed": [VRM_ANIMATION], "extensions": {VRM_ANIMATION: extension}}
    draft.write_glb(path)


def _world(rig: Rig, poses: Floats) -> Floats:
    """Y-up, facing +Z, in metres."""
    turned = np.array(poses, np.float64)
    turned[..., :3] *= rig.meters_per_unit
    turn_roots(turned, rig.parents < 0, quaternions.inverse(character_frame(rig.up, rig.forward)))
    return rig.world(turned)


def _t_pose(rig: Rig, is_vrm: bool) -> Floats:
    """World poses. A VRM keeps its own, against which applications play the file."""
    own = _world(rig, rig.rest)
    arms = own[[[rig.index(role) for role in ARMS[side][1:]] for side in SIDES], :3]
    outward = quaternions.normalize(np.diff(arms, axis=1))[..., 0] * [[1], [-1]]
    if is_vrm and outward.min() > _LEVEL_ARM:
        return own
    standard = standard_rig(Proportions())
    standing = retarget(Clip(standard, standard.rest[None], 1), rig, cleanup=False)
    return _world(rig, standing.poses[0])


def _chosen(roles: Mapping[str, str]) -> dict[str, str]:
    """For each role of the file, that of the rig. VRM has three spine bones at most."""
    chosen = {role: role for role in roles if role not in SPINE}
    spine = [role for role in SPINE if role in roles]
    spread = np.linspace(0, len(spine) - 1, min(len(spine), len(SPINE_BONES)))
    chosen.update(zip(SPINE, (spine[int(at)] for at in spread), strict=False))
    for chain in FINGERS.values():  # a finger's bone needs the one before it
        for role in set(chain) - set(takewhile(roles.__contains__, chain[1:])):
            chosen.pop(role, None)
    return chosen


@remembered
def _humanoid(rig: Rig, is_vrm: bool) -> tuple[Rig, list[int], Float64s]:
    """The file's rig; and for each of its bones, that of `rig` and its rotation in the T-pose."""
    chosen = _chosen(rig.roles)
    names = {role: name for name, role in vrm_roles(SPINE_BONES).items() if role in chosen}
    roles = list(names)
    sources = [rig.index(chosen[role]) for role in roles]
    parents = [
        next((roles.index(r) for r in toward_hips(role) if r in names), -1) for role in roles
    ]
    t_pose = np.asarray(_t_pose(rig, is_vrm)[sources], np.float64)
    offsets = t_pose[:, :3] - t_pose[parents, :3]
    offsets[0] = t_pose[0, :3] * (1 if is_vrm else np.array([0, 1, 0]))
    rest = unturned(offsets)
    tips = quaternions.rotate(t_pose[:, 3:], rig.tips[sources] * rig.meters_per_unit)
    humanoid = Rig(
        names.values(),
        parents,
        rest,
        roles=names,
        up="+y",
        forward="+z",
        meters_per_unit=1,
        reference=rest,
        tips=tips,
    )
    return humanoid, sources, t_pose[:, 3:]


def _local(humanoid: Rig, world: Floats, t_pose: Float64s) -> Float64s:
    """Each bone turns in the world as its source does, away from the T-pose."""
    turns = quaternions.multiply(world[..., 3:], quaternions.inverse(t_pose))
    poses = np.tile(humanoid.rest, (len(world), 1, 1))
    poses[..., 3:] = quaternions.multiply(quaternions.inverse(turns[:, humanoid.parents]), turns)
    poses[:, 0, :3], poses[:, 0, 3:] = world[:, 0, :3], turns[:, 0]
    return poses
