"""The keywords of loading and saving."""

from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from ..base.files import PathLike
from ..base.limits import Limits, check_limit
from ..skeleton.description import RoleMap
from ..skeleton.hierarchy import Skeleton


def check_depth(limits: Limits, skeleton: Skeleton, place: object) -> None:
    parents, depths = skeleton.parents.tolist(), {-1: 0}
    for bone in skeleton.order.tolist():
        depths[bone] = depths[parents[bone]] + 1
    check_limit(limits, "max_depth", max(depths.values()), place)


class SaveOptions(TypedDict, total=False):
    body_model: PathLike | ArrayLike | None  # SMPL family
    mean: PathLike | ArrayLike | None  # HumanML3D
    std: PathLike | ArrayLike | None


class LoadOptions(SaveOptions, total=False):
    roles: RoleMap | PathLike | None
    up: str | None
    forward: str | None
    meters_per_unit: float | None
    fps: float | None
    reference: int | PathLike | ArrayLike | None
    limits: Limits | None
    root_positions: Literal["replace", "add"] | None  # BVH
    joint_positions: Literal["replace", "add"] | None
    skeleton: PathLike | None  # AMC
    encoding: str | None  # BVH, ASF and AMC


def limits_of(options: LoadOptions) -> Limits:
    return options.get("limits") or _DEFAULT_LIMITS


_DEFAULT_LIMITS = Limits()
