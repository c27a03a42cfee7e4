"""Spines, necks and fingers whose joints do not pair off, so that motion is shared along them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..base.arrays import Float64s
from ..model.rig import skeleton_of
from ..skeleton.roles import CHAIN_OF, FINGERS, ROLES, SPINE
from .figure import UP, MeasuredFigure


class Guide(NamedTuple):
    bone: int  # of the source
    direction: Float64s  # toward the chain's next joint, at rest


def chain_guides(
    source: MeasuredFigure, result: MeasuredFigure, classic: bool
) -> dict[str, tuple[Guide, Guide]]:
    """For each role of an unequal spine or neck, the source's bones on either side of it."""
    guides = {}
    for roles, ends in ((SPINE, ("neck", "head")), (("neck",), ("head",))):
        theirs, their_shares = _chain(source, roles, ends, classic)
        ours, our_shares = _chain(result, roles, ends, classic)
        our_roles = _roles_on(result, ours, roles)
        if not theirs or _roles_on(source, theirs, roles) == our_roles:
            continue
        for role, share in zip(our_roles, our_shares, strict=True):
            if role is not None:
                above = int(np.searchsorted(their_shares, share))
                guides[role] = (theirs[max(above - 1, 0)], theirs[min(above, len(theirs) - 1)])
    return guides


def shared_roles(source: MeasuredFigure, result: MeasuredFigure) -> set[str]:
    """The roles, on either rig, of a spine or a finger that has other joints on the other."""
    shared: set[str] = set()
    for chain in (SPINE, *FINGERS.values()):
        theirs, ours = ({role for role in chain if role in f.bone} for f in (source, result))
        if chain is SPINE:
            differs = bool(theirs and ours) and theirs != ours
        else:
            phalanges = (theirs - {chain[0]}, ours - {chain[0]})
            differs = all(phalanges) and phalanges[0] != phalanges[1]
        if differs:
            shared |= theirs | ours
    return shared


def untransferred_roles(
    source: MeasuredFigure, result: MeasuredFigure, driven: Collection[str]
) -> dict[str, str]:
    """Each role of either rig that neither is driven nor shares in a driven chain, and why."""
    driven_chains = {CHAIN_OF[role] for role in driven}
    shared = {role for role in shared_roles(source, result) if CHAIN_OF[role] in driven_chains}
    reasons = {
        (True, True): "left at rest",
        (True, False): "the target has no such bone",
        (False, True): "the source has no such bone",
    }
    return {
        role: reason
        for role in ROLES
        if role not in driven and role not in shared
        if (reason := reasons.get((role in source.bone, role in result.bone)))
    }


def _roles_on(
    figure: MeasuredFigure, links: list[Guide], roles: tuple[str, ...]
) -> list[str | None]:
    role_of = {figure.bone[role]: role for role in roles if role in figure.bone}
    return [role_of.get(link.bone) for link in links]


def _chain(
    figure: MeasuredFigure, roles: tuple[str, ...], ends: tuple[str, ...], classic: bool
) -> tuple[list[Guide], Float64s]:
    """The bones from the first role up to the end, and how far along each one's middle lies.

    The classic preset knows only the roles, and samples each at its start.
    """
    bones = [figure.bone[role] for role in roles if role in figure.bone]
    if not bones:
        return [], np.zeros(0)
    end = next((figure.bone[role] for role in ends if role in figure.bone), bones[-1])
    line = skeleton_of(figure.rig).ancestors(end)[::-1]
    if not classic and set(bones) <= set(line):
        bones = line[line.index(bones[0]) :]
    segments = np.diff(figure.positions[[*bones, end]], axis=0)
    lengths = np.linalg.norm(segments, axis=1)
    directions = [next(iter(segments[at:][lengths[at:] > 0]), UP) for at in range(len(bones))]
    shares = (np.cumsum(lengths) - lengths * (1 if classic else 0.5)) / (lengths.sum() or 1.0)
    return list(map(Guide, bones, directions)), shares
