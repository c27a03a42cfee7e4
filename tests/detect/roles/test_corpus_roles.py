"""The roles of real files, with their names and without. The expected maps are model-labelled."""

import functools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.model.rig import description_of
from support.corpus import corpus_clip, corpus_file, corpus_names, corpus_rig
from support.role_checks import LIMB_PARTS, assigned, main_roles

LONG, SHORT, SMALL = ("Left", "Right"), ("L", "R"), ("l", "r")
LOWER = ("left", "right")


def labels(text, sides=LONG, prefix=""):
    """Hips, head, then the parts of an arm and a leg. `@` is the side and `-` is no bone."""
    hips, head, *parts = (None if name == "-" else prefix + name for name in text.split(", "))
    limbs = {
        f"{side}_{part}": name and name.replace("@", word)
        for side, word in zip(LOWER, sides, strict=True)
        for part, name in zip(LIMB_PARTS, parts, strict=True)
    }
    return {"hips": hips, "head": head, **limbs}


HUMANIK = "Hips, Head, @Arm, @ForeArm, @Hand, @UpLeg, @Leg, @Foot"
BIOVISION = "Hips, Head, @Shoulder, @Elbow, @Wrist, @Hip, @Knee, @Ankle"
UNITY = "Hips, Head, UpperArm_@, LowerArm_@, Hand_@, UpperLeg_@, LowerLeg_@, Foot_@"
CESIUM_ARMS = {
    "left_upper_arm": "Skeleton_arm_joint_L__4_",
    "left_lower_arm": "Skeleton_arm_joint_L__3_",
    "left_hand": "Skeleton_arm_joint_L__2_",
    "right_upper_arm": "Skeleton_arm_joint_R",
    "right_lower_arm": "Skeleton_arm_joint_R__2_",
    "right_hand": "Skeleton_arm_joint_R__3_",
}
CESIUM_LEGS = "leg_joint_@_1, leg_joint_@_2, leg_joint_@_3"

