"""What a rig remembers of the file that it came from, so that a writer can keep it."""

from dataclasses import dataclass
from pathlib import Path

from ..base.limits import Limits

# For each bone, its channels in the order of a row, spelt as in BVH: "Xposition", "Zrotation".
Channels = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class BvhChannels:
    channels: Channels


@dataclass(frozen=True)
class Shape:
    """Of an SMPL body whose joints are exact."""

    betas: tuple[float, ...] = ()
    gender: str = "neutral"


@dataclass(frozen=True)
class GltfOrigin:
    """Only the path: the mesh is read when a clip is saved, so loading and pickling stay cheap."""

    path: Path  # absolute
    limits: Limits
    has_own_mesh: bool  # other than a mannequin, which is made again


@dataclass(frozen=True)
class FbxOrigin:
    """As for glTF, the file is read again when a clip is saved."""

    path: Path  # absolute
    limits: Limits
    has_own_mesh: bool


@dataclass(frozen=True)
class ForeignMesh:
    """The rig's character has a mesh that is out of reach, because an .npz holds none."""

    file_name: str


Origin = BvhChannels | Shape | GltfOrigin | FbxOrigin | ForeignMesh | None


def mesh_of(origin: Origin) -> ForeignMesh | None:
    """What a format without meshes keeps of a rig's origin."""
    if isinstance(origin, GltfOrigin | FbxOrigin) and origin.has_own_mesh:
        return ForeignMesh(origin.path.name)
    return origin if isinstance(origin, ForeignMesh) else None
