"""`convert` into one file: one take, or several into glTF or FBX."""

import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..base.errors import RetargetError, hearing
from ..base.files import noting_reads
from ..dataset.edits import prepare
from ..dataset.sources import Selection, is_pattern
from ..formats.contents import NoMotionError
from ..formats.loading import load, load_clips, read_contents
from ..formats.options import LoadOptions
from ..formats.registry import BY_SUFFIX, Format
from ..formats.robots.motion import names_a_robot
from ..formats.saving import save_clips
from ..model.clip import Clip
from ..model.rig import Rig, label_of
from ..retargeting.retargeter import Retargeter
from . import options
from .flags import OUTPUT_FLAGS
from .messages import UsageError, naming, say

_AT_REST = 1e-6


def convert_to_file(sources: list[str], format: Format, args: Namespace) -> int:
    output = Path(args.output)
    loading = options.load_options(args)
    files = [file for source in sources for file in _files(source, output, loading)]
    options.refuse_overwriting(output, [*files, *options.named_files(args)])
    _require_room(len(files), "files", format)
    opened: list[str] = []  # side files too, such as an .asf
    with noting_reads(lambda path, _: opened.append(str(path))):
        results = _results(files, options.target_rig(args), format, args)
    options.refuse_overwriting(output, opened)
    with naming(OUTPUT_FLAGS):
        save_clips(results, output, format=format.name, **options.save_options(args, format))
    takes = f"{len(results)} clips, " if len(results) > 1 else ""
    frames = sum(map(len, results))
    say(f"Wrote {output}: {takes}{frames:,} frames on {label_of(results[0].rig)}")
    return 0


def _results(files: list[str], target: Rig, format: Format, args: Namespace) -> list[Clip]:
    loading = options.load_options(args)
    results: list[Clip] = []
    for file in files:
        takes = load_clips(file, **loading) if args.all_clips else []
        clips = list(filter(_is_keyed, takes)) or [load(file, clip=args.clip, **loading)]
        _require_room(len(clips), "takes", format)
        results += _converted(clips, target, args)
        if len(files) > 1 and len(clips) == 1:  # exporters give all their takes one name
            results[-1].name = Path(file).stem
    return results


def _is_keyed(clip: Clip) -> bool:
    """An empty take, as many exporters leave one, gives no frame or only the rest pose."""
    return not np.allclose(clip.poses, clip.rig.rest, rtol=_AT_REST, atol=_AT_REST)


def _files(source: str, output: Path, loading: LoadOptions) -> list[str]:
    if not os.path.isdir(source) and not is_pattern(source):
        return [source]
    selection = Selection(source, str(output), robot=names_a_robot(loading))
    found = selection.files(selection.base, selection.tree)
    if files := [file for file in found if not _is_stray(file, loading)]:
        return files
    raise selection.nothing_found()


def _is_stray(file: str, loading: LoadOptions) -> bool:
    """A pickle or a table may hold anything. Any other fault shows when the file is loaded."""
    if BY_SUFFIX[Path(file).suffix.lower()].name not in ("pickle", "csv"):
        return False
    try:
        with hearing():
            read_contents(file, loading)
    except RetargetError as error:
        return isinstance(error, NoMotionError)
    return False


def _require_room(count: int, what: str, format: Format) -> None:
    if count > 1 and not format.holds_several_clips:
        raise UsageError(
            f"There are {count} {what}, but a {format.name} file holds one clip. "
            "Name a folder as the output, or a .glb file."
        )


def _converted(clips: list[Clip], target: Rig, args: Namespace) -> Iterator[Clip]:
    retargeter = Retargeter(clips[0].rig, target, **options.retarget_options(args))
    for clip in clips:
        result = retargeter(prepare(clip, bool(args.trim_calibration), args.fps, args.repair)[0])
        result = result.mirror() if args.mirror else result
        yield result.centered() if args.center else result
