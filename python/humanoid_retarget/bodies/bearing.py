"""What a few frames tell of a whole clip: whether it is upright, and whether it is mirrored."""

from typing import NamedTuple

from .. import _core
from ..base.arrays import Float32s, Floats, packed
from ..base.errors import warn
from ..base.frames import sample_frames
from ..model.rig import Rig
from ..skeleton.roles import ARMS, LEGS, SIDES
from .sticks import Sticks, role_sticks

_SAMPLES = 16
_BACKWARD = -0.15  # a sine; knees that lock straight stay above it
_SHOULDERS = tuple(ARMS[side][1] for side in SIDES)
_TELLING = ("hips", *_SHOULDERS, *(role for side in SIDES for role in LEGS[side]))


class Bearing(NamedTuple):
    """See csrc/positions/anatomy.h."""

    axis: tuple[float, float, float]
    knees: float
    toes: float

    @property
    def is_mirror_image(self) -> bool:
        """An animal's hock bends backward too, but its toes point forward."""
        return self.knees + self.toes < _BACKWARD and max(self.knees, self.toes) < -_BACKWARD / 3

    @property
    def backward_parts(self) -> list[str]:
        """Which of "knees" and "feet" face away from the front that left and right define."""
        sines = {"knees": self.knees, "feet": self.toes}
        return [part for part, sine in sines.items() if sine < _BACKWARD]


def bearing_of(points: Float32s, sticks: Sticks) -> Bearing:
    return Bearing(*_core.find_bearing(joints=sticks.table, positions=points))


def bearing_in(rig: Rig, poses: Floats) -> Bearing:
    """All zeros without frames or legs. The hips stand in for shoulders that the rig lacks."""
    roles = [role for role in _TELLING if role in rig.roles or role in _SHOULDERS]
    if not (len(poses) and all(role in roles or role.endswith("toe") for role in _TELLING)):
        return Bearing((0, 0, 0), 0, 0)
    bones = [rig.index(role if role in rig.roles else "hips") for role in roles]
    joints = rig.world(sample_frames(poses, _SAMPLES))[:, bones, :3]
    return bearing_of(packed(joints), role_sticks(roles))


def warn_of_mirror_image(place: object, *, was_undone: bool) -> None:
    remedy = "Drop mirrored=True." if was_undone else "Undo it with mirrored=True."
    warn(
        "The knees bend backward, so this looks like a mirror image, as left-handed axes or "
        f"swapped sides give. {remedy}",
        place=place,
        keywords=["mirrored"],
    )


def reflected_axis(up: str | None) -> int:
    """The coordinate to negate, which must not be the vertical one."""
    return 2 if up and up.lower().endswith("x") else 0
