"""Chooses a rig's reference pose, in order of authority."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...base import quaternions
from ...base.arrays import POSE_WIDTH, Float64s, Floats, frozen
from ...base.errors import Doubt
from ...base.frames import sample_frames
from ...skeleton.cache import remembered
from ...skeleton.description import Description, Evidence, Traits
from .calibration import find_splice
from .figure import Figure
from .inference import contradicts, degrees_apart, stance_from_geometry, stance_from_poses
from .neutrality import Posture
from .placement import faced, placed, turned
from .wrists import with_straight_wrists

_SAMPLES = 64
_SAMPLES_TO_CONFIRM = 10
_ACTED_SHARE = 4  # an acted T-pose takes the place of one sample in so many
_TUMBLING_SHARE = 0.2  # of the frames; walks and runs have none that lie
# Degrees.
_CLEARLY_MORE_NEUTRAL = 5.0
_RAISED_ARMS = 125.0
_FITS_POSED_REST = 20.0
_LYING = 45.0
_LEGS_UP = 140.0


class Rest(NamedTuple):
    """The file's best offer of a pose."""

    pose: Float64s
    posture: Posture
    source: str


class Reference(NamedTuple):
    pose: Float64s
    source: str  # Provenance.reference
    doubt: Doubt | None = None


@remembered
def _best_rest(figure: Figure, bind_rotations: bytes | None) -> Rest:
    assert figure.rest
    best = Rest(figure.skeleton.rest, figure.rest, "rest")
    rivals = {}
    if bind_rotations is not None:
        rivals["bind"] = np.frombuffer(bind_rotations).reshape(-1, 4)
    if not (figure.rest.stands and figure.rest.is_square):
        rivals["zero"] = quaternions.IDENTITY
    for source, rotations in rivals.items():
        pose = figure.skeleton.rest.copy()
        pose[:, 3:] = rotations
        if (posture := figure.posture(pose)) and _is_better(posture, best, source):
            best = Rest(pose + 0.0, posture, source)
    return best


def _is_better(posture: Posture, best: Rest, source: str) -> bool:
    if source == "zero" and not posture.is_neutral:
        return False
    if posture.is_neutral != best.posture.is_neutral:
        return posture.is_neutral
    return posture.deviation < best.posture.deviation - _CLEARLY_MORE_NEUTRAL


def best_rest(figure: Figure, bind_pose: Float64s | None) -> Rest:
    """The most neutral of the node pose, the bind pose and the pose without any rotation."""
    return _best_rest(figure, None if bind_pose is None else bind_pose[:, 3:].tobytes())


def checked_reference(figure: Figure, pose: Float64s, up: str, label: str) -> Reference:
    """What the user gives stands as it is."""
    posture = figure.posture(pose, up) if figure.rest else None
    if posture is None or (posture.lean < _LYING and posture.thigh_swing < _LEGS_UP):
        return Reference(pose, "user")
    doubt = Doubt(
        f"The reference pose given for {label} is no body that stands along {up}, so results will "
        "be tilted. Pass a standing pose as reference=, or another up=.",
        keywords=("reference", "up"),
    )
    return Reference(pose, "user", doubt)


def stated_reference(figure: Figure, pose: Float64s, axes: tuple[str, str]) -> Reference:
    posture = figure.posture(pose) if figure.rest else None
    if posture and posture.stands and posture.up != axes[0]:
        pose = _upright(figure, pose.tobytes(), axes)
    return Reference(pose, "file")


def find_reference(
    figure: Figure,
    rest: Rest,
    evidence: Evidence,
    hint: Mapping[str, Any],
    axes: tuple[str, str],
    traits: Traits,
) -> Reference:
    found = Reference(rest.pose, rest.source)
    if rest.posture.faces_backward:
        doubt = Doubt(
            f"The feet of {evidence.label} point backward, so it looks mirrored, or its left and "
            "right are swapped. Pass mirrored=True, or map each side to the other's bones with "
            "roles=.",
            keywords=("mirrored", "roles"),
        )
        found = Reference(rest.pose, rest.source, doubt)
    if not rest.posture.is_neutral:
        found = _inferred(figure, rest, evidence, hint, axes)
    elif rest.source == "rest":
        mended, unsure = with_straight_wrists(figure, evidence.motion, evidence.label)
        found = found._replace(doubt=found.doubt or unsure)
        found = found if mended is None else Reference(mended, "straightened", found.doubt)
    pose = _standing(figure, found.pose.tobytes(), rest.posture.is_neutral, axes, traits)
    return Reference(pose, found.source, found.doubt)


