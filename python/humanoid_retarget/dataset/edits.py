"""What a conversion does to a clip before it is retargeted."""

from ..model.clip import Clip
from ..report.calibration import calibration_frames


def prepare(
    clip: Clip, trim_calibration: bool, fps: float | None, repair: bool
) -> tuple[Clip, int]:
    """The clip to retarget, and the number of frames trimmed from its start.

    Resampling comes first, so that feet are planted and judged on the frames that are written.
    Only repair comes before it, as resampling would smear a glitch.
    """
    if trimmed := calibration_frames(clip) if trim_calibration else 0:
        clip = clip[trimmed:]
    clip = clip.repair() if repair else clip
    if fps is not None and fps != clip.fps:
        clip = clip.resample(fps)
    return clip, trimmed
