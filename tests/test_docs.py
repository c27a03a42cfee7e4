"""The manual's examples run as written and print what it shows, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

import humanoid_retarget as hr
from humanoid_retarget.bodies.standard import Proportions, standard_rig
from support.corpus import ROOT, corpus_file, need_module

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PROGRAM = f'humanoid-retarget() {{ {shlex.quote(sys.executable)} -m humanoid_retarget "$@"; }}'
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return [code for kind, code in FENCE.findall(page.read_text("utf-8")) if kind == language]


def lines(page, language):
    return [line for block in blocks(page, language) for line in block.splitlines()]


def commands(page):
    return [line for line in lines(page, "sh") if "humanoid-retarget " in line]


def links(page):
    """Each as a file and a heading's anchor, which may be empty."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_to_files_and_headings(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), path


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {path for path, _ in links(README)} == {README}


def test_pages_that_the_code_names_exist():
    for folder in ("benchmarks", "csrc", "examples", "notebooks", "python", "tests"):
        for file in (ROOT / folder).rglob("*"):
            if file.suffix in (".py", ".c", ".h", ".ipynb"):
                for page in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8")):
                    assert (ROOT / page).exists(), file


@each_page
def test_sources_that_a_page_names_exist(page):
    pattern = r"(?<![\w/.])(?:benchmarks|csrc|examples|tests)/[\w/]+(?:\.\w+)?"
    for path in re.findall(pattern, page.read_text("utf-8")):
        assert (ROOT / path).exists() or "NAME" in path


@each_page
def test_no_block_escapes_the_tests(page):
    kinds = {kind for kind, _ in FENCE.findall(page.read_text("utf-8"))}
    assert kinds <= {"python", "sh", "text", "diagram"}


@each_page
def test_commands_that_install_or_build_name_what_exists(page):
    """They need a network, so CI runs them, and not this test."""
    extras = (ROOT / "pyproject.toml").read_text("utf-8").split("optional-dependencies]")[1]
    for line in set(lines(page, "sh")) - set(commands(page)):
        match shlex.split(line, comments=True):
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")
            case ["pip", "install", _]:
                for extra in re.findall(r"\w+", "".join(re.findall(r"\[.*?\]", line))):
                    assert f"\n{extra} = " in extras.split("\n\n")[0]
            case ["python", script, *_]:
                assert (ROOT / script).exists()
            case _:
                pytest.fail(f"Nothing checks: {line}")


@contextmanager
def environment_for(command):
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    if "$SCHEDULER" not in command:
        yield os.environ | paths
        return
    need_module("distributed")
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1, host="127.0.0.1", processes=False, protocol="tcp", dashboard_address=None
    ) as cluster:
        yield os.environ | paths | {"SCHEDULER": cluster.scheduler_address}


@pytest.mark.external
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") or commands(page) or blocks(page, "text")],
    ids=lambda page: page.name,
)
def test_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capfd):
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
        with environment_for(command) as variables:
            subprocess.run(["bash", "-c", f"{PROGRAM}\n{command}"], env=variables, check=True)
    printed = capfd.readouterr().out
    for line in lines(page, "text"):
        assert line.removesuffix("...") in printed
