"""A skinned forearm's share of the wrist's roll, and relaxed hands."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from humanoid_retarget.model.rig import assemble, description_of, skeleton_of
from humanoid_retarget.skeleton.skin import thinned
from support.corpus import case_rig, corpus_clip, corpus_rig

CHARACTER = "gltf/readyplayerme_tpose.glb"
RELAXED = hr.Cleanup(relax_hands=True)


def rolled_wrist():
    rig = hr.load_rig("standard")
    poses, hand = rig.reference[None].copy(), rig.index("left_hand")
    axis = poses[0, hand, :3] / np.linalg.norm(poses[0, hand, :3])
    roll = Rotation.from_rotvec(axis * 100, degrees=True)
    poses[0, hand, 3:] = (roll * Rotation.from_quat(poses[0, hand, 3:])).as_quat()
    return hr.Clip(rig, poses, 30)


def with_skin(rig, skinned):
    skin = thinned(np.zeros(1, int), np.zeros((1, 3)), 2.0) if skinned else None
    return assemble(skeleton_of(rig), replace(description_of(rig), skin=skin), "the rig")


@pytest.mark.parametrize(("skinned", "share"), [(True, 50), (False, 0)])
def test_a_skinned_forearm_takes_half_of_the_roll(skinned, share):
    clip, rig = rolled_wrist(), with_skin(hr.load_rig("smpl"), skinned)
    plain, result = (hr.retarget(clip, rig, cleanup=hr.Cleanup(twist=on)) for on in (False, True))
    before, after = plain.world()[0], result.world()[0]
    turns = Rotation.from_quat(after[:, 3:]) * Rotation.from_quat(before[:, 3:]).inv()
    degrees = np.degrees(turns.magnitude())
    assert degrees[rig.index("left_lower_arm")] == pytest.approx(share, abs=8 * skinned + 0.01)
    assert degrees[rig.index("left_hand")] < 0.01
    assert after[:, :3] == pytest.approx(before[:, :3], abs=1e-5)
    assert not hr.evaluate(clip, result).findings


@pytest.mark.parametrize("name", [CHARACTER, "characters/sintel.glb", "vrm/vrm0_cryptovoxels.vrm"])
def test_missing_fingers_curl_toward_the_palm(name):
    rig = case_rig(name) if name.startswith("characters") else corpus_rig(name)
    source = hr.load_rig("smpl")
    clip = hr.Clip(source, source.reference[None], 30)  # palms down
    plain, relaxed = (hr.retarget(clip, rig, cleanup=c).world()[0] for c in (True, RELAXED))
    for side in ("left", "right"):
        tip, hand = rig.index(f"{side}_middle_distal"), rig.index(f"{side}_hand")
        assert plain[tip, 1] - relaxed[tip, 1] > 0.005
        assert relaxed[hand] == pytest.approx(plain[hand], abs=1e-5)


def test_fingers_that_the_source_has_are_left_alone():
    clip, rig = corpus_clip("bvh/mixedeuler_fingers.bvh")[:10], corpus_rig(CHARACTER)
    relaxed = hr.retarget(clip, rig, cleanup=RELAXED)
    assert np.array_equal(relaxed.poses, hr.retarget(clip, rig).poses)
    assert "relax_hands" in relaxed.info["skipped"]


def test_the_flag_relaxes_hands(tmp_path):
    clip = hr.retarget(hr.load("standard")[:5], "smpl")
    clip.save(source := tmp_path / "in.npz")
    main(
        [
            "convert",
            str(source),
            "--to",
            "standard",
            "-o",
            str(tmp_path / "out.npz"),
            "--relax-hands",
        ]
    )
    wanted = hr.retarget(clip, "standard", cleanup=RELAXED).poses
    assert np.array_equal(hr.load(tmp_path / "out.npz").poses, wanted)
    assert not np.array_equal(hr.retarget(clip, "standard").poses, wanted)
