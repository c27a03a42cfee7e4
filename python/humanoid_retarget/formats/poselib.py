"""poselib's SkeletonMotion and SkeletonState, as ASE, AMP and Isaac Gym store them."""

from functools import partial

import numpy as np

from ..base import quaternions
from ..base.arrays import POSE_WIDTH
from ..base.errors import FormatError, RetargetError
from ..base.geometry import unturned
from ..base.limits import check_limit
from ..model.rotations import from_rotations
from ..skeleton.hierarchy import Skeleton
from .contents import Contents, Motion, Take
from .options import LoadOptions, check_depth, limits_of
from .records import Found, Record
from .smpl.reading import ParameterFile


def poselib_motions(record: Record, options: LoadOptions) -> list[Found]:
    is_poselib = all(key in record for key in ("skeleton_tree", "rotation", "root_translation"))
    return [Found(None, partial(_read, record, options))] if is_poselib else []


def _read(record: Record, options: LoadOptions) -> Contents:
    try:
        return _contents(record, options)
    except FormatError:
        raise
    except (RetargetError, ValueError, KeyError, TypeError, IndexError) as error:
        problem = f"is no sound poselib motion ({error}). Export it again."
        raise FormatError(problem, place=record.place) from None


def _contents(record: Record, options: LoadOptions) -> Contents:
    limits, tree = limits_of(options), record.of(record.raw["skeleton_tree"])
    tensors = {key: record.of(value).raw.get("arr") for key, value in tree.raw.items()}
    tensors |= {key: record.raw[key]["arr"] for key in ("rotation", "root_translation")}
    file = ParameterFile(record.place, record.of({**record.raw, **tensors}), options)
    names, offsets = tree.raw["node_names"], file.numbers("local_translation")
    check_limit(limits, "max_bones", len(names), record.place)
    if not all(isinstance(name, str) for name in names):
        raise TypeError("its 'node_names' are not text")
    skeleton = Skeleton(names, file.numbers("parent_indices"), unturned(offsets))
    check_depth(limits, skeleton, record.place)
    turns = file.numbers("rotation")
    check_limit(limits, "max_bytes", turns.size * 2 * POSE_WIDTH, record.place)
    turns = turns.reshape(-1, len(names), 4).astype(np.float32)
    if file.word("is_local") in ("false", "0"):
        child = skeleton.parents >= 0
        from_parent = quaternions.inverse(turns[:, skeleton.parents[child]])
        turns[:, child] = quaternions.multiply(from_parent, turns[:, child])
    travel = file.numbers("root_translation")
    poses = from_rotations(turns, "xyzw", translations=offsets, root_translation=travel)
    motion = Motion(poses, file.fps(("fps",), len(poses)))
    return Contents(skeleton, [Take(None, lambda: motion)])
