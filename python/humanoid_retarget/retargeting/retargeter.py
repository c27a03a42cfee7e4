"""Retargeter and retarget: plan once, then solve and clean up."""

import copy
import os
from collections.abc import Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, NoReturn, TypedDict

from numpy.typing import ArrayLike
from typing_extensions import Unpack

from .. import _core
from ..base import backend
from ..base.arrays import Flags, Float32s, as_poses, settle_signs
from ..base.errors import PoseError, RetargetError
from ..base.public import public
from ..model.clip import Clip
from ..model.edits.rooting import rooted, with_root_pose
from ..model.loops import FEWEST_FRAMES
from ..model.rig import Rig, body_of, label_of, same_body, skeleton_of
from ..model.robots.stand_in import on_stand_in, stand_in_of
from .cleanup.options import Cleanup
from .cleanup.plan import CleanupPlan
from .cleanup.seam import Unrolled
from .plan import HipScale, Plan, make_plan
from .robot.stage import RobotStage, move_like
from .solving import solve_checked

RigLike = Rig | str | os.PathLike[str]

_SAME_OFFSET = 1e-3  # leg lengths


class RetargetOptions(TypedDict, total=False):
    preset: str
    modes: Mapping[str, str] | None
    hip_scale: HipScale
    fingers: bool
    cleanup: bool | Cleanup
    root_motion: str


@public
class Retargeter:
    """Everything prepared for one pair of rigs. Immutable, picklable and thread-safe.

    Args:
        source, target: Each a Rig, a path or a built-in's name.
        preset: ``"default"`` or ``"classic"``.
        modes: Role to ``"absolute"``, ``"delta"`` or ``"character_delta"``, overriding the preset.
            The key ``"*"`` names all other roles.
        hip_scale: The ratio of real lengths by which travel is scaled: one number, or
            (horizontal, vertical). None is automatic.
        fingers: False leaves the target's fingers at rest.
        cleanup: A bool, or a Cleanup that switches single passes.
        root_motion: ``"keep"``, ``"in_place"``, ``"treadmill"``, ``"extract"`` or
            ``"smooth_root"``. The last gives its results a root bone if the target has none.
    """

    source: Rig
    target: Rig
    _plan: Plan
    _cleanup: CleanupPlan
    _rooting: "Retargeter | None"  # moves the travel to a root bone that is added afterwards
    _robot: RobotStage | None
    _unmoved: "Retargeter | None"  # onto a robot's stand-in, without the travel that it drops
    _options: RetargetOptions

    def __init__(
        self,
        source: RigLike,
        target: RigLike,
        *,
        preset: str = "default",
        modes: Mapping[str, str] | None = None,
        hip_scale: HipScale = None,
        fingers: bool = True,
        cleanup: bool | Cleanup = True,
        root_motion: str = "keep",
    ) -> None:
        source, target = _as_rig(source, "source"), _as_rig(target, "target")
        switches = _as_cleanup(cleanup)
        robot = RobotStage(target, switches, root_motion) if target.joints else None
        human_source, human_target = _human(source), _human(target)
        plan = make_plan(human_source, human_target, preset, modes, hip_scale, bool(fingers))
        rooting = unmoved = None
        if root_motion == "smooth_root" and target.parents[target.index("hips")] < 0:
            rig = rooted(target, target.index("hips"))
            rooting = Retargeter(rig, rig, cleanup=False, root_motion=root_motion)
        travel = "keep" if rooting or (robot and robot.drops_travel) else root_motion
        switches = robot.stand_in_cleanup if robot else switches
        passes = CleanupPlan(human_source, human_target, switches, travel, plan.scale, preset)
        options = RetargetOptions(
            preset=preset,
            modes=dict(modes or {}),
            hip_scale=copy.copy(hip_scale),
            fingers=fingers,
            cleanup=cleanup,
            root_motion=root_motion,
        )
        if robot and robot.drops_travel:
            same = options | RetargetOptions(cleanup=switches or False)
            unmoved = Retargeter(human_source, human_target, **same)
        vars(self).update(
            _robot=robot,
            _unmoved=unmoved,
            source=source,
            target=target,
            _plan=plan,
            _cleanup=passes,
            _rooting=rooting,
            _options=options,
        )

    @property
    def modes(self) -> Mapping[str, str]:
        """The mode of each role that transfers."""
        return MappingProxyType(self._plan.modes)

    @property
    def reasons(self) -> Mapping[str, str]:
        """For each role that transfers, why it moves as it does."""
        return MappingProxyType(self._plan.reasons)

    def solve(
        self, poses: ArrayLike, *, out: Float32s | None = None, threads: int | None = None
    ) -> Float32s:
        """The solver alone, without clean-up: each frame depends on no other.

        Args:
            poses: (..., source bones, 7), float32 or float64, an array or a CPU tensor with any
                strides. It is read in place, with the GIL released.
            out: A float32 array of shape (..., target bones, 7) to fill and return.
            threads: The most threads to use. None uses the usable cores on large clips.
        """
        if self._robot:
            raise RetargetError(
                f"solve() treats each frame alone, but the joints of the robot "
                f"{label_of(self.target)} depend on the frames around them. Call the Retargeter "
                "on a clip instead, as in retargeter(Clip(retargeter.source, poses, fps))."
            )
        if self.source.joints:
            given = as_poses(poses, len(self.source.names))
            human = on_stand_in(Clip(self.source, given.reshape(-1, *given.shape[-2:]), 1)).poses
            poses = human.reshape(*given.shape[:-2], *human.shape[1:])
        return self._solve(poses, out, threads)

    def _solve(self, poses: ArrayLike, out: Float32s | None, threads: int | None) -> Float32s:
        plan = self._plan.handle
        try:
            return _core.solve(
                plan=plan,
                poses=poses,
                out=out,
                threads=threads,
                known_apart=False,
                backend=backend.active,
            )
        except _core.Fault:
            pass
        return solve_checked(plan, _human(self.source), _human(self.target), poses, out, threads)

    def __call__(self, clip: Clip) -> Clip:
        """Solve and clean up a clip on the source rig."""
        return self._retarget(clip, None, None)

    def _retarget(self, clip: Clip, out: Float32s | None, threads: int | None) -> Clip:
        if _as_clip(clip).rig is not self.source:
            _check_same_skeleton(clip.rig, self.source)
        clip = on_stand_in(clip) if self.source.joints else clip
        poses = self._solve(clip.poses, None if self._robot else out, threads)
        looping = clip.looping
        contacts, cleaned = self._clean(clip, poses, looping)
        result = Clip(
            _human(self.target), poses, clip.fps, name=clip.name, contacts=contacts, looping=looping
        )
        if self._robot:
            human, result = result, self._robot(result, travels=self._plan.scale[0] > 0)
            if self._unmoved:
                move_like(result, human, self._unmoved._retarget(clip, None, threads))
                cleaned["root_motion"] = self._options["root_motion"]
        if self._rooting:
            bare = Clip(self._rooting.source, with_root_pose(poses), clip.fps, looping=looping)
            result.rig, result.poses = bare.rig, self._rooting._retarget(bare, None, threads).poses
            cleaned["root_motion"] = self._options["root_motion"]
        units = self.target.meters_per_unit / self.source.meters_per_unit
        result.info = {
            **(
                copy.deepcopy(clip.info)
                if clip.info and same_body(_human(self.source), _human(self.target))
                else {}
            ),
            "preset": self._options["preset"],
            "modes": dict(self._plan.modes),
            "hip_scale": [scale * units for scale in self._plan.scale],
            **cleaned,
        }
        return result

    def _clean(
        self, clip: Clip, poses: Float32s, looping: bool
    ) -> tuple[Flags | None, dict[str, Any]]:
        """Edit the solved `poses` in place."""
        if not (looping and self._cleanup.looks_across_time and len(clip) >= FEWEST_FRAMES):
            return self._cleanup.apply(clip, poses)
        laps = Unrolled(clip)
        try:
            longer = self._solve(laps.clip.poses, None, 1)
            lap = laps.lap_on(_human(self.target), longer, self._cleanup.keeps_travel)
            contacts, info = self._cleanup.apply(laps.clip, longer)
        except PoseError:  # names a frame that the user does not have
            return self._cleanup.apply(clip, poses)
        laps.close(_human(self.target), longer, contacts if clip.contacts is None else None, lap)
        for miss in info.get("unreached", {}).values():
            miss["frame"] = (miss["frame"] - laps.kept.start) % laps.period
        poses[...] = longer[laps.kept]
        settle_signs(poses)
        return None if contacts is None else contacts[laps.kept].copy(), info

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Retargeter is immutable. Build another with the new options.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("A Retargeter is immutable.")

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Retargeter, **self._options), (self.source, self.target)

    def __repr__(self) -> str:
        return (
            f"<Retargeter: {len(self.source.names)} bones to {len(self.target.names)}, "
            f"{len(self.modes)} roles, preset {self._options['preset']!r}>"
        )

    def _repr_html_(self) -> str:
        from ..report.summaries import retargeter_html

        return retargeter_html(self)


