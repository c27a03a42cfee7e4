"""Gives a skeleton its roles, from the source of highest authority that has a sound map."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...base.errors import MappingError, warn
from ...skeleton.cache import remembered
from ...skeleton.description import Evidence, RoleMap, Traits
from ...skeleton.hierarchy import Skeleton
from ...skeleton.roles import ROLES
from ...skeleton.skin import Skin
from ...skeleton.tree import Bones, Tree
from .checks import REMEDY, crossings, missing_for_solver, order_faults
from .families import Hints, Match, match_family
from .proposals import Proposal
from .role_map import amended
from .scorer import best_proposal, is_settled, second_opinion

_SAMPLED_FRAMES = 9  # spread over a take, enough to catch it standing
_MOST_DOUBTS = 3  # in one warning


@dataclass(frozen=True)
class Assignment:
    roles: dict[str, str]  # in the order of ROLES; empty or partial for what is no humanoid
    method: str  # user, file, family, names, topology, or none for what is no humanoid
    reasons: tuple[str, ...] = ()  # sentences for `inspect`
    family: str | None = None  # follows from the names, whoever gave the map; so do the next two
    traits: Traits = field(default_factory=Traits)
    hints: Hints = field(default_factory=Hints)


class _Study:
    """What follows from a skeleton and its mesh alone."""

    def __init__(self, skeleton: Skeleton, shares: tuple[float, ...]) -> None:
        self.skeleton, self.shares = skeleton, shares

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.skeleton, shares=self.shares)

    @cached_property
    def match(self) -> Match | None:
        return match_family(self.tree)

    @cached_property
    def proposal(self) -> Proposal:
        return best_proposal([self.tree], self.match)


@remembered
def _study(shape: Skeleton, skin: Skin | None) -> _Study:
    return _Study(shape, tuple(skin.shares(len(shape.names)).tolist()) if skin else ())


def assign_roles(skeleton: Skeleton, evidence: Evidence) -> Assignment:
    """Warns on every call, though the work is done once per skeleton."""
    study = _study(skeleton.shape, evidence.skin)
    if evidence.given.roles is not None:
        found = by_user(skeleton, Assignment({}, "user"), evidence.given.roles, evidence.label)
    else:
        found, doubts = _stated(study, evidence) or _detected(study, evidence)
        if evidence.amendments:
            found = by_user(skeleton, found, evidence.amendments, evidence.label)
        elif doubts:
            warn(
                f"The roles of {evidence.label} are uncertain: {'; '.join(doubts[:_MOST_DOUBTS])}. "
                "Check them in rig.roles or with `humanoid-retarget inspect`, "
                f"and confirm or correct them with {REMEDY}.",
                keywords=["roles"],
            )
    if study.match is None:
        return found
    family = study.match.family
    return replace(found, family=family.name, traits=family.traits, hints=family.hints)


def hints_of(skeleton: Skeleton) -> Hints:
    match = _study(skeleton.shape, None).match
    return match.family.hints if match else Hints()


def by_user(skeleton: Skeleton, base: Assignment, changes: RoleMap, label: str) -> Assignment:
    """`base` with the user's changes."""
    study = _study(skeleton.shape, None)
    roles = amended(study.skeleton, base.roles, changes, label)
    bones = _bones(study, roles)
    if not any(order_faults(study.tree, bones)):  # those are an error on retargeting
        for crossing in crossings(study.tree, bones):
            warn(
                f"In the roles given for {label}, {crossing}. Check that entry of roles=.",
                keywords=["roles"],
            )
            break
    if not base.roles:
        return Assignment(roles, "user", ("The user gave the roles.",))
    changed = sum(roles.get(role) != base.roles.get(role) for role in ROLES)
    return Assignment(roles, "user", (*base.reasons, f"The user's map changed {changed} of them."))


def _stated(study: _Study, evidence: Evidence) -> tuple[Assignment, list[str]] | None:
    """The file's own map. A broken one yields to detection."""
    if not evidence.stated.roles:
        return None
    try:
        roles = amended(study.skeleton, {}, evidence.stated.roles, evidence.label)
        faults = list(order_faults(study.tree, _bones(study, roles)))
        faults += [f"no bone has the role {role}" for role in missing_for_solver(roles)]
    except MappingError as error:
        roles, faults = {}, [error.problem]
    if faults:
        found, doubts = _detected(study, evidence)
        if found.method != "none":
            return found, [f"the file's own map was set aside, as {faults[0]}", *doubts]
    doubts = [] if faults else list(crossings(study.tree, _bones(study, roles)))
    return Assignment(roles, "file", ("The file states the roles.",)), doubts


def _detected(study: _Study, evidence: Evidence) -> tuple[Assignment, list[str]]:
    proposal = study.proposal
    if not is_settled(proposal):  # not remembered: one clip's result must not depend on another's
        poses = _other_poses(study, evidence)
        proposal = second_opinion(proposal, study.tree, poses, study.match, evidence.given.forward)
    names = study.skeleton.names
    roles = {role: names[proposal.bones[role]] for role in ROLES if role in proposal.bones}
    opening = "No humanoid was found" if proposal.method == "none" else "The roles were detected"
    reasons = (f"{opening}: {proposal.reason}.", *(f"Uncertain: {d}." for d in proposal.doubts))
    return Assignment(roles, proposal.method, reasons), list(proposal.doubts)


def _other_poses(study: _Study, evidence: Evidence) -> list[Tree]:
    known = (evidence.given.reference, evidence.stated.reference, evidence.bind_pose)
    poses = [pose for pose in known if pose is not None]
    if evidence.motion is not None and len(evidence.motion):
        frames = np.unique(np.linspace(0, len(evidence.motion) - 1, _SAMPLED_FRAMES).astype(int))
        poses += list(np.asarray(evidence.motion[frames], np.float64))
    usable = [pose for pose in poses if np.isfinite(pose).all() and pose[:, 3:].any(axis=1).all()]
    return [Tree(study.skeleton, pose, study.shares) for pose in usable]


def _bones(study: _Study, roles: Mapping[str, str]) -> Bones:
    return {role: study.skeleton.index[name] for role, name in roles.items()}
