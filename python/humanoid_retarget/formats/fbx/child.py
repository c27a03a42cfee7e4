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

_HEADROOM_BYTES = 64 << 20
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


def _load(ufbx: Any, path: str) -> Any:
    """In the file's own axes and units, unless those are left-handed."""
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
    if _is_left_handed(*map(int, _keep(scene.settings).axes)):
        axis = ufbx.CoordinateAxis
        options["target_axes"] = ufbx.CoordinateAxes(
            axis.POSITIVE_X, axis.POSITIVE_Y, axis.POSITIVE_Z
        )
        options["handedness_conversion_axis"] = ufbx.MirrorAxis.Z
        return _keep(ufbx.load_memory(data, **options)), int(axis.POSITIVE_Y)
    return scene, int(_keep(scene.settings).axes.up)


def _is_left_handed(right: int, up: int, front: int) -> bool:
    """An axis is numbered twice its letter, plus one if it is negative."""
    if {right // 2, up // 2, front // 2} != {0, 1, 2}:
        return False
    swapped = (up // 2 - right // 2) % 3 == 2
    return (swapped + right + up + front) % 2 == 1


def _node(node: Any) -> dict[str, Any]:
    """Numbered without the scene's root, which is no node of the file."""
    transform, parent = _keep(node.local_transform), _keep(node.parent)
    return {
        "name": node.name,
        "parent": parent.typed_id - 1 if parent is not None else -1,
        "transform": [*transform.translation, *transform.rotation, *transform.scale],
        "kind": node.attrib_type.name,
    }


def _skin(skin: Any) -> list[tuple[int, list[list[float]]]]:
    return [
        (bone.typed_id - 1, [list(column) for column in cluster.bind_to_world])
        for cluster in _listed(skin.clusters)
        if (bone := _keep(cluster.bone_node)) is not None and not bone.is_root
    ]


def _bake(ufbx: Any, scene: Any, stack: Any, rate: float) -> tuple[dict[str, Any], list[Any]]:
    baked = _keep(ufbx.bake_anim(scene, _keep(stack.anim), resample_rate=rate))
    nodes = [node for node in _listed(baked.nodes) if node.typed_id > 0]
    take = {
        "name": stack.name,
        "range_s": [stack.time_begin, stack.time_end],
        "keyed": [node.typed_id - 1 for node in nodes],
        "moving": [
            node.typed_id - 1
            for node in nodes
            if not (node.constant_translation and node.constant_rotation)
        ],
    }
    return take, nodes


def _tracks(nodes: list[Any], numbers: "array[float]") -> list[tuple[int, str, int, int]]:
    """Appends rows of a time and a value; gives each track's node, part, start and end."""
    tracks = []
    for node in nodes:
        for part in ("translation", "rotation", "scale"):
            start, keys = len(numbers), _listed(getattr(node, f"{part}_keys"))
            for key in keys[:1] if getattr(node, f"constant_{part}") else keys:
                numbers.append(key.time)
                numbers.extend(key.value)
            tracks.append((node.typed_id - 1, part, start, len(numbers)))
    return tracks


def _answer(request: dict[str, Any], numbers: "array[float]") -> dict[str, Any]:
    """`takes` lists those whose keys are wanted; null stands for the first that moves a bone."""
    import ufbx

    scene, up = _load(ufbx, request["path"])
    settings = _keep(scene.settings)
    nodes = [_node(node) for node in _listed(scene.nodes)[1:]]
    rate = request["fps"] or settings.frames_per_second
    wanted, takes = request["takes"], []
    for index, stack in enumerate(_listed(scene.anim_stacks)):
        take, baked = _bake(ufbx, scene, stack, rate if 1 <= rate <= 1e4 else 30.0)
        if wanted is None and any(nodes[node]["kind"] == "BONE" for node in take["moving"]):
            wanted = [index]
        if index in (wanted or ()):
            take["tracks"] = _tracks(baked, numbers)
        takes.append(take)
    return {
        "up": up,
        "meters_per_unit": settings.unit_meters,
        "fps": settings.frames_per_second,
        "nodes": nodes,
        "skins": [_skin(skin) for skin in _listed(scene.skin_deformers)],
        "takes": takes,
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
