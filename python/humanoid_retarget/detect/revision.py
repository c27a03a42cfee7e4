"""Changes the roles of a described rig, and decides again whatever rested on them."""

from dataclasses import replace

from ..base.errors import hearing
from ..skeleton.description import Description, Evidence, Known, RoleMap
from ..skeleton.hierarchy import Skeleton
from ..skeleton.roles import LEGS
from ..skeleton.tree import Tree
from .detection import describe
from .robot.anatomy import with_t_pose
from .roles.assignment import Assignment, by_user
from .roles.checks import missing_limbs

_FROM_OUTSIDE = ("user", "file")
_FROM_MOTION = ("bind", "calibration", "motion")  # evidence that only the loader had


def revised(skeleton: Skeleton, old: Description, changes: RoleMap, label: str) -> Description:
    was = old.provenance
    new = by_user(skeleton, Assignment(old.roles, was.mapping), changes, label)
    if new.roles == old.roles:
        return old
    provenance = replace(was, mapping="user", reasons=(*was.reasons, *new.reasons))
    if old.mechanism:
        return with_t_pose(skeleton, replace(old, roles=new.roles, provenance=provenance), label)
    if not missing_limbs(old.roles) and not _changes_sides(skeleton, old.roles, new.roles):
        return replace(old, roles=new.roles, provenance=provenance)
    kept = (*_FROM_OUTSIDE, *(() if missing_limbs(old.roles) else _FROM_MOTION))
    given = Known(
        roles=new.roles,
        up=old.up if was.up in kept else None,
        forward=old.forward if _forward_was_given(skeleton, old) else None,
        meters_per_unit=old.meters_per_unit if was.unit in kept else None,
        reference=old.reference if was.reference in kept else None,
    )
    fresh = describe(skeleton, Evidence(given, label=label, skin=old.skin))
    sources = {
        fact: how for fact in ("up", "unit", "reference") if (how := getattr(was, fact)) in kept
    }
    return replace(fresh, provenance=replace(fresh.provenance, **sources))


def _forward_was_given(skeleton: Skeleton, old: Description) -> bool:
    """Whether it differs from what the old roles imply."""
    given = Known(old.roles, old.up, None, old.meters_per_unit, old.reference)
    with hearing():  # the old roles have had their warnings
        return describe(skeleton, Evidence(given)).forward != old.forward


def _changes_sides(skeleton: Skeleton, old: dict[str, str], new: dict[str, str]) -> bool:
    """Whether a thigh moved to another branch, and not merely along its own."""
    tree = Tree(skeleton)
    thighs = [leg[0] for leg in LEGS.values() if leg[0] in new]
    moves = [(skeleton.index[old[thigh]], skeleton.index[new[thigh]]) for thigh in thighs]
    return any(tree.fork(move) not in move for move in moves)
