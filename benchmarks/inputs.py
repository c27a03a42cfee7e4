"""The real files' folders, and the pair of rigs that the speed goals speak of: 65 bones to 65."""

import os
from functools import cache
from pathlib import Path

import numpy as np

import humanoid_retarget as hr
from humanoid_retarget.base import quaternions
from humanoid_retarget.bodies.standard import Proportions, standard_rig

ROOT = Path(__file__).resolve().parents[1]
CORPUS = Path(os.environ.get("HUMANOID_RETARGET_CORPUS") or ROOT.parent / "shared/corpus")
CASES = Path(os.environ.get("HUMANOID_RETARGET_CASES") or CORPUS.parent / "cases")
NO_CORPUS = "the corpus is absent: see docs/corpus.md"


def _with_end_bones(rig: hr.Rig, seed: int) -> hr.Rig:
    """The rig as a Mixamo character has it: tips are bones, and each bone has its own axes."""
    leaves = np.flatnonzero(rig.tips.any(axis=1))
    parents = np.concatenate([rig.parents, leaves])
    offsets = np.concatenate([rig.rest[:, :3], rig.tips[leaves]])
    axes = quaternions.normalize(np.random.default_rng(seed).normal(size=(len(parents), 4)))
    back = quaternions.inverse(np.where(parents[:, None] < 0, quaternions.IDENTITY, axes[parents]))
    rest = np.concatenate(
        [quaternions.rotate(back, offsets), quaternions.multiply(back, axes)], axis=1
    )
    names = [*rig.names, *(f"{rig.names[leaf]}_end" for leaf in leaves)]
    return hr.Rig(names, parents, rest, roles=rig.roles, up="+y", meters_per_unit=1)


@cache
def rig_pair() -> tuple[hr.Rig, hr.Rig]:
    other = Proportions(thigh=0.38, shin=0.41, shoulder_width=0.42, forearm=0.22)
    return _with_end_bones(standard_rig(Proportions()), 1), _with_end_bones(standard_rig(other), 2)


def walking_clip(frames: int) -> hr.Clip:
    """The built-in walk on the pair's source, forth and back until it has so many frames."""
    walk = hr.retarget(hr.load("standard"), rig_pair()[0], cleanup=False)
    cycle = np.concatenate([walk.poses, walk.poses[-2:0:-1]])
    return hr.Clip(walk.rig, cycle[np.arange(frames) % len(cycle)], walk.fps)
