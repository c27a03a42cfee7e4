"""Replaces lost frames by a blend of the frames on both sides."""

import numpy as np

from ...base import quaternions
from ...base.arrays import Flags, Floats

LONGEST_GAP_S = 0.5  # a limb can do too much in a longer one


def in_short_gaps(lost: Flags, fps: float) -> Flags:
    """Those lost frames that can be bridged."""
    seen, missing = np.flatnonzero(~lost), np.flatnonzero(lost)
    gaps = np.diff(seen, prepend=-1, append=len(lost)) - 1
    short = np.zeros_like(lost)
    short[missing] = gaps[np.searchsorted(seen, missing)] <= max(LONGEST_GAP_S * fps, 1)
    return short & bool(len(seen))


def bridge(poses: Floats, lost: Flags) -> None:
    """Edits (frames, bones, 7) in place. At either end, the nearest frame is held."""
    seen, missing = np.flatnonzero(~lost), np.flatnonzero(lost)
    following = np.searchsorted(seen, missing)
    before, after = seen[np.maximum(following - 1, 0)], seen[np.minimum(following, len(seen) - 1)]
    share = ((missing - before) / np.maximum(after - before, 1) * (after > before))[:, None, None]
    start, end = poses[before], poses[after]
    end[..., 3:] *= np.copysign(1, (start[..., 3:] * end[..., 3:]).sum(axis=-1, keepdims=True))
    poses[missing] = start + (end - start) * share
    poses[missing, :, 3:] = quaternions.normalize(poses[missing, :, 3:])
