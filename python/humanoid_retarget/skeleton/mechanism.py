"""Mechanism: the joints and the solid shapes that make a skeleton a robot."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A solid is the convex hull of the balls that share its number. `place` is in the bone's frame.
BALL = np.dtype(
    [("solid", "<i4"), ("bone", "<i2"), ("collides", "<i2"), ("place", "<f4", 3), ("radius", "<f4")]
)


@dataclass(frozen=True)
class Joint:
    """One joint of a robot, in radians and metres. Those of one bone apply in their order."""

    name: str
    bone: int  # the index of the bone that it moves
    axis: tuple[float, ...]  # a unit vector in the bone's frame
    range: tuple[float, float] = (-math.inf, math.inf)  # of a ball: 0, and its largest angle
    speed: float = math.inf  # the top speed, per second
    kind: str = "hinge"  # or "ball" or "slide"
    anchor: tuple[float, ...] = (0.0, 0.0, 0.0)  # a point of the axis, in the bone's frame
    rest: float = 0.0  # its value in the rest pose
    # The index of a joint, an offset and a factor: this one is offset + factor * that one.
    follows: tuple[int, float, float] | None = None


@dataclass(frozen=True)
class Mechanism:
    """Compares by value. Bone 0 is the free root, and parents come before their children."""

    joints: tuple[Joint, ...]  # in the order of qpos
    packed: bytes  # `balls`

    @property
    def balls(self) -> NDArray[np.void]:
        return np.frombuffer(self.packed, BALL)

    @classmethod
    def from_plain(cls, joints: list[dict[str, Any]], packed: bytes) -> "Mechanism":
        """The inverse of `dataclasses.asdict`, also after JSON has turned tuples into lists."""
        fields = ({k: tuple(v) if isinstance(v, list) else v for k, v in j.items()} for j in joints)
        return cls(tuple(Joint(**each) for each in fields), packed)  # type: ignore[arg-type]
