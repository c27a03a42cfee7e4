"""Reads .gltf, .glb, .vrm and .vrma files."""

from pathlib import Path

from ...base.files import note_read
from ...model.origins import GltfOrigin
from ...skeleton.description import Known
from ..contents import Contents
from ..nodes.bind import bind_pose
from ..options import LoadOptions, limits_of
from .accessors import Accessors
from .animation import AnimationTake
from .asset import Asset
from .humanoid import read_humanoid
from .scene import read_bindings, read_bones
from .skin import read_skin
from .storage import FileRange


def read(path: Path, options: LoadOptions) -> Contents:
    asset, limits = Asset(path), limits_of(options)
    root = asset.root
    humanoid = read_humanoid(root)
    bones = read_bones(root, limits)
    bones.warn_about_scale()
    roles = {role: bones.names[bones.of_node[node]] for role, node in humanoid.roles.items()}
    for storage in asset.buffers:
        if isinstance(storage, FileRange) and storage.path != path:
            note_read(storage.path)
    animations = list(root.items("animations"))
    saved_by_us = [index for index, entry in enumerate(animations) if "default" in entry.ours()]
    has_own_mesh = any("generated" not in mesh.ours() for mesh in root.items("meshes"))
    return Contents(
        bones.skeleton,
        [AnimationTake(asset, bones, entry, options) for entry in animations],
        Known(roles or None, up="+y", forward=humanoid.forward, meters_per_unit=1.0),
        bind_pose(bones, read_bindings(root, Accessors(asset, limits))),
        GltfOrigin(path.absolute(), limits, has_own_mesh),
        default_take=max(saved_by_us, default=None),
        skin=read_skin(root, bones, Accessors(asset, limits)) if has_own_mesh else None,
    )
