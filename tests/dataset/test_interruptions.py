"""Kills, Ctrl-C and a full disk, on the real command. Audit hooks pick the exact moment."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import humanoid_retarget as hr
from support.datasets import (
    TARGET,
    Inline,
    convert,
    files,
    hook_environment,
    many_walks,
    rewritten,
    rows,
    stamps,
    start,
    wait_until,
)

pytestmark = pytest.mark.external

COUNT = 12
# Whichever process is about to rename a file to this name kills the command, and then hangs.
KILLS_AT = """
if event == "os.rename" and {name!r} in str(args[1]):
    os.kill(os.getpid() if "convert" in sys.orig_argv else os.getppid(), signal.SIGKILL)
    time.sleep(600)
"""
HANGS_AT = """
if event == "os.rename" and "s2/002" in str(args[1]):
    open({flag!r}, "w").close()
    time.sleep(600)
"""
CTRL_C_AT_START = """
if event == "import" and args[0] == "numpy" and "LokyProcess-1" in sys.orig_argv:
    os.killpg(0, signal.SIGINT)
"""
FULL_AT = """
if event == "os.rename" and {name!r} in str(args[1]):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return many_walks(tmp_path_factory.mktemp("data"), COUNT)


@pytest.fixture(scope="module")
def expected(data, tmp_path_factory):
    output = tmp_path_factory.mktemp("expected")
    convert(data, output, statistics=True)
    return files(output)


def command(data, out, hook, *flags, **settings):
    environment = hook_environment(out.with_name("hook"), hook)
    words = ["convert", data, "--to", TARGET, "-o", out, "--jobs", 2, "--statistics", *flags]
    return start(*words, environment=environment, **settings)


def foreground_command(data, out, hook):
    """A background job ignores SIGINT, and a child inherits that. It does not inherit a handler."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return command(data, out, hook, start_new_session=True)
    finally:
        signal.signal(signal.SIGINT, before)


def hanging_command(data, out):
    flag = out.with_name("hanging")
    process = foreground_command(data, out, HANGS_AT.format(flag=str(flag)))
    wait_until(flag.exists)
    wait_until(lambda: (out / ".humanoid-retarget/journal").stat().st_size)
    return process, psutil.Process(process.pid).children(recursive=True)


def assert_ended(workers):
    def ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(workers) >= 2  # and loky's resource trackers
    wait_until(lambda: all(map(ended, workers)))


def assert_resumes(data, out, expected):
    visible = {name: content for name, content in files(out).items() if "/." not in f"/{name}"}
    visible.pop("manifest.jsonl", None)
    assert visible.items() <= expected.items()
    summary = convert(data, out, statistics=True)
    assert files(out) == expected
    return summary


@pytest.mark.parametrize(
    "name", ["s0/000", "-0.json", "s1/001", "s2/011", "manifest", "mean.npy", "std.npy"]
)
def test_a_killed_run_resumes_to_the_same_result(data, out, expected, name):
    process = command(data, out, KILLS_AT.format(name=name))
    process.communicate(timeout=60)  # returns once the workers, which share its stderr, are gone
    assert process.returncode == -signal.SIGKILL
    summary = assert_resumes(data, out, expected)
    if name in ("manifest", "mean.npy", "std.npy"):
        assert summary.converted == 0


def test_a_kill_leaves_no_worker_even_one_that_hangs(data, out, expected):
    process, workers = hanging_command(data, out)
    process.kill()
    process.communicate(timeout=60)
    assert_ended(workers)
    with open(out / ".humanoid-retarget/journal", "ab") as journal:
        journal.write(b'{"source":"torn')
    assert assert_resumes(data, out, expected).unchanged > 0


def test_a_killed_run_with_other_options_spoils_nothing(data, out, expected):
    convert(data, out, statistics=True)
    command(data, out, KILLS_AT.format(name="s2/002"), "--hip-scale", 2).communicate(timeout=60)
    assert convert(data, out, statistics=True).converted > 0
    assert files(out) == expected


def test_ctrl_c_stops_cleanly_and_keeps_what_is_done(data, out, expected):
    process, workers = hanging_command(data, out)
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, len(errors.splitlines())) == (130, 1)
    assert "resumes" in errors
    assert_ended(workers)
    assert not list(out.rglob("*.hr-partial"))
    done, before = {row["output"] for row in rows(out)}, stamps(out)
    assert assert_resumes(data, out, expected).unchanged == len(done) > 0
    assert not done & set(rewritten(out, before))


def test_ctrl_c_while_the_workers_start_prints_no_traceback(data, out):
    process = foreground_command(data, out, CTRL_C_AT_START)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, len(errors.splitlines())) == (130, 1)


@pytest.mark.parametrize("name", ["s1/004", "-0.json", "manifest"])
def test_a_full_disk_stops_cleanly(data, out, expected, name):
    process = command(data, out, FULL_AT.format(name=name))
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, len(errors.splitlines())) == (1, 1)
    assert "No space left" in errors
    assert "resumes" in errors
    assert not list(out.rglob("*.hr-partial"))
    assert_resumes(data, out, expected)


def test_a_second_run_on_the_folder_is_refused(data, out):
    process, _ = hanging_command(data, out)
    try:
        with pytest.raises(hr.RetargetError, match="Another conversion"):
            convert(data, out)
    finally:
        process.kill()
        process.communicate(timeout=60)


def test_a_second_run_from_another_thread_is_refused(data, out):
    class Meddling(Inline):
        def submit(self, *arguments):
            with ThreadPoolExecutor(1) as other:
                errors.append(other.submit(convert, data, out).exception())
            return super().submit(*arguments)

    errors = []
    assert convert(data / "s0/000.bvh", out, executor=Meddling()).converted == 1
    assert ["Another conversion" in str(error) for error in errors] == [True]