# By the start of a file's name; the longest that fits counts.
EXPECTED = {
    "bvh/": labels(HUMANIK),
    "bvh/arena": labels(BIOVISION),
    "bvh/bandai": labels(UNITY, SHORT),
    "bvh/cmudaz": labels("hip, head, @Shldr, @ForeArm, @Hand, @Thigh, @Shin, @Foot", SMALL),
    "bvh/cmurenamed": labels(BIOVISION),
    "bvh/humanik": labels(HUMANIK, prefix="Character1_"),
    "bvh/makehuman_tpose": labels(
        "root, head, upperarm01.@, lowerarm01.@, wrist.@, upperleg01.@, lowerleg01.@, foot.@", SHORT
    ),
    "bvh/makehuman_walk": labels(
        "Root, Head, UpArm_@, LoArm_@, Hand_@, UpLeg_@, LoLeg_@, Foot_@", SHORT
    ),
    "bvh/mocopi": labels(
        "root, head, @_up_arm, @_low_arm, @_hand, @_up_leg, @_low_leg, @_foot", SMALL
    ),
    "asf_amc/": labels("root, head, @humerus, @radius, @wrist, @femur, @tibia, @foot", SMALL),
    "fbx/": labels(HUMANIK),
    "fbx/100style": labels(BIOVISION, prefix="BVH:"),
    "fbx/biped": labels(
        "Pelvis, Head, @ UpperArm, @ Forearm, @ Hand, @ Thigh, @ Calf, @ Foot", SHORT, "Bip01 "
    ),
    "fbx/humanik": labels(HUMANIK, prefix="Character1_"),
    "fbx/pab": labels(HUMANIK) | {"hips": "Pelvis", "left_hand": "Lefthand"},
    "gltf/cesiumman_walk.": labels(
        f"Skeleton_torso_joint_1, Skeleton_neck_joint_2, -, -, -, {CESIUM_LEGS}", SHORT
    )
    | CESIUM_ARMS,
    "gltf/cesiumman_walk_embedded": labels("2, 20, 16, 17, 18, 7, 8, 9", prefix="node")
    | {f"right_{p}": f"node{n}" for p, n in zip(LIMB_PARTS, (13, 14, 15, 3, 4, 5), strict=True)},
    "gltf/kaykit": labels(
        "hips, head, upperarm.@, lowerarm.@, hand.@, upperleg.@, lowerleg.@, foot.@", SMALL
    ),
    "gltf/mesh2motion": labels(
        "pelvis, head, upperarm_@, lowerarm_@, hand_@, thigh_@, calf_@, foot_@", SMALL
    ),
    "gltf/readyplayerme": labels(HUMANIK),
    "gltf/rigify": labels(
        "hips, head, upper_arm.@, forearm.@, hand.@, thigh.@, shin.@, foot.@", SHORT, "DEF-"
    ),
    "gltf/robot": labels(
        "Body, Head, UpperArm.@, LowerArm.@, -, UpperLeg.@, LowerLeg.@, Foot.@", SHORT
    ),
    "smpl/": labels("pelvis, head, @_shoulder, @_elbow, @_wrist, @_hip, @_knee, @_ankle", LOWER),
    "vrm/vrm0": labels("Hips, Head, @ arm, @ elbow, @ wrist, @ leg, @ knee, @ ankle"),
    "vrm/vrm1_debug": labels(
        "hips, head, upper_arm.@, lower_arm.@, hand.@, upper_leg.@, lower_leg.@, foot.@", SHORT
    ),
    "vrm/vrm1_minimal": labels(UNITY.replace("_", "."), SHORT),
    "vrm/vrma_arm": labels(
        "C_Hips, C_Head, @_UpperArm, @_LowerArm, @_Hand, @_UpperLeg, @_LowerLeg, @_Foot",
        SHORT,
        "J_Bip_",
    ),
    "vrm/vrma_test": labels(
        "hips, head, @UpperArm, @LowerArm, @Hand, @UpperLeg, @LowerLeg, @Foot", LOWER
    ),
}
FILES = [
    name
    for name in corpus_names(
        "bvh/*", "asf_amc/*.amc", "fbx/*", "gltf/*.gl*", "gltf/*/*.gltf", "smpl/*", "vrm/*"
    )
    if "nonhuman" not in name
]


def expected(name):
    return EXPECTED[max((start for start in EXPECTED if name.startswith(start)), key=len)]


