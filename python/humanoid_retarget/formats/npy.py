"""Tells what an .npy file holds: pickled data, or one array that is known by its shape."""

from pathlib import Path

from . import keypoints
from .contents import Contents
from .humanml3d import reader as humanml3d
from .numpy_files import PickledArrayError, read_npy
from .options import LoadOptions, limits_of
from .pickles import reader as pickles
from .smpl import columns

# Each is (array, path, options) -> Contents, or None for an array that is not its own.
_READERS = (columns.contents_of, keypoints.contents_of)


def read(path: Path, options: LoadOptions) -> Contents:
    try:
        array = read_npy(path, limits_of(options))
    except PickledArrayError:
        array = None
    if array is None:
        return pickles.read(path, options)
    for reader in _READERS:
        if contents := reader(array, path, options):
            return contents
    return humanml3d.contents_of(array, path, options)  # or else it says what the array may be
