"""What goes into the detection of a rig's meaning, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..base.arrays import Float64s, Floats
from .mechanism import Mechanism
from .skin import Skin

RoleMap = Mapping[str, str | None]

_INFERRED_REFERENCES = ("calibration", "motion", "geometry", "family", "straightened")


@dataclass(frozen=True)
class Known:
    """What a file states or a user gives. None is left to detection."""

    roles: RoleMap | None = None
    up: str | None = None
    forward: str | None = None
    meters_per_unit: float | None = None
    reference: Float64s | None = None  # (bones, 7)


@dataclass(frozen=True)
class Evidence:
    """Everything besides the skeleton that detection may use."""

    given: Known = field(default_factory=Known)  # by the user; its roles are the whole map
    amendments: RoleMap = field(default_factory=dict)  # by the user, on top of the detected map
    stated: Known = field(default_factory=Known)  # by the file
    bind_pose: Float64s | None = None  # (bones, 7), local; a rival of the rest as the reference
    motion: Floats | None = None  # (frames, bones, 7)
    label: str = "the rig"  # names the file in messages
    skin: Skin | None = None


@dataclass(frozen=True)
class Provenance:
    """How each fact about a rig was decided. Only strings, so that it stores as JSON."""

    family: str | None = None
    mapping: str = "user"  # user, file, family, names or topology
    up: str = "user"  # user, file, motion, rest or default
    unit: str = "user"  # user, file, family, standard, estimate or default
    # user, file, rest, bind, zero, straightened, family, calibration, motion or geometry
    reference: str = "user"
    reasons: tuple[str, ...] = ()  # sentences for `inspect`


@dataclass(frozen=True)
class Traits:
    """What a rig's family tells the solver."""

    feet_swing_with_legs: bool = False
    dummy_digits: tuple[str, ...] = ()  # "thumb", "index", ...; on both sides
    # Nothing reads it, but a stored rig that has one keeps it.
    neutral_head_lean_deg: tuple[float, float] = field(default=(0.0, 0.0), compare=False)


@dataclass(frozen=True)
class Description:
    roles: dict[str, str]  # in the order of ROLES; empty or partial for what is no humanoid
    up: str
    forward: str
    meters_per_unit: float
    reference: Float64s  # (bones, 7), read-only
    provenance: Provenance = field(default_factory=Provenance)
    traits: Traits = field(default_factory=Traits)
    skin: Skin | None = None  # what the volumes are fitted to, whatever the roles become
    mechanism: Mechanism | None = None  # of a robot

    @property
    def reference_is_inferred(self) -> bool:
        return self.provenance.reference in _INFERRED_REFERENCES

    @property
    def facts(self) -> tuple[object, ...]:
        """What a rig shows as attributes."""
        roles = frozenset(self.roles.items())
        return roles, self.up, self.forward, self.meters_per_unit, self.reference.tobytes()
