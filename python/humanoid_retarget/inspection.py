"""How a file was understood, and what looks wrong in its motion."""

from .clip import Clip
from .mapping.calibration import count_acted_frames, find_splice
from .mapping.figure import figure_of


def calibration_frames(clip: Clip) -> int:
    """How many frames at the start are a calibration pose, and not part of the motion."""
    rig, poses = clip.rig, clip.poses
    figure = figure_of(rig._skeleton, rig._description.roles)
    if not (figure.rest and len(poses) > 1 and (first := figure.posture(poses[0], rig.up))):
        return 0
    spliced = sum(find_splice(figure, poses, first))
    if not (spliced or first.is_t_pose):
        return 0
    return spliced + count_acted_frames(figure, poses[spliced:], rig.up, clip.fps)
