"""What a released commit stored still opens, whole. store.py made each archive."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import humanoid_retarget as hr
from released.store import ROLE_CHANGES, conversions
from support.datasets import convert, rewritten, rows, stamps, walk, write_aligned_walk

ARCHIVES = sorted(Path(__file__).parent.glob("*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["bvh", "character", "positions", "renamed", "shaped"])
def test_a_clip_opens_and_saves_again_with_nothing_lost(stored, name):
    hr.load(stored / f"clips/{name}.npz").save(stored / "again.npz")
    with np.load(stored / f"clips/{name}.npz") as old, np.load(stored / "again.npz") as new:
        for key in set(old) - {"format_version", "rig_details"}:
            np.testing.assert_array_equal(new[key], old[key], key, strict=True)
        before, after = (json.loads(arrays["rig_details"].item()) for arrays in (old, new))
    for key, value in before.items():
        assert after[key] == (after[key] | value if isinstance(value, dict) else value)


def test_a_clip_made_from_positions_keeps_its_head_level(stored):
    clip = hr.load(stored / "clips/positions.npz")
    result = hr.retarget(clip, "standard", cleanup=False)
    assert "pose" not in hr.Retargeter(clip.rig, "standard").reasons["head"]
    assert abs(result.world()[:, result.rig.index("head"), 3]).max() < np.sin(np.radians(10 / 2))


def test_a_role_map_opens(stored):
    rig = walk().rig
    assert rig.with_roles(stored / "roles.json").roles == {
        role: role for role in rig.names if role not in ROLE_CHANGES
    }


@pytest.mark.parametrize("name", ["builtin", "bvh", "character", "meshless", "shaped"])
def test_a_dataset_resumes_with_nothing_redone(stored, name):
    out = stored / "datasets" / name
    before, clips = stamps(out), len(rows(out))
    summary = convert(stored / "data", out, **conversions(stored)[name])
    assert (summary.converted, summary.unchanged, summary.failed) == (0, clips, [])
    assert rewritten(out, before) == ["manifest.jsonl"]  # the sources have moved


def test_a_new_clip_gets_the_stored_reference(stored):
    write_aligned_walk(stored / "data/a_newcomer.bvh", 2)
    convert(stored / "data", stored / "datasets/builtin", **conversions(stored)["builtin"])
    newcomer = rows(stored / "datasets/builtin")[0]
    assert (newcomer["stem"], newcomer["rig"]["reference_from"]) == ("a_newcomer", "aligned.bvh")
