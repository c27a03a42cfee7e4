"""Asks the family, the names and the topology for a map, and keeps the first that is sound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...skeleton.landmarks import is_folded, is_on_all_fours, is_upright
from ...skeleton.roles import DIGITS, FINGERS, SIDES
from ...skeleton.tree import Bones, Tree, both
from .checks import doubts_about, is_beast, missing_for_solver, missing_limbs, order_faults
from .families import Match
from .fingers import map_fingers
from .grafting import grafted
from .head import find_head
from .names import map_by_names, may_be_optional, names_every_joint
from .sides import with_sides
from .topology import map_by_topology
from .trunk import find_hips, find_neck, loose_spine, says_hips, spine_path, spine_roles

_NO_LIMBS = "neither its names nor its shape show two legs and two arms on a trunk"
_QUADRUPED = "it stands on four legs"
_SEARCHED_POSES = 2


@dataclass(frozen=True)
class Proposal:
    method: str  # family, names, topology or none
    reason: str  # a clause
    bones: Bones = field(default_factory=dict)
    doubts: tuple[str, ...] = ()
    is_inconclusive: bool = False  # nothing was found, though another pose might show a body

    @property
    def is_sure(self) -> bool:
        return not self.doubts and not self.is_inconclusive


def best_proposal(
    poses: Sequence[Tree], match: Match | None, forward: str | None = None
) -> Proposal:
    """`poses` show one skeleton, and the first is searched. `forward` is the user's."""
    tree = poses[0]
    doubted: Proposal | None = None
    partial: Bones = {}
    for proposal in _proposals(poses, match, forward):
        bones = proposal.bones
        if not _is_legal(tree, bones):
            continue
        if missing_for_solver(bones):
            partial = partial or bones
            continue
        is_standing = any(is_upright(pose, bones) for pose in poses)
        if missing_limbs(bones) and not (is_standing and _lacks_only_arms(tree, bones)):
            continue
        doubts = [*proposal.doubts, *doubts_about(tree, bones)]
        if not is_standing and is_on_all_fours(tree, bones):
            if not doubted and (proposal.method != "family" or is_beast(tree, bones)):
                return Proposal("none", _QUADRUPED)
            doubts.append(_QUADRUPED)
        if not doubts and not doubted:
            return proposal
        if not doubts and doubted and _limbs(bones) != _limbs(doubted.bones):
            if missing_limbs(doubted.bones):
                return proposal
            return replace(
                proposal, doubts=(f"the names suggest a map in which {doubted.doubts[0]}",)
            )
        doubted = doubted or replace(proposal, doubts=tuple(doubts))
    return doubted or Proposal("none", _NO_LIMBS, partial, is_inconclusive=True)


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
        if opinion.method != "none":
            if opinion.is_sure:
                return opinion
            found.append(opinion)
    return min(found, key=lambda opinion: len(opinion.doubts), default=first)


def _stature(pose: Tree) -> float:
    """How far the joints are spread, which is most when the body is stretched out."""
    return float(pose.world[:, :3].var(axis=0).sum())


def _lacks_only_arms(tree: Tree, bones: Bones) -> bool:
    """Some characters have no arms or no elbows. So has a bird."""
    has_rest = "head" in bones and both(bones, "lower_leg")
    return bool(has_rest) and not any(words.say("animal", "tail") for words in tree.words)


def _limbs(bones: Bones) -> list[list[int]]:
    return [both(bones, f"{half}_{limb}") for half in ("upper", "lower") for limb in ("arm", "leg")]


