"""Decides every fact of a Description, each from the best evidence there is."""

import numpy as np

from ..base.errors import warn
from ..skeleton.description import Description, Evidence, Provenance
from ..skeleton.hierarchy import Skeleton
from .roles.assignment import Assignment, assign_roles
from .stance.figure import Figure, figure_of
from .stance.orientation import find_forward, find_up
from .stance.reference import (
    Reference,
    best_rest,
    checked_reference,
    find_reference,
    stated_reference,
)
from .stance.units import find_unit


def describe(skeleton: Skeleton, evidence: Evidence) -> Description:
    figure, found = _figure(skeleton, evidence)
    up = find_up(figure, evidence, found.hints.up)
    rest = best_rest(figure, evidence.bind_pose) if figure.rest else None
    forward = find_forward(evidence, up.axis, rest.posture if rest else None)
    unit, unit_source = _unit(figure, evidence, found.hints.meters_per_unit)
    if (pose := evidence.given.reference) is not None:
        reference = checked_reference(figure, pose, up.axis, evidence.label)
    elif (pose := evidence.stated.reference) is not None:
        reference = stated_reference(figure, pose, (up.axis, forward))
    elif rest:
        hint, axes = found.hints.reference, (up.axis, forward)
        reference = find_reference(figure, rest, evidence, hint, axes, found.traits)
    else:
        reference = Reference(figure.skeleton.rest, "rest")
    for doubt in filter(None, (up.doubt, reference.doubt)):
        warn(doubt.message, keywords=doubt.keywords)
    provenance = Provenance(
        found.family, found.method, up.source, unit_source, reference.source, found.reasons
    )
    return Description(
        found.roles, up.axis, forward, unit, reference.pose, provenance, found.traits, evidence.skin
    )


def up_axis(skeleton: Skeleton, evidence: Evidence) -> str:
    """The up that `describe` would choose, without the cost of a reference pose."""
    figure, found = _figure(skeleton, evidence)
    return find_up(figure, evidence, found.hints.up).axis


def _figure(skeleton: Skeleton, evidence: Evidence) -> tuple[Figure, Assignment]:
    skeleton = with_lengths(skeleton, evidence)
    found = assign_roles(skeleton, evidence)
    return figure_of(skeleton, found.roles), found


def with_lengths(skeleton: Skeleton, evidence: Evidence) -> Skeleton:
    """Some files have zero offsets, and keep the lengths of their bones in every frame."""
    offsets = skeleton.rest[:, :3]
    if np.count_nonzero(offsets) > len(offsets) / 2:
        return skeleton
    if evidence.motion is not None and len(evidence.motion):
        lengths = evidence.motion[0, :, :3]
    elif evidence.given.reference is not None:
        lengths = evidence.given.reference[:, :3]
    else:
        return skeleton
    rest = skeleton.rest.copy()
    missing = ~offsets.any(axis=1) & (skeleton.parents >= 0) & np.isfinite(lengths).all(axis=1)
    rest[missing, :3] = lengths[missing]
    return Skeleton(skeleton.names, skeleton.parents, rest, skeleton.tips)


def _unit(figure: Figure, evidence: Evidence, family_unit: float | None) -> tuple[float, str]:
    for known, source in ((evidence.given, "user"), (evidence.stated, "file")):
        if known.meters_per_unit:
            return known.meters_per_unit, source
    return find_unit(figure.rest.size, family_unit) if figure.rest else (1.0, "default")