@functools.cache
def some_motion(name):
    try:
        poses = corpus_clip(name).poses
    except hr.FormatError:  # a character without a take
        return None
    return poses[:: len(poses) // 20 + 1]


@pytest.mark.parametrize("name", FILES)
def test_hips_head_and_limbs_are_right_and_raise_no_doubt(name):
    rig = corpus_rig(name)
    assert {role: rig.roles.get(role) for role in expected(name)} == expected(name)
    found, warned = assigned(rig.names, rig.parents, rig.rest)
    assert {role: found.roles.get(role) for role in expected(name)} == expected(name)
    assert not warned


def numbered_result(name, with_motion, random=None):
    """Whether the map is right without names, and whether it came with a warning."""
    rig, motion = corpus_rig(name), some_motion(name) if with_motion else None
    order, turn = np.arange(len(rig.names)), Rotation.identity()
    if random:
        order, turn = random.permutation(order), Rotation.create_group("O")[random.integers(24)]

    def stored(poses):
        halves = [
            turn.apply(np.array(poses[..., order, at : at + 3]).reshape(-1, 3)) for at in (0, 3)
        ]
        flat = np.column_stack([7 * halves[0], halves[1], poses[..., order, 6].ravel()])
        return flat.reshape(poses.shape)

    found, warned = assigned(
        [str(bone) for bone in range(len(order))],
        np.append(np.argsort(order), -1)[rig.parents[order]],
        stored(rig.rest),
        7 * turn.apply(rig.tips[order]) if with_motion else None,
        motion=None if motion is None else stored(motion),
    )
    roles = {role: rig.names[order[int(bone)]] for role, bone in found.roles.items()}
    if "kaykit" in name:  # it has a wrist, then a hand; by shape, either is the joint
        roles = {role: bone.replace("wrist", "hand") for role, bone in roles.items()}
    return main_roles(roles) == main_roles(expected(name)), bool(warned)


@pytest.mark.parametrize("with_motion", [True, False], ids=["loaded", "rest alone"])
@pytest.mark.parametrize("name", FILES)
def test_numbers_for_names_give_the_same_head_and_limbs(name, with_motion):
    is_right, _ = numbered_result(name, with_motion)
    assert is_right


@pytest.mark.parametrize("name", FILES)
def test_with_motion_neither_bone_order_nor_axes_nor_units_matter(name):
    is_right, _ = numbered_result(name, True, np.random.default_rng(list(name.encode())))
    assert is_right


def test_a_bare_rest_in_any_order_and_axes_is_mostly_right_and_never_wrong_in_silence():
    results = [numbered_result(n, False, np.random.default_rng(list(n.encode()))) for n in FILES]
    assert np.mean([is_right for is_right, _ in results]) >= 0.9
    assert all(is_right or warned for is_right, warned in results)


@pytest.mark.parametrize(
    "name",
    [
        "bvh/neuron_freya.bvh",
        "bvh/rokoko_dance.bvh",
        "bvh/cmudaz_11_01_kick.bvh",
        "fbx/biped_rocketbox_female.fbx",
        "gltf/mesh2motion_male.glb",
        "gltf/readyplayerme_tpose.glb",
        "smpl/smplcodec_avatar.smpl",
    ],
)
def test_fingers_and_spine_need_no_names(name):
    rig = corpus_rig(name)
    numbers = [str(bone) for bone in range(len(rig.names))]
    found, _ = assigned(numbers, rig.parents, rig.rest, rig.tips, motion=some_motion(name))
    assert "left_pinky_intermediate" in rig.roles
    assert {role: rig.names[int(bone)] for role, bone in found.roles.items()} == rig.roles


@pytest.mark.parametrize("name", corpus_names("bvh/cmu*", "asf_amc/*.amc", "fbx/cmu*"))
def test_every_edition_of_cmu_has_dummy_fingers_even_under_the_users_map(name):
    rig = corpus_rig(name)
    rebuilt = hr.Rig(rig.names, rig.parents, rig.rest, roles=rig.roles, reference=rig.reference)
    assert description_of(rebuilt).traits == description_of(rig).traits
    assert "index" in description_of(rig).traits.dummy_digits
    assert description_of(rig).traits.feet_swing_with_legs == ("daz" not in name)


@pytest.mark.parametrize("suffix", [".bvh", ".glb"])
@pytest.mark.parametrize(
    "name",
    ["fbx/biped_rocketbox_idle.fbx", "gltf/robotexpressive_clips.glb", "bvh/mocopi_jump.bvh"],
)
def test_a_written_file_maps_as_its_rig_did(name, suffix, tmp_path):
    clip = corpus_clip(name)[:5]
    clip.save(tmp_path / f"clip{suffix}")

    def without_spaces(roles):
        return {role: bone.replace(" ", "_") for role, bone in roles.items()}

    back = hr.load_rig(tmp_path / f"clip{suffix}")
    assert without_spaces(back.roles) == without_spaces(clip.rig.roles)


@pytest.mark.filterwarnings("error")
def test_the_fox_loads_and_saves_quietly_but_is_not_retargeted(tmp_path):
    fox = hr.load(corpus_file("gltf/nonhuman_fox/nonhuman_fox.gltf"))
    fox.save(tmp_path / "fox.bvh")
    for clip in (fox, hr.load(tmp_path / "fox.bvh")):
        with pytest.raises(hr.MappingError, match=r"four legs.*hips, left_upper_leg.*roles="):
            hr.retarget(clip, "standard")


def test_the_fox_is_refused_without_its_names_too():
    fox = corpus_rig("gltf/nonhuman_fox/nonhuman_fox.gltf")
    found, warned = assigned([str(bone) for bone in range(len(fox.names))], fox.parents, fox.rest)
    assert (found.roles, warned) == ({}, [])
