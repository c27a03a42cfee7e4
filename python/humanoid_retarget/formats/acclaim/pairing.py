"""Finds the skeleton that belongs to a motion file."""

import os
import re
from pathlib import Path, PureWindowsPath

from ...base.errors import warn
from ...base.files import MissingFileError


def find_skeleton(motion: Path, header: str) -> Path:
    """01_01.amc takes 01_01.asf, 01.asf, the one that its header names, or the only one there."""
    cuts = [match.start() for match in re.finditer(r"(?<=.)[-_. ]", motion.stem)]
    stems = [motion.stem, *(motion.stem[:cut] for cut in reversed(cuts))]
    named = re.findall(r"(?im)^(?:#!OML:ASF|:ASF-FILE)[ \t]+(\S.*)", header)
    stems += [PureWindowsPath(name.strip()).stem for name in named]
    names = sorted(name for name in os.listdir(motion.parent) if name[-4:].lower() == ".asf")
    beside = {name[:-4].lower(): name for name in names}
    for stem in stems:
        if stem.lower() in beside:
            return motion.parent / beside[stem.lower()]
    if len(beside) == 1:
        only = motion.parent / names[0]
        # Where both names are numbered, the numbers tell of different subjects.
        if not all(re.search(r"\d", path.stem) for path in (only, motion)):
            warn(
                f"took {only.name}, the only skeleton beside it. Pass skeleton= if wrong.",
                place=motion,
                keywords=["skeleton"],
            )
            return only
    wanted = " or ".join(f"{stem}.asf" for stem in stems[: len(cuts) + 1])
    raise MissingFileError(
        f"its .asf skeleton is missing. Put {wanted} beside it, or pass skeleton=.",
        place=motion,
        keywords=["skeleton"],
    )
