"""The sources of maps: the family, the names and the topology. scorer.py chooses among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...skeleton.landmarks import is_folded, is_upright
from ...skeleton.roles import DIGITS, FINGERS, SIDES
from ...skeleton.tree import Bones, Tree, both
from .checks import is_legal, missing_limbs
from .deformers import on_the_mesh
from .families import Match
from .fingers import map_fingers
from .grafting import grafted
from .head import find_head
from .names import map_by_names, may_be_optional, names_every_joint
from .sides import with_sides
from .topology import map_by_topology
from .trunk import find_hips, find_neck, loose_spine, says_hips, spine_path, spine_roles


@dataclass(frozen=True)
class Proposal:
    method: str  # family, names, topology or none
    reason: str  # a clause
    bones: Bones = field(default_factory=dict)
    doubts: tuple[str, ...] = ()
    is_vague: bool = False  # its source could not place every joint
    lag: float = 0.0  # how far it scores behind the best of its own source


def by_family(tree: Tree, match: Match | None) -> Iterator[Proposal]:
    if match:
        reason = f"the bones have the names of the {match.family.name} family"
        yield Proposal("family", reason, _family_map(tree, match))


def by_names(tree: Tree) -> Iterator[Proposal]:
    reason = "no known family fits, but the words in the bones' names agree with the hierarchy"
    bones = _completed(tree, map_by_names(tree))
    is_vague = not names_every_joint(tree, bones)
    doubts = []
    if is_vague and not both(bones, "hand") and is_folded(tree, bones):
        doubts.append("its arms go on past the last named joint")  # the motion may show how
    yield Proposal("names", reason, bones, tuple(doubts), is_vague or bool(missing_limbs(bones)))


def by_topology(poses: Sequence[Tree], forward: str | None, margin: float) -> Iterator[Proposal]:
    """The best body in the first pose, and a rival that lags by less than `margin`."""
    reason = "the names do not tell the joints, so the hierarchy and the geometry decided"
    tree, shared = poses[0], []
    bodies = map_by_topology(tree, margin)
    if not bodies and (joined := grafted(tree)):
        tree, poses = joined, [joined, *poses[1:]]
        bodies = map_by_topology(tree, margin)
        shared.append("its limbs do not hang from its trunk")
    for unsided, oddities, lag in bodies:
        bones, is_sure = with_sides(poses, unsided, forward)
        doubts = [*oddities, *shared]
        if not is_sure:
            doubts.append("little tells its left from its right")
        if is_folded(tree, bones):
            if len(poses) == 1 and not doubts:
                doubts.append("its rest pose is no body")
        elif not any(is_upright(pose, bones) for pose in poses):
            doubts.append("it does not stand upright")
        has_ends = both(bones, "hand") and both(bones, "foot")
        is_vague = bool(doubts) or len(bodies) > 1 or not has_ends
        yield Proposal("topology", reason, _completed(tree, bones), tuple(doubts), is_vague, lag)


def _family_map(tree: Tree, match: Match) -> Bones:
    """The family's map, and what the names give where this rig departs from the family."""
    bones = dict(match.bones)
    hips = find_hips(tree, bones)
    if hips is not None:
        named, carried = bones["hips"], (bones["left_upper_leg"], bones["head"], *match.spine)
        is_renamed_root = says_hips(tree, hips) and tree.carries(named, hips)  # of a Biped
        if is_renamed_root or not any(tree.carries(named, bone) for bone in carried):
            bones["hips"] = hips
    optional = [f"{side}_{part}" for side in SIDES for part in ("clavicle", "toe")]
    spare = (tree.words[bone] for bone in set(tree.order) - set(bones.values()))
    if any(role not in bones for role in optional) and any(map(may_be_optional, spare)):
        for role, bone in map_by_names(tree).items():
            if role in optional and bone not in bones.values():
                bones = _with(tree, bones, {role: bone})
    return _completed(tree, bones, match.spine)


def _completed(tree: Tree, bones: Bones, spine: Sequence[int] = ()) -> Bones:
    """Adds the head, the neck, the spine and the fingers, where they are missing."""
    bones = on_the_mesh(tree, bones)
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
    return merged if is_legal(tree, merged) else bones
