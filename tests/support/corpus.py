"""Real files, which belong to their authors and so live outside the repository.

The corpus holds everyday files of each format. The cases are harder or more special ones.
"""

import functools
import importlib.util
import os
import shutil
import warnings
from pathlib import Path

import pytest

import humanoid_retarget as hr

ROOT = Path(__file__).resolve().parents[2]
CORPUS = Path(os.environ.get("HUMANOID_RETARGET_CORPUS") or ROOT.parent / "shared/corpus")
CASES = Path(os.environ.get("HUMANOID_RETARGET_CASES") or CORPUS.parent / "cases")


def unavailable(reason):
    """Skip on a developer's machine; in CI everything must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need_program(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")


def need_module(name):
    if importlib.util.find_spec(name) is None:
        unavailable(f"the package {name} is not installed")


class RealFiles:
    """A folder of them, and the environment variable that names it."""

    def __init__(self, folder, variable):
        self.folder, self.variable = folder, variable
        self.clip, self.rig = functools.cache(self._clip), functools.cache(self._rig)

    def file(self, name):
        path = self.folder / name
        if not path.exists():
            unavailable(f"{path} is absent: see docs/corpus.md, or set {self.variable}")
        if path.suffix == ".fbx":
            need_module("ufbx")
        return path

    def names(self, *patterns):
        """For `parametrize`. Without files it gives the patterns, so that each skips visibly."""
        found = sorted(path for pattern in patterns for path in self.folder.glob(pattern))
        return [path.relative_to(self.folder).as_posix() for path in found] or list(patterns)

    def _clip(self, name):
        """Shared between tests, so its poses are read-only."""
        clip = self._quietly(hr.load, name)
        clip.poses.flags.writeable = False
        return clip

    def _rig(self, name):
        return self._quietly(hr.load_rig, name)

    def _quietly(self, load, name):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", hr.RetargetWarning)
            return load(self.file(name))


corpus = RealFiles(CORPUS, "HUMANOID_RETARGET_CORPUS")
corpus_file, corpus_names = corpus.file, corpus.names
corpus_clip, corpus_rig = corpus.clip, corpus.rig

cases = RealFiles(CASES, "HUMANOID_RETARGET_CASES")
case_file, case_names = cases.file, cases.names
case_clip, case_rig = cases.clip, cases.rig
