"""The whole call onto a robot, against a plain loop of mink's IK, and its growth with the frames.

The robot is the Unitree G1 if the cases are there (docs/corpus.md), and otherwise the example.
"""

import importlib.util
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.base import quaternions
from humanoid_retarget.formats.robots.compiling import compiled
from humanoid_retarget.model.robots.stand_in import stand_in_of

from .inputs import CASES, CORPUS, ROOT
from .timing import Row

_G1, _FALL = CASES / "robots/unitree_g1/g1_mocap_29dof.xml", CORPUS / "bvh/lafan1_fall_getup.bvh"
_PARTS = ("upper_leg", "lower_leg", "foot", "upper_arm", "lower_arm", "hand")
_TRACKED = ["hips", "spine2", *(f"{side}_{part}" for side in ("left", "right") for part in _PARTS)]
_MOST_STEPS, _SETTLED = 10, 1e-3  # of mink in a frame, and the fall of the error that ends them


def _mink_loop(path: Path, robot: hr.Rig, clip: hr.Clip) -> Callable[[], None]:
    """It follows the same stand-in within the joints' ranges, with no contacts or collisions."""
    import mink

    model, stand_in = compiled(path)[0], stand_in_of(robot)
    bones = [stand_in.carriers[role] for role in _TRACKED]
    joints, t_pose = [stand_in.rig.index(role) for role in _TRACKED], stand_in.anatomy.world[bones]
    human = hr.retarget(clip, stand_in.rig).world()[:, joints]
    offsets = t_pose[:, :3] - stand_in.rig.world(stand_in.rig.rest)[joints, :3]
    places = human[..., :3] + quaternions.rotate(human[..., 3:], offsets)
    turns = np.roll(quaternions.multiply(human[..., 3:], t_pose[:, 3:]), 1, axis=-1)
    targets = np.concatenate([turns, places], axis=-1).astype(np.float64)
    tasks = [
        mink.FrameTask(
            robot.names[bone], "body", 100 * role.endswith(("hips", "foot")), 10, lm_damping=1
        )
        for role, bone in zip(_TRACKED, bones, strict=True)
    ]
    limits = [mink.ConfigurationLimit(model)]

    def loop() -> None:
        state = mink.Configuration(model)
        for frame in targets:
            for task, target in zip(tasks, frame, strict=True):
                task.set_target(mink.SE3(target))
            last = np.inf
            for _ in range(_MOST_STEPS):
                error = np.linalg.norm([task.compute_error(state) for task in tasks])
                if last - error < _SETTLED:
                    break
                last, step = error, 1 / clip.fps
                velocity = mink.solve_ik(state, tasks, step, "daqp", 0.5, limits=limits)
                state.integrate_inplace(velocity, step)

    return loop


def _repeated(clip: hr.Clip, frames: int) -> hr.Clip:
    there_and_back = np.concatenate([clip.poses, clip.poses[::-1]])
    return hr.Clip(clip.rig, there_and_back[np.arange(frames) % len(there_and_back)], clip.fps)


def _cpu_seconds(*functions: Callable[[], object], rounds: int) -> list[float]:
    """The least of each. They take turns, so that all meet the same noise."""
    least = [float("inf")] * len(functions)
    for _ in range(rounds):
        for number, function in enumerate(functions):
            start = time.process_time()
            function()
            least[number] = min(least[number], time.process_time() - start)
    return least


def _peak_bytes(function: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run() -> Iterator[Row]:
    if not importlib.util.find_spec("mujoco"):
        yield Row("onto a robot", None, "mink", at_least=150, note="mujoco is not installed")
        return
    path = _G1 if _G1.exists() else ROOT / "examples/robot.xml"
    robot, clips = hr.load_rig(path), {"walk": _repeated(hr.load("standard"), 5000)}
    if _FALL.exists():
        clips["fall"] = hr.load(_FALL)
    for name, clip in clips.items():
        call = partial(hr.Retargeter(clip.rig, robot), clip)
        work = f"{name} onto {path.name}"
        has_mink = importlib.util.find_spec("mink")
        loops = [_mink_loop(path, robot, clip)] if has_mink else []
        times = _cpu_seconds(*(call for _ in range(10)), *loops, rounds=2)
        speed = len(clip) / min(times[:10])
        yield Row(work, speed / 1000, "1,000 frames a CPU second", at_least=50)
        if loops:
            peer = len(clip) / times[-1]
            note = f"mink: {peer:,.0f} frames a CPU second"
            yield Row(work, speed / peer, "the speed of mink", at_least=150, note=note)
        else:
            yield Row(work, None, "mink", at_least=150, note="mink is not installed")
    retargeter = hr.Retargeter(clips["walk"].rig, robot)
    calls = [partial(retargeter, _repeated(clips["walk"], frames)) for frames in (10_000, 100_000)]
    short, long = _cpu_seconds(*calls, rounds=5)
    yield Row("onto a robot, 100,000 frames", long / short, "10,000 frames", at_most=15)
    little, much = map(_peak_bytes, calls)
    note = f"{much / 100_000:,.0f} bytes a frame"
    yield Row("its memory", much / little, "10,000 frames", at_most=11, note=note)
