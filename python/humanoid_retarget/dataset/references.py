"""One reference pose per skeleton, kept in the output folder.

A worker that has to infer a reference offers it instead of converting. The parent stores the first
offer for each skeleton by sorted path, so the choice depends neither on the number of workers nor
on their speed.
"""

import json
import os
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Float64s
from ..base.files import replacing
from ..detect.detection import with_lengths
from ..formats.schema import (
    provenance_from_json,
    provenance_to_json,
    traits_from_json,
    traits_to_json,
)
from ..model.rig import Rig, assemble, description_of, label_of, skeleton_of
from ..skeleton.description import Description, Evidence
from ..skeleton.hierarchy import Skeleton
from .failures import StateError
from .folder import STATE, newer_release
from .hashing import hash_bytes

REFERENCE_VERSION = 1
# Exporters round the offsets of one skeleton differently from file to file, or take them from a
# frame in which the joints give a little.
_SAME_OFFSET = 5e-3  # of the longest bone
_SAME_ROTATION = 1e-3  # per quaternion component


@dataclass(frozen=True)
class SharedReference:
    """A skeleton's description, as it was found from one clip."""

    key: str  # equal for all skeletons of one hierarchy, read with the same options
    rig: Rig
    shape: Float64s  # from shape_of
    warnings: tuple[str, ...]

    @cached_property
    def id(self) -> str:
        arrays = (self.shape, self.rig.reference)
        return hash_bytes(b"".join(array.tobytes() for array in arrays))[-16:]

    @cached_property
    def _tolerance(self) -> Float64s:
        """For each number of the shape. Down to the hips, offsets say where a take began."""
        hips = self.rig.index("hips")
        placed = [hips, *skeleton_of(self.rig).ancestors(hips)]
        longest = np.linalg.norm(np.delete(self.shape[:, :3], placed, axis=0), axis=1).max()
        tolerance = np.full((len(self.rig.names), 10), _SAME_OFFSET * longest)
        tolerance[:, 3:7] = np.inf  # an FBX file's rest is often just a frame of its take
        tolerance[placed, :3] = np.inf
        return tolerance

    def fits(self, shape: Float64s) -> bool:
        return bool((np.abs(shape - self.shape) <= self._tolerance).all())

    def vouches_for(self, shape: Float64s) -> bool:
        """Whether a skeleton that fits is sure to need inference too, whatever its motion."""
        turned = np.abs(shape[:, 3:7] - self.shape[:, 3:7]).max() > _SAME_ROTATION
        return not turned and description_of(self.rig).provenance.reference != "straightened"


def shape_of(skeleton: Skeleton, evidence: Evidence) -> Float64s:
    """(bones, 10): the rest pose and the tips, which tell apart the bodies of one hierarchy."""
    return np.concatenate([with_lengths(skeleton, evidence).rest, skeleton.tips], axis=1)


def reference_key(skeleton: Skeleton, evidence: Evidence, options_hash: str) -> str:
    stated = evidence.stated
    facts = (stated.roles and sorted(stated.roles.items()), stated.up, stated.forward)
    # Of a bind pose only the rotations are used. Its root may be where the take began.
    bind = None if evidence.bind_pose is None else evidence.bind_pose[:, 3:].round(3) + 0.0
    poses = [None if p is None else p.tobytes() for p in (stated.reference, bind)]
    hierarchy = (
        "\0".join(skeleton.names).encode(errors="surrogatepass") + skeleton.parents.tobytes()
    )
    rest = ascii((options_hash, facts, stated.meters_per_unit, poses)).encode()
    return hash_bytes(hierarchy + rest)[-16:]


class References:
    """The stored references. Only the parent adds to them, and none ever changes."""

    def __init__(self, output: Path) -> None:
        self._folder = output / STATE / "references"
        self._known: dict[str, list[SharedReference]] = {}
        self._guard = threading.Lock()

    def fitting(self, key: str, shape: Float64s) -> list[SharedReference]:
        """Oldest first. They differ in their up axis."""
        return [reference for reference in self._stored(key) if reference.fits(shape)]

    def holds(self, key: str, id: str) -> bool:
        return any(reference.id == id for reference in self._stored(key))

    def adopt(self, offer: SharedReference) -> SharedReference:
        """The stored reference of this skeleton. If there is none, the offer becomes it."""
        for reference in self.fitting(offer.key, offer.shape):
            if reference.rig.up == offer.rig.up:
                return reference
        self._folder.mkdir(exist_ok=True)
        with replacing(self._path(offer.key, len(self._stored(offer.key)))) as file:
            file.write(json.dumps(_as_json(offer)).encode())
        return self._stored(offer.key)[-1]

    def _path(self, key: str, number: int) -> Path:
        return self._folder / f"{key}-{number}.json"

    def _stored(self, key: str) -> list[SharedReference]:
        with self._guard:
            known = self._known.setdefault(key, [])
            while os.access(path := self._path(key, len(known)), os.F_OK):
                known.append(_read(path, key))
            return known


def _as_json(reference: SharedReference) -> dict[str, Any]:
    rig = reference.rig
    arrays = ("parents", "rest", "tips", "reference")
    return {
        "reference_version": REFERENCE_VERSION,
        "taken_from": label_of(rig),
        **{name: getattr(rig, name) for name in ("names", "up", "forward", "meters_per_unit")},
        **{name: getattr(rig, name).tolist() for name in arrays},
        "shape": reference.shape.tolist(),
        "roles": dict(rig.roles),
        "provenance": provenance_to_json(description_of(rig).provenance),
        "traits": traits_to_json(description_of(rig).traits),
        "warnings": reference.warnings,
    }


def _read(path: Path, key: str) -> SharedReference:
    try:
        stored = json.loads(path.read_bytes())
        if stored["reference_version"] <= REFERENCE_VERSION:
            shape = np.array(stored["shape"], float).reshape(len(stored["names"]), -1)
            return SharedReference(key, _rig_from(stored), shape, tuple(stored["warnings"]))
    except (ValueError, TypeError, KeyError) as error:
        raise StateError(
            f"{path} is damaged ({error}). Delete the folder {path.parent}; the clips that "
            "share a reference pose are then checked, and redone if it comes out differently."
        ) from None
    raise newer_release(path)


def _rig_from(stored: dict[str, Any]) -> Rig:
    skeleton = Skeleton(stored["names"], stored["parents"], stored["rest"], stored["tips"])
    description = Description(
        **{name: stored[name] for name in ("roles", "up", "forward", "meters_per_unit")},
        reference=skeleton.checked_pose(stored["reference"], "reference"),
        provenance=provenance_from_json(stored["provenance"]),
        traits=traits_from_json(stored["traits"]),
    )
    return assemble(skeleton, description, stored["taken_from"])
