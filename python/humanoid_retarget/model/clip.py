"""Clip: poses of one rig over time."""

import copy
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Unpack

from ..base.arrays import Flags, Floats, as_array, as_poses, positive_number, settle_signs
from ..base.errors import PoseError, RetargetError, warn
from ..base.limits import checked_rate
from ..base.public import public
from .edits.centering import centered
from .edits.mirroring import MIRRORED_CONTACTS, mirrored
from .edits.resampling import resampled
from .loops import is_loop
from .rig import Rig, checked_rig
from .robots.obeying import obeying

if TYPE_CHECKING:
    from ..formats.options import SaveOptions

_PLAIN = frozenset({str, float, int, bool})


@public
class Clip:
    """Motion on a rig. It wraps `poses` without copying.

    Args:
        rig: The rig that the poses belong to.
        poses: (frames, bones, 7) local poses, float32 or float64.
        fps: Frames per second.
        name: The take's name.
        contacts: Bool (frames, 4): left heel, left toe, right heel, right toe.
        looping: Whether the last frame continues into the first. None detects it.

    Attributes:
        info: JSON-ready facts, such as the modes used and the passes skipped.
    """

    _looping: bool | None = None  # also of a clip that was pickled without it

    def __init__(
        self,
        rig: Rig,
        poses: ArrayLike,
        fps: float,
        *,
        name: str | None = None,
        contacts: ArrayLike | None = None,
        looping: bool | None = None,
    ) -> None:
        self.rig, self.poses, self.fps, self.contacts = rig, poses, fps, contacts
        self.name, self.looping = name, looping
        self.info: dict[str, Any] = {}

    @property
    def rig(self) -> Rig:
        return self._rig

    @rig.setter
    def rig(self, rig: Rig) -> None:
        self._rig = checked_rig(rig)

    @property
    def poses(self) -> Floats:
        return self._poses

    @poses.setter
    def poses(self, values: ArrayLike) -> None:
        poses = as_poses(values, len(self.rig.names))
        if poses.ndim != 3:
            raise PoseError(
                f"poses has shape {poses.shape}, but a clip needs (frames, bones, 7). "
                "For a single pose, pass poses[None]."
            )
        self._poses = poses

    @property
    def fps(self) -> float:
        return self._fps

    @fps.setter
    def fps(self, fps: float) -> None:
        self._fps = positive_number(fps, "fps")

    @property
    def contacts(self) -> Flags | None:
        return self._contacts

    @contacts.setter
    def contacts(self, values: ArrayLike | None) -> None:
        self._contacts = None if values is None else _checked_contacts(values, len(self))

    @property
    def looping(self) -> bool:
        """Whether the last frame continues into the first. Unless it was set, the poses tell."""
        return is_loop(self.rig, self.poses) if self._looping is None else self._looping

    @looping.setter
    def looping(self, looping: bool | None) -> None:
        if not isinstance(looping, bool | np.bool_ | None):
            raise RetargetError(
                f"looping must be True, False, or None to detect it, not {looping!r}."
            )
        self._looping = None if looping is None else bool(looping)

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> "Clip":
        """A view of some frames. A step lowers the rate to match."""
        if not isinstance(frames, slice):
            raise TypeError("A clip takes a slice, as in clip[10:20]. One frame is clip.poses[10].")
        contacts = None if (known := contacts_of(self)) is None else known[frames]
        part = self._wrap(self.poses[frames], self.fps / abs(frames.step or 1), contacts)
        if len(part) < len(self):
            part.looping = None  # it has other ends
        return part

    def world(self) -> Floats:
        """(frames, bones, 7) world poses."""
        return self.rig.world(self.poses)

    def resample(self, fps: float) -> "Clip":
        """The same motion at another rate: frame k is at k / fps seconds, up to the clip's end.

        On the way down, motion too fast for the new rate is filtered out.
        """
        fps = checked_rate(fps)
        poses, contacts = resampled(self.rig, self.poses, contacts_of(self), self.fps, fps)
        result = self._derive(poses, fps, contacts)
        result.looping = self.looping  # the new frames may miss the end, and so hide a loop
        return result

    def mirror(self) -> "Clip":
        """The motion with left and right exchanged, path and contacts included."""
        contacts = (
            None if (known := contacts_of(self)) is None else known.take(MIRRORED_CONTACTS, axis=1)
        )
        poses = mirrored(self.rig, self.poses)
        if self.rig.joints:
            poses = obeying(self.rig, poses, self.fps)
        return self._derive(poses, self.fps, contacts)

    def centered(self) -> "Clip":
        """The clip turned and moved on the floor, to start above the origin, facing forward."""
        contacts = None if (known := contacts_of(self)) is None else known.copy()
        return self._derive(centered(self.rig, self.poses), self.fps, contacts)

    def repair(
        self, *, glitches: bool = True, jitter: bool = True, level: bool = True, skate: bool = True
    ) -> "Clip":
        """A mended copy of generated or video-estimated motion. `info["repair"]` says what changed.

        Args:
            glitches: Bridge single bad frames, such as a left-right swap, but no real cut.
            jitter: Smooth as much as the measured noise calls for.
            level: Remove the floor's tilt, and its slow drift in height.
            skate: Make the path agree with the bearing feet, and then plant them.
        """
        from ..retargeting.repair.mending import repaired

        return repaired(self, glitches=glitches, jitter=jitter, level=level, skate=skate)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        **options: "Unpack[SaveOptions]",
    ) -> None:
        """Write the clip, in the format that `format` or else the suffix names."""
        from ..formats.saving import save_clips

        save_clips([self], path, format=format, **options)

    def _derive(self, poses: Floats, fps: float, contacts: Flags | None) -> "Clip":
        """The result of an edit. `poses` must be new, since their signs are settled in place."""
        poses = np.ascontiguousarray(poses)
        settle_signs(poses)
        return self._wrap(poses, fps, contacts)

    def _wrap(self, poses: Floats, fps: float, contacts: Flags | None) -> "Clip":
        clip = Clip(self.rig, poses, fps, name=self.name, contacts=contacts, looping=self._looping)
        clip.info = _copied(self.info)
        return clip

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<Clip{name}: {len(self)} frames at {self.fps:g} fps, {len(self.rig.names)} bones>"

    def _repr_html_(self) -> str:
        from ..report.summaries import clip_html

        return clip_html(self)


