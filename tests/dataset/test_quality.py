"""The manifest holds findings and absolute figures, and the summary compares folders."""

import json

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.report.evaluation import HEADLINE_KEYS, QUALITY_KEYS
from support.datasets import convert, rows
from support.faults import moved


@pytest.fixture
def sources(tmp_path):
    walk, frames = hr.load("standard_body")[:120], np.arange(120)
    clips = {
        "studio/a.npz": walk,
        "studio/cut.npz": moved(walk, np.outer(frames >= 70, [2, 0, 0])),
        "other/a.npz": walk,
        "video/a.npz": moved(walk, np.outer(frames / 100, [0, 0, 1])),
    }
    for name, clip in clips.items():
        clip.save(tmp_path / "in" / name)
    return tmp_path / "in"


def by_name(output):
    return {row["stem"]: row for row in rows(output)}


@pytest.mark.parametrize(
    ("options", "frame"), [({}, 70), ({"fps": 15}, 35), ({"format": "humanml3d"}, 47)]
)
def test_a_cut_is_listed_at_its_frame_of_the_output(sources, tmp_path, options, frame):
    convert(sources, tmp_path / "out", "smpl", **options)
    found = by_name(tmp_path / "out")
    assert (found["studio/cut"]["cuts"], found["studio/a"]["cuts"]) == ([frame], [])
    assert tuple(found["studio/a"]["quality"]) == QUALITY_KEYS
    assert [(f["kind"], f["origin"]) for f in found["studio/cut"]["findings"]] == [
        ("cut", "source")
    ]


@pytest.mark.parametrize(
    ("figure", "limit", "dropped"),
    [
        ("findings", 0, ["studio/cut", "video/a"]),
        ("cuts", 0, ["studio/cut"]),
        ("skate_cm_s", 10, ["video/a"]),
    ],
)
def test_reject_takes_the_new_figures(sources, tmp_path, figure, limit, dropped):
    convert(sources, tmp_path / "out", reject={figure: limit})
    assert [row["stem"] for row in rows(tmp_path / "out") if row["cause"] == "quality"] == dropped


def test_a_biased_folder_stands_out(sources, tmp_path):
    for _ in range(2):  # the rows of an unchanged run count too
        lines = str(convert(sources, tmp_path / "out")).splitlines()
        first = next(at for at, line in enumerate(lines) if line.endswith(" folder")) + 1
        assert lines[first].endswith(" video")
        assert float(lines[first].split()[2].rstrip("*")) == pytest.approx(30, abs=4)
        assert [line.count("*") for line in lines[first : first + 3]] == [1, 0, 0]
        assert "Clips with findings in the manifest: 2" in lines


def test_rows_without_the_new_figures_are_redone_only_for_a_limit_on_one(sources, tmp_path):
    output = tmp_path / "out"
    convert(sources, output)
    old = [{k: v for k, v in row.items() if k not in ("cuts", "findings")} for row in rows(output)]
    for row in old:
        row["quality"] = {key: row["quality"][key] for key in HEADLINE_KEYS}
    (output / "manifest.jsonl").write_text("".join(json.dumps(row) + "\n" for row in old))
    assert "4 unchanged" in str(convert(sources, output, reject={"flips": 5}))
    summary = convert(sources, output, reject={"findings": 0})
    assert (summary.converted, len(summary.failed)) == (2, 2)
