"""save_clips: checks what every format needs, and picks the writer."""

from collections.abc import Iterable

from typing_extensions import Unpack

from .. import _core
from ..base import backend
from ..base.arrays import Floats, as_poses, bad_pose_error, packed
from ..base.errors import FormatError, PoseError, RetargetError
from ..base.files import PathLike, as_path
from ..model.clip import Clip
from ..model.rig import look_alike
from .options import SaveOptions
from .registry import FORMATS, check_keywords, output_format, writer_for


def save_clips(
    clips: Iterable[Clip],
    path: PathLike,
    *,
    format: str | None = None,
    **options: Unpack[SaveOptions],
) -> None:
    """Write several clips of one rig to one file. Only glTF, GLB and VRM hold more than one.

    A failure leaves the old file whole, and a missing folder is made.

    Args:
        format: The format's name; by default the suffix decides.
        body_model: For the SMPL family: your own model's .npz, or (joints, 3) rest positions.
        mean, std: For HumanML3D: the dataset's statistics, to write normalised features.
    """
    path = as_path(path)
    entry = output_format(path, format)
    # An .npz takes a body model only on loading, where it may turn out to be AMASS.
    taken = () if entry.name == "npz" else entry.keywords
    check_keywords(options, SaveOptions.__annotations__, taken, path)
    listed = [clips] if isinstance(clips, Clip) else list(clips)
    if not listed:
        raise RetargetError("there is no clip to save.", place=path)
    if len(listed) > 1 and not entry.holds_several_clips:
        several = ", ".join(other.name for other in FORMATS if other.holds_several_clips)
        raise FormatError(
            f"{entry.name.upper()} holds one clip, but {len(listed)} were given. "
            f"Save each to its own file, or use one of: {several}.",
            place=path,
        )
    for number, clip in enumerate(listed):
        place = f"{path}, clip {number}" if len(listed) > 1 else str(path)
        if not isinstance(clip, Clip):
            raise RetargetError(
                f"only a Clip can be saved, not {type(clip).__name__}.", place=place
            )
        if not look_alike(clip.rig, listed[0].rig):
            raise RetargetError("its rig differs from the first clip's. Retarget it.", place=place)
        if error := first_bad_pose(as_poses(clip.poses, len(clip.rig.names)), clip.rig.names):
            raise PoseError(f"{place} was not written. {error}")
    writer_for(entry)(listed, path, options)


def first_bad_pose(poses: Floats, names: tuple[str, ...]) -> PoseError | None:
    """The error for a pose that is not finite as float32, or has no rotation."""
    found = _core.find_bad_pose(poses=packed(poses), backend=backend.active)
    frame, bone = divmod(found, len(names))
    return bad_pose_error(poses[frame, bone], frame, names[bone]) if frame < len(poses) else None