def checked_clip(clip: object, what: str = "clip") -> Clip:
    if not isinstance(clip, Clip):
        raise RetargetError(
            f"The {what} must be a Clip, not {type(clip).__name__}. "
            "Read a file with load(), or wrap an array with Clip(rig, poses, fps)."
        )
    return clip


def contacts_of(clip: Clip) -> Flags | None:
    """The clip's contacts, unless its poses have since been given another number of frames."""
    if clip.contacts is None or len(clip.contacts) == len(clip):
        return clip.contacts
    warn(
        f"The clip has {len(clip)} frames, but contacts for {len(clip.contacts)}, so those are "
        "left out. Set clip.contacts too, or cut both at once, as in clip[:50]."
    )
    return None


def _copied(value: Any) -> Any:
    """A deep copy. For plain JSON, `deepcopy` alone would take longer than a short clip's edit."""
    if type(value) is dict:
        return {key: it if type(it) in _PLAIN else _copied(it) for key, it in value.items()}
    if type(value) is list:
        return list(map(_copied, value))
    return value if type(value) in _PLAIN else copy.deepcopy(value)


def _checked_contacts(values: ArrayLike, frames: int) -> Flags:
    contacts = as_array(values, "contacts")
    if contacts.shape != (frames, 4) or contacts.dtype != np.bool_:
        raise PoseError(
            f"contacts must be bool of shape ({frames}, 4): left heel, left toe, right heel, "
            f"right toe. It has shape {contacts.shape} and dtype {contacts.dtype}."
        )
    return contacts
