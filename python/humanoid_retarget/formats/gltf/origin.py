"""What a rig remembers of the character that it came from."""

from dataclasses import dataclass
from pathlib import Path

from ..options import Limits


@dataclass(frozen=True)
class GltfOrigin:
    """Only the path: the mesh is read when a clip is saved, so loading and pickling stay cheap."""

    path: Path  # absolute
    limits: Limits
    has_own_mesh: bool  # other than a mannequin, which is made again


@dataclass(frozen=True)
class ForeignMesh:
    """The rig's character has a mesh that is out of reach: in an FBX file, or not in an .npz."""

    file_name: str


def mesh_of(origin: object) -> ForeignMesh | None:
    """What a format without meshes keeps of a rig's origin."""
    if isinstance(origin, GltfOrigin) and origin.has_own_mesh:
        return ForeignMesh(origin.path.name)
    return origin if isinstance(origin, ForeignMesh) else None
