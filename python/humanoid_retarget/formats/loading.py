"""load, load_clips and load_rig: from a file's contents and the user's keywords to objects."""

import os
import re
from collections.abc import Callable
from typing import cast

import numpy as np
from typing_extensions import Unpack

from ..base.arrays import Float64s, positive_number
from ..base.errors import FormatError, RetargetError, suggest, warn
from ..base.files import MissingFileError, PathLike, as_path, note_read
from ..base.limits import Limits, check_limit
from ..bodies.bearing import bearing_in, warn_of_mirror_image
from ..detect.detection import describe
from ..detect.roles.role_file import as_role_map
from ..model.clip import Clip
from ..model.rig import Rig, assemble, checked_known
from ..skeleton.description import Description, Evidence
from ..skeleton.hierarchy import Skeleton
from .contents import Contents, Motion, Take
from .options import LoadOptions, limits_of
from .overrides import amended, borrowed_pose, frame_pose
from .reflection import reflected
from .registry import BY_NAME, BY_SUFFIX, check_keywords, input_format, input_suffix, resolve

Describe = Callable[[Skeleton, Evidence], Description]
# What Mixamo calls every take; Blender puts the armature's name before it, and the layer's after.
_MIXAMO_TAKE = re.compile(r"(.*\|)?mixamo\.com(\|.*)?")


def load(
    path: PathLike,
    *,
    clip: int | str | None = None,
    format: str | None = None,
    **options: Unpack[LoadOptions],
) -> Clip:
    """One take of a file or of a built-in. Loading drops no frame and moves nothing.

    Args:
        clip: The take's index or name; by default the first that has motion. In a character that
            this package saved a clip into, the default is that clip.
        format: The format's name; by default the suffix decides.
        roles: Changes to the detected map, as a dict or the path of a JSON file.
        up, forward, meters_per_unit, fps: Override what is stated or detected. No value changes.
        reference: The neutral stance: a frame's number, (bones, 7) poses, or another file.
        mirrored: The file is a mirror image, with knees that bend backward, which is to be undone.
        limits: Bounds on what the file may ask for.
        root_positions, joint_positions: BVH: whether channels "replace" OFFSET or "add" to it.
        encoding: BVH, ASF and AMC: the encoding of a text that is not UTF-8.
        skeleton: AMC: its .asf, if that is not beside it. A robot's CSV or GMR pickle: the
            robot, as a file or a Rig.
        body_model: The SMPL family: your own model's .npz, or (joints, 3) rest positions.
        layout: Joint positions: which joints they are, as in `from_positions`.
        mean, std: HumanML3D: the statistics that the features were normalised with.
    """
    contents = _read_checked(path, format, options)
    take = pick_take(contents, clip, path)
    motion = evidence = take.read()
    # Every take of a file gets the same rig, unless the user names a frame of this one.
    if clip is not None and not _is_index(options.get("reference")):
        usual = pick_take(contents, None, path)
        evidence = motion if usual is take else usual.read()
    return clip_of(rig_of(path, contents, evidence, options), take, motion, path)


def load_clips(
    path: PathLike, *, format: str | None = None, **options: Unpack[LoadOptions]
) -> list[Clip]:
    """Every take of a file, in the file's order and on one rig. Takes the keywords of `load`."""
    contents = _read_checked(path, format, options)
    if not contents.takes:
        return []
    motions, size = [], 0
    for take in contents.takes:
        motions.append(take.read())
        size += motions[-1].poses.nbytes
        check_limit(limits_of(options), "max_bytes", size, path)
    usual = pick_take(contents, None, path)
    evidence = next(m for take, m in zip(contents.takes, motions, strict=True) if take is usual)
    rig = rig_of(path, contents, evidence, options)
    return [clip_of(rig, *pair, path) for pair in zip(contents.takes, motions, strict=True)]


def load_rig(
    path_or_name: PathLike, *, format: str | None = None, **options: Unpack[LoadOptions]
) -> Rig:
    """The rig of a file, or a built-in rig. Takes the keywords of `load`.

    The built-ins are "standard", "standard_body", "smpl", "smplh" and "smplx".
    """
    contents = _read_checked(path_or_name, format, options)
    wants_frame = _is_index(options.get("reference"))
    needs_motion = contents.takes and (contents.description is None or wants_frame)
    try:
        motion = pick_take(contents, None, path_or_name).read() if needs_motion else None
    except FormatError as error:
        if wants_frame or "max_frames" not in error.keywords:
            raise
        motion = None  # the rig is sound all the same
    return rig_of(path_or_name, contents, motion, options)


def _read_checked(source: PathLike, format: str | None, options: LoadOptions) -> Contents:
    if options:
        # What has no known suffix is a built-in, or fails below.
        entry = BY_SUFFIX.get(input_suffix(as_path(source), format), BY_NAME["smpl"])
        check_keywords(options, "load", entry, source)
    return read_contents(source, options, format)


