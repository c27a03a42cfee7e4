"""save_clips: picks the writer."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from ..clip import Clip
from .options import PathLike, SaveOptions
from .registry import output_format, writer_for


def save_clips(
    clips: Iterable[Clip],
    path: PathLike,
    *,
    format: str | None = None,
    **options: Unpack[SaveOptions],
) -> None:
    """Write several clips of one rig to one file."""
    writer_for(output_format(Path(path), format))(list(clips), Path(path), options)
