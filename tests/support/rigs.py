"""Generated humanoids with known roles, random motion, and other ways to store the same rig."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.geometry import axis_vector, character_axes, forward_kinematics, local_poses

DIGITS = ("thumb", "index", "middle", "ring", "pinky")
PHALANGES = ("proximal", "intermediate", "distal")
AXIS_PAIRS = [("+y", "+z"), ("+y", "-z"), ("+z", "-y"), ("+z", "+x"), ("-x", "+y")]


@dataclass(frozen=True)
class Build:
    seed: int = 0
    spine: int = 3
    neck: int = 1
    clavicles: bool = True
    hands: bool = True
    toes: bool = True
    phalanges: tuple = (3, 3, 3, 3, 3)
    metacarpals: bool = False
    tips: bool = True
    root: bool = False
    connectors: bool = False  # unmapped bones between hips and thighs, and inside the forearms
    loose_feet: bool = False  # the feet hang from the root
    arm_drop: float = 0.0  # degrees
    elbow_bend: float = 0.0
    leg_splay: float = 0.0
    head_lean: float = 10.0
    axes: tuple = ("+y", "+z")
    unit: float = 1.0


builds = st.builds(
    Build,
    seed=st.integers(0, 2**32),
    spine=st.sampled_from([3, 0, 1, 2, 5, 7]),
    neck=st.sampled_from([1, 0, 2]),
    clavicles=st.booleans(),
    hands=st.sampled_from([True, True, False]),
    toes=st.booleans(),
    phalanges=st.tuples(*[st.sampled_from([3, 3, 2, 1, 0])] * 5),
    metacarpals=st.booleans(),
    tips=st.booleans(),
    root=st.booleans(),
    connectors=st.booleans(),
    loose_feet=st.sampled_from([False, False, True]),
    arm_drop=st.sampled_from([0.0, 45.0, 85.0]),
    elbow_bend=st.sampled_from([0.0, 12.0, 50.0]),
    leg_splay=st.sampled_from([0.0, 5.0, 25.0]),
    head_lean=st.sampled_from([10.0, -25.0, 50.0]),
    axes=st.sampled_from(AXIS_PAIRS),
    unit=st.sampled_from([1.0, 0.01, 0.0254]),
)


def turn(axis, degrees):
    return Rotation.from_rotvec(np.radians(degrees) * np.asarray(axis, float)).as_matrix()


class _Sketch:
    """Joints in a Y-up world that faces +Z. A bone with a role is named after it."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.parent, self.position, self.tip = {}, {}, {}

    def vary(self, offset, wobble=0.03):
        offset = np.asarray(offset, float) * self.rng.uniform(0.8, 1.25)
        return offset + self.rng.uniform(-wobble, wobble, 3) * np.linalg.norm(offset)

    def add(self, name, parent, offset):
        self.parent[name] = parent
        self.position[name] = self.position.get(parent, 0) + self.vary(offset)
        return name


def _trunk(sketch, build):
    last = sketch.add("root", None, (0, 0, 0)) if build.root or build.loose_feet else None
    last = sketch.add("hips", last, (0, 1, 0))
    with_role = np.linspace(0, build.spine - 1, min(build.spine, 5)).round().tolist()
    for level in range(build.spine):
        name = f"spine{with_role.index(level)}" if level in with_role else f"torso{level}"
        last = sketch.add(name, last, (0, 0.4 / build.spine, 0.02 * np.cos(2 * level)))
    chest = last
    lean = turn((1, 0, 0), build.head_lean)
    for name in [*["neck", "upper_neck"][: build.neck], "head"]:
        last = sketch.add(name, last, lean @ (0, 0.08, 0) if name != "neck" else (0, 0.14, 0))
    return chest


def _arm(sketch, build, side, sign, chest):
    height = 0.1 if build.spine else 0.5
    last = (
        sketch.add(f"{side}_clavicle", chest, (sign * 0.03, 0.01, 0)) if build.clavicles else chest
    )
    last = sketch.add(f"{side}_upper_arm", last, (sign * 0.16, height, -0.02))
    posed = turn((0, 0, 1), -sign * build.arm_drop)
    last = sketch.add(f"{side}_lower_arm", last, posed @ (sign * 0.28, 0, 0))
    posed = posed @ turn((0, 1, 0), -sign * build.elbow_bend)
    half = posed @ (sign * 0.13, 0, 0)
    if not build.hands:
        sketch.tip[last] = 2 * half
        return
    if build.connectors:
        last = sketch.add(f"{side}_twist", last, half)
    hand = sketch.add(f"{side}_hand", last, half if build.connectors else 2 * half)
    posed = posed @ turn((1, 0, 0), sketch.rng.uniform(-30, 30))
    for number, (digit, count) in enumerate(zip(DIGITS, build.phalanges, strict=True)):
        last, knuckle = hand, posed @ (sign * (0.09 if number else 0.03), 0, 0.05 - 0.02 * number)
        if build.metacarpals and count:
            last, knuckle = (
                sketch.add(f"{side}_{digit}_metacarpal", hand, knuckle / 3),
                knuckle / 1.5,
            )
        bend, curl = posed @ turn((0, 1, 0), 0 if number else -sign * 40), sketch.rng.uniform(0, 22)
        for phalanx in PHALANGES[:count]:
            last = sketch.add(f"{side}_{digit}_{phalanx}", last, knuckle)
            bend = bend @ turn((0, 0, 1), -sign * curl)
            knuckle = bend @ (sign * 0.03, 0, 0)
        if build.tips and count:
            sketch.tip[last] = knuckle


