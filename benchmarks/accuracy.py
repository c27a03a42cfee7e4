"""Accuracy against Mixamo's own retargeting, from every character of `cases/pairs` to every other.

The measure is that of the research literature: the mean squared error of the coordinates of the
body's joints, over the target's height squared, times 1,000. Each clip counts alike.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

import humanoid_retarget as hr

from .inputs import CASES
from .timing import Row

Takes = Mapping[str, Mapping[str, hr.Clip]]  # by character, then by the clip's name
Method = Callable[[hr.Clip, hr.Rig], hr.Clip]


_TARGET_CLIP = "box_turn"  # a character's rig is read once, from a file in which it stands
_DIGITS = ("thumb", "index", "middle", "ring", "pinky")


class Score(NamedTuple):
    world: float
    without_root: float
    head_deg: float


def load_takes(folder: Path) -> Takes:
    return {
        character.name: {path.stem: hr.load(path) for path in sorted(character.glob("*.bvh"))}
        for character in sorted(folder.iterdir())
    }


def copy_rotations(clip: hr.Clip, target: hr.Rig) -> hr.Clip:
    """The baseline: rotations go by bone name, and the root's path is scaled by its height."""
    poses = np.tile(target.rest, (len(clip), 1, 1))
    for name in {*target.names} & {*clip.rig.names}:
        poses[:, target.names.index(name), 3:] = clip.poses[:, clip.rig.names.index(name), 3:]
    poses[:, 0, :3] = clip.poses[:, 0, :3] * target.rest[0, 1] / clip.rig.rest[0, 1]
    return hr.Clip(target, poses, clip.fps)


def solve_only(clip: hr.Clip, target: hr.Rig) -> hr.Clip:
    return hr.retarget(clip, target, cleanup=False)


def _height(rig: hr.Rig) -> float:
    """Along the bones from a toe to the head."""
    height = 0.0
    for bone in (rig.index("left_toe"), rig.index("head")):
        while bone != rig.index("hips"):
            height += float(np.linalg.norm(rig.rest[bone, :3]))
            bone = rig.parents[bone]
    return height


def score_clip(result: hr.Clip, truth: hr.Clip) -> Score:
    rig = result.rig
    body = [rig.index(role) for role in rig.roles if not any(d in role for d in _DIGITS)]
    ours, theirs = rig.world(result.poses), rig.world(truth.poses)
    errors = (ours - theirs)[..., :3] / _height(rig)
    relative = errors - errors[:, [rig.index("hips")]]
    cosines = np.abs((ours * theirs)[:, rig.index("head"), 3:].sum(axis=1)).clip(max=1)
    return Score(
        1000 * float(np.square(errors[:, body]).mean()),
        1000 * float(np.square(relative[:, body]).mean()),
        float(np.degrees(2 * np.arccos(cosines)).mean()),
    )


def score(takes: Takes, method: Method) -> Score:
    scores = [
        score_clip(method(clip, takes[target][_TARGET_CLIP].rig), takes[target][name])
        for source, target in itertools.permutations(takes, 2)
        for name, clip in takes[source].items()
    ]
    return Score(*np.mean(scores, axis=0).tolist())


def run() -> Iterator[Row]:
    folder = CASES / "pairs"
    if not folder.is_dir():
        yield Row("accuracy", None, "Mixamo", note="set HUMANOID_RETARGET_CASES")
        return
    takes = load_takes(folder)
    full, plain, copied = (score(takes, each) for each in (hr.retarget, solve_only, copy_rotations))
    for work, figure, goal, of_copy in (
        ("joint error in the world", full.world, 4.5, copied.world),
        ("joint error from the root, no clean-up", plain.without_root, 0.05, copied.without_root),
        ("head error in degrees", full.head_deg, 2, copied.head_deg),
    ):
        yield Row(work, figure, "Mixamo", at_most=goal, note=f"copied rotations: {of_copy:.3g}")
