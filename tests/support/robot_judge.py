"""Judges a robot's clip by MuJoCo's own kinematics and collisions, on `as_qpos`."""

from itertools import product

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.base import quaternions

SIDES = ("left", "right")
SEGMENTS = [
    (f"{side}_{start}", f"{side}_{end}")
    for side in SIDES
    for start, end in (
        ("upper_leg", "lower_leg"),
        ("lower_leg", "foot"),
        ("upper_arm", "lower_arm"),
        ("lower_arm", "hand"),
    )
]
AXES = {
    sign + name: np.eye(3)[i] * int(sign + "1") for i, name in enumerate("xyz") for sign in "+-"
}


def outline(model, geom):
    """Points in the geom's frame, and the radius around them."""
    kind, size = model.geom_type[geom], model.geom_size[geom]
    if kind == 7:
        mesh = model.geom_dataid[geom]
        points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        ways = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
        return points[np.unique((ways @ points.T).argmax(axis=1))], 0
    if kind in (2, 3):
        return np.outer([-1, 1], [0, 0, size[1] * (kind == 3)]), size[0]
    if kind == 5:
        rim = [(np.cos(a), np.sin(a), z) for a in np.arange(16) * np.pi / 8 for z in (-1, 1)]
        return rim * size[[0, 0, 1]], 0
    corners = np.array(list(product((-1, 0, 1) if kind == 4 else (-1, 1), repeat=3)))
    return (quaternions.normalize(corners) if kind == 4 else corners) * size, 0


def bare_sole(clip, side):
    """For a foot without a shape: a rectangle on the floor, under the ankle of the T-pose."""
    rig, foot = clip.rig, clip.rig.index(f"{side}_foot")
    standing = hr.Clip(rig, rig.reference[None], 1).world()[0]
    leg = standing[rig.index(f"{side}_upper_leg"), 2] - standing[foot, 2]
    corners = np.array(list(product((-0.08, 0.18), (-0.05, 0.05), [0]))) * leg
    own = quaternions.rotate(
        quaternions.inverse(standing[foot, 3:]), corners - [0, 0, standing[foot, 2]]
    )
    world = clip.world()[:, foot, None]
    return world[..., :3] + quaternions.rotate(world[..., 3:], own)


def overlaps(model, data):
    pairs = model.geom_bodyid[data.contact.geom[data.contact.dist < -0.01]]
    return {tuple(sorted(pair)) for pair in pairs.tolist() if min(pair) > 0}


def judge(model, source, result):
    """Degrees, centimetres and per cent, but `sole` is in millimetres."""
    import mujoco

    data, qpos, rig = mujoco.MjData(model), hr.as_qpos(result), result.rig
    mujoco.mj_fwdPosition(model, data)
    usual, hits, turns, places, frames = overlaps(model, data), [], [], [], []
    for data.qpos in qpos:
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        hits.append(overlaps(model, data) - usual)
        turns.append(data.xmat.reshape(-1, 3, 3).copy())
        places.append(data.geom_xpos.copy())
        frames.append(data.geom_xmat.reshape(-1, 3, 3).copy())
    turns, places, frames = np.array(turns), np.array(places), np.array(frames)

    up, forward = AXES[source.rig.up], AXES[source.rig.forward]
    world = source.world()[..., :3] @ np.array([forward, np.cross(up, forward), up]).T
    errors = []
    for start, end in SEGMENTS:
        way = world[:, source.rig.index(end)] - world[:, source.rig.index(start)]
        seen = np.einsum("fab,fa->fb", turns[:, model.body(rig.roles[start]).id], way)
        cosines = quaternions.normalize(seen) @ quaternions.normalize(seen.mean(axis=0))
        errors.append(np.degrees(np.arccos(cosines.clip(-1, 1))).mean())

    lows = {}
    solid = (model.geom_contype | model.geom_conaffinity > 0) & (model.geom_rbound > 1e-4)
    bare = ~np.isin(model.geom_bodyid, model.geom_bodyid[solid])
    solid |= bare & (model.geom_rbound > 1e-4)  # what is seen, where nothing collides
    for geom in np.flatnonzero(solid & (model.geom_bodyid > 0)):
        points, radius = outline(model, geom)
        lows[geom] = (
            places[:, geom, None] + points @ frames[:, geom].swapaxes(1, 2) - [0, 0, radius]
        )
    slides, heights, deepest = [], [], 0
    for number, side in enumerate(SIDES):
        bodies = {model.body(rig.roles[f"{side}_foot"]).id}
        for body in range(model.nbody):
            bodies |= {body} if model.body_parentid[body] in bodies else set()
        shapes = [points for geom, points in lows.items() if model.geom_bodyid[geom] in bodies]
        sole = np.concatenate(shapes or [bare_sole(result, side)], axis=1)
        lowest, planted = sole[..., 2].min(axis=1), result.contacts[:, 2 * number + 1]
        speeds = np.linalg.norm(np.diff(sole[..., :2], axis=0), axis=2) * result.fps
        speeds[sole[1:, :, 2] > lowest[1:, None] + 0.01] = np.inf
        slides += [*speeds.min(axis=1)[planted[1:] & planted[:-1]]]
        heights += [*abs(lowest[planted])]
        deepest = max(deepest, -lowest.min())

    hinges = np.flatnonzero(model.jnt_type == 3)
    angles, (low, high) = qpos[:, model.jnt_qposadr[hinges]], model.jnt_range[hinges].T
    steps = abs(np.diff(angles, axis=0))
    top = [joint.speed for joint in rig.joints if joint.kind == "hinge"]
    outside = ((angles < low) | (angles > high)) & (model.jnt_limited[hinges] > 0)
    return {
        "limb": np.mean(errors),
        "slide": 100 * np.mean(slides),
        "sole": 1000 * np.mean(heights),
        "deepest_sole": 100 * deepest,
        "deepest_body": -100 * min([0, *(points[..., 2].min() for points in lows.values())]),
        "colliding": 100 * np.mean([bool(hit) for hit in hits]),
        "illegal": int(outside.sum() + (steps * result.fps > top).sum()),
        "step": np.degrees(steps.max()) * result.fps / 30,
        "limbs": errors,
        "hits": hits,
    }
