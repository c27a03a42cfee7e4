"""Bones that move the mesh but hang outside the body, and the parts that they lie on.

Control rigs tie such bones to the body with constraints, which no file format keeps.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ..base.arrays import Float64s, Indices
from ..base.geometry import ORIGIN, carried, composed, from_segment, seen_from
from .cache import remembered
from .description import Description
from .hierarchy import Skeleton
from .roles import CHAINS
from .skin import Skin
from .tree import Tree

_TOUCHING = 0.05  # of the body's size; the gap between two samples of one surface stays under it
_JOINT_ON_MESH = 0.15  # of the body's size; farther off, a joint says little about its mesh
_MOST_MESH = 0.5  # of the body's own; more is another character
_PROBES = 32  # points of a loose bone that are compared with the body


def hosts_of(skeleton: Skeleton, description: Description) -> Indices:
    """(bones,): the mapped bone that each follower lies on in the rest pose, else -1."""
    if description.skin is None or "hips" not in description.roles:
        return np.full(len(skeleton.names), -1, np.int32)
    return _hosts(skeleton, tuple(description.roles.items()), description.skin)


@remembered
def _hosts(skeleton: Skeleton, roles: tuple[tuple[str, str], ...], skin: Skin) -> Indices:
    hosts = np.full(len(skeleton.names), -1, np.int32)
    tree, bones = Tree(skeleton), {role: skeleton.index[name] for role, name in roles}
    owners, mapped = skin.bones, set(bones.values())
    # For each bone, the nearest mapped or loose one at or above it. No bone can follow the hips
    # that it carries.
    leaders, weighted = {-1: -1}, set(owners.tolist())
    for bone in tree.order:
        above = leaders[tree.parent[bone]]
        is_loose = above < 0 and bone in weighted and not tree.carries(bone, bones["hips"])
        leaders[bone] = bone if is_loose or bone in mapped else above
    led_by = np.array([leaders[bone] for bone in range(len(hosts))])[owners]
    on_body = np.isin(led_by, list(mapped))
    if not (loose := set(led_by.tolist()) - mapped - {-1}) or not on_body.any():
        return hosts

    world = tree.world
    points = carried(world[owners], skin.points)
    body = points[on_body]
    size = np.ptp(body, axis=0).max()
    parts, starts, ends = _parts(bones, world, points, led_by)
    for bone in loose:
        own = points[led_by == bone]
        probes = own[:: len(own) // _PROBES + 1]
        gap = np.linalg.norm(probes[:, None] - body, axis=2).min()
        if gap < _TOUCHING * size and len(own) < _MOST_MESH * len(body):
            from_joint = from_segment(world[bone, :3] - starts, ends - starts)
            from_mesh = from_segment(own.mean(axis=0) - starts, ends - starts)
            hosts[bone] = parts[np.argmin(from_joint.clip(max=_JOINT_ON_MESH * size) + from_mesh)]
    return hosts


def seated(skeleton: Skeleton, pose: Float64s, hosts: Indices) -> Float64s:
    """`pose`, with each follower on its host as it is in the rest pose."""
    if not (followers := np.flatnonzero(hosts >= 0)).size:
        return pose
    rest, world = (np.vstack([skeleton.world(each), ORIGIN]) for each in (skeleton.rest, pose))
    on_host = seen_from(rest[hosts[followers]], rest[followers])
    host = seen_from(world[skeleton.parents[followers]], world[hosts[followers]])
    pose = pose.copy()
    pose[followers] = composed(host, on_host)
    return pose


def _parts(
    bones: Mapping[str, int], world: Float64s, points: Float64s, led_by: Indices
) -> tuple[list[int], Float64s, Float64s]:
    """Each mapped bone as a segment: to the next of its chain, or else through its own mesh."""
    chains = ([bones[role] for role in chain if role in bones] for chain in CHAINS)
    following = dict(pair for chain in chains for pair in pairwise(chain))
    parts = list(bones.values())
    ends = world[[following.get(bone, bone) for bone in parts], :3]
    for row, bone in enumerate(parts):
        if bone not in following and len(own := points[led_by == bone]):
            ends[row] = 2 * own.mean(axis=0) - ends[row]
    return parts, world[parts, :3], ends
