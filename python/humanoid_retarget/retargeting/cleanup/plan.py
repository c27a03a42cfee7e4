"""CleanupPlan: everything about a clean-up that does not depend on the clip."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...base import backend, quaternions
from ...base.arrays import Flags, Float32s, Floats, check_pose_values, settle_signs
from ...base.errors import MappingError, PoseError, check_choice
from ...model.clip import Clip, contacts_of
from ...model.rig import Rig, body_of, description_of, label_of, move_alike, same_body
from ...model.volumes.flesh import origin_of_volumes, solid_body_of
from ...skeleton.roles import BODY_ROLES, SIDES
from .helpers import helpers_of
from .options import ROOT_MOTIONS, WITHOUT_TRAVEL, Cleanup
from .relaxing import relaxed_rotations

_Bends = list[tuple[int, int, float]]  # a role, a pass, and the most degrees
_Misses = list[tuple[int, float, int]]  # a role, the most leg lengths, and that frame

_SMALLEST_MISS_LEGS = 0.06
_MOST_KEPT_BYTES = 64 << 20
_SAME_PLACE_LEGS = 1e-3


class CleanupPlan:
    """`options` None is no clean-up. `scale` is target units per source unit."""

    def __init__(
        self,
        source: Rig,
        target: Rig,
        options: Cleanup | None,
        root_motion: str,
        scale: tuple[float, float],
        preset: str,
    ) -> None:
        check_choice("root_motion", root_motion, ROOT_MOTIONS)
        self._root_motion = root_motion
        self._rigs = {"source": source, "target": target}
        self._cleans = options is not None
        self.keeps_travel = root_motion not in WITHOUT_TRAVEL
        self.looks_across_time = False  # and so could open the seam of a loop
        self._handle: object = None
        # Fresh pages would cost a long clip a third of its time. Popping is atomic between threads.
        self._idle: dict[str, NDArray[np.uint8]] = {}
        if options is None and root_motion == "keep":
            return
        helpers = helpers_of(target)
        if root_motion == "extract" and helpers.root < 0:
            raise MappingError(
                f'root_motion="extract" needs a root bone above the hips, but {label_of(target)} '
                f"has none above {target.roles['hips']!r}. "
                'Use "smooth_root", which adds one, or "keep" or "in_place".',
                keywords=["root_motion"],
            )
        asked = [name for name, on in vars(options).items() if on] if options else []
        equal = same_body(source, target) and all(math.isclose(factor, 1) for factor in scale)
        copied = preset == "default" and equal and move_alike(source, target)
        needed = ("ground",) if move_alike(source, target) else ("ground", "markers")
        needless = {name: "the rigs are equal" for name in asked if equal and name not in needed}
        self.looks_across_time = self._cleans and not equal
        self.looks_across_time |= root_motion in ("treadmill", "smooth_root")
        if scale[0] == 0:
            needless["feet"] = "hip_scale removes all travel, so planted feet have to slide"
        if preset == "classic" and "ground" not in asked:
            needless["supports"] = "without ground, the classic preset's path leaves the floor"
        switches = {name: name not in needless for name in asked}
        switches |= {
            "source": self._cleans,
            "level": "ground" in asked and preset == "classic" and not equal,
            "markers": copied or switches.get("markers", False),  # a copy's follow its root motion
            "root": root_motion != "keep",
        }
        self._handle, lacks, legs = _core.create_cleanup(
            source=solid_body_of(source).handle,
            target=solid_body_of(target).handle,
            wanted=np.array([switches.get(name, False) for name in _core.PASS_SWITCHES]),
            root_motion=root_motion,
            root=helpers.root,
            scale=scale,
            turn=_turn(source, target, preset),
            copied=copied,
            skinned=description_of(target).skin is not None,
            source_has_floor=_has_floor(source),
            marked=helpers.marked,
            named_twist=helpers.named_twist,
        )
        self._source_leg = body_of(source).leg_length
        relaxes = switches.get("relax_hands", False)
        self._relaxed = relaxed_rotations(source, target) if relaxes else {}
        if relaxes and not self._relaxed:
            needless["relax_hands"] = "the target has no digit that the source lacks"
        self._target_leg_meters = body_of(target).leg_length * target.meters_per_unit
        reasons = lacks | needless
        self._skipped = {name: reasons[name] for name in asked if name in reasons}
        self._ran = {*asked} - {*reasons}
        if "feet" in self._ran:
            self._skipped |= _skipped_parts(source, target, legs)

    def apply(self, clip: Clip, poses: Float32s) -> tuple[Flags | None, dict[str, Any]]:
        """Edit the solved `poses` in place. Contacts that the clip already has are kept."""
        contacts = None if (known := contacts_of(clip)) is None else known.copy()
        info: dict[str, Any] = {"root_motion": self._root_motion, "skipped": {}}
        if self._handle is None:
            settle_signs(poses)
            return contacts, info
        found = np.empty((len(poses), 4), np.bool_) if self._cleans and contacts is None else None
        for bone, rotation in self._relaxed.items():
            poses[:, bone, 3:] = rotation
        figures, bends, misses = self._run(clip, poses, found)
        info["skipped"] = dict(self._skipped)
        if self._cleans:
            info["floor"] = figures.get("floor", 0.0) * self._source_leg
            info["volumes"] = {what: origin_of_volumes(rig) for what, rig in self._rigs.items()}
            info["grounded"] = "ground" in self._ran
            info["bent"] = _by_role(bends)
        if "forearm_twist" in figures:
            info["forearm_twist"] = figures["forearm_twist"]
        if "soles" in self._ran:
            info["sole_tilt"] = [math.degrees(figures.get(f"{s}_sole_tilt", 0)) for s in SIDES]
        if self._ran & {"supports", "collisions"}:
            info["unreached"] = {
                BODY_ROLES[role]: {"frame": frame, "meters": miss * self._target_leg_meters}
                for role, miss, frame in misses
                if miss > _SMALLEST_MISS_LEGS
            }
        return contacts if found is None else found, info

    def _run(
        self, clip: Clip, poses: Float32s, contacts: Flags | None
    ) -> tuple[dict[str, float], _Bends, _Misses]:
        for tame in (False, True):
            try:
                figures, bends, misses, scratch = _core.clean_up(
                    plan=self._handle,
                    source=_tamed(clip) if tame else clip.poses,
                    fps=clip.fps,
                    poses=poses,
                    contacts=contacts,
                    pins=None,
                    scratch=self._idle.pop("scratch", None),
                    backend=backend.active,
                )
            except _core.Fault as fault:
                _, bad_frame = fault.args
            else:
                if scratch.nbytes <= _MOST_KEPT_BYTES:
                    self._idle["scratch"] = scratch
                return figures, bends, misses
        check_pose_values(clip.poses, clip.rig.names)
        raise PoseError(
            f"Frame {bad_frame}: the body is over a million leg lengths from the origin, too "
            "far for float32 to place its feet. Repair that frame, or pass cleanup=False.",
            keywords=["cleanup"],
        )


def _has_floor(rig: Rig) -> bool:
    """Whether the file has the hips where the reference, which stands on height 0, has them."""
    rest, reference = rig.world(np.array([rig.rest, rig.reference]))[:, rig.index("hips"), :3]
    body = body_of(rig)
    return math.dist(rest, reference + body.standing_shift) < _SAME_PLACE_LEGS * body.leg_length


def _by_role(bends: _Bends) -> dict[str, dict[str, float]]:
    bent: dict[str, dict[str, float]] = {}
    for role, number, degrees in bends:
        bent.setdefault(BODY_ROLES[role], {})[_core.PASS_SWITCHES[number]] = degrees
    return bent


def _turn(source: Rig, target: Rig, preset: str) -> list[float]:
    """The solver's rotation from the source's world to the target's."""
    back = quaternions.inverse(body_of(source, preset).frame)
    return [*quaternions.multiply(body_of(target, preset).frame, back)]


def _tamed(clip: Clip) -> Floats:
    """A copy whose rotations are short enough, and long enough, to square in float32."""
    poses = clip.poses.astype(np.float64)
    with np.errstate(all="ignore"):
        poses[..., 3:] /= np.abs(poses[..., 3:]).max(axis=-1, keepdims=True)
    return poses


def _skipped_parts(source: Rig, target: Rig, legs: tuple[int, int]) -> dict[str, str]:
    skipped = {}
    for side, usable in zip(SIDES, legs, strict=True):
        if not usable:
            skipped[f"{side}_foot"] = "a rig lacks that foot, or the target that leg's joints"
        for what, rig in (("source", source), ("target", target)):
            if usable and f"{side}_toe" not in rig.roles:
                skipped["toes"] = f"the {what} has no toe, so a point on its foot stands in"
    return skipped
