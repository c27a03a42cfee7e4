"""What the clean-up did to a result, which is no fault. No pass is known here by its name."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from .. import _core
from ..base.arrays import Float32s
from ..base.errors import RetargetError
from ..model.clip import Clip
from ..model.rig import Rig
from ..retargeting.retargeter import Retargeter
from ..skeleton.cache import remembered
from ..skeleton.roles import BODY_ROLES, CHAIN_OF
from . import tolerances
from .comparison import degrees_apart
from .intent import stated_preset
from .statistics import median

Bends = dict[str, dict[str, float]]  # role, then switch: the most degrees that its joint was turned
_MOST_KEPT_FRAMES = 2000  # a Retargeter holds on to the scratch of its longest clip
_LIMB_DOWN_TO = {
    role: [above for above in BODY_ROLES[: at + 1] if CHAIN_OF[above] == CHAIN_OF[role]]
    for at, role in enumerate(BODY_ROLES)
}


def account_for_bends(source: Clip, result: Clip, roles: list[str], real: Float32s) -> Bends:
    """The clean-up's record. Lowers `real`, (roles, frames), where a role is as it would have it.

    A record holds only peaks, and most formats drop it. So if a role is in doubt, the clean-up is
    run again, to tell its own bends from other damage.
    """
    bends = _recorded(result)
    rows = [row for row, role in enumerate(roles) if role in _LIMB_DOWN_TO]
    if not (real.max(axis=1)[rows] > tolerances.ERROR_DEG).any():
        return bends
    try:
        prepare = _kept_retargeter if len(source) <= _MOST_KEPT_FRAMES else _retargeter
        meant = prepare(source.rig, result.rig, stated_preset(result))(source)
    except RetargetError:
        return bends
    again = _recorded(meant)
    totals = {role: sum(of.values()) for role, of in again.items()}
    aparts = degrees_apart(meant, result, [roles[row] for row in rows])
    for row, apart, usual in zip(rows, aparts, median(aparts.T).tolist(), strict=True):
        # A bound on how far a bone was turned: by its own joint, and by those above it in its limb.
        swing = sum([totals.get(role, 0) for role in _LIMB_DOWN_TO[roles[row]]])
        if swing and usual < tolerances.AS_CORRECTED_DEG:
            real[row] = np.maximum(apart, real[row] - swing)
            if "bent" not in result.info and apart.max() < tolerances.SAME_POSE_DEG:
                bends[roles[row]] = again.get(roles[row], {})
    return bends


def _retargeter(source: Rig, target: Rig, preset: str) -> Retargeter:
    return Retargeter(source, target, preset=preset)


_kept_retargeter = remembered(_retargeter)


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


def unreached_goals(result: Clip, roles: list[str]) -> Iterator[tuple[str, int, float]]:
    """Each role that missed its goal, with the worst frame and the distance in centimetres."""
    misses = result.info.get("unreached")
    if not isinstance(misses, Mapping):
        return
    for role in filter(misses.__contains__, roles):
        try:
            miss = misses[role]
            frame, cm = int(miss["frame"]), 100 * float(miss["meters"])
        except (LookupError, TypeError, ValueError, OverflowError):
            continue
        if 0 <= frame < len(result) and 0 < cm < math.inf:
            yield role, frame, cm
