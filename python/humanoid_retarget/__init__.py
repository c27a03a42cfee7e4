"""Put the motion of any humanoid rig onto any other.

The names in `__all__` are the public interface. Every submodule is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .base import backend as _backend  # noqa: F401 (it chooses the kernels now)
from .base.errors import FormatError, MappingError, PoseError, RetargetError, RetargetWarning
from .skeleton.roles import ROLES
from .version import VERSION

if TYPE_CHECKING:
    from .base.limits import Limits
    from .bodies.positions import from_positions
    from .dataset.conversion import convert_dataset
    from .formats.features import as_features, from_features
    from .formats.loading import load, load_clips, load_rig
    from .formats.saving import save_clips
    from .formats.smpl.memory import as_smpl, from_smpl
    from .model.clip import Clip
    from .model.rig import Rig
    from .model.robots.qpos import as_qpos, from_qpos
    from .model.rotations import as_rotations, from_rotations
    from .report.checks.checkup import check
    from .report.evaluation import evaluate
    from .report.report import Report
    from .report.viewer import view
    from .retargeting.cleanup.options import Cleanup
    from .retargeting.retargeter import Retargeter, retarget

__version__ = VERSION
__all__ = [
    "ROLES",
    "Cleanup",
    "Clip",
    "FormatError",
    "Limits",
    "MappingError",
    "PoseError",
    "Report",
    "RetargetError",
    "RetargetWarning",
    "Retargeter",
    "Rig",
    "as_features",
    "as_qpos",
    "as_rotations",
    "as_smpl",
    "check",
    "convert_dataset",
    "evaluate",
    "from_features",
    "from_positions",
    "from_qpos",
    "from_rotations",
    "from_smpl",
    "load",
    "load_clips",
    "load_rig",
    "retarget",
    "save_clips",
    "view",
]

# Imported on first use, to keep `import humanoid_retarget` close to the cost of NumPy's.
_LAZY = {
    "Cleanup": "retargeting.cleanup.options",
    "Clip": "model.clip",
    "Limits": "base.limits",
    "Report": "report.report",
    "Retargeter": "retargeting.retargeter",
    "Rig": "model.rig",
    "as_features": "formats.features",
    "as_qpos": "model.robots.qpos",
    "as_rotations": "model.rotations",
    "as_smpl": "formats.smpl.memory",
    "check": "report.checks.checkup",
    "convert_dataset": "dataset.conversion",
    "evaluate": "report.evaluation",
    "from_features": "formats.features",
    "from_positions": "bodies.positions",
    "from_qpos": "model.robots.qpos",
    "from_rotations": "model.rotations",
    "from_smpl": "formats.smpl.memory",
    "load": "formats.loading",
    "load_clips": "formats.loading",
    "load_rig": "formats.loading",
    "retarget": "retargeting.retargeter",
    "save_clips": "formats.saving",
    "view": "report.viewer",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f".{_LAZY[name]}", __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
