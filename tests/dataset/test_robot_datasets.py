"""Folders onto a robot, and folders of a robot's motion."""

import pickle
import shutil

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from support.robot_files import EXAMPLE, edited, example, example_walk


@pytest.fixture
def data(tmp_path):
    """One clip among files that are no motion."""
    folder = tmp_path / "data"
    hr.load("standard")[:40].save(folder / "walk.bvh")
    shutil.copy(EXAMPLE, folder)
    (folder / "notes.xml").write_text("<notes/>")
    (folder / "walk.csv").write_text("name,frames\nwalk,40\n")
    (folder / "empty.csv").touch()
    np.savetxt(folder / "forces.csv", np.arange(120).reshape(10, 12) + 5, delimiter=",")
    (folder / "labels.pkl").write_bytes(pickle.dumps({"walk": 3}))
    return folder


def convert(data, target, **options):
    return hr.convert_dataset(data, target, data.parent / "out", jobs=1, progress=False, **options)


def written(data, suffix):
    return sorted(path.name for path in (data.parent / "out").glob(f"*{suffix}"))


@pytest.mark.parametrize(("format", "suffix"), [("csv", ".csv"), ("gmr", ".pkl"), ("amp", ".npz")])
def test_stray_files_are_passed_over(data, format, suffix):
    assert not convert(data, example(), format=format, mirror=True).failed
    assert written(data, suffix) == [f"walk{suffix}", f"walk__mirror{suffix}"]


def test_stray_files_are_passed_over_on_the_way_into_one_file(data):
    example()
    assert main(["convert", str(data), "--to", str(EXAMPLE), "-o", f"{data.parent}/a.csv"]) == 0
    assert np.loadtxt(data.parent / "a.csv", delimiter=",").shape == (40, 34)


@pytest.mark.parametrize(
    "change", [('range="-3 150"', 'range="-3 40"'), ('size="0.085"', 'size="0.095"')]
)
def test_a_changed_robot_makes_the_outputs_stale(data, tmp_path, change):
    def run(*changes):
        summary = convert(data, edited(tmp_path, *changes), format="csv")
        assert not summary.failed
        return (tmp_path / "out/walk.csv").stat().st_ino

    first = run()
    assert run(("<!--", "<!-- Another comment.")) == first
    assert run(change) != first


def test_a_folder_of_a_robots_motion_is_read_once_the_robot_is_named(data, tmp_path):
    example_walk()[:30].save(data / "step.csv")
    example_walk()[:20].save(data / "turn.pkl")
    np.savetxt(data / "other.csv", np.loadtxt(data / "step.csv", delimiter=",")[:, :-1])
    assert not convert(data, "smpl").failed
    assert written(data, ".npz") == ["walk.npz"]
    summary = convert(data, "smpl", load_options={"skeleton": EXAMPLE, "fps": 30})
    assert ["33 values a frame" in failure.error for failure in summary.failed] == [True]
    assert [len(hr.load(tmp_path / f"out/{name}.npz")) for name in ("step", "turn")] == [30, 20]
    first = (tmp_path / "out/step.npz").stat().st_ino
    longer = edited(tmp_path, ('pos="0 0 -0.28"', 'pos="0 0 -0.3"'))
    convert(data, "smpl", load_options={"skeleton": longer, "fps": 30})
    assert (tmp_path / "out/step.npz").stat().st_ino != first


def test_statistics_read_a_robots_outputs(data, tmp_path):
    convert(data, example(), format="csv", statistics=True)
    heights = np.loadtxt(tmp_path / "out/walk.csv", delimiter=",")[:, 2]
    assert np.load(tmp_path / "out/mean.npy")[0, 2] == pytest.approx(heights.mean())
    with pytest.raises(hr.RetargetError, match="'mjlab' is only written"):
        convert(data, example(), format="mjlab", statistics=True)


def test_a_human_target_for_a_robots_format_fails_at_once(data, tmp_path):
    with pytest.raises(hr.FormatError, match=r"--to robot\.xml"):
        convert(data, "smpl", format="csv")
    assert not (tmp_path / "out").exists()
