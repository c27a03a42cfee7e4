"""Appends one clip to a draft, as one animation."""

from collections.abc import Container, Iterator

import numpy as np

from ...base.arrays import Float32s, Float64s, Floats
from ...base.errors import FormatError
from ..nodes.bones import Bones
from ..nodes.tree import PARTS
from .draft import Draft, Json

_AT_REST = 1e-6  # of a quaternion's components, or of the skeleton's longest offset


def animation_of(
    draft: Draft,
    bones: Bones,
    poses: Floats,
    fps: float,
    place: str,
    sliding: Container[int] | None,
) -> Json:
    """Adds the keys to the draft, and returns the channels and samplers that use them.

    If `sliding` is given, only those bones get keys for their translation.
    """
    with np.errstate(over="ignore"):
        times = (np.arange(len(poses)) / fps).astype(np.float32)[:, None]
    if not (np.isfinite(times[-1]) and (times[1:] > times[:-1]).all()):
        raise FormatError(
            f"glTF's float32 key times cannot tell {len(poses):,} frames at {fps:g} fps "
            "apart. Split the clip, or save it as .npz.",
            place=place,
        )
    inputs: dict[int, int] = {}  # by the number of keys
    channels: list[Json] = []
    samplers: list[Json] = []
    for bone, part, values in _tracks(bones, poses):
        if part == "translation" and sliding is not None and bone not in sliding:
            continue
        if len(values) not in inputs:
            keys = times if len(values) == len(times) else times[[0, -1]]
            inputs[len(values)] = draft.add_accessor(keys, bounds=True)
        node = bones.nodes[bone]
        _spell_out_matrix(draft.root.data["nodes"][node], bones.tree.transforms[node])
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": part}})
        samplers.append({"input": inputs[len(values)], "output": draft.add_accessor(values)})
    return {"channels": channels, "samplers": samplers}


def _tracks(bones: Bones, poses: Floats) -> Iterator[tuple[int, str, Float32s]]:
    """Every joint is keyed, so that none keeps the pose of the clip played before."""
    rest = bones.skeleton.rest
    tolerances = {"translation": _AT_REST * np.abs(rest[:, :3]).max(), "rotation": _AT_REST}
    for bone, node in enumerate(bones.nodes):
        column = np.ascontiguousarray(poses[:, bone])
        for part, tolerance in tolerances.items():
            values, own = column[:, PARTS[part]].astype(np.float64), rest[bone, PARTS[part]]
            if (values == values[0]).all():
                values = values[:2]
            if part == "rotation":
                values = _continuous(values, own)
            if node in bones.joints or np.abs(values - own).max() > tolerance:
                yield bone, part, bones.unfold(bone, part, values).astype(np.float32)


def _continuous(rotations: Float64s, start: Float64s) -> Float64s:
    """Unit length, each on the side of the one before: not every player takes the shorter arc."""
    agreement = np.einsum("ij,ij->i", rotations, np.vstack([start, rotations[:-1]]))
    signs = np.cumprod(np.where(agreement < 0, -1.0, 1.0))
    lengths = np.sqrt(np.einsum("ij,ij->i", rotations, rotations))
    return np.asarray(rotations * (signs / lengths)[:, None])


def _spell_out_matrix(node: Json, transform: Floats) -> None:
    """glTF does not allow an animated node to have a matrix."""
    if node.pop("matrix", None) is not None:
        node.update({part: transform[span].tolist() for part, span in PARTS.items()})
