import tracemalloc

import numpy as np
import pytest

import humanoid_retarget as hr
from support.gltf_files import Builder

IRREGULAR = np.cumsum(np.random.default_rng(0).uniform(0.012, 0.024, 100))


def load(times, tmp_path, **options):
    values = np.outer(np.arange(len(times)), [1, 0, 0])
    return hr.load(
        Builder().key(1, "translation", times, values).save(tmp_path / "x.glb"), **options
    )


@pytest.mark.parametrize("fps", [12, 23.976, 24, 25, 29.97, 30, 59.94, 90, 120, 177, 1000])
@pytest.mark.parametrize(("start", "frames"), [(0, 2), (0, 40), (1 / 24, 300), (7.3, 50)])
def test_regular_keys_are_the_frames(tmp_path, fps, start, frames):
    clip = load(start + np.arange(frames) / fps, tmp_path)
    assert clip.fps == pytest.approx(fps, rel=0 if frames > 2 else 2e-3)
    assert clip.poses[:, 1, 0].tolist() == list(range(frames))


def test_an_hour_in_float32_seconds_keeps_every_frame(tmp_path):
    clip = load(np.arange(432_000) / 120, tmp_path)
    assert clip.fps == 120
    np.testing.assert_array_equal(clip.poses[:, 1, 0], np.arange(432_000))


@pytest.mark.parametrize(
    ("times", "fps", "frames"),
    [
        pytest.param(np.round(np.arange(11) / 30, 3), 30, 11, id="whole milliseconds"),
        pytest.param(np.arange(100) * 1.001 / 30, 29.97, 100, id="NTSC"),
        pytest.param(np.array([0, 1, 2, 9, 30]) / 24, 24, 31, id="thinned"),
        pytest.param(np.array([0, 2, 5, 12]) / 24, 24, 13, id="thinned, no neighbours"),
        pytest.param([0, 0.5, 1], 30, 31, id="sparse poses"),
        pytest.param([0, 1 / 7, 2 / 7], 35, 11, id="sparse poses, odd rate"),
        pytest.param([0, 0.4999, 0.5, 1], 30, 31, id="a step from two keys"),
        pytest.param([0, 0.5, 0.5, 1], 30, 31, id="a repeated time"),
        pytest.param([3], 30, 1, id="one key"),
        pytest.param(IRREGULAR, 60, np.ceil(np.ptp(IRREGULAR) * 60) + 1, id="irregular"),
    ],
)
def test_other_keys_get_a_grid_from_the_first_to_the_last(tmp_path, times, fps, frames):
    clip = load(times, tmp_path)
    assert (clip.fps, len(clip)) == (fps, frames)
    assert clip.poses[[0, -1], 1, 0].tolist() == [0, len(times) - 1]


def test_fps_is_the_sampling_grid_and_keeps_the_duration(tmp_path):
    clip = load(np.arange(31) / 30, tmp_path, fps=20)
    assert clip.fps == 20
    np.testing.assert_allclose(clip.poses[:, 1, 0], np.arange(21) * 1.5, atol=1e-5)


def test_two_keys_three_days_apart_are_refused_but_leave_the_rig(tmp_path):
    with pytest.raises(hr.FormatError, match=r"7,776,001 frames.*max_frames"):
        load([0, 3 * 86400], tmp_path)
    tracemalloc.start()
    rig = hr.load_rig(tmp_path / "x.glb")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert rig.names == load([0, 1], tmp_path).rig.names
    assert peak < 5 << 20


def test_a_channel_for_an_unknown_path_is_left_out_with_a_warning(tmp_path):
    file = Builder().key(1, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    file.doc["animations"][0]["channels"][0]["target"]["path"] = "TRANSLATION"
    file.doc["animations"][0]["channels"] *= 3
    with pytest.warns(
        hr.RetargetWarning, match="'TRANSLATION'.*Did you mean 'translation'"
    ) as caught:
        hr.load(file.save(tmp_path / "x.glb"))
    assert sum("TRANSLATION" in str(warning.message) for warning in caught) == 1
