"""Volumes: the flesh of a body, as capsules that its bones carry."""

import numpy as np
from numpy.typing import NDArray

# One row is hr_volume of csrc/skeleton/volumes.h, which explains the fields.
VOLUME = np.dtype(
    [("ends", "f8", (2, 3)), ("radius", "f8"), ("bone", "i4"), ("role", "i2"), ("fitted", "i2")]
)

Volumes = NDArray[np.void]
