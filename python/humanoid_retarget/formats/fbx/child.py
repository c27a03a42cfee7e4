"""Asks ufbx about a file, inside the process of server.py: without NumPy or this package.

The binding does not own the wrappers that it caches, so each list is taken once, and each wrapper
is kept alive.
"""

import itertools
import math
from array import array
from typing import Any

Json = dict[str, Any]

RATE_PROPERTY = "HumanoidRetargetRate"  # of a take that this package wrote
# With their defaults.
_PIVOTS = {
    "RotationOffset": 0,
    "RotationPivot": 0,
    "ScalingOffset": 0,
    "ScalingPivot": 0,
    "Lcl Scaling": 1,
}
_ROTATION_SPACE = ("RotationActive", "RotationSpaceForLimitOnly")
_MOST_SAMPLES = 1 << 20  # between two keys; ufbx would stop at 32, and skip frames
_STILL = 1e-5  # of the length of a quaternion or a translation
_MOST_MESHES, _MOST_VERTICES = 256, 16_000
_kept: list[Any] = []


def _keep(wrapper: Any) -> Any:
    _kept.append(wrapper)
    return wrapper


def _listed(wrappers: Any) -> list[Any]:
    items = list(_keep(wrappers))
    _kept.append(items)
    return items


def _load(ufbx: Any, path: str) -> tuple[Any, int]:
    """The scene and its up axis: in the file's own axes and units, unless it is left-handed."""
    options = {
        "ignore_embedded": True,
        "file_format": ufbx.FileFormat.FBX,
        "inherit_mode_handling": ufbx.InheritModeHandling.COMPENSATE_NO_FALLBACK,
        "space_conversion": ufbx.SpaceConversion.MODIFY_GEOMETRY,
    }
    with open(path, "rb") as file:
        data = file.read()
    if b"\n" not in data and not data.startswith(b"Kaydara"):  # to ufbx, a lone CR ends no comment
        data = data.replace(b"\r", b"\n")
    _keep(data)
    scene = _keep(ufbx.load_memory(data, **options))
    if _keep(scene.metadata).ascii and _is_cut_short(data):
        raise EOFError("the text ends early")
    if _is_left_handed(*map(int, _keep(scene.settings).axes)):
        axis = ufbx.CoordinateAxis
        options["target_axes"] = ufbx.CoordinateAxes(
            axis.POSITIVE_X, axis.POSITIVE_Y, axis.POSITIVE_Z
        )
        options["handedness_conversion_axis"] = ufbx.MirrorAxis.Z
        return _keep(ufbx.load_memory(data, **options)), int(axis.POSITIVE_Y)
    return scene, int(_keep(scene.settings).axes.up)


def _is_cut_short(text: bytes) -> bool:
    """ufbx accepts a text that just stops, and would give a part of the scene in silence."""
    unclosed = text.count(b"{") > text.count(b"}") and not text.rstrip().endswith(b"\n}")
    return unclosed or (b"Objects:" in text and b"Connections:" not in text)


