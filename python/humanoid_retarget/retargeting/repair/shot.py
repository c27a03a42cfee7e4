"""Shot: the frames between two cuts, which are mended without a look at any other."""

import numpy as np

from ...base import quaternions
from ...base.arrays import Float32s, Float64s, Floats
from ...model.clip import Clip
from ...model.rig import body_of
from .tracks import body_points_of, trace

_STILL = 2e-3  # leg lengths
_SHORTEST_TREND_S = 1.5  # less may be one fall or one leap


class Shot:
    """Edits `poses` in place, and keeps `points` in step. `labels` are a model's own contacts.

    `lead` counts the frames of earlier laps that were put before a loop.
    """

    def __init__(self, clip: Clip, tracks: Float32s, frames: slice, lead: int) -> None:
        rig, poses = clip.rig, clip.poses[frames]
        self.rig, self.poses, self.points, self.fps = rig, poses, tracks[..., frames], clip.fps
        self.labels = None if clip.contacts is None else clip.contacts[frames]
        # A loop ends as it began, so nothing in it drifts, and it may be meant to stay in place.
        self.is_loop = is_loop = lead > 0
        self.lead = lead
        self.shows_trends = not is_loop and len(poses) >= _SHORTEST_TREND_S * clip.fps
        self.lowest = body_points_of(rig).lowest
        self._body = body_of(rig)
        self._axes = quaternions.as_matrix(self._body.frame)
        self._roots = np.flatnonzero(rig.parents < 0)
        self.leg_meters = self._body.leg_length * rig.meters_per_unit
        hips = rig.world(poses[self.samples(16)])[:, rig.index("hips"), :3]
        self.lacks_translation = (
            not is_loop and np.ptp(hips, axis=0).max() < _STILL * self._body.leg_length
        )

    def __len__(self) -> int:
        return len(self.poses)

    def frames_in(self, seconds: float) -> int:
        return max(round(min(seconds * self.fps, len(self) - 1)), 1)

    def samples(self, most: int) -> slice:
        return slice(None, None, -(-len(self) // most))

    def retrace(self) -> None:
        self.points[...] = trace(self.rig, self.poses)[0][..., : len(self)]

    def move(self, axes: slice, shifts: Floats) -> None:
        """By (axes, frames) along some axes of body space."""
        self.points[:, axes] += shifts.astype(np.float32)
        for direction, shift in zip(self._axes.T[axes], shifts, strict=True):
            axis = np.abs(direction).argmax()
            for root in self._roots:
                self.poses[:, root, axis] += shift * (direction[axis] * self._body.leg_length)

    def turn(self, rotation: Float64s, pivot: Floats) -> None:
        """Both are in body space."""
        turn = np.append(self._axes @ rotation[:3], rotation[3])
        centre = self._axes @ pivot * self._body.leg_length
        on_poses = np.zeros((7, 7))
        on_poses[:3, :3] = quaternions.as_matrix(turn).T
        on_poses[3:, 3:] = quaternions.multiply(turn, np.eye(4))
        shift = np.append(centre - centre @ on_poses[:3, :3], np.zeros(4))
        for root in self._roots:
            self.poses[:, root] = self.poses[:, root] @ on_poses + shift
        self.retrace()
