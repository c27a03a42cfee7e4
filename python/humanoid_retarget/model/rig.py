"""Rig: a skeleton, and what its bones, axes and units mean."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from os import PathLike
from types import MappingProxyType
from typing import Any, NoReturn

from numpy.typing import ArrayLike

from ..base import quaternions
from ..base.arrays import Float64s, Floats, Indices, positive_number
from ..base.axes import axis_name
from ..base.errors import MappingError, RetargetError, suggest
from ..base.public import public
from ..detect.detection import describe
from ..detect.revision import revised
from ..detect.roles.assignment import hints_of
from ..detect.roles.checks import REMEDY, listed, missing_for_solver, order_faults
from ..detect.roles.role_file import as_role_map, write_role_map
from ..skeleton.body import Body, measure_body
from ..skeleton.cache import Cache, remembered
from ..skeleton.description import Description, Evidence, Known, Provenance, RoleMap, Traits
from ..skeleton.followers import hosts_of
from ..skeleton.hierarchy import Skeleton, Tips
from ..skeleton.mechanism import Joint, Mechanism
from ..skeleton.roles import ROLES
from ..skeleton.skin import Skin
from ..skeleton.tree import Tree
from . import origins
from .origins import Origin


@public
class Rig:
    """An immutable skeleton that compares and hashes by value. What is left None is detected.

    Args:
        names: Unique bone names, in any order.
        parents: Each bone's parent index, or -1 for a root.
        rest: (bones, 7) local poses, ``tx ty tz qx qy qz qw``, as the file has them.
        roles: The whole map from role to bone name, or a JSON file that holds it.
        up, forward: Axes of the poses, such as ``"+y"`` and ``"-z"``.
        meters_per_unit: The length of one unit of the poses.
        reference: (bones, 7) local poses of a neutral stance.
        tips: The ends of leaf bones, each in its bone's frame: (bones, 3) with zeros where
            there is none, or a mapping from bone name to offset.
    """

    _skeleton: Skeleton
    _description: Description
    _label: str  # names the rig in messages
    _origin: Origin  # what its file's format needs to write it back; picklable, and not compared

    def __init__(
        self,
        names: Iterable[str],
        parents: ArrayLike,
        rest: ArrayLike,
        *,
        roles: RoleMap | str | PathLike[str] | None = None,
        up: str | None = None,
        forward: str | None = None,
        meters_per_unit: float | None = None,
        reference: ArrayLike | None = None,
        tips: Tips | None = None,
    ) -> None:
        skeleton = Skeleton(names, parents, rest, tips)
        given = checked_known(skeleton, roles, up, forward, meters_per_unit, reference)
        evidence = Evidence(given)
        vars(self).update(vars(assemble(skeleton, describe(skeleton, evidence), evidence.label)))

    @property
    def names(self) -> tuple[str, ...]:
        return self._skeleton.names

    @property
    def parents(self) -> Indices:
        return self._skeleton.parents

    @property
    def rest(self) -> Float64s:
        return self._skeleton.rest

    @property
    def tips(self) -> Float64s:
        return self._skeleton.tips

    @property
    def roles(self) -> Mapping[str, str]:
        """A read-only mapping from role to bone name."""
        return MappingProxyType(self._description.roles)

    @property
    def up(self) -> str:
        return self._description.up

    @property
    def forward(self) -> str:
        return self._description.forward

    @property
    def meters_per_unit(self) -> float:
        return self._description.meters_per_unit

    @property
    def reference(self) -> Float64s:
        return self._description.reference

    @property
    def joints(self) -> tuple[Joint, ...]:
        """A robot's joints in the order of qpos, each with name, bone, axis, range and speed."""
        mechanism = self._description.mechanism
        return mechanism.joints if mechanism else ()

    def index(self, role_or_name: str) -> int:
        """The index of the bone that has this role or, failing that, this name."""
        name = self._description.roles.get(role_or_name, role_or_name)
        if name in self._skeleton.index:
            return self._skeleton.index[name]
        if name in ROLES:
            raise MappingError(
                f"No bone of {self._label} has the role {name!r}. Map one with rig.with_roles().",
                keywords=["roles"],
            )
        raise MappingError(
            f"{name!r} is neither a role nor a bone of {self._label}. "
            + suggest(name, [*self.roles, *self.names])
        )

    def world(self, poses: ArrayLike) -> Floats:
        """World poses for any (..., bones, 7) array of local poses, in the same dtype."""
        return self._skeleton.world(poses)

    def with_roles(self, roles: RoleMap | str | PathLike[str]) -> "Rig":
        """This rig with some roles changed, by a mapping or a JSON file. None unmaps a role."""
        description = revised(self._skeleton, self._description, as_role_map(roles), self._label)
        return assemble(self._skeleton, description, self._label, self._origin)

    def save_roles(self, path: str | PathLike[str]) -> None:
        """Write the map as JSON, which `roles=` and `with_roles` read back exactly."""
        write_role_map(path, self.roles)

    @property
    def _cache(self) -> Cache:
        return self._skeleton._cache

    @cached_property
    def _value(self) -> tuple[object, ...]:
        """All that the solver reads, so that equal rigs retarget alike."""
        known = self._description
        hosts = hosts_of(self._skeleton, known).tobytes()
        return self._skeleton, known.facts, known.traits, known.mechanism, hosts, known.skin

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rig):
            return NotImplemented
        return self is other or self._value == other._value

    @cached_property
    def _hash(self) -> int:
        return hash(self._value)

    def __hash__(self) -> int:
        return self._hash

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Rig is immutable. Use with_roles(), or build another.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("A Rig is immutable.")

    def __getstate__(self) -> tuple[Any, ...]:
        """Plain data, so that a pickle names no private class."""
        bones = (self.names, self.parents, self.rest, self.tips)
        origin = self._origin and (type(self._origin).__name__, vars(self._origin))
        return bones, asdict(self._description), self._label, origin

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        bones, facts, label, origin = state
        skeleton = Skeleton(*bones)
        facts["reference"] = skeleton.checked_pose(facts["reference"], "reference")
        facts.update(provenance=Provenance(**facts["provenance"]), traits=Traits(**facts["traits"]))
        facts["skin"] = facts.get("skin") and Skin(**facts["skin"])
        if mechanism := facts.get("mechanism"):
            facts["mechanism"] = Mechanism.from_plain(**mechanism)
        origin = origin and getattr(origins, origin[0])(**origin[1])
        vars(self).update(vars(assemble(skeleton, Description(**facts), label, origin)))

    def __repr__(self) -> str:
        return (
            f"<Rig: {len(self.names)} bones, {len(self.roles)} roles, up {self.up}, "
            f"forward {self.forward}, {self.meters_per_unit:.4g} m per unit>"
        )

    def _repr_html_(self) -> str:
        from ..report.summaries import rig_html

        return rig_html(self)


