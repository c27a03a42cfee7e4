"""The keywords of loading and saving. Each is declared once, with its type and an Option.

The flags, the checks of keywords and the hints in messages all follow from these declarations.
Keywords that only some formats take stand in a group, which those formats' entries name.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict, get_args

from numpy.typing import ArrayLike

from ..base.files import PathLike
from ..base.limits import Limits, check_limit
from ..bodies.keypoints import JOINT_COUNTS
from ..model.rig import Rig
from ..skeleton.description import RoleMap
from ..skeleton.hierarchy import Skeleton


@dataclass(frozen=True)
class Option:
    # What a flag's text stands for. None has no flag of its own.
    value: Literal["name", "choice", "number", "axis", "file", "frame_or_file", "switch"] | None
    help: str = ""
    choices: tuple[str, ...] = ()
    of_rig: bool = True  # it bears on a rig, so the target has the flag too
    flag: str | None = None  # where the keyword itself would be ambiguous as a flag


_Positions = Literal["replace", "add"]
_Order = Literal["wxyz", "xyzw"]


class CommonOptions(TypedDict, total=False):
    roles: Annotated[
        RoleMap | PathLike | None,
        Option("file", "a JSON map from role to bone, to amend the detected one"),
    ]
    up: Annotated[str | None, Option("axis", "the up axis, such as +y or +z")]
    forward: Annotated[str | None, Option("axis", "the axis that the rig faces")]
    meters_per_unit: Annotated[float | None, Option("number", "0.01 for centimetres")]
    fps: Annotated[
        float | None,
        Option("number", "the rate it was recorded at", of_rig=False, flag="source_fps"),
    ]
    reference: Annotated[
        int | PathLike | ArrayLike | None,
        Option("frame_or_file", "where to find a neutral standing pose"),
    ]
    mirrored: Annotated[bool | None, Option("switch", "undo a mirror image", of_rig=False)]
    limits: Annotated[Limits | None, Option(None)]


class BvhOptions(TypedDict, total=False):
    root_positions: Annotated[
        _Positions | None,
        Option("choice", "what the root's channels do to its OFFSET", get_args(_Positions)),
    ]
    joint_positions: Annotated[
        _Positions | None,
        Option("choice", "what the other joints' channels do to theirs", get_args(_Positions)),
    ]
    bridge_gaps: Annotated[bool | None, Option("switch", "bridge rows that hold nan")]


class TextOptions(TypedDict, total=False):
    encoding: Annotated[str | None, Option("name", "of the bone names, such as shift_jis")]


class SkeletonOptions(TypedDict, total=False):
    skeleton: Annotated[
        PathLike | Rig | None, Option("file", "the .asf file, or the robot's MJCF or URDF")
    ]


class BodyOptions(TypedDict, total=False):
    body_model: Annotated[
        PathLike | ArrayLike | None, Option("file", "your SMPL model's .npz, for exact joints")
    ]


class KeypointOptions(TypedDict, total=False):
    layout: Annotated[
        str | None, Option("choice", "which joints the positions are", tuple(JOINT_COUNTS), False)
    ]


class FeatureOptions(TypedDict, total=False):
    mean: Annotated[
        PathLike | ArrayLike | None, Option("file", "the mean that normalises it", of_rig=False)
    ]
    std: Annotated[
        PathLike | ArrayLike | None, Option("file", "the deviation, likewise", of_rig=False)
    ]


class CharacterOptions(TypedDict, total=False):
    drop_takes: Annotated[
        bool | None, Option("switch", "leave out the character's own takes", flag="drop_takes")
    ]


class AmpOptions(TypedDict, total=False):
    quaternion_order: Annotated[
        _Order | None,
        Option(
            "choice",
            "wxyz, the default, or xyzw for Isaac Lab 3.0 and later",
            get_args(_Order),
            flag="quaternion_order",
        ),
    ]


class LoadOptions(
    CommonOptions,
    BvhOptions,
    TextOptions,
    SkeletonOptions,
    BodyOptions,
    KeypointOptions,
    FeatureOptions,
):
    pass


class SaveOptions(BodyOptions, FeatureOptions, CharacterOptions, AmpOptions):
    pass


def declared(*groups: type) -> Mapping[str, Option]:
    """The options of these groups, by keyword."""
    return {key: get_args(hint)[1] for of in groups for key, hint in of.__annotations__.items()}


LOAD_OPTIONS, SAVE_OPTIONS = declared(LoadOptions), declared(SaveOptions)
# The keywords whose value may be a path.
FILE_KEYWORDS = tuple(
    keyword
    for keyword, option in declared(LoadOptions, SaveOptions).items()
    if option.value in ("file", "frame_or_file")
)
_DEFAULT_LIMITS = Limits()


def limits_of(options: LoadOptions) -> Limits:
    return options.get("limits") or _DEFAULT_LIMITS


def check_depth(limits: Limits, skeleton: Skeleton, place: object) -> None:
    parents, depths = skeleton.parents.tolist(), {-1: 0}
    for bone in skeleton.order.tolist():
        depths[bone] = depths[parents[bone]] + 1
    check_limit(limits, "max_depth", max(depths.values()), place)