def _is_left_handed(right: int, up: int, front: int) -> bool:
    """An axis is numbered twice its letter, plus one if it is negative."""
    if {right // 2, up // 2, front // 2} != {0, 1, 2}:
        return False
    swapped = (up // 2 - right // 2) % 3 == 2
    return (swapped + right + up + front) % 2 == 1


def _node(ufbx: Any, node: Any) -> Json:
    """Numbered without the scene's root, which is no node of the file."""
    transform, parent = _keep(node.local_transform), _keep(node.parent)
    props = _keep(node.props)
    orientation = [_keep(ufbx.find_prop(props, name)) for name in ("PreRotation", "PostRotation")]
    return {
        "name": node.name,
        "orientation_deg": [prop.value_vec4[:3] if prop else [0, 0, 0] for prop in orientation],
        "parent": parent.typed_id - 1 if parent is not None else -1,
        "transform": [*transform.translation, *transform.rotation, *transform.scale],
        "kind": node.attrib_type.name,
        "compensates": node.original_inherit_mode == ufbx.InheritMode.IGNORE_PARENT_SCALE,
        "compensation": node.adjust_post_scale,  # the factor that its scale has for that
    }


def _for_writing(ufbx: Any, scene: Any, wrappers: list[Any], nodes: list[Json]) -> Json:
    """Adds to the nodes what else decides how a pose is keyed, and gives the file's own facts."""
    turn = None
    for node, described in zip(wrappers, nodes, strict=True):
        found = {name: _keep(ufbx.find_prop(_keep(node.props), name)) for name in _PIVOTS}
        described["pivots"] = [
            prop.value_vec4[:3] if prop else [_PIVOTS[name]] * 3 for name, prop in found.items()
        ]
        active, for_limits = (ufbx.find_int(_keep(node.props), name, 0) for name in _ROTATION_SPACE)
        described["oriented"] = bool(active and not for_limits)
        described |= {"element": node.element_id, "order": int(node.rotation_order)}
        if node.adjust_mirror_axis and described["parent"] < 0:
            turn = node.adjust_pre_rotation
    file = _keep(scene.metadata)
    facts = {"version": file.version, "ascii": file.ascii, "ticks_per_second": file.ktime_second}
    return facts | {"turn": turn}


def _bound(members: Any, matrix: str) -> list[tuple[int, Any]]:
    """The node and the world matrix of each cluster of a skin, or of each bone of a pose."""
    return [
        (bone.typed_id - 1, getattr(member, matrix))
        for member in _listed(members)
        if (bone := _keep(member.bone_node)) is not None and not bone.is_root
    ]


class _Baked:
    """One node's keys in one take. A part that is constant gives one key."""

    def __init__(self, wrapper: Any) -> None:
        self.node = wrapper.typed_id - 1
        self._wrapper = wrapper
        self._keys: dict[str, list[Any]] = {}

    def keys(self, part: str) -> list[Any]:
        if part not in self._keys:
            self._keys[part] = _listed(getattr(self._wrapper, f"{part}_keys"))
        return self._keys[part][: 1 if getattr(self._wrapper, f"constant_{part}") else None]

    def moves(self) -> bool:
        for keys in map(self.keys, ("rotation", "translation")):
            first = keys[0].value if keys else ()
            if any(math.dist(key.value, first) > _STILL * math.hypot(*first) for key in keys):
                return True
        return False


class _Take:
    """The baked nodes of one animation stack."""

    def __init__(self, ufbx: Any, scene: Any, stack: Any, given: float | None) -> None:
        self._ufbx, self._anim, self.stack = ufbx, _keep(stack.anim), stack
        noted = ufbx.find_real(_keep(stack.props), RATE_PROPERTY, 0.0)
        self.noted_fps = noted if 1e-6 < noted < 1e6 else None
        rate = given or self.noted_fps or _keep(scene.settings).frames_per_second
        self._rate = rate if 1 <= rate <= 1e4 or rate == self.noted_fps else 30.0
        options = {"resample_rate": self._rate, "max_keyframe_segments": _MOST_SAMPLES}
        baked = _keep(ufbx.bake_anim(scene, self._anim, **options))
        self.nodes = [_Baked(node) for node in _listed(baked.nodes) if node.typed_id > 0]

    def tracks(self, evaluated: list[Any], numbers: "array[float]") -> list[Any]:
        """Appends rows of a time and a value; gives each track's node, part, start and end.

        Baking stops at a curve's keys. So where curves go on beyond them, the scene's nodes are
        passed as `evaluated`, and they are evaluated on every frame too.
        """
        begin, end = self.stack.time_begin, self.stack.time_end
        steps = math.ceil((end - begin) * self._rate - 1e-6) if evaluated else -1
        frames = [begin + frame / self._rate for frame in range(steps + 1)]
        tracks = []
        for baked in self.nodes:
            for part in ("translation", "rotation", "scale"):
                start, keys = len(numbers), baked.keys(part)
                if frames:
                    for time in sorted({*frames, *(key.time for key in keys)}):
                        pose = evaluated[baked.node].evaluate_transform(self._anim, time)
                        numbers.extend((time, *getattr(pose, part)))
                else:
                    for key in keys:
                        numbers.append(key.time)
                        numbers.extend(key.value)
                tracks.append((baked.node, part, start, len(numbers)))
        return tracks


def _extrapolates(scene: Any) -> bool:
    """Whether any curve cycles, mirrors or slopes beyond its keys."""
    return any(
        _keep(side).mode
        for curve in _listed(scene.anim_curves)
        for side in (curve.pre_extrapolation, curve.post_extrapolation)
    )


def _joints(nodes: list[Json], skins: list[Any], takes: list[_Take]) -> set[int]:
    joints = {index for index, node in enumerate(nodes) if node["kind"] == "BONE"}
    joints.update(node for skin in skins for node, _ in skin)
    # Some tools build a skeleton from nulls, or from rigid meshes.
    keyed = (baked.node for take in takes for baked in take.nodes)
    return joints or {node for node in keyed if nodes[node]["kind"] in ("EMPTY", "UNKNOWN", "MESH")}


def _with_ancestors(nodes: list[Json], joints: set[int]) -> set[int]:
    found: set[int] = set()
    for node in joints:
        while node >= 0 and node not in found:
            found.add(node)
            node = nodes[node]["parent"]
    return found


def _takes(
    takes: list[_Take], wanted: list[int] | None, evaluated: list[Any], numbers: "array[float]"
) -> list[Json]:
    """With the keys of the `wanted`; None stands for the one that is loaded by default."""
    moves = [any(baked.moves() for baked in take.nodes) for take in takes]
    if wanted is None:
        wanted = sorted(range(len(takes)), key=lambda i: not (takes[i].noted_fps or moves[i]))[:1]
    return [
        {
            "name": take.stack.name,
            "range_s": [take.stack.time_begin, take.stack.time_end],
            "noted_fps": take.noted_fps,
            "moves": moves[index],
        }
        | ({"tracks": take.tracks(evaluated, numbers)} if index in wanted else {})
        for index, take in enumerate(takes)
    ]


def _patches(scene: Any, numbers: "array[float]") -> list[Json]:
    """A bounded sample of each mesh: its vertices, by the node that moves them most."""
    meshes = _listed(scene.meshes)[:_MOST_MESHES]
    patches = []
    for mesh in meshes:
        vertices = _keep(mesh.vertices)
        chosen = range(0, len(vertices), len(vertices) * len(meshes) // _MOST_VERTICES + 1)
        if not (skins := _listed(mesh.skin_deformers)):
            points = [vertices[at] for at in chosen]
            for node in _listed(mesh.instances)[:1]:
                patches.append(_patch(node, node.geometry_to_node, points, numbers, rigid=True))
            continue
        clusters, strongest = _listed(skins[0].clusters), dict.fromkeys(chosen, (0.0, -1))
        for number, cluster in enumerate(clusters):
            for at, weight in zip(_keep(cluster.vertices), _keep(cluster.weights), strict=False):
                if at in strongest and weight > strongest[at][0]:
                    strongest[at] = weight, number
        owned: dict[int, list[Any]] = {}
        for at, (_, number) in strongest.items():
            owned.setdefault(number, []).append(vertices[at])
        for number, points in owned.items():
            if number >= 0 and (node := _keep(clusters[number].bone_node)) is not None:
                patches.append(
                    _patch(node, clusters[number].geometry_to_bone, points, numbers, rigid=False)
                )
    return patches


def _patch(
    node: Any, columns: Any, points: list[Any], numbers: "array[float]", rigid: bool
) -> Json:
    """The points go among the numbers, because JSON would take longer than reading the file."""
    start = len(numbers)
    numbers.extend(itertools.chain.from_iterable(points))
    return {
        "node": node.typed_id - 1,
        "columns": columns,
        "span": (start, len(numbers)),
        "rigid": rigid,
    }


def _answer(request: Json, numbers: "array[float]") -> Json:
    import ufbx

    scene, up = _load(ufbx, request["path"])
    settings = _keep(scene.settings)
    wrappers = _listed(scene.nodes)[1:]
    nodes = [_node(ufbx, node) for node in wrappers]
    skins = [_bound(skin.clusters, "bind_to_world") for skin in _listed(scene.skin_deformers)]
    poses = [] if any(skins) else [pose for pose in _listed(scene.poses) if pose.is_bind_pose]
    takes = [_Take(ufbx, scene, stack, request["fps"]) for stack in _listed(scene.anim_stacks)]
    joints = _joints(nodes, skins, takes)
    bones = _with_ancestors(nodes, joints)
    for take in takes:
        take.nodes = [baked for baked in take.nodes if baked.node in bones]
    facts = _for_writing(ufbx, scene, wrappers, nodes) if request["for_writing"] else {}
    return facts | {
        "up": up,
        "meters_per_unit": settings.unit_meters,
        "fps": settings.frames_per_second,
        "nodes": nodes,
        "joints": list(joints),
        "patches": _patches(scene, numbers) if request["takes"] is None else [],
        "bindings": [*skins, *(_bound(pose.bone_poses, "bone_to_world") for pose in poses)],
        "takes": _takes(takes, request["takes"], wrappers if _extrapolates(scene) else [], numbers),
    }


def answer_or_error(request: Json, numbers: "array[float]") -> Json:
    try:
        return _answer(request, numbers)
    except Exception as error:
        del numbers[:]
        return {"error": type(error).__name__, "message": str(_keep(error))}
