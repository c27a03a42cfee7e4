"""Writes clips into a copy of the character that their rig came from, or into a new scene."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...base.errors import FormatError, warn
from ...base.files import check_file
from ...base.limits import Limits
from ...model.clip import Clip
from ...model.edits.rooting import has_added_root
from ...model.loops import is_loop
from ...model.origins import ForeignMesh, GltfOrigin
from ...model.rig import Rig, origin_of
from ...skeleton.hierarchy import Skeleton, unique_names
from ..nodes.bones import Bones
from ..options import SaveOptions
from .accessors import Accessors
from .asset import Asset
from .channels import animation_of
from .draft import Draft, Json
from .entry import OUR_EXTRAS
from .humanoid import VRM_0, VRM_1
from .mannequin import add_mannequin
from .new_scene import new_draft, to_gltf_space
from .packing import draft_of
from .rooting import add_root
from .scene import read_bones, read_tree

_SAME_REST = 1e-6
_REATTACH = "save Clip(load_rig(character_path), clip.poses, clip.fps)."


def write_glb(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    _animated(clips, path).write_glb(path)


def write_gltf(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    _animated(clips, path).write_gltf(path)


def write_vrm(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    draft = _animated(clips, path)
    if not draft.root.extension(VRM_0, VRM_1):
        raise FormatError(
            "only a rig that was loaded from a VRM can be saved as one, because a VRM "
            "carries its author's licence. Save as .glb, or retarget onto the .vrm file itself.",
            place=path,
        )
    draft.write_glb(path)


def _animated(clips: Sequence[Clip], path: Path) -> Draft:
    # The rigs are equal, but some may have lost their character on a trip through an .npz.
    rig = max((clip.rig for clip in clips), key=lambda rig: isinstance(origin_of(rig), GltfOrigin))
    if not all(map(len, clips)):
        raise FormatError("a glTF animation needs a frame, but the clip has none.", place=path)
    origin = found if isinstance(found := origin_of(rig), GltfOrigin) else None
    draft, bones = _character(rig, origin, path) if origin else _new_scene(rig, path)
    if not draft.root.array("meshes"):
        add_mannequin(draft, bones, rig)

    earlier = [animation.text("name", "") for animation in draft.root.items("animations")]
    names = unique_names([*earlier, *(clip.name or path.stem for clip in clips)])[len(earlier) :]
    for number, (clip, name) in enumerate(zip(clips, names, strict=True)):
        poses = clip.poses if origin else to_gltf_space(rig, clip.poses)
        # Among the character's own takes, this marks the one that load() should give.
        notes: Json = {"fps": clip.fps} | ({"default": True} if earlier and number == 0 else {})
        if clip.looping != is_loop(rig, clip.poses):
            notes["looping"] = clip.looping
        keys = animation_of(draft, bones, poses, clip.fps, str(path))
        draft.append("animations", {"name": name, **keys, "extras": {OUR_EXTRAS: notes}})
    return draft


def _new_scene(rig: Rig, path: Path) -> tuple[Draft, Bones]:
    if isinstance(origin := origin_of(rig), ForeignMesh):
        name = origin.file_name
        remedy = (
            "export the character as .glb and retarget onto it."
            if name.lower().endswith(".fbx")
            else f"which an .npz does not hold, {_REATTACH}"
        )
        warn(
            f"the mesh of {name} is not carried over, so the file shows a simple "
            f"mannequin. To keep the mesh, {remedy}",
            place=path,
        )
    draft, count = new_draft(rig, str(path)), len(rig.names)
    limits = Limits(max_bones=count, max_depth=count)
    return draft, Bones(read_tree(draft.root), range(count), limits)


def _character(rig: Rig, origin: GltfOrigin, path: Path) -> tuple[Draft, Bones]:
    """The file as it is now, provided that it still has the rig's skeleton."""
    try:
        check_file(origin.path)
        asset = Asset(origin.path)
        bones = read_bones(asset.root, origin.limits)
    except FormatError as error:
        raise FormatError(
            f"the character's mesh is read again for saving, and that failed. "
            f"{error} If the file has moved, {_REATTACH}",
            place=path,
        ) from None
    draft = draft_of(asset, origin.limits)
    if bones.skeleton.names == rig.names[:-1] and has_added_root(rig):
        add_root(draft, Accessors(asset, origin.limits), bones, rig.index("hips"), rig.names[-1])
        joints = {*bones.joints, len(draft.root.array("nodes")) - 1}
        bones = Bones(read_tree(draft.root), joints, origin.limits)
    if not _same_skeleton(bones.skeleton, rig):
        raise FormatError(
            f"the skeleton in {origin.path} has changed since the rig was loaded, so the "
            "clip no longer fits its mesh. Load the rig again, and retarget onto that.",
            place=path,
        )
    return draft, bones


def _same_skeleton(skeleton: Skeleton, rig: Rig) -> bool:
    return (
        skeleton.names == rig.names
        and np.array_equal(skeleton.parents, rig.parents)
        and np.allclose(skeleton.rest, rig.rest, rtol=_SAME_REST, atol=_SAME_REST)
    )
