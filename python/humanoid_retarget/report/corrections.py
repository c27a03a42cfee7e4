"""What the clean-up's supports and collisions did to a result, which is no fault."""

import math
from collections.abc import Iterator

import numpy as np

from ..base import quaternions
from ..base.arrays import Float32s
from ..base.errors import RetargetError
from ..model.clip import Clip
from ..retargeting.retargeter import retarget
from ..skeleton.roles import SIDES
from . import tolerances

_PARTS = ("arm", "leg", "foot", "toe")  # which those passes turn


def excuse_corrections(source: Clip, result: Clip, roles: list[str], real: Float32s) -> None:
    """Lowers `real`, (roles, frames), where a limb is as the clean-up would have put it.

    A saved file does not say what was corrected, so the clean-up is run again, but only if a limb
    is in doubt.
    """
    limbs = [row for row, role in enumerate(roles) if role.endswith(_PARTS)]
    if not any(real[row].max() > tolerances.ERROR_DEG for row in limbs):
        return
    preset = "classic" if result.info.get("preset") == "classic" else "default"
    try:
        meant = retarget(source, result.rig, preset=preset)
    except RetargetError:
        return
    corrected = dict(meant.info.get("corrected", {}))
    for role in (f"{side}_lower_arm" for side in SIDES):
        corrected[role] = corrected.get(role, 0) + 180 * meant.info.get("forearm_twist", 0)
    rows = [row for row in limbs if roles[row] in corrected]
    bones = [result.rig.index(roles[row]) for row in rows]
    theirs, ours = (clip.world()[:, bones, 3:] for clip in (meant, result))
    turns = quaternions.multiply(quaternions.inverse(theirs), ours)
    for row, apart in zip(rows, np.degrees(quaternions.angle(turns)).T, strict=True):
        if np.median(apart) < tolerances.AS_CORRECTED_DEG:
            # A correction can take a limb past what is excused as planting, so it counts twice.
            real[row] = np.maximum(apart, real[row] - 2 * corrected[roles[row]])


def unreached_goals(result: Clip, roles: list[str]) -> Iterator[tuple[str, int, float]]:
    """Each role that missed its goal, with the worst frame and the distance in centimetres."""
    for role in roles:
        try:
            miss = result.info["unreached"][role]
            frame, cm = int(miss["frame"]), 100 * float(miss["meters"])
        except (LookupError, TypeError, ValueError, OverflowError):
            continue
        if 0 <= frame < len(result) and 0 < cm < math.inf:
            yield role, frame, cm
