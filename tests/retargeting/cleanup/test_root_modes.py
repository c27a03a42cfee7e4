"""root_motion="treadmill" and "smooth_root", and two actors in one scene."""

import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.corpus import corpus_clip, corpus_file, corpus_rig
from support.gltf_files import Parsed, glb_bytes
from support.gltf_rules import check_rules
from support.skinning import Character


def places(clip, *roles):
    return clip.world()[:, [clip.rig.index(role) for role in roles], :3]


def swaying_idle(seconds):
    """The whole body leans about its ankles, slowly, and ends in mid-swing."""
    rig = hr.load_rig("standard")
    poses = np.tile(rig.reference, (int(seconds * 30), 1, 1))
    lean = Rotation.from_rotvec(np.sin(np.arange(len(poses)) / 25)[:, None] * [0.13, 0, 0])
    hips = rig.index("hips")
    assert rig.parents[hips] < 0
    poses[:, hips, :3] = lean.apply(poses[:, hips, :3])
    poses[:, hips, 3:] = (lean * Rotation.from_quat(poses[:, hips, 3:])).as_quat()
    return hr.Clip(rig, poses, 30)


@pytest.mark.parametrize("seconds", [4, 40])
def test_an_idle_keeps_its_sway_and_its_feet(seconds):
    idle = swaying_idle(seconds)
    kept, fixed, belt = (
        hr.retarget(idle, "smpl", root_motion=mode) for mode in ("keep", "in_place", "treadmill")
    )
    assert np.ptp(places(fixed, "left_foot"), axis=0).max() > 0.15
    assert np.ptp(belt.world()[..., :3] - kept.world()[..., :3], axis=0).max() < 0.002


def test_a_walk_steps_on_a_steady_belt():
    walk = corpus_clip("bvh/bandai_walk.bvh")
    kept, belt = (hr.retarget(walk, "smpl", root_motion=mode) for mode in ("keep", "treadmill"))
    hips = places(belt, "hips")[:, 0]
    assert 0.01 < np.abs(hips[:, [0, 2]]).max() < 0.08
    speed = np.diff(places(kept, "hips")[:, 0] - hips, axis=0)[:, 2]
    assert speed.std() < 0.3 * np.diff(places(kept, "hips")[:, 0, 2]).std()
    assert not hr.evaluate(walk, belt).findings
    belt.poses[60:, belt.rig.index("left_upper_leg"), 3:] = belt.rig.reference[1, 3:]
    assert hr.evaluate(walk, belt).findings


def test_a_straight_walk_has_a_steady_root():
    walk, target = corpus_clip("bvh/bandai_walk.bvh"), corpus_rig("gltf/readyplayerme_tpose.glb")
    exact, smooth = (
        hr.retarget(walk, target, root_motion=mode) for mode in ("extract", "smooth_root")
    )
    root = target.parents[target.index("hips")]

    def wobble(clip):
        turns = Rotation.from_quat(clip.world()[:, root, 3:])
        return np.ptp((turns * turns[0].inv()).as_rotvec(degrees=True)[:, 1])

    assert wobble(exact) > 15
    assert wobble(smooth) < 3
    assert smooth.rig is target
    assert places(smooth, *target.roles) == pytest.approx(places(exact, *target.roles), abs=1e-4)
    assert not hr.evaluate(walk, smooth).findings


@pytest.mark.parametrize("mode", ["treadmill", "smooth_root"])
@pytest.mark.parametrize("frames", [0, 1, 2, 3, 9])
def test_very_short_clips(mode, frames):
    result = hr.retarget(hr.load("standard")[:frames], "smpl", root_motion=mode)
    assert len(result) == frames
    assert np.isfinite(result.poses).all()


@pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")
@pytest.mark.parametrize("target", ["smpl", "bvh/cmu_12_01_walk.bvh", "vrm/vrm1_minimal.vrm"])
def test_an_added_root_is_saved(target, tmp_path):
    walk, rig = (
        hr.load("standard")[:40],
        corpus_rig(target) if "/" in target else hr.load_rig(target),
    )
    retargeter = pickle.loads(pickle.dumps(hr.Retargeter(walk.rig, rig, root_motion="smooth_root")))
    result, kept = retargeter(walk), hr.retarget(walk, rig)
    assert result.rig.names == (*rig.names, "root")
    assert result.info["root_motion"] == "smooth_root"
    meters = rig.meters_per_unit
    assert np.abs(result.world()[:, :-1, :3] - kept.world()[..., :3]).max() * meters < 1e-4
    for format in ("npz", "bvh", "glb", "gltf", "amass"):
        back = []
        for name, clip in (("rooted", result), ("kept", kept)):
            clip.save(path := tmp_path / f"{name}.{format.replace('amass', 'npz')}", format=format)
            back.append(hr.load(path))
        ours, theirs = (places(clip, "left_hand", "right_foot") for clip in back)
        assert np.abs(ours - theirs).max() * back[1].rig.meters_per_unit < 1e-3, format
        assert format == "amass" or "root" in back[0].rig.names


def test_a_character_with_an_added_root_keeps_its_mesh(tmp_path):
    file = Parsed(corpus_file("gltf/readyplayerme_tpose.glb"))
    armature = next(node for node in file.doc["nodes"] if node.get("name") == "Armature")
    file.doc["scenes"][0]["nodes"] = armature.pop("children")
    path = tmp_path / "hero.glb"
    path.write_bytes(glb_bytes(file.doc, file.buffers[0]))
    walk, rig = hr.load("standard")[:40], hr.load_rig(path)
    assert rig.parents[rig.index("hips")] < 0
    for mode in ("keep", "smooth_root"):
        hr.retarget(walk, rig, root_motion=mode).save(tmp_path / f"{mode}.glb")
    check_rules(tmp_path / "smooth_root.glb")
    kept, rooted = (Character(tmp_path / f"{mode}.glb") for mode in ("keep", "smooth_root"))
    assert np.abs(rooted.vertices(1.0) - kept.vertices(1.0)).max() < 1e-4
    assert rooted.file.doc["skins"][0]["joints"][-1] == len(rooted.file.doc["nodes"]) - 1
    assert hr.load_rig(tmp_path / "smooth_root.glb").reference[:-1] == pytest.approx(rig.reference)


def test_two_actors_stay_together_with_one_scale_and_one_facing(tmp_path):
    """The partner walks beside the lead, but its file's rest pose looks the other way."""
    first = hr.load("standard")[:120]
    rig, hips = first.rig, first.rig.index("hips")
    poses, rest = first.poses.copy(), rig.reference.copy()
    poses[:, hips, 0] += 0.6
    rest[hips, 3:] = (
        Rotation.from_euler("y", np.pi) * Rotation.from_quat(rest[hips, 3:])
    ).as_quat()
    hr.Clip(hr.Rig(rig.names, rig.parents, rest), poses, first.fps).save(tmp_path / "partner.npz")
    lead = hr.retarget(first, corpus_rig("gltf/readyplayerme_tpose.glb"))
    scale = lead.info["hip_scale"][0]

    def miss(hip_scale, **facing):
        second = hr.load(tmp_path / "partner.npz", **facing)
        partner = hr.retarget(second, corpus_rig("gltf/kaykit_mage.glb"), hip_scale=hip_scale)
        apart = (places(partner, "hips") - places(lead, "hips"))[:, 0, [0, 2]]
        return np.abs(apart - [0.6 * scale, 0]).max()

    assert miss((scale, None), forward=rig.forward) < 0.05
    assert miss(None, forward=rig.forward) > 0.5
    assert miss((scale, None)) > 0.5
