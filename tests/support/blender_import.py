"""Runs inside Blender: imports each file of a job, and stores where its bones are."""

import json
import sys

import bpy
import numpy
from io_anim_bvh import import_bvh


def bones_of(path, frames, fps, take):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=path)
        frames = [frame + 1 for frame in frames]
    elif path.endswith(".fbx"):
        # The importer fails an assertion on the user properties of this file, as it came.
        bpy.ops.import_scene.fbx(
            filepath=path, anim_offset=0, use_custom_props="pab_locomotions" not in path
        )
        frames = [frame * bpy.context.scene.render.fps / fps for frame in frames]
    else:
        bpy.ops.import_scene.gltf(filepath=path, import_shading="FLAT")
        play(take)
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        armatures = [item for item in bpy.data.objects if item.type == "ARMATURE"]
        heads = {item.name: item.matrix_world.translation for item in bpy.data.objects}
        heads |= {b.name: a.matrix_world @ b.head for a in armatures for b in a.pose.bones}
        found.append({name: [head.x, head.z, -head.y] for name, head in heads.items()})
    return {"frames": found, "vertices": sum(len(mesh.vertices) for mesh in bpy.data.meshes)}


def play(take):
    """The importer stashes each take as a track, and starts only the first."""
    for item in bpy.data.objects:
        if data := item.animation_data:
            strip = next((track.strips[0] for track in data.nla_tracks if track.name == take), None)
            data.action = strip and strip.action
            if strip and hasattr(strip, "action_slot"):
                data.action_slot = strip.action_slot


def suit_old_importers():
    """Debian's Blender 3.4 uses np.bool and the mode "rU", which its NumPy and Python dropped."""
    vars(numpy).setdefault("bool", bool)
    import_bvh.open = lambda path, mode="r", **more: open(path, mode.replace("U", ""), **more)  # noqa: SIM115


if __name__ == "__main__":
    suit_old_importers()
    job_path, result_path = sys.argv[sys.argv.index("--") + 1 :]
    with open(job_path) as job, open(result_path, "w") as result:
        json.dump({each["path"]: bones_of(**each) for each in json.load(job)}, result)
