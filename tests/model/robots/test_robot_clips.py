"""A robot's clip is an ordinary Clip, and every edit of it obeys the joints."""

import pickle
import sys

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import corpus_clip
from support.robot_files import (
    ODD_JOINTS,
    REAL,
    as_urdf,
    assert_obeys,
    assert_same_poses,
    bare_model,
    body_poses,
    edited,
    example,
    example_walk,
    mujoco,
    real_rig,
)


def random_qpos(model, frames=30):
    """Smooth, within the ranges, and away from where three hinges in one body lock."""
    random, qpos = np.random.default_rng(0), np.tile(model.qpos0, (frames, 1))
    for joint in map(model.joint, range(model.njnt)):
        start, kind = joint.qposadr[0], joint.type[0]
        if kind > 1:
            limits = np.clip(joint.range if joint.limited else (-1, 1), -1.3, 1.3)
            wave = np.sin(np.arange(frames) / 5 + random.uniform(0, 7))
            qpos[:, start] = np.interp(wave, [-1, 1], limits)
        else:
            end = start + (4 if kind else 7)
            qpos[:, start:end] += random.normal(size=(frames, end - start))
            qpos[:, end - 4 : end] /= np.linalg.norm(qpos[:, end - 4 : end], axis=1)[:, None]
    return qpos


@pytest.mark.parametrize("name", [*REAL, "odd joints"])
def test_qpos_means_what_it_does_to_mujoco(name, tmp_path):
    if name in REAL:
        rig, model = real_rig(name), bare_model(name)
    else:
        path = edited(tmp_path, *ODD_JOINTS)
        rig, model = hr.load_rig(path), mujoco().MjModel.from_xml_path(str(path))
    qpos = random_qpos(model)
    clip = hr.from_qpos(qpos, rig, fps=30)
    theirs = body_poses(model, qpos)[:, model.jnt_bodyid[0] - 1 :][:, : len(rig.names)]
    assert_same_poses(clip.world(), theirs, 1e-9)
    single = model.jnt_qposadr[model.jnt_type > 1]
    np.testing.assert_allclose(hr.as_qpos(clip)[:, single], qpos[:, single], atol=1e-6)
    assert_same_poses(body_poses(model, hr.as_qpos(clip)), body_poses(model, qpos), 1e-6)


def test_qpos_of_the_wrong_kind_is_refused():
    with pytest.raises(hr.PoseError, match=r"\(5, 36\).*needs \(frames, 34\)"):
        hr.from_qpos(np.ones((5, 36)), example(), fps=30)
    with pytest.raises(hr.PoseError, match="Frame 0 of qpos is not finite"):
        hr.from_qpos(np.full((5, 34), np.nan), example(), fps=30)
    with pytest.raises(hr.RetargetError, match="is no robot"):
        hr.as_qpos(hr.load("standard"))


@pytest.mark.parametrize("name", REAL)
def test_edits_of_a_fall_obey_a_real_robot(name):
    clip = hr.retarget(corpus_clip("bvh/lafan1_fall_getup.bvh")[500:700], real_rig(name))
    fastest = abs(np.diff(hr.as_qpos(clip)[:, 7:], axis=0)).max() * clip.fps
    for result in (clip.mirror(), clip.centered(), clip[::3]):
        assert_obeys(result)
    for result in (clip.resample(50), clip.resample(20)):
        assert_obeys(result)
        assert abs(np.diff(hr.as_qpos(result)[:, 7:], axis=0)).max() * result.fps < fastest + 0.01
    knees = [clip.rig.index(f"{side}_lower_leg") for side in ("left", "right")]
    mirrored = clip.mirror().world()[:, knees[::-1], :3] * [1, -1, 1]
    np.testing.assert_allclose(mirrored, clip.world()[:, knees, :3], atol=0.02)


@pytest.mark.parametrize("fps", [20, 50, 120])
def test_resampling_does_not_overshoot_a_top_speed(tmp_path, fps):
    clip = hr.retarget(hr.load("standard"), as_urdf(tmp_path, speed=1.5))
    assert abs(np.diff(hr.as_qpos(clip)[:, 7:], axis=0)).max() * 30 > 1.49
    assert_obeys(clip.resample(fps))


