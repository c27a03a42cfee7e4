"""MJCF and URDF: a robot's bodies are the bones of a rig."""

import math
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.errors import FormatError, MappingError, warn
from ...base.geometry import outline
from ...base.limits import check_limit
from ...base.quaternions import XYZW
from ...detect.robot.anatomy import NEEDED, with_t_pose
from ...detect.robot.linkage import Linkage
from ...detect.robot.roles import find_roles
from ...skeleton.description import Description, Provenance
from ...skeleton.hierarchy import Skeleton, unique_names
from ...skeleton.mechanism import BALL, Joint, Mechanism
from ..contents import Contents
from ..options import LoadOptions, limits_of
from .compiling import ABSENT_SIZE, compiled

# MuJoCo's mjtJoint, mjtGeom and mjtEq.
_KINDS = ("free", "ball", "slide", "hinge")
_SPHERE, _CAPSULE, _ELLIPSOID, _CYLINDER, _BOX, _MESH = range(2, 8)
_CONNECT, _WELD, _COUPLE = range(3)

_MARKER_MASS = 1e-4  # kg; so light a body only marks a place, and its centre of mass means nothing
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_DIRECTIONS = quaternions.normalize([way for way in product((-1, 0, 1), repeat=3) if any(way)])
_AROUND = quaternions.normalize(
    [way for way in product(range(-3, 4), repeat=3) if math.gcd(*way) == 1]
)
_MOST_CORNERS, _ROUGH = 32, 0.005  # of a mesh, and the share of its size that they may miss
_RIMS = np.array(
    [(math.cos(a), math.sin(a), z) for a in np.arange(8) * math.pi / 4 for z in (-1, 1)]
)


def read(path: Path, options: LoadOptions) -> Contents:
    model, speeds = compiled(path)
    if not model.njnt:
        raise FormatError(
            "it describes no robot: it has no bodies with joints. Name the robot's main file.",
            place=path,
        )
    root = np.bincount(model.body_rootid[model.jnt_bodyid]).argmax()
    bodies = np.flatnonzero(model.body_rootid == root)  # MuJoCo numbers a tree's bodies in a row
    check_limit(limits_of(options), "max_bones", len(bodies), path)
    _refuse_loops(model, bodies, path)
    mechanism = Mechanism(_joints(model, bodies, speeds, path), _balls(model, bodies).tobytes())
    skeleton = _skeleton(model, bodies, mechanism)
    try:
        roles, reasons = find_roles(Linkage(skeleton, mechanism), path.name)
    except MappingError:
        if not options.get("roles"):
            raise
        roles, reasons = {}, ()
    how = Provenance(None, "topology", "file", "file", "geometry", reasons)
    description = Description(roles, "+z", "+x", 1.0, skeleton.rest, how, mechanism=mechanism)
    if set(NEEDED) <= set(roles) or not options.get("roles"):
        description = with_t_pose(skeleton, description, path.name)
    return Contents(skeleton, description=description)


def _refuse_loops(model: Any, bodies: Any, path: Path) -> None:
    for number in np.flatnonzero(np.isin(model.eq_type, (_CONNECT, _WELD)) & model.eq_active0):
        ends = [model.eq_obj1id[number], model.eq_obj2id[number]]
        if model.eq_objtype[number] != 1:  # sites, and not bodies
            ends = model.site_bodyid[ends]
        if np.isin(ends, bodies).all():
            first, second = (model.body(end).name for end in ends)
            raise FormatError(
                f"it has a closed linkage, which joins {first!r} to {second!r}. Only a tree of "
                "joints can be driven. Use the maker's serial model of this robot.",
                place=path,
            )