@remembered
def _standing(
    figure: Figure, pose_bytes: bytes, is_rest: bool, axes: tuple[str, str], traits: Traits
) -> Float64s:
    pose = _upright(figure, pose_bytes, axes)
    description = Description(figure.roles, *axes, 1.0, pose, traits=traits)
    return placed(figure, description, is_rest=is_rest)


@remembered
def _upright(figure: Figure, pose_bytes: bytes, axes: tuple[str, str]) -> Float64s:
    pose = np.frombuffer(pose_bytes).reshape(-1, POSE_WIDTH)
    posture = figure.posture(pose)
    return (
        frozen(turned(figure, pose, posture, *axes)) if posture and posture.up != axes[0] else pose
    )


def _inferred(
    figure: Figure, rest: Rest, evidence: Evidence, hint: Mapping[str, Any], axes: tuple[str, str]
) -> Reference:
    """What the skeleton alone suggests is the same for every clip, so it stands if it can."""
    motion = evidence.motion if evidence.motion is not None and len(evidence.motion) else None
    if not rest.posture.is_folded:
        found = _straightened(figure, rest, motion, axes)
        if found.source == "motion" and motion is not None and _tumbles(figure, motion, axes[0]):
            doubt = Doubt(
                f"{evidence.label} has no neutral rest or bind pose, and never stands in its "
                "motion, so how its back is held at rest is a guess. Settle it with reference=: "
                "the character's own file, or a standing pose.",
                keywords=("reference",),
            )
            return found._replace(doubt=doubt)
        return found
    guess = stance_from_geometry(figure, hint, axes)
    if hint and (
        motion is None
        or not contradicts(figure, sample_frames(motion, _SAMPLES_TO_CONFIRM), guess, axes)
    ):
        return Reference(guess, "family")
    if seen := _from_motion(figure, motion, axes):
        return seen
    doubt = Doubt(
        f"The rest pose of {evidence.label} is no body, and there is no motion to learn a "
        "stance from, so the roll of its limbs is a guess. Settle it with reference=: a "
        "standing pose, or a file of this rig that has motion.",
        keywords=("reference",),
    )
    return Reference(guess, "geometry", doubt)


def _tumbles(figure: Figure, motion: Floats, up: str) -> bool:
    frames = sample_frames(motion, _SAMPLES_TO_CONFIRM)
    postures = [posture for pose in frames if (posture := figure.posture(pose, up))]
    bent = sum(posture.lean > _LYING for posture in postures)
    return bent > _TUMBLING_SHARE * len(postures) and not any(p.stands for p in postures)


def _straightened(
    figure: Figure, rest: Rest, motion: Floats | None, axes: tuple[str, str]
) -> Reference:
    legs_only = rest.posture.is_square and rest.posture.arm_swing < _RAISED_ARMS
    pose = stance_from_poses(figure, rest.pose[None].copy(), rest.posture.up, axes, legs_only)
    guess = Reference(rest.pose if pose is None else pose, "straightened")
    if legs_only or not (seen := _from_motion(figure, motion, axes)):
        return guess
    fits = degrees_apart(figure, guess.pose, seen.pose) < _FITS_POSED_REST
    return guess if fits and seen.source == "motion" else seen


def _from_motion(figure: Figure, motion: Floats | None, axes: tuple[str, str]) -> Reference | None:
    if motion is None:
        return None
    return _calibrated(figure, motion, axes) or _averaged(figure, motion, axes)


def _calibrated(figure: Figure, motion: Floats, axes: tuple[str, str]) -> Reference | None:
    up, forward = axes
    posture = figure.posture(motion[0], up)
    if not (posture and posture.is_formal):
        return None
    if not (posture.is_exact or find_splice(figure, motion, posture).held):
        return None
    pose = figure.skeleton.rest.copy()
    pose[:, 3:] = quaternions.normalize(motion[0, :, 3:])
    return Reference(faced(figure, pose, posture, forward), "calibration")


def _averaged(figure: Figure, motion: Floats, axes: tuple[str, str]) -> Reference | None:
    first = figure.posture(motion[0], axes[0])
    if first and first.is_folded:
        if np.allclose(motion[0, :, 3:], motion[[len(motion) // 2, -1], :, 3:]):
            return None  # the file only holds a skeleton
        motion = motion[1:]
    poses = sample_frames(motion, _SAMPLES)
    if first and first.is_t_pose:
        poses[::_ACTED_SHARE] = motion[0]
    pose = stance_from_poses(figure, poses, axes[0], axes)
    return None if pose is None else Reference(pose, "motion")
