"""Writes docs/pictures/cover.png: one frame of the built-in walk, on a character and on a robot.

Run `PYTHONPATH=tests MUJOCO_GL=osmesa python docs/pictures/make_cover.py` with the tests' packages.
"""

import tempfile
from pathlib import Path

import mujoco
import numpy as np
from hero import save_hero
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.skinning import Character

HERE = Path(__file__).resolve().parent
ROBOT = HERE.parents[1] / "examples/robot.xml"
FRAME = 51
WIDTH_PX, HEIGHT_PX, OVERSAMPLING = 1200, 480, 2
SPACING_M = 1.55
TURN = Rotation.from_euler("z", -27, degrees=True)  # toward the camera
Z_UP = [2, 0, 1]  # from left, up and forward to MuJoCo's axes
Geom = mujoco.mjtGeom


def placed(points, hips, column):
    return TURN.apply(points - hips * (1, 1, 0)) + np.array([column * SPACING_M, 0, 0])


def add_skeleton(spec, clip):
    joints = clip.world()[FRAME][:, Z_UP]
    joints = placed(joints, joints[0], -1)
    for name, joint, parent in zip(clip.rig.names, joints, clip.rig.parents, strict=True):
        radius = 0.005 if name.endswith(("proximal", "intermediate", "distal")) else 0.014
        centre, size = (
            (np.add(joint, (0, 0, 0.06)), 0.075) if name == "head" else (joint, 1.9 * radius)
        )
        spec.worldbody.add_geom(
            type=Geom.mjGEOM_SPHERE, pos=centre, size=[size] * 3, rgba=[0.25, 0.45, 0.8, 1]
        )
        if parent >= 0:
            ends, grey = [*joints[parent], *joint], [0.55, 0.6, 0.68, 1]
            spec.worldbody.add_geom(
                type=Geom.mjGEOM_CAPSULE, fromto=ends, size=[radius, 0, 0], rgba=grey
            )


def add_character(spec, clip):
    """The mesh is skinned from the saved file, as a viewer would do it."""
    with tempfile.TemporaryDirectory() as folder:
        garments = save_hero(Path(folder, "hero.glb"))
        result = hr.retarget(clip, Path(folder, "hero.glb"))
        result.save(Path(folder, "hero_walk.glb"))
        character = Character(Path(folder, "hero_walk.glb"))
    points = placed(character.vertices(FRAME / clip.fps)[:, Z_UP], result.poses[FRAME, 0, Z_UP], 0)
    first = 0
    for colour, count in garments:
        used, corners = np.unique(character.triangles[first : first + count], return_inverse=True)
        first += count
        mesh = spec.add_mesh(name=f"garment{first}", smoothnormal=True)
        mesh.uservert, mesh.userface = points[used].ravel(), corners.ravel()
        spec.worldbody.add_geom(
            type=Geom.mjGEOM_MESH, meshname=mesh.name, rgba=[*colour, 1], contype=0, conaffinity=0
        )


def robot_qpos(clip):
    qpos = hr.as_qpos(hr.retarget(clip, ROBOT))[FRAME].astype(float)
    qpos[:3] = placed(qpos[:3], qpos[:3], 1)
    qpos[3:7] = (TURN * Rotation.from_quat(qpos[3:7], scalar_first=True)).as_quat(scalar_first=True)
    return qpos


def photograph(spec, qpos):
    size = OVERSAMPLING * WIDTH_PX, OVERSAMPLING * HEIGHT_PX
    spec.visual.global_.offwidth, spec.visual.global_.offheight = size
    spec.visual.global_.fovy = 13
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.38] * 3, [0.3] * 3
    spec.visual.headlight.specular = [0.05] * 3
    spec.stat.extent, spec.visual.map.shadowclip = 5, 0.6
    spec.visual.quality.shadowsize = 8192
    spec.add_material(name="floor", rgba=[0.87, 0.9, 0.95, 1], emission=0.28, specular=0)
    spec.worldbody.add_geom(type=Geom.mjGEOM_PLANE, size=[40, 40, 1], material="floor")
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        pos=[1.4, -2, 4],
        dir=[-0.35, 0.5, -1],
        diffuse=[0.4] * 3,
        specular=[0.1] * 3,
    )
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos = qpos
    mujoco.mj_forward(model, data)
    camera = mujoco.MjvCamera()
    camera.lookat, camera.distance, camera.azimuth, camera.elevation = [0, 0, 0.74], 9.5, 90, -12
    with mujoco.Renderer(model, size[1], size[0]) as renderer:
        renderer.update_scene(data, camera)
        return Image.fromarray(renderer.render()).resize((WIDTH_PX, HEIGHT_PX), Image.LANCZOS)


def main():
    walk, spec = hr.load("standard"), mujoco.MjSpec.from_file(str(ROBOT))
    add_skeleton(spec, walk)
    add_character(spec, walk)
    image = photograph(spec, robot_qpos(walk))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(22)
    for column, label in enumerate(("walk.bvh", "hero.glb", "robot.xml"), -1):
        place = WIDTH_PX * (0.5 + 0.281 * column), HEIGHT_PX - 26
        draw.text(place, label, "#39465a", font, "mm")
    image.save(HERE / "cover.png", optimize=True)


if __name__ == "__main__":
    main()
