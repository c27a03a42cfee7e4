"""Parameters that lie side by side in one bare array."""

from typing import Any

from numpy.typing import NDArray

from ...base.errors import warn
from ..contents import Contents
from ..options import LoadOptions
from .named import named_contents
from .reading import ParameterFile
from .spellings import BY_WIDTH, PHUMA_WIDTH

_KNEES = [9, 12]  # the columns of their bend in a body pose
_BENT = 0.1  # radians


def contents_of(array: NDArray[Any], place: object, options: LoadOptions) -> Contents | None:
    if array.ndim != 2 or not len(array) or not (producer := BY_WIDTH.get(array.shape[1])):
        return None
    arrays = {key: array[:, columns] for key, columns in producer.columns.items()}
    contents = named_contents(ParameterFile(place, arrays, options, producer))
    if array.shape[1] == PHUMA_WIDTH:
        as_body_pose, as_read = (x[:, _KNEES].mean(0).min() for x in (array, arrays["pose_body"]))
        if as_body_pose > max(as_read, _BENT):
            warn(
                "is read as PHUMA's travel, root and body, but its knees suggest SMPL's body pose "
                "alone. If so, pass it to from_smpl() as {'body_pose': array}.",
                place=place,
            )
    return contents
