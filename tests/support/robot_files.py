"""The example robot, edited copies of it, and the real descriptions."""

import functools
import re
from xml.etree import ElementTree

import numpy as np

import humanoid_retarget as hr
from support.corpus import ROOT, case_file, case_rig, need_module

EXAMPLE = ROOT / "examples/robot.xml"
REAL = [
    "amp_humanoid/humanoid.xml",
    "booster_t1/t1_mocap.xml",
    "cmu_humanoid/humanoid_CMU.xml",
    "dm_humanoid/humanoid.xml",
    "engineai_pm01/pm_v2.xml",
    "robotis_op3/op3.xml",
    "smpl_humanoid/smpl_humanoid.xml",
    "toddlerbot/toddy_mocap.xml",
    "unitree_g1/g1_mocap_29dof.xml",
    "unitree_g1_urdf/g1_29dof_rev_1_0.urdf",
    "unitree_h1/h1.xml",
    "unitree_h1_2/h1_2.urdf",
]
# Edits of the example: a ball, a slide, and a hinge with an anchor and a value at rest.
ODD_JOINTS = (
    ('name="neck_pitch" axis="0 1 0" range="-40 40"', 'name="skull" type="ball" range="0 20"'),
    ('name="neck_yaw" axis="0 0 1" range="-80 80"', 'name="lift" type="slide" range="-0.01 0.02"'),
    ('name="waist_roll"', 'name="waist_roll" pos="0 0.01 0.02" ref="5"'),
)


def mujoco():
    need_module("mujoco")
    import mujoco

    return mujoco


@functools.cache
def example():
    mujoco()
    return hr.load_rig(EXAMPLE)


@functools.cache
def example_walk():
    """Shared between tests, so its poses are read-only."""
    clip = hr.retarget(hr.load("standard"), example())
    clip.poses.flags.writeable = False
    return clip


def real_rig(name):
    mujoco()
    return case_rig(f"robots/{name}")


def edited(folder, *changes, name="robot.xml"):
    """The example's file, with each (old, new) text replaced."""
    mujoco()
    text = EXAMPLE.read_text("utf-8")
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new)
    (folder / name).write_text(text, "utf-8")
    return folder / name


def as_urdf(folder, speed=3.0, extra=""):
    """The example's joints without its shapes, each with this top speed."""
    mujoco()
    lines, root = ['<robot name="r">'], ElementTree.parse(EXAMPLE).find("worldbody/body")
    for body in root.iter("body"):
        lines.append(f'<link name="{body.get("name")}"/>')
        for child in body.findall("body"):
            start, limit = f'name="{child.get("name")}_weld" type="fixed"', ""
            if (joint := child.find("joint")) is not None:
                low, high = np.radians(np.array(joint.get("range").split(), float))
                start = f'name="{joint.get("name")}" type="revolute"'
                limit = f'<axis xyz="{joint.get("axis")}"/>'
                limit += f'<limit lower="{low}" upper="{high}" effort="9" velocity="{speed}"/>'
            lines.append(
                f'<joint {start}><origin xyz="{child.get("pos", "0 0 0")}"/>{limit}'
                f'<parent link="{body.get("name")}"/><child link="{child.get("name")}"/></joint>'
            )
    (folder / "robot.urdf").write_text("\n".join([*lines, extra, "</robot>"]), "utf-8")
    return folder / "robot.urdf"


def bare_model(name):
    """MuJoCo's model of a real description without its shapes, made apart from the package."""
    path = case_file(f"robots/{name}")
    text = path.read_text("utf-8")
    while include := re.search(r'<include file="([^"]*)"\s*/>', text):
        part = next(path.parent.rglob(include[1].split("/")[-1])).read_text("utf-8")
        inner = "".join(ElementTree.tostring(e, "unicode") for e in ElementTree.fromstring(part))
        text = text.replace(include[0], inner)
    tree = ElementTree.fromstring(text)
    unwanted = "geom site asset visual collision contact sensor keyframe tendon actuator mujoco"
    for parent in list(tree.iter()):
        parent[:] = [child for child in parent if child.tag not in unwanted.split()]
    spec = mujoco().MjSpec.from_string(ElementTree.tostring(tree, "unicode"))
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-3, 1e-6
    spec.compiler.balanceinertia, spec.compiler.fusestatic = True, False
    spec.compiler.inertiafromgeom = 0
    if name.endswith(".urdf"):
        spec.worldbody.first_body().add_freejoint()
    return spec.compile()


def body_poses(model, qpos):
    """(frames, bodies, 7) by MuJoCo, without its world, and as xyzw."""
    data, poses = mujoco().MjData(model), []
    for data.qpos in qpos:
        mujoco().mj_kinematics(model, data)
        poses.append(np.hstack([data.xpos, np.roll(data.xquat, -1, axis=1)])[1:])
    return np.array(poses)


def assert_same_poses(ours, theirs, tolerance=1e-5):
    signs = np.sign((ours[..., 3:] * theirs[..., 3:]).sum(axis=-1, keepdims=True))
    np.testing.assert_allclose(ours[..., :3], theirs[..., :3], atol=tolerance)
    np.testing.assert_allclose(ours[..., 3:] * signs, theirs[..., 3:], atol=tolerance)


def assert_obeys(clip):
    """For a robot of hinges: its poses are the joints' alone, within their ranges and speeds."""
    qpos, joints = hr.as_qpos(clip), clip.rig.joints
    assert_same_poses(clip.poses, hr.from_qpos(qpos, clip.rig, fps=clip.fps).poses, 1e-3)
    low, high = np.array([joint.range for joint in joints]).T
    assert ((low <= qpos[:, 7:]) & (qpos[:, 7:] <= high)).all()
    assert (abs(np.diff(qpos[:, 7:], axis=0)) * clip.fps <= [j.speed for j in joints]).all()
