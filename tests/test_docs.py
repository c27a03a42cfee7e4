"""The manual's examples run as written, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest

import humanoid_retarget as hr
from humanoid_retarget.bodies.standard import Proportions, standard_rig
from humanoid_retarget.cli import main
from support.corpus import ROOT, corpus_file, need_module

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def commands(page):
    """Those of the project that need no cluster."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    words = [
        shlex.split(line, comments=True) for line in lines if line.startswith("humanoid-retarget ")
    ]
    return [command[1:] for command in words if "--scheduler" not in command]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.external
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") or commands(page)],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    walk = hr.load("standard")
    for name in ("walk.bvh", "idle.bvh", "calm_walk.bvh", "data/first.bvh", "data/more/second.bvh"):
        walk.save(name)
    hr.retarget(walk, standard_rig(Proportions(thigh=0.3))).save("hero.glb")
    if "moves.fbx" in page.read_text("utf-8"):
        shutil.copy(corpus_file("fbx/pab_locomotions.fbx"), "moves.fbx")
    if "robot.xml" in page.read_text("utf-8"):
        need_module("mujoco")
        shutil.copy(ROOT / "examples/robot.xml", "robot.xml")

    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    for command in commands(page):
        assert main(command) == 0, command