def read_contents(source: PathLike, options: LoadOptions, format: str | None = None) -> Contents:
    """A file or a built-in. Keywords for other formats are ignored."""
    if options.get("fps") is not None:
        options = {**options, "fps": positive_number(options["fps"], "fps")}
    if not isinstance(options.get("limits"), Limits | None):
        raise RetargetError(
            "limits must be a Limits, as in limits=Limits(max_bones=10_000).", keywords=["limits"]
        )
    path = as_path(source)
    suffix = input_suffix(path, format)
    if not suffix and isinstance(source, str) and source == path.name:
        builtins: dict[str, Callable[[LoadOptions], Contents]] = resolve("builtin:BUILTINS")
        if source.lower() in builtins:
            return builtins[source.lower()](options)
        if not os.path.exists(path):
            raise MissingFileError(
                f"{source!r} is neither a file nor a built-in rig. {suggest(source, builtins)}"
            )
    try:
        contents = input_format(path, suffix).read(path, options)
    except MemoryError:
        raise FormatError("there is not enough memory to read it. Split it.", place=path) from None
    note_read(path)
    if options.get("mirrored") and not (contents.knows_mirrored or _is_robot(contents)):
        return reflected(contents, options.get("up"))
    return contents


def pick_take(contents: Contents, clip: int | str | None, source: PathLike) -> Take:
    takes = contents.takes
    if not takes:
        raise FormatError(
            "it holds a rig, but no motion. Use it as a target, or with load_rig().", place=source
        )
    clip = contents.default_take if clip is None else clip
    if clip is None:
        return next((take for take in takes if take.has_motion), takes[0])
    if isinstance(clip, str):
        if named := [take for take in takes if take.name == clip]:
            return named[0]
        if named := [take for take in takes if _useful_name(take, source) == clip]:
            return next((take for take in named if take.has_motion), named[0])
        names = [take.name for take in takes if take.name]
        remedy = suggest(clip, names) if names else "Its takes have no names; pass an index."
        raise FormatError(f"it has no take named {clip!r}. {remedy}", place=source)
    if not _is_index(clip):
        raise RetargetError(f"clip must be a take's index or name, not {clip!r}.")
    if not -len(takes) <= clip < len(takes):
        raise FormatError(
            f"it has no take {clip}. Its takes are 0 to {len(takes) - 1}.", place=source
        )
    return takes[clip]


def rig_of(
    source: PathLike,
    contents: Contents,
    motion: Motion | None,
    options: LoadOptions,
    describe: Describe = describe,
) -> Rig:
    skeleton, label = contents.skeleton, os.path.basename(source)
    if _is_robot(contents):
        options = _for_a_robot(options, source)
    axes = options.get("up"), options.get("forward")
    reference = _reference(skeleton, motion, options, label)
    given = checked_known(skeleton, None, *axes, options.get("meters_per_unit"), reference)
    amendments = {}
    if (roles := options.get("roles")) is not None:
        amendments = dict(as_role_map(roles))
    if contents.description is not None:
        description = amended(contents.description, skeleton, given)
        rig = assemble(skeleton, description, label, contents.origin)
        return rig.with_roles(amendments) if amendments else rig
    poses = motion.poses if motion and len(motion.poses) else None
    evidence = Evidence(
        given, amendments, contents.stated, contents.bind_pose, poses, label, skin=contents.skin
    )
    rig = assemble(skeleton, describe(skeleton, evidence), label, contents.origin)
    if poses is not None and bearing_in(rig, poses).is_mirror_image:
        warn_of_mirror_image(source, was_undone=bool(options.get("mirrored")))
    return rig


def _is_robot(contents: Contents) -> bool:
    return bool(contents.description and contents.description.mechanism)


def _for_a_robot(options: LoadOptions, place: PathLike) -> LoadOptions:
    fixed = ("up", "forward", "reference", "mirrored")
    for keyword in fixed:
        if options.get(keyword) is not None and options.get(keyword) is not False:
            warn(
                f"{keyword}= has no effect on a robot, whose joints decide how it stands. "
                "Its motion is always Z-up, and faces +X.",
                place=place,
                keywords=[keyword],
            )
    return cast(LoadOptions, {key: value for key, value in options.items() if key not in fixed})


def _useful_name(take: Take, source: PathLike) -> str | None:
    return as_path(source).stem if _MIXAMO_TAKE.fullmatch(take.name or "") else take.name


def clip_of(rig: Rig, take: Take, motion: Motion, source: PathLike | None = None) -> Clip:
    name = take.name if source is None else _useful_name(take, source)
    clip = Clip(rig, motion.poses, motion.fps, name=name, contacts=motion.contacts)
    clip.info, clip.looping = motion.info, motion.looping
    return clip


def _is_index(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _reference(
    skeleton: Skeleton, motion: Motion | None, options: LoadOptions, label: str
) -> Float64s | None:
    wanted = options.get("reference")
    if wanted is None:
        return None
    if _is_index(wanted):
        return frame_pose(motion, int(wanted), label)  # type: ignore[arg-type]
    if not isinstance(wanted, str | os.PathLike):
        return skeleton.checked_pose(wanted, "reference")
    shared: LoadOptions = {"limits": options.get("limits"), "encoding": options.get("encoding")}
    other = read_contents(wanted, shared)
    posed = pick_take(other, None, wanted).read() if other.takes else None
    return borrowed_pose(skeleton, rig_of(wanted, other, posed, shared), posed, label)
