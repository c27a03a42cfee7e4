"""`convert` into a dataset's folder."""

from argparse import Namespace
from contextlib import nullcontext
from typing import Any

from ..base.errors import RetargetError, import_extra
from ..dataset.arguments import Target
from ..dataset.conversion import convert_dataset
from ..dataset.sources import absolute
from ..formats.registry import Format
from . import options
from .messages import with_flags


def convert_to_folder(sources: list[str], format: Format, args: Namespace) -> int:
    target = Target(options.target_rig(args), tuple(map(absolute, options.named_files(args))))
    with nullcontext() if args.scheduler is None else _dask_client(args.scheduler) as executor:
        summary = convert_dataset(
            sources,
            target,
            args.output,
            format=format.name,
            executor=executor,
            jobs=args.jobs,
            clip=args.clip,
            fps=args.fps,
            trim_calibration=args.trim_calibration is not False,
            repair=args.repair,
            mirror=args.mirror,
            center=args.center,
            min_frames=args.min_frames,
            statistics=args.statistics,
            quality=not args.no_quality,
            reject=dict(args.reject or ()),
            progress=not args.no_progress,
            load_options=options.load_options(args),
            save_options=options.save_options(args, format),
            **options.retarget_options(args),
        )
    print(summary._text(with_flags))
    return 1 if summary.failed else 0


def _dask_client(address: str) -> Any:
    distributed = import_extra("distributed", "dask", "Running on a cluster")
    try:
        return distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RetargetError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Check the address, which looks "
            "like tcp://HOST:8786, and that `dask scheduler` runs there."
        ) from None
