"""What the writers share when they save clips into the file that a rig came from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...base.errors import FormatError, warn
from ...model.clip import Clip
from ...model.origins import mesh_of
from ...model.rig import Rig, origin_of
from ...skeleton.hierarchy import Skeleton, unique_names

_SAME_REST = 1e-6
_REATTACH = "save Clip(load_rig(character_path), clip.poses, clip.fps)"


def rig_to_save(clips: Sequence[Clip], kind_of_origin: type, path: Path) -> Rig:
    """The rigs are equal, but some may have lost their character on a trip through an .npz."""
    if not all(map(len, clips)):
        raise FormatError(
            "an animation needs a frame, but the clip has none. "
            "To save only the rig, use Clip(rig, rig.rest[None], fps).",
            place=path,
        )
    rigs = (clip.rig for clip in clips)
    return max(rigs, key=lambda rig: isinstance(origin_of(rig), kind_of_origin))


def take_names(wanted: Sequence[str | None], earlier: Sequence[str], path: Path) -> list[str]:
    return unique_names([*earlier, *(name or path.stem for name in wanted)])[len(earlier) :]


@contextmanager
def reading_again(path: Path) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError(
            f"the character's mesh is read again for saving, and that failed. "
            f"{error} If the file has moved, {_REATTACH}.",
            place=path,
            keywords=error.keywords,
        ) from None


def require_unchanged(skeleton: Skeleton, rig: Rig, character: Path, path: Path) -> None:
    if not (
        skeleton.names == rig.names
        and np.array_equal(skeleton.parents, rig.parents)
        and np.allclose(skeleton.rest, rig.rest, rtol=_SAME_REST, atol=_SAME_REST)
    ):
        raise FormatError(
            f"the skeleton in {character} has changed since the rig was loaded, so the "
            "clip no longer fits its mesh. Load the rig again, and retarget onto that.",
            place=path,
        )


def warn_of_lost_mesh(rig: Rig, shown: str, path: Path) -> None:
    if mesh := mesh_of(origin := origin_of(rig)):
        suffix = ".fbx" if mesh.file_name.lower().endswith(".fbx") else ".glb"
        remedy = f"which an .npz does not hold, {_REATTACH}" if origin == mesh else "save it"
        warn(
            f"the mesh of {mesh.file_name} is not carried over, so the file shows {shown}. "
            f"To keep the mesh, {remedy} as {suffix}.",
            place=path,
        )
