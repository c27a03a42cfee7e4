"""CleanupPlan: everything about a clean-up that does not depend on the clip."""

from typing import Any

from ..arrays import Flags, Float32s
from ..clip import Clip
from ..errors import check_choice
from ..rig import Rig
from .options import ROOT_MOTIONS, Cleanup


class CleanupPlan:
    def __init__(
        self,
        source: Rig,
        target: Rig,
        options: Cleanup | None,
        root_motion: str,
        scale: tuple[float, float],
        preset: str,
    ) -> None:
        check_choice("root_motion", root_motion, ROOT_MOTIONS)

    def apply(self, clip: Clip, poses: Float32s) -> tuple[Flags | None, dict[str, Any]]:
        return None, {}
