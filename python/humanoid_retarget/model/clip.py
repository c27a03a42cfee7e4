"""Clip: poses of one rig over time."""

import copy
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Unpack

from ..base.arrays import Flags, Floats, as_array, as_poses, positive_number
from ..base.errors import PoseError, RetargetError
from .rig import Rig

if TYPE_CHECKING:
    from ..formats.options import SaveOptions


class Clip:
    """Motion on a rig. It wraps `poses` without copying.

    Args:
        rig: The rig that the poses belong to.
        poses: (frames, bones, 7) local poses, float32 or float64.
        fps: Frames per second.
        name: The take's name.
        contacts: Bool (frames, 4): left heel, left toe, right heel, right toe.

    Attributes:
        info: JSON-ready facts, such as the modes used and the passes skipped.
    """

    def __init__(
        self,
        rig: Rig,
        poses: ArrayLike,
        fps: float,
        *,
        name: str | None = None,
        contacts: ArrayLike | None = None,
    ) -> None:
        if not isinstance(rig, Rig):
            raise RetargetError(f"rig must be a Rig, not {type(rig).__name__}. Use load_rig().")
        self.rig = rig
        self.poses = as_poses(poses, len(rig.names))
        if self.poses.ndim != 3:
            raise PoseError(
                f"poses has shape {self.poses.shape}, but a clip needs (frames, bones, 7). "
                "For a single pose, pass poses[None]."
            )
        self.fps = positive_number(fps, "fps")
        self.name = name
        self.contacts = None if contacts is None else _checked_contacts(contacts, len(self))
        self.info: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> "Clip":
        """A view of some frames. A step lowers the rate to match."""
        if not isinstance(frames, slice):
            raise TypeError("A clip takes a slice, as in clip[10:20]. One frame is clip.poses[10].")
        contacts = None if self.contacts is None else self.contacts[frames]
        return self._derive(self.poses[frames], self.fps / abs(frames.step or 1), contacts)

    def world(self) -> Floats:
        """(frames, bones, 7) world poses."""
        return self.rig.world(self.poses)

    def resample(self, fps: float) -> "Clip":
        """The same motion at another rate: frame k is at k / fps seconds, up to the clip's end.

        On the way down, motion too fast for the new rate is filtered out.
        """
        from .edits.resampling import resampled

        fps = positive_number(fps, "fps")
        poses, contacts = resampled(self.rig, self.poses, self.contacts, self.fps, fps)
        return self._derive(poses, fps, contacts)

    def mirror(self) -> "Clip":
        """The motion with left and right exchanged, path and contacts included."""
        from .edits.mirroring import MIRRORED_CONTACTS, mirrored

        contacts = None if self.contacts is None else self.contacts.take(MIRRORED_CONTACTS, axis=1)
        return self._derive(mirrored(self.rig, self.poses), self.fps, contacts)

    def centered(self) -> "Clip":
        """The clip turned and moved on the floor, to start above the origin, facing forward."""
        from .edits.centering import centered

        contacts = None if self.contacts is None else self.contacts.copy()
        return self._derive(centered(self.rig, self.poses), self.fps, contacts)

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
        clip = Clip(self.rig, poses, fps, name=self.name, contacts=contacts)
        clip.info = copy.deepcopy(self.info)
        return clip

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<Clip{name}: {len(self)} frames at {self.fps:g} fps, {len(self.rig.names)} bones>"

    def _repr_html_(self) -> str:
        from ..report.summaries import clip_html

        return clip_html(self)


def _checked_contacts(values: ArrayLike, frames: int) -> Flags:
    contacts = as_array(values, "contacts")
    if contacts.shape != (frames, 4) or contacts.dtype != np.bool_:
        raise PoseError(
            f"contacts must be bool of shape ({frames}, 4): left heel, left toe, right heel, "
            f"right toe. It has shape {contacts.shape} and dtype {contacts.dtype}."
        )
    return contacts