def _leg(sketch, build, side, sign):
    last = (
        sketch.add(f"{side}_connector", "hips", (sign * 0.02, 0, 0)) if build.connectors else "hips"
    )
    last = sketch.add(f"{side}_upper_leg", last, (sign * 0.09, -0.06, 0.01))
    for part in ("lower_leg", "foot"):
        last = sketch.add(
            f"{side}_{part}", last, turn((0, 0, 1), sign * build.leg_splay) @ (0, -0.42, 0)
        )
    if build.loose_feet:
        sketch.parent[last] = "root"
    if build.toes:
        last = sketch.add(f"{side}_toe", last, (0, -0.06, 0.13))
    if build.tips:
        sketch.tip[last] = np.array([0, -0.02, 0.06])


def make_rig(build):
    """Bones come in random order, with random axes; the rest faces a little off `forward`."""
    sketch = _Sketch(build.seed)
    chest = _trunk(sketch, build)
    for side, sign in (("left", 1), ("right", -1)):
        _arm(sketch, build, side, sign, chest)
        _leg(sketch, build, side, sign)
    names = sketch.rng.permutation(list(sketch.parent)).tolist()
    parents = [names.index(sketch.parent[name]) if sketch.parent[name] else -1 for name in names]
    up, forward = map(axis_vector, build.axes)
    world = np.stack([np.cross(up, forward), up, forward], axis=1) / build.unit
    world = world @ turn((0, 1, 0), sketch.rng.uniform(-20, 20))
    rotations = random_rotations(sketch.rng, len(names))
    positions = np.array([world @ sketch.position[name] for name in names])
    tips = np.array([world @ sketch.tip.get(name, np.zeros(3)) for name in names])
    rest = local_poses(np.array(parents), positions, rotations)
    return hr.Rig(
        names,
        parents,
        rest,
        roles={name: name for name in names if name in hr.ROLES},
        up=build.axes[0],
        forward=build.axes[1],
        meters_per_unit=build.unit,
        reference=rest,
        tips=np.einsum("bji,bj->bi", rotations, tips),
    )


def random_rotations(rng, count):
    return Rotation.from_quat(rng.normal(size=(count, 4))).as_matrix()


def random_poses(rig, frames, seed=0, degrees=25):
    """Every bone turned away from the reference, and the hips anywhere and any way round."""
    rng = np.random.default_rng(seed)
    poses = np.tile(rig.reference, (max(frames, 1), 1, 1))
    hips = rig.index("hips")
    wobble = rng.normal(scale=np.radians(degrees), size=(*poses.shape[:2], 3))
    wobble[:, hips] *= 4
    turned = Rotation.from_quat(poses[..., 3:].reshape(-1, 4)) * Rotation.from_rotvec(
        wobble.reshape(-1, 3)
    )
    poses[..., 3:] = turned.as_quat().reshape(*poses.shape[:2], 4)
    poses[:, hips, :3] += rng.normal(size=(len(poses), 3)) / rig.meters_per_unit
    return poses[:frames].astype(np.float32)


def rebuilt(rig, **changes):
    fields = (
        "names",
        "parents",
        "rest",
        "roles",
        "up",
        "forward",
        "meters_per_unit",
        "reference",
        "tips",
    )
    return hr.Rig(**{field: getattr(rig, field) for field in fields} | changes)


def stored_otherwise(rig, poses, seed):
    """The same rig and motion with other bone axes, unit, world axes, bone order and signs."""
    rng = np.random.default_rng(seed)
    up, forward = AXIS_PAIRS[rng.integers(len(AXIS_PAIRS))]
    axes = np.stack(
        [np.cross(axis_vector(up), axis_vector(forward)), axis_vector(up), axis_vector(forward)],
        axis=1,
    )
    world, scale = axes @ character_axes(rig).T, rng.choice([0.01, 3.0, 100.0])
    bone_axes, order = random_rotations(rng, len(rig.names)), rng.permutation(len(rig.names))
    parents = np.where(rig.parents[order] < 0, -1, np.argsort(order)[rig.parents[order]])

    def convert(pose):
        positions, rotations = forward_kinematics(rig.parents, pose)
        moved = local_poses(rig.parents, scale * positions @ world.T, world @ rotations @ bone_axes)
        moved[..., 3:] *= rng.choice([-1, 1], size=(*moved.shape[:-1], 1))
        return moved[..., order, :]

    other = rebuilt(
        rig,
        names=[rig.names[bone] for bone in order],
        parents=parents,
        rest=convert(rig.rest),
        reference=convert(rig.reference),
        tips=scale * np.einsum("bji,bj->bi", bone_axes, rig.tips)[order],
        up=up,
        forward=forward,
        meters_per_unit=rig.meters_per_unit / scale,
    )
    return other, convert(poses)
