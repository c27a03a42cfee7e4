"""The script that runs ufbx. It imports neither NumPy nor this package.

It reads a JSON request from its input. It answers with one line of JSON, followed by the float64
keys that this line lists. The binding does not own the wrappers that it caches, so each list is
taken once, each wrapper is kept alive, and the process ends without cleaning up.
"""

import json
import math
import os
import sys
from array import array
from contextlib import suppress
from typing import Any, BinaryIO

Json = dict[str, Any]

_HEADROOM_BYTES = 64 << 20
_STILL = 1e-5  # of the length of a quaternion or a translation
_kept: list[Any] = []


def _keep(wrapper: Any) -> Any:
    _kept.append(wrapper)
    return wrapper


def _listed(wrappers: Any) -> list[Any]:
    items = list(_keep(wrappers))
    _kept.append(items)
    return items


def _limit_resources(max_bytes: float, max_seconds: float) -> None:
    """The limit on processor time ends a hung child whose parent has died."""
    if sys.platform == "win32":
        return
    import resource

    in_use = 0
    with suppress(OSError), open("/proc/self/statm") as statm:
        in_use = int(statm.read().split()[0]) * resource.getpagesize()
    for kind, amount in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, math.ceil(max_seconds) + 1),
        (resource.RLIMIT_AS, int(in_use + _HEADROOM_BYTES + max_bytes)),
    ):
        with suppress(OSError, OverflowError, ValueError):
            resource.setrlimit(kind, (amount, amount))


def _load(ufbx: Any, path: str) -> tuple[Any, int]:
    """The scene and its up axis: in the file's own axes and units, unless it is left-handed."""
    options = {
        "ignore_geometry": True,
        "ignore_embedded": True,
        "file_format": ufbx.FileFormat.FBX,
        "inherit_mode_handling": ufbx.InheritModeHandling.COMPENSATE_NO_FALLBACK,
        "space_conversion": ufbx.SpaceConversion.MODIFY_GEOMETRY,
    }
    with open(path, "rb") as file:
        data = _keep(file.read())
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
    }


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


def _bake(ufbx: Any, scene: Any, stack: Any, rate: float) -> list[_Baked]:
    baked = _keep(ufbx.bake_anim(scene, _keep(stack.anim), resample_rate=rate))
    return [_Baked(node) for node in _listed(baked.nodes) if node.typed_id > 0]


def _joints(nodes: list[Json], skins: list[Any], bakes: list[list[_Baked]]) -> set[int]:
    joints = {index for index, node in enumerate(nodes) if node["kind"] == "BONE"}
    joints.update(node for skin in skins for node, _ in skin)
    # Some tools build a skeleton from nulls, or from rigid meshes.
    keyed = (baked.node for take in bakes for baked in take)
    return joints or {node for node in keyed if nodes[node]["kind"] in ("EMPTY", "UNKNOWN", "MESH")}


def _with_ancestors(nodes: list[Json], joints: set[int]) -> set[int]:
    found: set[int] = set()
    for node in joints:
        while node >= 0 and node not in found:
            found.add(node)
            node = nodes[node]["parent"]
    return found


def _tracks(take: list[_Baked], numbers: "array[float]") -> list[tuple[int, str, int, int]]:
    """Appends rows of a time and a value; gives each track's node, part, start and end."""
    tracks = []
    for baked in take:
        for part in ("translation", "rotation", "scale"):
            start = len(numbers)
            for key in baked.keys(part):
                numbers.append(key.time)
                numbers.extend(key.value)
            tracks.append((baked.node, part, start, len(numbers)))
    return tracks


def _takes(
    stacks: list[Any], keyed: list[list[_Baked]], wanted: list[int] | None, numbers: "array[float]"
) -> list[Json]:
    """With the keys of the `wanted`; None stands for the first that moves, or else the first."""
    moves = [any(baked.moves() for baked in take) for take in keyed]
    wanted = wanted or [moves.index(True) if any(moves) else 0]
    return [
        {"name": stack.name, "range_s": [stack.time_begin, stack.time_end], "moves": moves[index]}
        | ({"tracks": _tracks(keyed[index], numbers)} if index in wanted else {})
        for index, stack in enumerate(stacks)
    ]


def _answer(request: Json, numbers: "array[float]") -> Json:
    import ufbx

    scene, up = _load(ufbx, request["path"])
    settings = _keep(scene.settings)
    nodes = [_node(ufbx, node) for node in _listed(scene.nodes)[1:]]
    skins = [_bound(skin.clusters, "bind_to_world") for skin in _listed(scene.skin_deformers)]
    poses = [] if any(skins) else [pose for pose in _listed(scene.poses) if pose.is_bind_pose]
    stacks = _listed(scene.anim_stacks)
    rate = request["fps"] or settings.frames_per_second
    bakes = [_bake(ufbx, scene, stack, rate if 1 <= rate <= 1e4 else 30.0) for stack in stacks]
    joints = _joints(nodes, skins, bakes)
    bones = _with_ancestors(nodes, joints)
    keyed = [[baked for baked in take if baked.node in bones] for take in bakes]
    return {
        "up": up,
        "meters_per_unit": settings.unit_meters,
        "fps": settings.frames_per_second,
        "nodes": nodes,
        "joints": list(joints),
        "bindings": [*skins, *(_bound(pose.bone_poses, "bone_to_world") for pose in poses)],
        "takes": _takes(stacks, keyed, request["takes"], numbers),
    }


def _serve(output: BinaryIO) -> None:
    request, numbers = json.load(sys.stdin), array("d")
    sys.path[:] = request["sys_path"]
    _limit_resources(request["max_bytes"], request["max_seconds"])
    try:
        answer = _answer(request, numbers)
    except Exception as error:
        answer = {"error": type(error).__name__, "message": str(_keep(error))}
        del numbers[:]
    output.write(json.dumps(answer).encode() + b"\n")
    numbers.tofile(output)
    output.flush()


if __name__ == "__main__":
    _serve(sys.stdout.buffer)
    os._exit(0)
