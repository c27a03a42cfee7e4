"""A map that is off by one bone: by its names, or by segments that do not fit their roles."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...base.errors import RetargetError, hearing
from ...model.rig import Rig, description_of
from ...skeleton.cache import remembered
from ...skeleton.roles import CHAIN_OF, opposite
from ..findings import Finding
from ..pairing import LIMBS
from . import limits
from .motion import MeasuredMotion

_CAUSE = "a map that is off by one bone"


class _Sign(NamedTuple):
    size: float
    unit: str
    role: str
    what: str
    remedy: str = "See the map with the inspect command, and correct it with roles=."


def wrong_map(motion: MeasuredMotion) -> Iterator[Finding]:
    if sign := _sign_of(motion.rig):
        where = motion.throughout(sign.size)
        yield motion.finding(
            "wrong_reading", sign.role, where, sign.unit, sign.what, _CAUSE, sign.remedy
        )


@remembered
def _sign_of(rig: Rig) -> _Sign | None:
    ratios = _ratios(rig, rig.roles)
    if description_of(rig).provenance.mapping in ("user", "file") and (own := _detected(rig)):
        chains = [CHAIN_OF[limb[0]] for limb in LIMBS]
        changes = {
            role: own.roles.get(role)
            for chain in chains
            for role in chain
            if own.roles.get(role) != rig.roles.get(role)
        }
        if changes and (sign := _worse_than(own, rig, ratios)):
            return sign._replace(remedy=f"Try roles={changes}.")
    for pair, ratio in ratios.items():
        if ratio > (limits.UNEQUAL_SIDES if pair[0] == opposite(pair[1]) else limits.SEGMENT_RATIO):
            return _too_long(pair, ratio)
    return None


def _worse_than(own: Rig, rig: Rig, ratios: Mapping[tuple[str, str], float]) -> _Sign | None:
    """A map is given to correct the detected one, so that is believed only on evidence."""
    theirs = _ratios(rig, own.roles)
    for pair, ratio in ratios.items():
        if ratio > limits.BETTER_MAP * theirs.get(pair, theirs.get((pair[1], pair[0]), np.inf)):
            return _too_long(pair, ratio)
    if description_of(own).provenance.mapping == "family":
        named = {bone: role for role, bone in own.roles.items()}
        for role in (role for limb in LIMBS for role in limb if role in rig.roles):
            if (other := named.get(rig.roles[role], role)) != role and other in CHAIN_OF[role]:
                return _Sign(1, "bones", role, f"{role} has the bone that is named as {other}")
    return None


def _too_long(pair: tuple[str, str], ratio: float) -> _Sign:
    return _Sign(ratio, "times", pair[0], f"{pair[0]} is {{size:.1f}} times as long as {pair[1]}")


def _detected(rig: Rig) -> Rig | None:
    try:
        with hearing():
            return Rig(rig.names, rig.parents, rig.rest, tips=rig.tips)
    except RetargetError:
        return None


def _ratios(rig: Rig, roles: Mapping[str, str]) -> dict[tuple[str, str], float]:
    """Of each segment to its neighbour and its partner, by (longer, shorter), largest first."""
    joints = dict(zip(rig.names, rig.world(rig.reference)[:, :3], strict=True))
    lengths = {
        role: max(float(np.linalg.norm(joints[roles[end]] - joints[roles[role]])), 1e-9)
        for limb in LIMBS
        for role, end in (limb[:2], limb[1:])
        if role in roles and end in roles
    }
    pairs = [*(limb[:2] for limb in LIMBS), *((role, opposite(role)) for role in lengths)]
    ratios = {
        (longer, shorter): lengths[longer] / lengths[shorter]
        for pair in pairs
        for longer, shorter in (pair, pair[::-1])
        if lengths.keys() >= set(pair) and lengths[longer] >= lengths[shorter]
    }
    return dict(sorted(ratios.items(), key=lambda item: -item[1]))
