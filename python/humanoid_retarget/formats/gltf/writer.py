"""Writes clips into a copy of the character that their rig came from, or into a new scene."""

from collections.abc import Container, Sequence
from pathlib import Path

from ...base.arrays import Floats
from ...base.errors import FormatError
from ...base.files import check_file
from ...base.limits import Limits
from ...model.clip import Clip
from ...model.edits.rooting import has_added_root
from ...model.loops import is_loop
from ...model.origins import GltfOrigin
from ...model.rig import Rig, origin_of
from ..nodes.bones import Bones
from ..nodes.character import (
    reading_again,
    require_unchanged,
    rig_to_save,
    take_names,
    warn_of_lost_mesh,
)
from ..nodes.space import to_y_up
from ..options import SaveOptions
from .accessors import Accessors
from .asset import Asset
from .channels import animation_of
from .draft import Draft, Json
from .dropping import drop_animations
from .entry import OUR_EXTRAS
from .humanoid import VRM_0, VRM_1
from .mannequin import add_mannequin
from .new_scene import new_draft
from .packing import draft_of
from .rooting import add_root
from .scene import read_bones, read_tree


def write_glb(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    _animated(clips, path, options).write_glb(path)


def write_gltf(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    _animated(clips, path, options).write_gltf(path)


def write_vrm(clips: Sequence[Clip], path: Path, options: SaveOptions) -> None:
    draft = _animated(clips, path, options)
    if not draft.root.extension(VRM_0, VRM_1):
        raise FormatError(
            "only a rig that was loaded from a VRM can be saved as one, because a VRM "
            "carries its author's licence. Save as .glb, or retarget onto the .vrm file itself.",
            place=path,
        )
    draft.write_glb(path)


def _animated(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Draft:
    rig = rig_to_save(clips, GltfOrigin, path)
    if isinstance(origin := origin_of(rig), GltfOrigin):
        (draft, bones), poses = _character(rig, origin, path), [clip.poses for clip in clips]
    else:
        warn_of_lost_mesh(rig, "a simple mannequin", path)
        (draft, bones), poses = new_scene(rig, path), [to_y_up(rig, clip.poses) for clip in clips]
    if not draft.root.array("meshes"):
        add_mannequin(draft, bones, rig)
    if options.get("drop_takes"):
        drop_animations(draft)
    add_animations(draft, bones, clips, poses, path)
    return draft


def add_animations(
    draft: Draft,
    bones: Bones,
    clips: Sequence[Clip],
    poses: Sequence[Floats],
    path: Path,
    sliding: Container[int] | None = None,
) -> None:
    """`poses` are those of the clips, as the draft's bones have them."""
    earlier = [animation.text("name", "") for animation in draft.root.items("animations")]
    names = take_names([clip.name for clip in clips], earlier, path)
    for number, (clip, name) in enumerate(zip(clips, names, strict=True)):
        # Among the character's own takes, this marks the one that load() should give.
        notes: Json = {"fps": clip.fps} | ({"default": True} if earlier and number == 0 else {})
        if clip.looping != is_loop(clip.rig, clip.poses):
            notes["looping"] = clip.looping
        keys = animation_of(draft, bones, poses[number], clip.fps, str(path), sliding)
        draft.append("animations", {"name": name, **keys, "extras": {OUR_EXTRAS: notes}})


def new_scene(rig: Rig, path: Path) -> tuple[Draft, Bones]:
    draft, count = new_draft(rig, str(path)), len(rig.names)
    limits = Limits(max_bones=count, max_depth=count)
    return draft, Bones(read_tree(draft.root), range(count), limits)


def _character(rig: Rig, origin: GltfOrigin, path: Path) -> tuple[Draft, Bones]:
    """The file as it is now, provided that it still has the rig's skeleton."""
    with reading_again(path):
        check_file(origin.path)
        asset = Asset(origin.path)
        bones = read_bones(asset.root, origin.limits)
    draft = draft_of(asset, origin.limits)
    if bones.skeleton.names == rig.names[:-1] and has_added_root(rig):
        add_root(draft, Accessors(asset, origin.limits), bones, rig.index("hips"), rig.names[-1])
        joints = {*bones.joints, len(draft.root.array("nodes")) - 1}
        bones = Bones(read_tree(draft.root), joints, origin.limits)
    require_unchanged(bones.skeleton, rig, origin.path, path)
    return draft, bones