def _proposals(
    poses: Sequence[Tree], match: Match | None, forward: str | None
) -> Iterator[Proposal]:
    tree = poses[0]
    if match:
        reason = f"the bones have the names of the {match.family.name} family"
        yield Proposal("family", reason, _family_map(tree, match))
    reason = "no known family fits, but the words in the bones' names agree with the hierarchy"
    by_names = Proposal("names", reason, _completed(tree, map_by_names(tree)))
    if names_every_joint(tree, by_names.bones):
        yield by_names
        yield from _by_topology(poses, forward)
    else:
        by_shape = list(_by_topology(poses, forward))
        yield from (
            p for p in by_shape if not p.doubts and both(p.bones, "hand") and both(p.bones, "foot")
        )
        if not both(by_names.bones, "hand") and any(
            both(p.bones, "hand") and is_folded(tree, p.bones) for p in by_shape
        ):  # a frame of the motion may settle the shape
            by_names = replace(by_names, doubts=("its arms go on past the last named joint",))
        yield by_names
        yield from by_shape


def _by_topology(poses: Sequence[Tree], forward: str | None) -> Iterator[Proposal]:
    tree = poses[0]
    bones, doubts = map_by_topology(tree)
    if not bones and (joined := grafted(tree)):
        tree, poses = joined, [joined, *poses[1:]]
        bones, doubts = map_by_topology(tree)
        doubts.append("its limbs do not hang from its trunk")
    if bones:
        bones, is_sure = with_sides(poses, bones, forward)
        if not is_sure:
            doubts.append("little tells its left from its right")
        if is_folded(tree, bones):
            if len(poses) == 1 and not doubts:
                doubts.append("its rest pose is no body")
        elif not any(is_upright(pose, bones) for pose in poses):
            doubts.append("it does not stand upright")
        reason = "the names do not tell the joints, so the hierarchy and the geometry decided"
        yield Proposal("topology", reason, _completed(tree, bones), tuple(doubts))


def _family_map(tree: Tree, match: Match) -> Bones:
    """The family's map, and what the names give where this rig departs from the family."""
    bones = dict(match.bones)
    hips = find_hips(tree, bones)
    if hips is not None and says_hips(tree, hips) and tree.carries(bones["hips"], hips):
        bones["hips"] = hips  # a Biped whose root was renamed to Hips
    optional = [f"{side}_{part}" for side in SIDES for part in ("clavicle", "toe")]
    spare = (tree.words[bone] for bone in set(tree.order) - set(bones.values()))
    if any(role not in bones for role in optional) and any(map(may_be_optional, spare)):
        for role, bone in map_by_names(tree).items():
            if role in optional and bone not in bones.values():
                bones = _with(tree, bones, {role: bone})
    return _completed(tree, bones, match.spine)


def _completed(tree: Tree, bones: Bones, spine: Sequence[int] = ()) -> Bones:
    """Adds the head, the neck, the spine and the fingers, where they are missing."""
    for role, find in (("head", find_head), ("neck", find_neck)):
        if role not in bones and (bone := find(tree, bones)) is not None:
            bones = _with(tree, bones, {role: bone})
    path = spine_path(tree, bones) or spine or loose_spine(tree, bones)
    taken = set(bones.values())
    bones = _with(tree, bones, spine_roles([bone for bone in path if bone not in taken]))
    for side in SIDES:
        bones = _with_fingers(tree, bones, side)
    return bones


def _with_fingers(tree: Tree, bones: Bones, side: str) -> Bones:
    """Adds each digit that is missing, and the missing joints of each that agrees."""
    hand = bones.get(f"{side}_hand", bones.get(f"{side}_lower_arm"))
    if hand is None or set(tree.children[hand]) <= set(bones.values()):
        return bones
    found = map_fingers(tree, hand, side)
    for digit in DIGITS:
        _, proximal, *_ = roles = FINGERS[side, digit]
        joints = {role: found[role] for role in roles if role in found}
        agrees = proximal not in bones or bones[proximal] == found.get(proximal)
        if agrees and not joints.keys() <= bones.keys():
            bones = _with(tree, bones, joints)
    return bones


def _with(tree: Tree, bones: Bones, more: Bones) -> Bones:
    """Both maps, unless they clash."""
    merged = more | bones
    return merged if _is_legal(tree, merged) else bones


def _is_legal(tree: Tree, bones: Bones) -> bool:
    return len(set(bones.values())) == len(bones) and not any(order_faults(tree, bones))
