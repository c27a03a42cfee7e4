"""The named layouts of joint positions: what each column is, and which roles follow from them."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..base.arrays import Float32s, Floats
from ..skeleton.roles import ARMS, LEGS, ROLES, SIDES
from .smpl import SMPL, SMPLH, SMPLX, Model
from .sticks import Sticks, make_sticks

Mix = Mapping[str, float]  # weights of points


class Face(NamedTuple):
    """Two lines across the head, each with its direction (left, up, forward) in a level head."""

    lines: tuple[Mix, Mix]
    directions: tuple[tuple[float, ...], tuple[float, ...]]


@dataclass(frozen=True)
class _Layout:
    points: str  # the columns; one that is named as a role has it, and "*" is left, then right
    derived: Mapping[str, Mix] = field(default_factory=dict)  # later ones may use earlier ones
    face: Face | None = None


def _pair(name: str, weight: float = 0.5) -> Mix:
    return {f"{side}_{name}": weight for side in SIDES}


def _limb(side: str, kind: Mapping[str, tuple[str, ...]]) -> str:
    return " ".join(role for role in kind[side] if not role.endswith(("clavicle", "toe")))


_L_ARM, _R_ARM, _L_LEG, _R_LEG = (_limb(side, kind) for kind in (ARMS, LEGS) for side in SIDES)
_PELVIS, _NECK = {"hips": _pair("upper_leg")}, {"neck": _pair("upper_arm")}
# A straight spine, which shares the twist between the hips and the shoulders.
_SPINE_AND_HEAD = {
    "spine0": {"hips": 0.8, "neck": 0.2},
    "spine1": {"hips": 0.45, "neck": 0.55},
    "head": _pair("ear"),
}
# The eyes lie about as far above the ears as the tip of the nose lies below them.
_EARS_AND_NOSE = Face(
    ({"left_ear": 1, "right_ear": -1}, {"nose": 0.5, **_pair("eye", 0.25), "head": -1}),
    ((1, 0, 0), (0, 0, 1)),
)
_OPENPOSE_TOP = f"nose neck {_R_ARM} {_L_ARM}"
_OPENPOSE_FACE = "right_eye left_eye right_ear left_ear"

LAYOUTS: dict[str, tuple[_Layout, ...]] = {
    "h36m": (
        _Layout(
            f"hips {_R_LEG} {_L_LEG} spine1 neck nose crown {_L_ARM} {_R_ARM}",
            {"spine0": {"hips": 0.55, "spine1": 0.45}, "head": {"neck": 0.5, "crown": 0.5}},
            Face(({"crown": 1, "neck": -1}, {"nose": 1, "head": -1}), ((0, 1, 0), (0, 0, 1))),
        ),
    ),
    "coco": (
        _Layout(
            "nose *eye *ear *upper_arm *lower_arm *hand *upper_leg *lower_leg *foot",
            {**_PELVIS, **_NECK, **_SPINE_AND_HEAD},
            _EARS_AND_NOSE,
        ),
    ),
    "openpose": (
        _Layout(
            f"{_OPENPOSE_TOP} hips {_R_LEG} {_L_LEG} {_OPENPOSE_FACE} left_big_toe left_small_toe "
            "left_heel right_big_toe right_small_toe right_heel",
            {
                **_SPINE_AND_HEAD,
                **{f"{s}_toe": {f"{s}_big_toe": 0.5, f"{s}_small_toe": 0.5} for s in SIDES},
            },
            _EARS_AND_NOSE,
        ),
        _Layout(
            f"{_OPENPOSE_TOP} {_R_LEG} {_L_LEG} {_OPENPOSE_FACE}",
            {**_PELVIS, **_SPINE_AND_HEAD},
            _EARS_AND_NOSE,
        ),
    ),
    "mediapipe": (
        _Layout(
            "nose left_inner left_eye left_outer right_inner right_eye right_outer *ear *mouth "
            "*upper_arm *lower_arm *hand *pinky_proximal *index_proximal *thumb *upper_leg "
            "*lower_leg *foot *heel *toe",
            {**_PELVIS, **_NECK, **_SPINE_AND_HEAD},
            _EARS_AND_NOSE,
        ),
    ),
    "kit": (
        _Layout(
            f"hips spine0 spine1 neck head {_L_ARM} {_R_ARM} {_L_LEG} left_toe left_tip "
            f"{_R_LEG} right_toe right_tip"
        ),
    ),
}
_SMPLX_EYES = Face(
    ({"left_eye_smplhf": 1, "right_eye_smplhf": -1}, {**_pair("eye_smplhf"), "head": -1}),
    ((1, 0, 0), (0, *SMPLX.offsets[SMPLX.names.index("left_eye_smplhf"), 1:])),
)
# The two palm joints of SMPL have no role, but aim the hands as a knuckle would.
_PALMS = {f"{side}_hand": f"{side}_middle_proximal" for side in SIDES}
_SMPL_MODELS = {22: SMPL, 24: SMPL, 52: SMPLH, 55: SMPLX}
JOINT_COUNTS = {"smpl": tuple(_SMPL_MODELS)}

# Ratios of lengths in any person, with room for an estimator's errors.
_USUAL_RATIOS = (
    ("left thigh", "right thigh", 0.8, 1.25),
    ("left upper arm", "right upper arm", 0.8, 1.25),
    ("left shin", "left thigh", 0.7, 1.35),
    ("right shin", "right thigh", 0.7, 1.35),
    ("left forearm", "left upper arm", 0.65, 1.35),
    ("right forearm", "right upper arm", 0.65, 1.35),
    ("left upper arm", "left thigh", 0.45, 0.95),
    ("pelvis", "left thigh", 0.2, 0.95),
    ("shoulders", "left thigh", 0.5, 1.4),
    ("flank", "left thigh", 0.8, 1.9),
)
_SPANS = {
    **{f"{side} thigh": LEGS[side][:2] for side in SIDES},
    **{f"{side} shin": LEGS[side][1:3] for side in SIDES},
    **{f"{side} upper arm": ARMS[side][1:3] for side in SIDES},
    **{f"{side} forearm": ARMS[side][2:4] for side in SIDES},
    "pelvis": ("left_upper_leg", "right_upper_leg"),
    "shoulders": ("left_upper_arm", "right_upper_arm"),
    "flank": ("left_upper_leg", "left_upper_arm"),
}


@dataclass(frozen=True, eq=False)
class Keypoints:
    """A layout, ready for use. The points of `sticks` are the columns, then the derived ones."""

    sticks: Sticks
    names: tuple[str, ...] = ()  # of those points
    derived: Mapping[str, Mix] = field(default_factory=dict)
    face: Face | None = None

    @functools.cached_property
    def used(self) -> list[int]:
        """The columns that matter."""
        mixes = (*self.derived.values(), *(self.face.lines if self.face else ()))
        points = {*self.sticks.columns, *(self.names.index(name) for mix in mixes for name in mix)}
        return sorted(points - {self.names.index(name) for name in self.derived})

    def points(self, columns: Float32s) -> Float32s:
        if not self.derived:
            return columns
        points = np.pad(columns, ((0, 0), (0, len(self.derived)), (0, 0)))
        for name, mix in self.derived.items():
            points[:, self.names.index(name)] = self.mixed(points, mix)
        return points

    def mixed(self, points: Floats, mix: Mix) -> Floats:
        weights = np.array(list(mix.values()), points.dtype)
        return weights @ points[:, [self.names.index(name) for name in mix]]

    def fits(self, columns: Floats) -> bool:
        """Whether positions have the proportions of a person when they are read so."""
        lengths = {}
        for span, (start, end) in _SPANS.items():
            ends = (columns[:, self.sticks.column_of(role)] for role in (start, end))
            seen = np.linalg.norm(np.subtract(*ends, dtype=np.float64), axis=-1)
            lengths[span] = np.median(seen[seen > 0]) if (seen > 0).any() else math.nan
        return all(low < lengths[a] / lengths[b] < high for a, b, low, high in _USUAL_RATIOS)


def _columns(layout: _Layout) -> list[str]:
    return [
        word.replace("*", f"{side}_")
        for word in layout.points.split()
        for side in SIDES[: 1 + ("*" in word)]
    ]


JOINT_COUNTS |= {name: tuple(len(_columns(form)) for form in LAYOUTS[name]) for name in LAYOUTS}


@functools.cache
def named_keypoints(name: str, joints: int) -> Keypoints:
    """`joints` is one of JOINT_COUNTS[name]."""
    if name == "smpl":
        return _smpl_keypoints(_SMPL_MODELS[joints], joints)
    layout = LAYOUTS[name][JOINT_COUNTS[name].index(joints)]
    names = (*_columns(layout), *layout.derived)
    roles = tuple(point if point in ROLES else None for point in names)
    # A lone knuckle aims its hand, but says nothing of its finger.
    kept = {role: role for role in ROLES if role in roles and not role.endswith("proximal")}
    sticks = make_sticks(tuple(filter(None, roles)), roles, kept)
    return Keypoints(sticks, names, layout.derived, layout.face)


def _smpl_keypoints(model: Model, joints: int) -> Keypoints:
    names = model.names[:joints]
    role_of = _PALMS | {name: role for role, name in model.roles.items()}
    roles = tuple(map(role_of.get, names))
    bones = tuple(name for name in names if name in role_of)
    sticks = make_sticks(bones, roles, model.roles, is_smpl=True)
    return Keypoints(sticks, names, face=_SMPLX_EYES if model is SMPLX else None)