def retarget(clip: Clip, target: RigLike, **options: Unpack[RetargetOptions]) -> Clip:
    """Put a clip onto a Rig, a file's rig or a built-in. The options are Retargeter's."""
    return Retargeter(_as_clip(clip).rig, target, **options)(clip)


def _human(rig: Rig) -> Rig:
    return stand_in_of(rig).rig if rig.joints else rig


def _check_same_skeleton(rig: Rig, source: Rig) -> None:
    """Files of one skeleton may differ in where the hips rest, but not in bones or axes."""
    hips = source.index("hips")
    if rig.names != source.names or (rig.parents != source.parents).any():
        difference = "bones"
    elif rig.up != source.up:
        difference = f"up axis ({rig.up} against {source.up})"
    else:
        gaps = abs(rig.rest[:, :3] - source.rest[:, :3])
        gaps[[hips, *skeleton_of(source).ancestors(hips)]] = 0
        if gaps.max() <= _SAME_OFFSET * body_of(source).leg_length:
            return
        difference = f"offset of bone {source.names[gaps.max(axis=1).argmax()]!r}"
    raise PoseError(
        f"The clip's rig ({label_of(rig)}) and this Retargeter's source ({label_of(source)}) "
        f"differ in their {difference}. "
        "Build Retargeter(clip.rig, target), or call retarget(clip, target)."
    )


def _as_clip(clip: object) -> Clip:
    if not isinstance(clip, Clip):
        raise RetargetError(
            f"Expected a Clip, not a {type(clip).__name__}. Read a file with load(), "
            "and pass bare arrays to Retargeter.solve()."
        )
    return clip


def _as_rig(rig: object, what: str) -> Rig:
    if isinstance(rig, str | os.PathLike):
        from ..formats.loading import load_rig

        return load_rig(rig)
    if not isinstance(rig, Rig):
        raise RetargetError(
            f"The {what} must be a Rig, a path or a built-in's name, not a {type(rig).__name__}. "
            "A clip's rig is clip.rig."
        )
    return rig


def _as_cleanup(cleanup: object) -> Cleanup | None:
    if isinstance(cleanup, Cleanup):
        return cleanup
    if cleanup not in (True, False):
        raise RetargetError(f"cleanup must be True, False or a Cleanup, not {cleanup!r}.")
    return Cleanup() if cleanup else None
