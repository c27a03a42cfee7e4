"""The calibration pose with which a capture may open."""

from ..detect.stance.calibration import count_acted_frames, find_splice
from ..detect.stance.figure import figure_of
from ..model.clip import Clip
from ..model.rig import description_of, skeleton_of


def calibration_frames(clip: Clip) -> int:
    """How many frames at the start are a calibration pose, and not part of the motion."""
    rig, poses = clip.rig, clip.poses
    figure = figure_of(skeleton_of(rig), description_of(rig).roles)
    if not (figure.rest and len(poses) > 1 and (first := figure.posture(poses[0], rig.up))):
        return 0
    spliced = sum(find_splice(figure, poses, first, clip.fps))
    if not (spliced or first.is_loose_t_pose):
        return 0
    return spliced + count_acted_frames(figure, poses[spliced:], rig.up, clip.fps)
