"""What a format answers with: a file's facts before any detection, and the rig that it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.arrays import Flags, Float64s, Floats
from ..base.errors import FormatError
from ..model.origins import Origin
from ..skeleton.description import Description, Known
from ..skeleton.hierarchy import Skeleton
from ..skeleton.skin import Skin
from .options import LoadOptions


class NoMotionError(FormatError):
    """A file of a kind that holds all sorts of things shows no sign of motion."""


@dataclass(frozen=True)
class Motion:
    poses: Floats  # (frames, bones, 7)
    fps: float  # the reader has applied the user's fps=
    contacts: Flags | None = None
    info: dict[str, Any] = field(default_factory=dict)
    looping: bool | None = None  # None leaves it to the poses


@dataclass(frozen=True)
class Take:
    name: str | None
    read: Callable[[], Motion]  # called only for the takes that are wanted
    has_motion: bool = True


@dataclass(frozen=True)
class Contents:
    skeleton: Skeleton
    takes: Sequence[Take] = ()
    stated: Known = field(default_factory=Known)
    bind_pose: Float64s | None = None
    origin: Origin = None
    description: Description | None = None  # from a format that stores a whole rig
    default_take: int | None = None  # by default the first that has motion
    knows_mirrored: bool = False  # its reader has applied mirrored=
    skin: Skin | None = None


@dataclass(frozen=True)
class NeededRig:
    """The built-in rig that a clip is retargeted onto, before a format can hold it."""

    kind: str  # completes "this format needs ..."
    name: str
    options: LoadOptions
