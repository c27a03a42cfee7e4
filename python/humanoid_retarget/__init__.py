"""Put the motion of any humanoid rig onto any other.

The names in `__all__` are the public interface. Every submodule is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .clip import Clip
from .errors import FormatError, MappingError, PoseError, RetargetError, RetargetWarning
from .formats.loading import load, load_clips, load_rig
from .formats.options import Limits
from .formats.saving import save_clips
from .rig import Rig
from .roles import ROLES
from .version import VERSION

if TYPE_CHECKING:
    from .cleanup.options import Cleanup
    from .dataset.conversion import convert_dataset
    from .positions import from_positions
    from .report.evaluation import evaluate
    from .report.report import Report
    from .report.viewer import view
    from .retargeter import Retargeter, retarget
    from .rotations import as_rotations, from_rotations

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
    "as_rotations",
    "convert_dataset",
    "evaluate",
    "from_positions",
    "from_rotations",
    "load",
    "load_clips",
    "load_rig",
    "retarget",
    "save_clips",
    "view",
]

# Imported on first use, to keep `import humanoid_retarget` close to the cost of NumPy's.
_LAZY = {
    "Cleanup": "cleanup.options",
    "Report": "report.report",
    "Retargeter": "retargeter",
    "as_rotations": "rotations",
    "convert_dataset": "dataset.conversion",
    "evaluate": "report.evaluation",
    "from_positions": "positions",
    "from_rotations": "rotations",
    "retarget": "retargeter",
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
