"""Undoes a mirror image: the same bones and names, with one coordinate negated."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bodies.bearing import reflected_axis
from ..model.origins import BvhChannels, mesh_of
from ..skeleton.description import Known
from ..skeleton.hierarchy import Skeleton
from .contents import Contents, Motion, Take


def reflected(contents: Contents, up: str | None) -> Contents:
    """The stance is left to be detected anew, and a mesh stays behind."""
    old, known = contents.skeleton, contents.description or contents.stated
    is_flipped = np.arange(3) == reflected_axis(up or known.up)
    # A rotation's axis is no arrow: it keeps the part that a position loses.
    signs = np.where([*is_flipped, *~is_flipped, False], -1, 1).astype(np.int8)

    def flip(poses: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(poses * signs)

    def motion(take: Take) -> Motion:
        seen = take.read()
        return replace(seen, poses=flip(seen.poses))

    origin = contents.origin
    return Contents(
        Skeleton(old.names, old.parents, flip(old.rest), old.tips * signs[:3]),
        [Take(take.name, partial(motion, take), take.has_motion) for take in contents.takes],
        Known(known.roles, known.up, None, known.meters_per_unit),
        None if contents.bind_pose is None else flip(contents.bind_pose),
        origin if isinstance(origin, BvhChannels) else mesh_of(origin),
        default_take=contents.default_take,
    )
