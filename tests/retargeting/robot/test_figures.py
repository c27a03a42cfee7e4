"""Real robots on real clips, as MuJoCo judges them. The bounds are the measured figures."""

import functools
import warnings

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.formats.robots.compiling import compiled
from humanoid_retarget.model.robots.stand_in import stand_in_of
from humanoid_retarget.retargeting.robot.driving import drive
from support.corpus import case_file, corpus_clip
from support.robot_files import REAL, real_rig
from support.robot_judge import judge

G1, T1 = "unitree_g1/g1_mocap_29dof.xml", "booster_t1/t1_mocap.xml"
WALKS = ["cmu_12_01_walk", "pymo_figure8_walk", "bandai_walk", "humanik_walk"]
JUMPS = ["cmu_01_01_jumps", "mocopi_jump", "sfu_two_feet_jump", "cmurenamed_jumping_jacks"]
DANCES, FALL = ["cmudaz_60_10_salsa", "rokoko_dance"], "lafan1_fall_getup"
FIGURES = ("limb", "slide", "sole", "deepest_sole", "deepest_body", "colliding", "illegal", "step")
WORST_CLIP = {
    G1: (2.7, 1.5, 1.0, 0.7, 1.2, 0.5, 0, 33),
    T1: (3.5, 2.0, 0.9, 0.6, 1.2, 1.0, 0, 33),
}
MEAN_CLIP = {G1: {"limb": 1.4, "slide": 0.7}, T1: {"limb": 1.9, "slide": 1.0}}
# These arms have three hinges, which cannot point both the upper arm and the forearm.
STIFF_ARMS = {"robotis_op3/op3.xml": 3.6, "dm_humanoid/humanoid.xml": 2.5}


@functools.cache
def clip_of(name):
    return corpus_clip(f"bvh/{name}.bvh").resample(30)


def figures(robot, names):
    rig = real_rig(robot)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        model = compiled(case_file(f"robots/{robot}"))[0]
    rows = [judge(model, clip, hr.retarget(clip, rig)) for clip in map(clip_of, names)]
    return {figure: np.array([row[figure] for row in rows]) for figure in FIGURES}


@pytest.mark.parametrize("robot", [G1, T1])
def test_walks_jumps_dances_and_a_fall(robot, record_property):
    found = figures(robot, [*WALKS, *JUMPS, *DANCES, FALL])
    for figure, most in zip(FIGURES, WORST_CLIP[robot], strict=True):
        record_property(f"mean {figure}", float(found[figure].mean()))
        record_property(f"worst {figure}", float(found[figure].max()))
        assert found[figure].max() <= most, figure
    for figure, most in MEAN_CLIP[robot].items():
        assert found[figure].mean() <= most, figure


@pytest.mark.parametrize("robot", REAL)
def test_every_description_walks_without_options(robot, record_property):
    found = figures(robot, WALKS)
    record_property("limb", float(found["limb"].mean()))
    record_property("slide", float(found["slide"].mean()))
    assert found["limb"].mean() < STIFF_ARMS.get(robot, 2.3)
    assert found["slide"].mean() < 2
    assert found["sole"].max() < 1.2
    assert found["deepest_body"].max() < 1.1
    assert found["colliding"].mean() < 2
    assert not found["illegal"].any()


def test_the_judge_sees_what_the_clean_up_mends():
    rig, clip = real_rig(T1), clip_of(DANCES[0])
    model = compiled(case_file(f"robots/{T1}"))[0]
    found = judge(model, clip, hr.retarget(clip, rig, cleanup=hr.Cleanup(collisions=False)))
    assert found["colliding"] > 30
    loose = hr.retarget(clip, rig, cleanup=hr.Cleanup(feet=False, ground=False))
    found = judge(model, clip, loose)
    assert found["slide"] > 4
    assert found["sole"] > 4


@pytest.mark.parametrize("robot", [G1, T1])
def test_an_excerpt_settles_on_the_whole_take_within_a_second(robot):
    """An excerpt's floor and contacts are found anew, which moves its poses a little."""
    take, rig = clip_of(FALL), real_rig(robot)
    whole, lying, errors = hr.as_qpos(hr.retarget(take, rig)), 0, []
    for start in range(101, len(take) - 300, 233):
        part = hr.as_qpos(hr.retarget(take[start : start + 300], rig))
        errors.append(np.degrees(abs(part - whole[start : start + 300])[30:90, 7:]))
        lying += whole[start, 2] < 0.25
    assert lying >= 4
    assert np.mean(errors) < 0.3
    assert np.mean(errors, axis=(1, 2)).max() < 1.5
    assert np.mean(np.max(errors, axis=2) > 5) < 0.03


@pytest.mark.parametrize("name", [*DANCES, FALL])
def test_the_solver_itself_forgets_where_a_clip_starts(name):
    rig = real_rig(G1)
    human = hr.retarget(clip_of(name), stand_in_of(rig).rig)

    def angles(clip):
        poses = drive(rig, clip, has_floor=True, plants=True, collides=True)
        return np.degrees(hr.as_qpos(hr.Clip(rig, poses, 30))[:, 7:])

    whole = angles(human)
    for start in np.linspace(7, len(human) - 150, 9, dtype=int):
        errors = abs(angles(human[start : start + 150]) - whole[start : start + 150])[30:90]
        assert errors.mean() < 0.3, start
        assert errors.max() < 10, start


def test_obstacles_add_little_jitter():
    """Frames are solved apart, and without smoothing they shake where the robot lies or touches."""
    results = [hr.retarget(clip_of(FALL), real_rig(T1), cleanup=on) for on in (True, False)]
    cleaned, free = (np.diff(hr.as_qpos(each)[:, 7:], 2, axis=0).std() for each in results)
    assert cleaned < 1.4 * free


@pytest.mark.parametrize("fps", [5, 120, 1000])
@pytest.mark.parametrize("cleanup", [True, False])
@pytest.mark.parametrize("robot", [REAL[2], REAL[9], REAL[11]])
def test_joints_are_legal_at_any_rate(robot, cleanup, fps):
    dance, rig = clip_of(DANCES[1]), real_rig(robot)
    angles = hr.as_qpos(hr.retarget(hr.Clip(dance.rig, dance.poses, fps), rig, cleanup=cleanup))
    low, high = np.array([joint.range for joint in rig.joints]).T
    assert ((low <= angles[:, 7:]) & (angles[:, 7:] <= high)).all()
    speeds = abs(np.diff(angles[:, 7:], axis=0)) * fps
    assert (speeds <= [min(joint.speed, 18) for joint in rig.joints]).all()


@pytest.mark.parametrize(
    ("robot", "roles"),
    [
        ("cmu_humanoid/humanoid_CMU.xml", ["head", "left_clavicle", "left_hand", "right_toe"]),
        ("smpl_humanoid/smpl_humanoid.xml", ["head", "left_hand", "right_toe"]),
        ("robotis_op3/op3.xml", ["head"]),
        (G1, ["left_hand", "right_hand"]),
    ],
)
def test_the_lesser_joints_move(robot, roles):
    rig = real_rig(robot)
    turns = np.ptp(hr.as_qpos(hr.retarget(clip_of(JUMPS[0])[1:], rig))[:, 7:], axis=0)
    for role in roles:
        own = [joint.bone == rig.index(role) for joint in rig.joints]
        assert np.degrees(turns[own].max()) > 5, role
