"""RobotStage: what a Retargeter does with its result, when the target is a robot."""

from dataclasses import replace

from ...base import quaternions
from ...base.arrays import settle_signs
from ...base.errors import MappingError
from ...model.clip import Clip
from ...model.loops import FEWEST_FRAMES
from ...model.rig import Rig, label_of
from ...model.robots.obeying import obeying
from ..cleanup.options import WITHOUT_TRAVEL, Cleanup
from ..cleanup.seam import Unrolled
from .driving import drive


class RobotStage:
    """The robot's solver does the work of the passes that bend limbs, and on the robot itself."""

    def __init__(self, robot: Rig, cleanup: Cleanup | None, root_motion: str) -> None:
        if root_motion in ("extract", "smooth_root"):
            raise MappingError(
                f'root_motion="{root_motion}" needs a root bone above the hips, which the robot '
                f'{label_of(robot)} cannot have. Use "keep", "in_place" or "treadmill".',
                keywords=["root_motion"],
            )
        self._robot, self._cleanup = robot, cleanup
        self.drops_travel = root_motion in WITHOUT_TRAVEL
        off = ("feet", "hands", "twist", "markers", "relax_hands", "supports", "collisions")
        self.stand_in_cleanup = cleanup and replace(cleanup, **dict.fromkeys(off, False))

    def __call__(self, human: Clip, travels: bool) -> Clip:
        cleanup = self._cleanup or Cleanup(ground=False, feet=False, collisions=False)
        robot, looping = self._robot, human._looping
        laps = Unrolled(human) if looping and len(human) >= FEWEST_FRAMES else None
        poses = drive(
            robot,
            laps.clip if laps else human,
            has_floor=cleanup.ground,
            plants=cleanup.feet and travels,
            collides=cleanup.collisions,
        )
        if laps:
            laps.close(robot, poses, None, laps.lap_on(human.rig, laps.clip.poses, travels=True))
            poses = obeying(robot, poses[laps.kept], human.fps)
        settle_signs(poses)
        return Clip(
            robot, poses, human.fps, name=human.name, contacts=human.contacts, looping=looping
        )


def move_like(robot: Clip, before: Clip, after: Clip) -> None:
    """Move the robot as a whole, as its stand-in was moved from `before` to `after`."""
    old, new, root = before.poses[:, 0], after.poses[:, 0], robot.poses[:, 0]
    turn = quaternions.multiply(new[:, 3:], quaternions.inverse(old[:, 3:]))
    root[:, :3] = new[:, :3] + quaternions.rotate(turn, root[:, :3] - old[:, :3])
    root[:, 3:] = quaternions.multiply(turn, root[:, 3:])
