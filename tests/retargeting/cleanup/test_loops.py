"""Loops are found, carried and kept closed."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import case_clip, corpus_clip, corpus_file, corpus_rig

CHARACTER = "gltf/readyplayerme_tpose.glb"


def degrees_between(first, second):
    turns = Rotation.from_quat(first[:, 3:]) * Rotation.from_quat(second[:, 3:]).inv()
    return np.degrees(turns.magnitude())


def seam(clip):
    return degrees_between(clip.poses[0], clip.poses[-1]).max()


def marked(clip, looping):
    return hr.Clip(clip.rig, clip.poses, clip.fps, looping=looping)


@pytest.fixture(scope="module")
def walk():
    return hr.load(corpus_file("gltf/robotexpressive_clips.glb"), clip="Walking")


def moved_along(loop, stride, degrees=0.0):
    """The loop on a path, straight or bent."""
    poses, share = loop.poses.astype(float), np.linspace(0, 1, len(loop))[:, None]
    turn = Rotation.from_rotvec(share * [0, degrees, 0], degrees=True)
    for top in np.flatnonzero(loop.rig.parents < 0):
        poses[:, top, :3] = turn.apply(poses[:, top, :3]) + share * [0, 0, stride]
        poses[:, top, 3:] = (turn * Rotation.from_quat(poses[:, top, 3:])).as_quat()
    return hr.Clip(loop.rig, poses, loop.fps)


def test_loops_are_told_from_other_clips(walk):
    assert walk.looping
    assert walk[:-1].looping
    assert moved_along(walk, 3, 40).looping
    assert corpus_clip("gltf/cesiumman_walk.glb").looping
    assert not any(part.looping for part in (walk[:12], walk[:-4], walk[:1], walk[:0]))
    assert not hr.load("standard_body").looping
    assert not corpus_clip("bvh/humanik_walk.bvh").looping
    assert not case_clip("pairs/aj/getting_up.bvh").looping


@pytest.mark.parametrize("root_motion", ["keep", "in_place", "extract", "treadmill", "smooth_root"])
@pytest.mark.parametrize("stride", [0, 3])
def test_the_seam_stays_closed(walk, stride, root_motion):
    loop, target = moved_along(walk, stride), corpus_rig(CHARACTER)
    result = hr.retarget(loop, target, root_motion=root_motion)
    assert result.looping
    assert seam(result) < 0.01
    assert (result.contacts[0] == result.contacts[-1]).all()
    hips = result.world()[:, target.index("hips"), :3]
    travel = stride * result.info["hip_scale"][0] * (root_motion not in ("in_place", "treadmill"))
    assert hips[-1] - hips[0] == pytest.approx([0, 0, travel], abs=2e-3)


def test_an_unmarked_loop_would_open(walk):
    assert seam(hr.retarget(marked(walk, False), corpus_rig(CHARACTER))) > 1


@pytest.mark.parametrize("degrees", [0, 40])
def test_a_loop_is_cleaned_as_a_lap_among_many(walk, degrees):
    loop, target, period = moved_along(walk, 1, degrees), corpus_rig(CHARACTER), len(walk) - 1
    turn, laps = Rotation.from_euler("y", degrees, degrees=True), [loop.poses[:-1]]
    hips = loop.world()[[0, -1], loop.rig.index("hips"), :3]
    for _ in range(8):
        laps.append(lap := laps[-1].copy())
        for top in np.flatnonzero(loop.rig.parents < 0):
            lap[:, top, :3] = turn.apply(lap[:, top, :3] - hips[0]) + hips[1]
            lap[:, top, 3:] = (turn * Rotation.from_quat(lap[:, top, 3:])).as_quat()
    many = hr.retarget(hr.Clip(loop.rig, np.concatenate(laps), loop.fps, looping=False), target)
    body = [target.index(role) for role in target.roles if role != "hips"]
    for clip in (loop, marked(loop[:-1], True)):
        ours = hr.retarget(clip, target).poses[:period, body].reshape(-1, 7)
        theirs = many.poses[4 * period : 5 * period, body].reshape(-1, 7)
        assert degrees_between(ours, theirs).max() < 1.5


def test_a_clip_that_is_called_a_loop_is_closed():
    cut = hr.load("standard")[:95]
    assert seam(cut) > 5
    result = hr.retarget(marked(cut, True), "smpl")
    assert degrees_between(*result.poses[[0, -1], 1:]).max() < 0.01  # the hips keep their turn
    assert result.poses[:, 1:, :3] == pytest.approx(
        result.poses[:1, 1:, :3].repeat(95, 0), abs=1e-5
    )


@pytest.mark.parametrize("looping", [True, False])
def test_what_was_set_is_carried_and_stored(walk, looping, tmp_path):
    clip = marked(walk[:12] if looping else walk, looping)
    copies = [clip.mirror(), clip.centered(), clip.resample(50), clip[:], hr.retarget(clip, "smpl")]
    for name in ("clip.npz", "clip.glb"):
        clip.save(tmp_path / name)
        copies.append(hr.load(tmp_path / name))
    assert [copy.looping for copy in copies] == [looping] * len(copies)


def test_bad_input_is_named():
    clip = hr.load("standard")[:20]
    with pytest.raises(hr.RetargetError, match="looping must be True, False"):
        marked(clip, "yes")
    clip.poses[7, 0, 0] = 1e8
    with pytest.raises(hr.PoseError, match="Frame 7"):
        hr.retarget(marked(clip, True), "smpl")
    assert len(hr.retarget(marked(clip[:2], True), "smpl")) == 2
