"""What a rig remembers of the character that it came from."""

from dataclasses import dataclass
from pathlib import Path

from ..options import Limits


@dataclass(frozen=True)
class GltfOrigin:
    """Only the path: the mesh is read when a clip is saved, so loading and pickling stay cheap."""

    path: Path  # absolute
    limits: Limits


@dataclass(frozen=True)
class ForeignMesh:
    """The rig's file has a mesh that cannot be carried into glTF."""

    path: Path