def test_resampling_follows_the_motion_of_every_kind_of_joint(tmp_path):
    rig = hr.load_rig(edited(tmp_path, *ODD_JOINTS))

    def motion(fps):
        wave = np.sin(np.arange(2 * fps + 1) * 3 / fps)[:, None]
        turn = np.hstack([np.cos(wave / 9), 0 * wave, np.sin(wave / 9), 0 * wave])
        hinges = np.mean([joint.range for joint in rig.joints[:-2]], axis=1) + 0.3 * wave
        qpos = np.hstack([wave * [1, 2, 0], turn, hinges, 0.01 * wave, turn])
        return hr.from_qpos(qpos, rig, fps=fps)

    assert_same_poses(motion(30).resample(50).poses, motion(50).poses, 1e-3)


def test_mirroring_is_exact_on_a_symmetric_robot():
    clip, names = example_walk(), [joint.name for joint in example().joints]
    swapped = [n.replace("left", "@").replace("right", "left").replace("@", "right") for n in names]
    signs = [1 if joint.axis[1] else -1 for joint in example().joints]
    wanted = hr.as_qpos(clip)[:, 7:][:, [names.index(name) for name in swapped]] * signs
    np.testing.assert_allclose(hr.as_qpos(clip.mirror())[:, 7:], wanted, atol=1e-5)


def test_mirroring_obeys_a_weaker_side(tmp_path):
    path = as_urdf(tmp_path, speed=9)
    lines = path.read_text().splitlines()
    knee = next(at for at, line in enumerate(lines) if 'name="left_knee"' in line)
    lines[knee] = (
        lines[knee].replace('velocity="9"', 'velocity="2"').replace('upper="2', 'upper="0')
    )
    path.write_text("\n".join(lines))
    clip = hr.retarget(hr.load("standard"), path)
    assert hr.as_qpos(clip)[:, 7 + 9].max() > 0.8
    assert_obeys(clip.mirror())


@pytest.mark.parametrize("frames", [0, 1, 2])
def test_a_very_short_clip_is_edited_and_saved(tmp_path, frames):
    clip = example_walk()[:frames].mirror().centered().resample(30.1)
    for format in ("csv", "gmr", "amp", "npz"):
        clip.save(tmp_path / f"out.{format}", format=format)
    assert len((tmp_path / "out.csv").read_text().splitlines()) == frames


def test_npz_and_pickle_keep_the_robot_without_mujoco(tmp_path, monkeypatch):
    couple = '<equality><joint joint1="left_wrist_yaw" joint2="waist_yaw"/></equality></mujoco>'
    walk = hr.load("standard")
    clip = hr.retarget(walk, edited(tmp_path, *ODD_JOINTS, ("</mujoco>", couple)))
    clip.save(tmp_path / "walk.npz")
    monkeypatch.setitem(sys.modules, "mujoco", None)
    for again in (hr.load(tmp_path / "walk.npz"), pickle.loads(pickle.dumps(clip))):
        assert again.rig == clip.rig
        assert again.rig.joints == clip.rig.joints
        np.testing.assert_array_equal(again.poses, clip.poses)
        assert_same_poses(hr.retarget(walk, again.rig).poses, clip.poses, 1e-3)


@pytest.mark.parametrize(
    ("key", "value"),
    [("joint_bone", 99), ("joint_axis", 0), ("joint_kind", "gear"), ("solid_owners", -1)],
)
def test_a_damaged_mechanism_is_refused(tmp_path, key, value):
    example_walk().save(path := tmp_path / "walk.npz")
    arrays = dict(np.load(path))
    arrays[key][-1] = value
    np.savez(path, **arrays)
    with pytest.raises(hr.FormatError, match="joints or solids do not fit"):
        hr.load(path)


@pytest.mark.parametrize("name", ["walk.glb", "walk.bvh"])
def test_other_formats_hold_the_links_as_bones(tmp_path, name):
    clip = example_walk()
    clip.save(tmp_path / name)
    again = hr.load(tmp_path / name)
    ours = clip.world()[..., :3]
    theirs = again.world()[:, [again.rig.names.index(bone) for bone in clip.rig.names], :3]
    spans = [np.linalg.norm(places - places[0, 0], axis=-1) for places in (ours, theirs)]
    np.testing.assert_allclose(spans[1] * again.rig.meters_per_unit, spans[0], atol=1e-4)
