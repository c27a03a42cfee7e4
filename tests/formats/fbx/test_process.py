"""Whatever the FBX library does, the user's process gets a FormatError."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import corpus_file, need_module
from support.fbx_files import write_fbx

pytestmark = pytest.mark.external


@pytest.fixture
def path(tmp_path):
    return write_fbx(tmp_path / "x.fbx", [{}, {}])


@pytest.fixture
def fake_ufbx(tmp_path, monkeypatch):
    def install(code):
        (tmp_path / "ufbx.py").write_text(code)
        monkeypatch.delitem(sys.modules, "ufbx", raising=False)
        monkeypatch.syspath_prepend(tmp_path)

    return install


@pytest.mark.parametrize(
    ("code", "pattern"),
    [
        ("import ctypes; ctypes.string_at(0)", "crashed"),
        ("import os; os.abort()", "crashed"),
        ("import os; os._exit(3)", "crashed .exit code 3"),
        ("import os; os._exit(0)", "garbled"),
        ("import missing_shared_library", "Install the package ufbx"),
    ],
)
def test_a_crash(path, fake_ufbx, code, pattern):
    fake_ufbx(code)
    with pytest.raises(hr.FormatError, match=rf"x\.fbx.*{pattern}"):
        hr.load(path)


def test_a_hang_is_stopped_and_leaves_no_process(path, fake_ufbx):
    note = path.with_name("pid")
    fake_ufbx(f"import os, time; open({str(note)!r}, 'w').write(str(os.getpid())); time.sleep(600)")
    with pytest.raises(hr.FormatError, match=r"within 2 s.*max_seconds"):
        hr.load(path, limits=hr.Limits(max_seconds=2))
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit on memory")
def test_memory_is_limited(path, fake_ufbx):
    fake_ufbx("bytes(1 << 30)")
    with pytest.raises(hr.FormatError, match=r"more memory than the limit.*max_bytes"):
        hr.load(path, limits=hr.Limits(max_bytes=1 << 20))


def test_without_the_extra_the_error_names_it(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ufbx", None)
    with pytest.raises(hr.RetargetError, match=r"pip install .*\[fbx\]"):
        hr.load(path)


def test_a_daemonic_worker_can_read_fbx(path):
    need_module("ufbx")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(hr.load_rig, (path,)).names == ("j1", "j2")


def test_many_files_share_one_process_and_a_crash_costs_one_file(path, fake_ufbx, monkeypatch):
    need_module("ufbx")
    fake_ufbx(
        f"import os, sys; sys.path.remove({str(path.parent)!r}); del sys.modules['ufbx']\n"
        "import ufbx; load = ufbx.load_memory\n"
        "ufbx.load_memory = lambda data, **o: os.abort() if b'crash' in data else load(data, **o)"
    )
    bad = write_fbx(path.with_name("bad.fbx"), [{"crash": 1}])
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or start(*a, **k))
    assert [len(hr.load_rig(path).names) for _ in range(4)] == [2] * 4
    assert len(started) == 1
    with pytest.raises(hr.FormatError, match="crashed"):
        hr.load_rig(bad)
    monkeypatch.chdir(path.parent)
    assert len(hr.load_rig(path.name).names) == 2


def bone_count(path):
    return len(hr.load_rig(path).names)


def test_threads_and_forks_get_their_own_answers(tmp_path):
    need_module("ufbx")
    counts = list(range(1, 9))
    paths = [write_fbx(tmp_path / f"{count}.fbx", [{}] * count) for count in counts]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(bone_count, paths)) == counts
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(bone_count, paths, 1) == counts
    assert list(map(bone_count, paths)) == counts


def test_a_truncated_file(path):
    need_module("ufbx")
    whole = corpus_file("fbx/pab_run.fbx").read_bytes()
    for size in (5, 30, len(whole) // 2):
        path.write_bytes(whole[:size])
        with pytest.raises(hr.FormatError, match="is truncated"):
            hr.load(path)


def test_a_truncated_ascii_file(path):
    need_module("ufbx")
    whole = corpus_file("fbx/humanik_7400_ascii.fbx").read_bytes()
    connections = whole.index(b"Connections:")
    for size in (connections // 2, connections, connections + 5000):
        path.write_bytes(whole[:size])
        with pytest.raises(hr.FormatError, match="is truncated"):
            hr.load_rig(path)


@pytest.mark.parametrize("seed", range(8))
def test_a_mutated_file_loads_or_is_refused(path, seed):
    need_module("ufbx")
    data = np.fromfile(corpus_file("fbx/kenney_character.fbx"), np.uint8)
    random = np.random.default_rng(seed)
    data[random.integers(len(data), size=1 + seed)] = random.integers(256, size=1 + seed)
    data.tofile(path)
    try:
        clip = hr.load(path, limits=hr.Limits(max_bytes=1 << 28, max_seconds=30))
    except hr.FormatError:
        return
    assert np.isfinite(clip.poses).all()


@pytest.mark.parametrize("limit", [{"max_bones": 1}, {"max_depth": 1}])
def test_limits_on_the_skeleton(path, limit):
    need_module("ufbx")
    with pytest.raises(hr.FormatError, match=next(iter(limit))):
        hr.load_rig(path, limits=hr.Limits(**limit))