# What the package knows of a rig beyond its public attributes.


def skeleton_of(rig: Rig) -> Skeleton:
    return rig._skeleton


def description_of(rig: Rig) -> Description:
    return rig._description


def label_of(rig: Rig) -> str:
    return rig._label


def origin_of(rig: Rig) -> Origin:
    return rig._origin


def move_alike(first: Rig, second: Rig) -> bool:
    """Whether they are equal but for their skins, so that a clip of one is a clip of the other."""
    return first._value[:3] == second._value[:3]


def assemble(
    skeleton: Skeleton, description: Description, label: str, origin: Origin = None
) -> Rig:
    """A Rig from parts that are already checked."""
    rig = Rig.__new__(Rig)
    vars(rig).update(_skeleton=skeleton, _description=description, _label=label, _origin=origin)
    return rig


def body_of(rig: Rig, preset: str = "default") -> Body:
    """Raises MappingError for what is no humanoid."""
    return _body(rig, preset)


@remembered
def _body(rig: Rig, preset: str) -> Body:
    require_humanoid(rig)
    turn = hints_of(rig._skeleton).bare_hand_turn_deg if preset == "default" else (0, 0, 0)
    return measure_body(
        rig._skeleton, rig._description, preset, rig._label, bare_hand_turn_deg=turn
    )


def same_body(first: Rig, second: Rig) -> bool:
    """Whether they are equal but for their up and forward axes, as a Z-up capture and its model."""
    if (first.up, first.forward) == (second.up, second.forward):
        return move_alike(first, second)
    ours, theirs = ((r._skeleton, r.roles, r.meters_per_unit) for r in (first, second))
    if ours != theirs:
        return False
    one, other = body_of(first), body_of(second)
    turn = quaternions.multiply(other.frame, quaternions.inverse(one.frame))
    turned = quaternions.multiply(turn, one.rest[:, 3:])
    angles = quaternions.apart(turned, other.rest[:, 3:])
    gaps = abs(quaternions.rotate(turn, one.rest[:, :3]) - other.rest[:, :3]) / one.leg_length
    return bool(max(angles.max(), gaps.max()) < 1e-9)


def require_humanoid(rig: Rig) -> None:
    """Raise unless the rig's roles are enough for the solver, and in order."""
    if missing := missing_for_solver(rig.roles):
        found = rig._description.provenance
        cause = found.reasons[:1] if found.mapping == "none" else ()
        opening = " ".join([f"{rig._label} is not mapped as a humanoid.", *cause])
        raise MappingError(
            f"{opening} So far no bone has the role {listed(missing)}. "
            f"If it is a humanoid, name its bones with {REMEDY}.",
            keywords=["roles"],
        )
    bones = {role: rig._skeleton.index[name] for role, name in rig.roles.items()}
    for fault in order_faults(Tree(rig._skeleton), bones):
        raise MappingError(
            f"In {rig._label}, {fault}. Correct them with {REMEDY}.", keywords=["roles"]
        )


def checked_known(
    skeleton: Skeleton,
    roles: RoleMap | str | PathLike[str] | None,
    up: str | None,
    forward: str | None,
    meters_per_unit: float | None,
    reference: ArrayLike | None,
) -> Known:
    return Known(
        None if roles is None else as_role_map(roles),
        None if up is None else axis_name(up, "up"),
        None if forward is None else axis_name(forward, "forward"),
        None if meters_per_unit is None else positive_number(meters_per_unit, "meters_per_unit"),
        None if reference is None else skeleton.checked_pose(reference, "reference"),
    )


def checked_rig(rig: object) -> Rig:
    if not isinstance(rig, Rig):
        raise RetargetError(f"rig must be a Rig, not {type(rig).__name__}. Use load_rig().")
    return rig
