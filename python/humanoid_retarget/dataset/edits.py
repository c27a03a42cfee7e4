"""What a conversion does to a clip before it is retargeted."""

from ..model.clip import Clip
from ..report.inspection import calibration_frames


def prepare(clip: Clip, trim_calibration: bool, fps: float | None) -> tuple[Clip, int]:
    """The clip to retarget, and the number of frames trimmed from its start.

    Resampling comes first, so that feet are planted and judged on the frames that are written.
    """
    if trimmed := calibration_frames(clip) if trim_calibration else 0:
        clip = clip[trimmed:]
    if fps is not None and fps != clip.fps:
        clip = clip.resample(fps)
    return clip, trimmed
