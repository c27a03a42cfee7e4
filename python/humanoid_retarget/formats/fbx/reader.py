"""Turns what the child process found in an FBX file into bones and takes."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...base import quaternions
from ...base.arrays import Float64s
from ...base.errors import FormatError
from ...base.limits import Limits
from ...model.origins import FbxOrigin
from ...skeleton.description import Known
from ..contents import Contents, Motion, Take
from ..nodes.bind import Binding, bind_pose
from ..nodes.bones import LARGEST_VALUE, SCALE_TOLERANCE, Bones
from ..nodes.keys import Track, key_times, sample
from ..nodes.rate import Grid, frame_rate, tidy_rate
from ..nodes.skin import Patch, skin_of
from ..nodes.tree import TRANSFORM_WIDTH, NodeTree
from ..options import LoadOptions, limits_of
from .curves import xyz_rotations
from .process import Answer, ask_child

_AXES = ("+x", "-x", "+y", "-y", "+z", "-z")  # as ufbx numbers them
_BARE_KINDS = ("EMPTY", "UNKNOWN")


def read(path: Path, options: LoadOptions) -> Contents:
    fps, limits = options.get("fps"), limits_of(options)
    answer = ask_child(path, None, fps, limits)
    scene = answer.scene
    bones = bones_of(path, scene, limits)
    bones.warn_about_scale()
    source = _Takes(path, bones, answer, fps, limits)
    takes = [
        Take(take["name"] or None, partial(source.read, index), take["moves"])
        for index, take in enumerate(scene["takes"])
    ]
    unit = scene["meters_per_unit"]
    stated = Known(
        up=_AXES[scene["up"]] if scene["up"] < len(_AXES) else None,
        meters_per_unit=unit if 0 < unit < math.inf else None,
    )
    bound = (
        [each for each in members if each[0] in bones.of_node] for members in scene["bindings"]
    )
    bindings = [_binding(members) for members in bound if members]
    bind = bind_pose(bones, bindings) if bindings else _zeroed_pose(bones, scene["nodes"])
    has_mesh = any(node["kind"] == "MESH" for node in scene["nodes"])
    origin = FbxOrigin(path.absolute(), limits, has_mesh)
    ours = next((index for index, take in enumerate(scene["takes"]) if take["noted_fps"]), None)
    skin = skin_of(bones, [_patch(answer, **patch) for patch in scene["patches"]])
    return Contents(bones.skeleton, takes, stated, bind, origin, default_take=ours, skin=skin)


def bones_of(path: Path, scene: dict[str, Any], limits: Limits) -> Bones:
    nodes = scene["nodes"]
    tree = NodeTree(
        str(path),
        [node["name"] for node in nodes],
        [node["parent"] for node in nodes],
        np.array([node["transform"] for node in nodes], np.float64).reshape(-1, TRANSFORM_WIDTH),
        [node["kind"] in _BARE_KINDS for node in nodes],
        {
            index: _left_to_compensate(node, nodes[node["parent"]])
            for index, node in enumerate(nodes)
            if node["compensates"] and node["parent"] >= 0
        },
    )
    return Bones(tree, scene["joints"] or tree.unmarked_skeleton(), limits)


def _left_to_compensate(node: dict[str, Any], parent: dict[str, Any]) -> Float64s:
    """ufbx takes only a uniform factor of the parent's scale out of the node's."""
    with np.errstate(all="ignore"):
        own = np.divide(parent["transform"][7:], parent["compensation"])
        left = 1 / (own * node["compensation"])
    matters = SCALE_TOLERANCE < np.abs(left - 1).max() < LARGEST_VALUE
    return np.asarray(left) if matters else np.ones(3)


def _patch(answer: Answer, node: int, columns: list[Any], span: list[int], rigid: bool) -> Patch:
    points = answer.numbers[slice(*span)].reshape(-1, 3)
    with np.errstate(all="ignore"):
        local = points @ np.array(columns[:3]) + columns[3]
    return Patch(np.full(len(points), node), local.T, rigid)


def _binding(members: list[Any]) -> Binding:
    matrices = np.tile(np.eye(4), (len(members), 1, 1))
    matrices[:, :3] = np.array([columns for _, columns in members]).transpose(0, 2, 1)
    return Binding([node for node, _ in members], matrices)


def _zeroed_pose(bones: Bones, nodes: list[dict[str, Any]]) -> Float64s | None:
    """Each joint with only its PreRotation and PostRotation: how Maya rigs are built to stand."""
    joints = sorted(bones.joints)
    degrees = np.array([nodes[node]["orientation_deg"] for node in joints], np.float64)
    if not (degrees.any() and np.abs(degrees).max() < LARGEST_VALUE):
        return None
    turns = xyz_rotations(degrees)
    rotations = quaternions.multiply(turns[:, 0], quaternions.inverse(turns[:, 1]))
    pose = bones.skeleton.rest.copy()
    for bone, rotation in zip(map(bones.of_node.__getitem__, joints), rotations, strict=True):
        pose[bone, 3:] = bones.fold(bone, "rotation", rotation)
    return pose


class _Takes:
    """The first answer holds the usual take. One more is fetched alone, and then all the rest."""

    def __init__(
        self, path: Path, bones: Bones, first: Answer, fps: float | None, limits: Limits
    ) -> None:
        self._path, self._bones, self._fps, self._limits = path, bones, fps, limits
        self._answers = [first]

    def read(self, index: int) -> Motion:
        answer = self._holding(index) or self._fetch(index)
        take = answer.scene["takes"][index]
        place = f"{self._path}: take {take['name']!r}"
        tracks = self._tracks(answer, take)
        stated = take["noted_fps"] or tidy_rate(answer.scene["fps"])
        grid = self._grid(tracks, take["range_s"], stated, place)
        return Motion(sample(self._bones, tracks, grid, self._limits, place), grid.fps)

    def _holding(self, index: int) -> Answer | None:
        return next((a for a in self._answers if "tracks" in a.scene["takes"][index]), None)

    def _fetch(self, index: int) -> Answer:
        first = self._answers[0].scene
        missing = [other for other in range(len(first["takes"])) if not self._holding(other)]
        wanted = [index] if len(self._answers) == 1 else missing
        answer = ask_child(self._path, wanted, self._fps, self._limits)
        if any(len(answer.scene[key]) != len(first[key]) for key in ("nodes", "takes")):
            raise FormatError("changed while it was read. Load it again.", place=self._path)
        self._answers.append(answer)
        return answer

    def _tracks(self, answer: Answer, take: dict[str, Any]) -> list[Track]:
        tracks = []
        for node, part, start, end in take["tracks"]:
            if end > start:
                rows = answer.numbers[start:end].reshape(-1, 5 if part == "rotation" else 4)
                tracks.append(Track(self._bones.of_node[node], part, rows[:, 0], rows[:, 1:]))
        return tracks

    def _grid(
        self, tracks: list[Track], range_s: list[float], stated: float | None, place: str
    ) -> Grid:
        """The take's own range, which may be only a part of its keys."""
        moving = [track for track in tracks if not track.constant]
        times = key_times(moving)
        if not np.isfinite([*range_s, times[0], times[-1]]).all():
            raise FormatError(f"{place} has times that are not finite. Export it again.")
        start, end = range_s
        if end <= start or (moving and (end <= times[0] or start >= times[-1])):
            start, end = times[0], times[-1]
        inside = times[(times > start) & (times < end)]
        rate = self._fps or frame_rate(np.append(start, inside), stated)
        return Grid.covering(float(start), float(end), rate)
