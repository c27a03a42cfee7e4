"""save_clips: checks what every format needs, provides the rig that it needs, and writes."""

from collections.abc import Iterable
from pathlib import Path

from typing_extensions import Unpack

from ..base.arrays import as_poses, first_bad_pose
from ..base.errors import FormatError, PoseError, RetargetError, warn
from ..base.files import PathLike, as_path
from ..model.clip import Clip, contacts_of
from ..model.edits.rooting import has_added_root, unrooted
from ..model.rig import description_of, move_alike
from ..retargeting.retargeter import retarget
from .contents import NeededRig
from .loading import load_rig
from .options import SaveOptions
from .registry import FORMATS, check_keywords, output_format, resolve


def save_clips(
    clips: Iterable[Clip],
    path: PathLike,
    *,
    format: str | None = None,
    **options: Unpack[SaveOptions],
) -> None:
    """Write several clips of one rig to one file. glTF, VRM, VRMA and FBX hold more than one.

    A failure leaves the old file whole, and a missing folder is made.

    Args:
        format: The format's name; by default the suffix decides.
        body_model: For the SMPL family: your own model's .npz, or (joints, 3) rest positions.
        mean, std: For HumanML3D: the dataset's statistics, to write normalised features.
        drop_takes: For a glTF, VRM or FBX character: leave out the takes that its file has.
        quaternion_order: For "amp": "wxyz", the default, or "xyzw" for Isaac Lab 3.0 and later.
    """
    path = as_path(path)
    entry = output_format(path, format)
    check_keywords(options, "save", entry, path)
    listed = [clips] if isinstance(clips, Clip) else list(clips)
    if not listed:
        raise RetargetError("there is no clip to save. Pass at least one.", place=path)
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
                f"only a Clip can be saved, not {type(clip).__name__}. "
                "Wrap an array with Clip(rig, poses, fps).",
                place=place,
            )
        if not move_alike(clip.rig, listed[0].rig):
            raise RetargetError("its rig differs from the first clip's. Retarget it.", place=place)
        if error := first_bad_pose(as_poses(clip.poses, len(clip.rig.names)), clip.rig.names):
            raise PoseError(f"{place} was not written. {error}")
    entry.check_rig(listed[0].rig, path)
    if entry.needed_rig:
        listed = [_without_added_root(clip) for clip in listed]
    if entry.needed_rig and (needed := resolve(entry.needed_rig)(listed[0].rig, options)):
        listed = [_retargeted(clip, needed, path) for clip in listed]
    resolve(str(entry.writer))(listed, path, options)


def _without_added_root(clip: Clip) -> Clip:
    """A format with a fixed skeleton has no place for it, and need not retarget because of it."""
    if not has_added_root(clip.rig) or description_of(clip.rig).skin is not None:
        return clip
    folded = Clip(
        *unrooted(clip.rig, clip.poses), clip.fps, name=clip.name, contacts=contacts_of(clip)
    )
    folded.info = clip.info
    return folded


def _retargeted(clip: Clip, needed: NeededRig, path: Path) -> Clip:
    result = retarget(clip, load_rig(needed.name, **needed.options))
    result.info = {}  # what it said of the source's body is not true of this one
    warn(
        f"this format needs {needed.kind}, so the clip was retargeted onto "
        f"{needed.name!r}. To choose the body and the options, do that first: "
        f'retarget(clip, "{needed.name}").save(...), or --to {needed.name}.',
        place=path,
    )
    return result
