"""Which way is up, and which way forward."""

import operator
from typing import NamedTuple

import numpy as np

from ... import _core
from ...base import quaternions
from ...base.arrays import Floats
from ...base.axes import AXES, usual_forward
from ...base.errors import Doubt, RetargetError
from ...base.frames import sample_frames
from ...skeleton.description import Evidence
from ...skeleton.roles import SIDES
from .figure import Figure
from .neutrality import Posture

_FIRST_SAMPLES, _SAMPLES = 6, 48
# Added to the motion's scores, in which an upright body counts 1 and a floor up to 2.2.
_CUSTOM = {"+y": 0.55, "+z": 0.5}
_EXPECTED = 0.4  # for the rest's axis, and for the family's
_SURE_MARGIN = 0.3
_PLAIN_MARGIN = 1.2  # at which the first few samples are enough
_SURE_SURPRISE = 2.0  # an axis that was not expected needs a floor as well as an upright body
# A body that lies on a bed scores 2 along its own length, for its soles keep one place, and a
# falling one a little more.
_NO_DOUBT = 2.4
_ON_A_FLOOR = 1.3  # more than an upright body alone
_FLAT_COSINE = 0.95
# Leg lengths.
_LOWEST_HIPS = 0.03
_OVER_THE_ORIGIN = 0.5
_STRIDE = 0.5  # how far one ankle passes the other in a walk


class Vertical(NamedTuple):
    axis: str
    source: str  # Provenance.up
    doubt: Doubt | None = None


def find_up(figure: Figure, evidence: Evidence, family_up: str | None) -> Vertical:
    given, stated = evidence.given, evidence.stated
    if given.up:
        return Vertical(given.up, "user")
    standing = _standing_axis(figure, evidence)
    if stated.up and standing in (stated.up, None):
        return Vertical(stated.up, "file")
    if figure.rest and evidence.motion is not None and len(evidence.motion):
        found = _vote(figure, evidence, (standing, family_up))
    elif standing:
        found = Vertical(standing, "rest")
    else:
        level = "+z" if given.forward in ("+y", "-y") else "+y"
        found = Vertical(family_up or level, "default")
    if not stated.up:
        return found
    if found.source != "motion" or found.axis != standing:
        return Vertical(stated.up, "file")
    doubt = Doubt(
        f"{evidence.label} states that up is {stated.up}, but its body stands along {standing}, at "
        f"rest and in motion. If it comes out lying down, pass up={standing!r}.",
        keywords=("up",),
    )
    return Vertical(stated.up, "file", doubt)


def find_forward(evidence: Evidence, up: str, stance: Posture | None) -> str:
    """`stance` is that of the rest, or of what stands in for it."""
    given, stated = evidence.given.forward, evidence.stated.forward
    if given and given[1] == up[1]:
        level = ", ".join(axis for axis in AXES if axis[1] != up[1])
        raise RetargetError(
            f"forward={given!r} lies along the up axis of {evidence.label}, which is {up}. "
            f"Pass one of {level} as forward=, or another up=.",
            keywords=["forward", "up"],
        )
    if given:
        return given
    if stated and stated[1] != up[1]:
        return stated
    if stance and stance.up == up and (stance.stands or stance.is_square) and not stance.is_folded:
        return stance.forward
    return usual_forward(up)


def _standing_axis(figure: Figure, evidence: Evidence) -> str | None:
    """The axis along which the given reference stands, or else the rest."""
    posture = figure.rest
    for reference in (evidence.stated.reference, evidence.given.reference):
        if figure.rest and reference is not None:
            posture = figure.posture(reference)
    return posture.up if posture and not posture.is_folded else None


def _vote(figure: Figure, evidence: Evidence, expected: tuple[str | None, ...]) -> Vertical:
    assert evidence.motion is not None
    priors = [_CUSTOM.get(axis, 0) + _EXPECTED * (axis in expected) for axis in AXES]
    for samples in (_FIRST_SAMPLES, _SAMPLES):
        scores = _core.score_verticals(
            **figure.arrays, poses=sample_frames(evidence.motion, samples)
        )
        ranked = sorted(zip(map(operator.add, scores, priors), AXES, strict=True))
        (second_score, second), (best_score, best) = ranked[-2:]
        if best_score - second_score >= _PLAIN_MARGIN:
            break
    surprises = any(expected) and best not in expected and best_score < _SURE_SURPRISE
    sure = best_score - second_score >= _SURE_MARGIN and not surprises
    own, *others = {*filter(None, expected)} or {""}
    rival = second if best == own else best
    disputed = own and not others and not (sure and best == own)
    if disputed and (score := scores[list(AXES).index(rival)]) < _NO_DOUBT:
        if _starts_over_the_origin(figure, evidence.motion, own):
            return Vertical(own, "rest")
        poses = sample_frames(evidence.motion, _SAMPLES)
        stands = score > _ON_A_FLOOR and _has_flat_soles(figure, poses, rival)
        if not stands and _may_lie(figure, poses, own):
            best, second, sure = own, rival, False
    if sure:
        return Vertical(best, "motion")
    doubt = Doubt(
        f"The motion of {evidence.label} does not show which way is up: {best} is a guess, and "
        f"{second} is the next most likely. Settle it with up={best!r} or up={second!r}.",
        keywords=("up",),
    )
    return Vertical(best, "motion", doubt)


def _starts_over_the_origin(figure: Figure, motion: Floats, up: str) -> bool:
    """As an authored take does. Along any other axis, its hips would begin in the floor."""
    hips = _places(figure, motion[:1], "hips")[0]
    height = hips @ AXES[up]
    aside = np.linalg.norm(hips - height * AXES[up])
    return bool(height > _LOWEST_HIPS and aside < _OVER_THE_ORIGIN)


def _has_flat_soles(figure: Figure, poses: Floats, up: str) -> bool:
    """Whether a foot is mostly level, as in the rest. Those of a body that lies fall outward."""
    skeleton, names = figure.skeleton, [figure.roles.get(f"{side}_foot") for side in SIDES]
    feet = [skeleton.index[name] for name in names if name is not None]
    if not (feet and figure.rest and figure.rest.stands):
        return False
    back = quaternions.inverse(skeleton.world(skeleton.rest)[feet, 3:])
    soles = quaternions.rotate(back, AXES[figure.rest.up])
    cosines = quaternions.rotate(skeleton.world(poses)[:, feet, 3:], soles) @ AXES[up]
    return bool(np.median(cosines.max(axis=1)) > _FLAT_COSINE)


def _may_lie(figure: Figure, poses: Floats, up: str) -> bool:
    """Whether the body stays above the floor of `up`, and takes no steps on another."""
    ends = "foot" if {"left_foot", "right_foot"} <= figure.roles.keys() else "upper_leg"
    gaps = _places(figure, poses, f"left_{ends}") - _places(figure, poses, f"right_{ends}")
    heights = _places(figure, poses, "hips") @ AXES[up]
    return bool(heights.min() > _LOWEST_HIPS and np.ptp(gaps, axis=0).max() < _STRIDE)


def _places(figure: Figure, poses: Floats, role: str) -> Floats:
    """(frames, 3), in leg lengths."""
    assert figure.rest
    bone = figure.skeleton.index[figure.roles[role]]
    return figure.skeleton.world(poses)[:, bone, :3] / figure.rest.leg_length
