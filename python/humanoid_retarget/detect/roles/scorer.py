"""Ranks the maps that the sources propose. A close runner-up is a doubt.

A map's merit says how good its evidence is. Its score is its merit, less a penalty if a check
doubts it. Maps with the same arms and legs are one candidate, for which the best evidence speaks.
A source is asked only if it could come near the best score so far.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...skeleton.landmarks import is_upright
from ...skeleton.tree import Bones, Tree, both
from .animals import animal_doubts, why_an_animal
from .checks import doubts_about, is_legal, missing_for_solver, missing_limbs
from .families import Match
from .proposals import Proposal, by_family, by_names, by_topology

_MERITS = {
    "family": 5.0,  # every main name is known
    "names": 4.0,  # the words of the names are
    "topology": 2.0,  # the shape alone
}
_IF_VAGUE = {
    "names": -3.0,  # behind a clear shape, which can place the joints that the names skip
    "topology": -2.0,  # behind even vague names
}
_IF_DOUBTED = -10.0  # any map that passes the checks beats any that does not
_SURE_MARGIN = 0.7  # log odds of two to one
_SEARCHED_POSES = 2  # besides the rest; each costs a whole search

NOTHING_FOUND = "neither its names nor its shape show two legs and two arms on a trunk"


def best_proposal(
    poses: Sequence[Tree], match: Match | None, forward: str | None = None
) -> Proposal:
    """`poses` show one skeleton, and the first is searched. `forward` is the user's."""
    tree = poses[0]
    sources = {
        "family": by_family(tree, match),
        "names": by_names(tree),
        "topology": by_topology(poses, forward, _SURE_MARGIN),
    }
    proposed: list[Proposal] = []
    candidates: list[Proposal] = []
    for method, source in sources.items():
        if all(_score(other) < _MERITS[method] + _SURE_MARGIN for other in candidates):
            legal = [proposal for proposal in source if is_legal(tree, proposal.bones)]
            proposed += legal
            bodies = [proposal for proposal in legal if _is_body(poses, proposal.bones)]
            candidates += [_checked(poses, body, bodies) for body in bodies]
    if not candidates:
        partial = (p.bones for p in proposed if p.bones and missing_for_solver(p.bones))
        return Proposal("none", NOTHING_FOUND, next(partial, {}))
    distinct: dict[frozenset[int], Proposal] = {}
    for candidate in sorted(candidates, key=_merit, reverse=True):
        distinct.setdefault(frozenset(_limbs(candidate.bones)), candidate)
    ranked = list(distinct.values())
    if cause := why_an_animal(poses, ranked[0].bones, ranked[0].method):
        return Proposal("none", cause)
    best = max(ranked, key=_score)
    if best is ranked[0]:
        return best
    doubt = f"other evidence suggests a map in which {ranked[0].doubts[0]}"
    return best if ranked[0].is_vague else replace(best, doubts=(*best.doubts, doubt))


def second_opinion(
    first: Proposal, rest: Tree, poses: Sequence[Tree], match: Match | None, forward: str | None
) -> Proposal:
    """For a rest that left doubts, as a reference, the bind pose or the motion may show a body."""

    def opinions() -> Iterator[Proposal]:
        is_body = first.method != "none" and is_upright(rest, first.bones)
        if is_body:
            yield best_proposal([rest, *poses], match, forward)
        ranked = sorted(poses, key=lambda pose: -_stature(pose))
        for place in range(min(len(ranked), _SEARCHED_POSES)):
            yield best_proposal([*ranked[place:], *ranked[:place]], match)
        if poses and not is_body:
            yield best_proposal([rest, *poses], match)

    found = []
    for opinion in opinions():
        if is_settled(opinion):
            return opinion
        if opinion.doubts:
            found.append(opinion)
    return min(found, key=lambda opinion: (len(opinion.doubts), -_merit(opinion)), default=first)


def is_settled(proposal: Proposal) -> bool:
    """Whether no other pose needs to be searched."""
    return not proposal.doubts and proposal.reason != NOTHING_FOUND


def _merit(proposal: Proposal) -> float:
    vagueness = _IF_VAGUE[proposal.method] if proposal.is_vague else 0.0
    return _MERITS[proposal.method] + vagueness - proposal.lag


def _score(proposal: Proposal) -> float:
    return _merit(proposal) + _IF_DOUBTED * bool(proposal.doubts)


def _is_body(poses: Sequence[Tree], bones: Bones) -> bool:
    """Some characters have no arms or no elbows. So has a bird."""
    if not missing_limbs(bones):
        return True
    return (
        not missing_for_solver(bones)
        and bool("head" in bones and both(bones, "lower_leg"))
        and any(is_upright(pose, bones) for pose in poses)
        and not any(words.say("animal", "tail") for words in poses[0].words)
    )


def _checked(poses: Sequence[Tree], proposal: Proposal, rivals: Sequence[Proposal]) -> Proposal:
    tree, bones = poses[0], proposal.bones
    doubts = [*animal_doubts(poses, bones), *proposal.doubts, *doubts_about(tree, bones)]
    for rival in rivals:
        if rival is not proposal and rival.lag - proposal.lag < _SURE_MARGIN:
            ours, theirs = _limbs(bones), _limbs(rival.bones)
            chosen = next((bone for bone in ours if bone not in theirs), ours[0])
            other = next((bone for bone in theirs if bone not in ours), theirs[0])
            doubts.append(f"{tree.names[other]!r} fits as well as {tree.names[chosen]!r}")
    return replace(proposal, doubts=tuple(doubts))


def _limbs(bones: Bones) -> list[int]:
    parts = ("lower_arm", "lower_leg", "upper_arm", "upper_leg")
    return [bone for part in parts for bone in both(bones, part)]


def _stature(pose: Tree) -> float:
    """How far the joints are spread, which is most when the body is stretched out."""
    return float(pose.world[:, :3].var(axis=0).sum())
