"""The notebooks run as they are stored, and an exported one plays with no network."""

import os
import shutil
import sys
from pathlib import Path

import pytest

import humanoid_retarget as hr
from support.browser import changed_pixels, chromium, console_errors, find, open_player, picture
from support.corpus import ROOT, corpus_file, need_module

pytestmark = pytest.mark.external

FIRST, MENDING, DATASET, ROBOT = sorted((ROOT / "notebooks").glob("[1-4]_*.ipynb"))


@pytest.fixture(autouse=True)
def _kernel_of_this_python(monkeypatch):
    for module in ("nbclient", "nbconvert", "ipykernel", "matplotlib", "pandas"):
        need_module(module)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(Path(hr.__file__).parents[1]), prepend=os.pathsep)
    monkeypatch.delenv("MPLBACKEND", raising=False)


def execute(path, folder, **parameters):
    import nbclient
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "store it without outputs"
    top = next(cell for cell in notebook.cells if cell.cell_type == "code")
    top.source += "".join(f"\n{name} = {str(value)!r}" for name, value in parameters.items())
    nbclient.NotebookClient(
        notebook, timeout=300, resources={"metadata": {"path": folder}}
    ).execute()
    return notebook


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def text_of(notebook):
    return "".join(out.get("text") or out["data"]["text/plain"] for out in outputs(notebook))


def test_the_first_notebook_exports_and_plays_offline(tmp_path):
    from nbconvert import HTMLExporter

    notebook = execute(FIRST, tmp_path)
    assert len(hr.load(tmp_path / "result.glb")) == 241
    # nbconvert's own template links these three from the web; no output needs them.
    exporter = HTMLExporter(mathjax_url="", require_js_url="", mermaid_js_url="")
    (tmp_path / "exported.html").write_text(exporter.from_notebook_node(notebook)[0], "utf-8")
    with chromium() as browser:
        open_player(browser, tmp_path / "exported.html", framed=True)
        before = picture(find(browser, "#stage"))
        find(browser, "#time").click()
        assert changed_pixels(before, picture(find(browser, "#stage"))) > 2000
        browser.switch_to.default_content()
        assert "No faults were found" in find(browser, ".hr-verdict").text
        assert console_errors(browser) == []


def test_the_second_notebook_finds_each_fault_and_mends_it(tmp_path):
    notebook = execute(MENDING, tmp_path)
    printed = [out["text"] for out in outputs(notebook) if out.get("name") == "stdout"]
    sound, *pairs = printed
    assert "No faults were found" in sound
    for clue, found, mended in zip(("up=", "map", "slide"), pairs[::2], pairs[1::2], strict=True):
        assert clue in found
        assert "No faults were found" in mended
    assert sum("image/png" in output.get("data", {}) for output in outputs(notebook)) == 2


def test_the_third_notebook_makes_a_training_set(tmp_path):
    text = text_of(execute(DATASET, tmp_path))
    assert "cut_short.bvh" in text
    assert len(list((tmp_path / "training_set").rglob("*walk*.npz"))) == 4
    assert len(hr.load(tmp_path / "sample.glb")) == 40


def test_the_fourth_notebook_drives_a_robot_to_its_limit(tmp_path):
    need_module("mujoco")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (folder := tmp_path / "notebooks").mkdir()
    text = text_of(execute(ROBOT, folder))
    assert 0 < text.index("No faults were found") < text.index("At a limit: waist_pitch")
    assert len(hr.load(folder / "motion.csv", skeleton=ROOT / "examples/robot.xml", fps=30)) == 241


def test_a_notebook_takes_the_users_files(tmp_path):
    source, target = corpus_file("bvh/humanik_walk.bvh"), corpus_file("gltf/cesiumman_walk.glb")
    assert "humanik_walk.bvh" in text_of(execute(MENDING, tmp_path, SOURCE=source, TARGET=target))