def _joints(model: Any, bodies: Any, speeds: dict[str, float], path: Path) -> tuple[Joint, ...]:
    numbers = np.flatnonzero(np.isin(model.jnt_bodyid, bodies[1:])).tolist()
    if model.njnt > len(numbers) + 1 or _KINDS[model.jnt_type[0]] != "free":
        warn(
            "its root is taken as free. Other joints of the root, and those outside the robot, "
            "are left out of qpos.",
            place=path,
        )
    follows = {}
    for row in np.flatnonzero((model.eq_type == _COUPLE) & model.eq_active0):
        follower, leader = model.eq_obj1id[row], model.eq_obj2id[row]
        if leader in numbers:
            own, other = model.qpos0[model.jnt_qposadr[[follower, leader]]].tolist()
            offset, factor = model.eq_data[row, :2].tolist()
            follows[follower] = (numbers.index(leader), own + offset - factor * other, factor)
    names = unique_names(model.joint(number).name or f"joint{number}" for number in numbers)
    return tuple(
        Joint(
            name,
            int(model.jnt_bodyid[number] - bodies[0]),
            tuple(model.jnt_axis[number].tolist()),
            tuple(model.jnt_range[number].tolist())
            if model.jnt_limited[number]
            else (-math.inf, math.inf),
            speeds.get(name, math.inf),
            kind := _KINDS[model.jnt_type[number]],
            tuple(model.jnt_pos[number].tolist()),
            0.0 if kind == "ball" else float(model.qpos0[model.jnt_qposadr[number]]),
            follows.get(number),
        )
        for name, number in zip(names, numbers, strict=True)
    )


def _skeleton(model: Any, bodies: Any, mechanism: Mechanism) -> Skeleton:
    names = unique_names(model.body(body).name or f"body{body}" for body in bodies)
    parents = np.maximum(model.body_parentid[bodies] - bodies[0], -1)
    rest = np.column_stack([model.body_pos[bodies], model.body_quat[bodies][:, XYZW]])
    tips, balls = np.zeros((len(bodies), 3)), mechanism.balls
    for leaf in set(range(len(bodies))) - set(parents.tolist()):
        places = balls["place"][balls["bone"] == leaf]
        middle = model.body_ipos[bodies[leaf]] * (model.body_mass[bodies[leaf]] > _MARKER_MASS)
        tips[leaf] = places.min(axis=0) + places.max(axis=0) if len(places) else 2 * middle
    return Skeleton(names, parents, rest, tips)


def _balls(model: Any, bodies: Any) -> Any:
    """Each body's collision shapes or, if it has none, its visible ones."""
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    collides[[*model.pair_geom1, *model.pair_geom2]] = True
    present = (model.geom_type >= _SPHERE) & (model.geom_type <= _MESH)
    present &= model.geom_rbound > 2 * ABSENT_SIZE
    rows = []
    for bone, body in enumerate(bodies):
        own = present & (model.geom_bodyid == body)
        for geom in np.flatnonzero(own & collides if (own & collides).any() else own):
            points, radius = _hull(model, int(geom))
            points = model.geom_pos[geom] + quaternions.rotate(model.geom_quat[geom, XYZW], points)
            rows += [(geom, bone, collides[geom], point, radius) for point in points]
    return np.array(rows, BALL)


def _corners(vertices: Any) -> Float64s:
    """A few that outline the mesh."""
    ways = _AROUND.astype(np.float32)
    outer = vertices[np.unique([(vertices @ way).argmax() for way in ways])]
    taken = outline(ways @ outer.T, _MOST_CORNERS, _ROUGH * np.ptp(outer, axis=0).max())
    return np.asarray(outer[taken], np.float64)


def _hull(model: Any, geom: int) -> tuple[Float64s, float]:
    kind, size = model.geom_type[geom], model.geom_size[geom]
    if kind == _SPHERE:
        return np.zeros((1, 3)), size[0]
    if kind == _CAPSULE:
        return np.outer([-1, 1], [0, 0, size[1]]), size[0]
    if kind == _MESH:
        mesh = model.geom_dataid[geom]
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        return _corners(vertices), 0.0
    if kind == _CYLINDER:
        return _RIMS * size[[0, 0, 1]], 0.0
    return (_DIRECTIONS if kind == _ELLIPSOID else _CORNERS) * size, 0.0
