"""Real files, which belong to their authors and so live outside the repository."""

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


def corpus_file(name):
    if not (CORPUS / name).exists():
        unavailable(f"the corpus is absent: set HUMANOID_RETARGET_CORPUS (no {CORPUS / name})")
    return CORPUS / name


def corpus_names(*patterns):
    """For `parametrize`. Without a corpus it gives the patterns, so that each skips visibly."""
    found = sorted(path for pattern in patterns for path in CORPUS.glob(pattern))
    return [path.relative_to(CORPUS).as_posix() for path in found] or list(patterns)


@functools.cache
def corpus_clip(name):
    """Shared between tests, so its poses are read-only."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        clip = hr.load(corpus_file(name))
    clip.poses.flags.writeable = False
    return clip


@functools.cache
def corpus_rig(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", hr.RetargetWarning)
        return hr.load_rig(corpus_file(name))
