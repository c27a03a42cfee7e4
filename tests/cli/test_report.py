import json
import subprocess
import sys

import pytest

from humanoid_retarget.cli import main

REPORT = ["report", "standard", "--to", "smplx"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_writes_one_page_and_prints_the_verdict(tmp_path, capsys):
    assert main(REPORT) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert "No faults were found" in capsys.readouterr().out
    assert "keeps its own anatomy" in (tmp_path / "report.html").read_text("utf-8")


def test_json_goes_to_the_standard_output_or_to_a_file(tmp_path, capsys):
    assert main([*REPORT, "--preset", "classic", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert "left_clavicle" in [finding["role"] for finding in printed["findings"]]
    assert not list(tmp_path.iterdir())
    assert main([*REPORT, "--preset", "classic", "-o", "out/r.json"]) == 0
    assert json.loads((tmp_path / "out/r.json").read_text()) == printed


@pytest.mark.external
def test_it_needs_no_extra():
    script = (
        "import sys; sys.modules.update(matplotlib=None, pandas=None);"
        f"from humanoid_retarget.cli import main; sys.exit(main({REPORT}))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_no_other_file_is_overwritten(tmp_path, capsys):
    for name in ("walk.bvh", "roles.json"):
        (tmp_path / name).write_text("{}")
        assert main([*REPORT, "--roles", "roles.json", "-o", name]) == 2
        assert (tmp_path / name).read_text() == "{}"
        assert name in capsys.readouterr().err


def test_a_missing_source_fails_with_one_message(tmp_path, capsys):
    assert main(["report", "absent.bvh", "--to", "smplx"]) == 1
    assert "absent.bvh" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
