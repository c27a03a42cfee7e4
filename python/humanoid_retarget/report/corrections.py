"""What the clean-up did to a result, which is no fault. No pass is known here by its name."""

import math
from collections.abc import Iterator

import numpy as np

from .. import _core
from ..base import quaternions
from ..base.arrays import Float32s
from ..base.errors import RetargetError
from ..model.clip import Clip
from ..retargeting.retargeter import retarget
from ..skeleton.roles import BODY_ROLES, CHAIN_OF
from . import tolerances

Bends = dict[str, dict[str, float]]  # role, then switch: the most degrees that its joint was turned


def account_for_bends(source: Clip, result: Clip, roles: list[str], real: Float32s) -> Bends:
    """The clean-up's record. Lowers `real`, (roles, frames), where a role is as it would have it.

    A record holds only peaks, and most formats drop it. So if a role is in doubt, the clean-up is
    run again, to tell its own bends from other damage.
    """
    bends = _recorded(result)
    rows = [row for row, role in enumerate(roles) if role in BODY_ROLES]
    if not any(real[row].max() > tolerances.ERROR_DEG for row in rows):
        return bends
    preset = "classic" if result.info.get("preset") == "classic" else "default"
    try:
        meant = retarget(source, result.rig, preset=preset)
    except RetargetError:
        return bends
    again = _recorded(meant)
    swings = {row: swing for row in rows if (swing := _swing(roles[row], again))}
    bones = [result.rig.index(roles[row]) for row in swings]
    theirs, ours = (clip.world()[:, bones, 3:] for clip in (meant, result))
    turns = quaternions.multiply(quaternions.inverse(theirs), ours)
    for row, apart in zip(swings, np.degrees(quaternions.angle(turns)).T, strict=True):
        if np.median(apart) < tolerances.AS_CORRECTED_DEG:
            real[row] = np.maximum(apart, real[row] - swings[row])
            if "bent" not in result.info and apart.max() < tolerances.SAME_POSE_DEG:
                bends[roles[row]] = again.get(roles[row], {})
    return bends


def bend_in_words(bends: dict[str, float]) -> str:
    """Such as "23° (collisions) and 6° (hands)", or "" if none is worth a word."""
    largest_first = sorted(bends.items(), key=lambda item: -item[1])
    return " and ".join(f"{size:.0f}° ({switch})" for switch, size in largest_first if size > 0.5)


def _recorded(result: Clip) -> Bends:
    try:
        bends = {
            role: {switch: float(size) for switch, size in of.items() if 0 < float(size) <= 181}
            for role, of in result.info["bent"].items()
        }
    except (LookupError, AttributeError, TypeError, ValueError, OverflowError):
        return {}
    return {role: {s: of[s] for s in of if s in _core.PASS_SWITCHES} for role, of in bends.items()}


def _swing(role: str, bends: Bends) -> float:
    """A bound on how far a bone was turned: by its own joint, and by those above it in its limb."""
    above = BODY_ROLES[: BODY_ROLES.index(role) + 1]
    return sum(sum(bends.get(r, {}).values()) for r in above if CHAIN_OF[r] == CHAIN_OF[role])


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
