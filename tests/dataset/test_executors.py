import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout

import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from humanoid_retarget.dataset.executors import Workers
from support.corpus import need_module
from support.datasets import (
    TARGET,
    Inline,
    convert,
    files,
    hook_environment,
    many_walks,
    rows,
)

OPTIONS = {"statistics": True, "fps": 20}
DIES_ON_POISON = """
if event == "open" and str(args[0]).endswith("poison.bvh"):
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return many_walks(tmp_path_factory.mktemp("data"), 40)


@pytest.fixture(scope="module")
def expected(data, tmp_path_factory):
    output = tmp_path_factory.mktemp("expected")
    assert convert(data, output, **OPTIONS).converted == 40
    return files(output)


@pytest.fixture
def poisoned(tmp_path, monkeypatch):
    """Any new process that opens one of these files dies."""
    folder = many_walks(tmp_path / "poisoned", 24)
    (folder / "s1/010.bvh").rename(folder / "s1/010_poison.bvh")
    monkeypatch.setenv(*hook_environment(tmp_path / "hook", DIES_ON_POISON).popitem())
    return folder


def assert_only_the_poison_failed(summary):
    failures = [(os.path.basename(each.source), each.cause) for each in summary.failed]
    assert (failures, summary.converted) == ([("010_poison.bvh", "worker")], 23)


def local_cluster(tmp_path):
    need_module("distributed")
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=str(tmp_path / "dask"),
    )


@pytest.mark.external
@pytest.mark.parametrize("jobs", [1, 3])
def test_any_number_of_workers_gives_the_same_bytes(data, expected, out, jobs):
    convert(data, out, executor=None, jobs=jobs, **OPTIONS)
    assert files(out) == expected


def test_threads_give_the_same_bytes_and_stay_usable(data, expected, out):
    with ThreadPoolExecutor(4) as executor:
        convert(data, out, executor=executor, **OPTIONS)
        assert executor.submit(abs, -1).result() == 1
    assert files(out) == expected


def test_tasks_in_flight_are_bounded_and_hold_no_motion(data, out):
    class Counting(ThreadPoolExecutor):
        def submit(self, function, task):
            futures.append(super().submit(function, task))
            in_flight.append(sum(not future.done() for future in futures))
            if not any(order.reference for order in task.orders):
                sizes.append(len(pickle.dumps(task)))
            return futures[-1]

    futures, in_flight, sizes = [], [], []
    with Counting(2) as executor:
        convert(data, out, executor=executor)
    assert max(in_flight) <= 4 < len(futures)
    assert max(sizes) < 3000


@pytest.mark.external
def test_dask_gives_the_same_bytes_also_when_a_worker_is_killed(data, expected, tmp_path):
    with local_cluster(tmp_path) as cluster, cluster.get_client() as client:
        words = [data, "--to", TARGET, "-o", tmp_path / "cli", "--statistics", "--fps", 20]
        assert main(["convert", *map(str, words), "--scheduler", cluster.scheduler_address]) == 0
        assert files(tmp_path / "cli") == expected

        out, victim, written = tmp_path / "killed", min(client.run(os.getpid).values()), []
        executor = client.get_executor()

        class KillsMidway(Executor):
            def submit(self, function, task):
                if not written and any(out.glob("*/*.npz")):
                    written.extend(out.glob("*/*.npz"))
                    os.kill(victim, signal.SIGKILL)
                return executor.submit(function, task)

        convert(data, out, executor=KillsMidway(), jobs=4, **OPTIONS)
        assert 0 < len(written) < 40
        assert files(out) == expected
        convert(data, tmp_path / "client", executor=client, **OPTIONS)
        assert files(tmp_path / "client") == expected


def test_a_write_that_the_executor_repeats_unseen_leaves_no_partial_file(data, expected, out):
    """Dask runs a dead worker's task again, and its future shows nothing of that."""

    class Repeats(Inline):
        def submit(self, function, task):
            if hasattr(task, "orders"):  # the tasks for statistics only read
                (out / ".cut-short.hr-partial").write_bytes(b"PK")
            return super().submit(function, task)

    convert(data, out, executor=Repeats(), **OPTIONS)
    assert files(out) == expected


def test_the_partial_files_of_a_dataset_inside_the_folder_are_left_to_it(data, out):
    convert(data / "s0/000.bvh", out / "inner")
    (in_progress := out / "inner/.being-written.hr-partial").write_bytes(b"PK")
    convert(data / "s0/000.bvh", out, executor=Inline())
    assert in_progress.exists()


@pytest.mark.external
def test_a_file_that_kills_workers_fails_alone(poisoned, out):
    summary = convert(poisoned, out, executor=None, jobs=2)
    assert_only_the_poison_failed(summary)
    assert "SIGKILL" in summary.failed[0].error
    assert len(rows(out)) == 24


@pytest.mark.external
def test_a_file_that_breaks_a_process_pool_fails_alone(poisoned, out):
    with (
        ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor,
        pytest.warns(hr.RetargetWarning, match="executor broke"),
    ):
        assert_only_the_poison_failed(convert(poisoned, out, executor=executor))


@pytest.mark.external
def test_a_file_that_kills_dask_workers_fails_alone(poisoned, out, tmp_path):
    need_module("distributed")
    import dask
    import distributed  # noqa: F401  (its defaults must be there before one is changed)

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        local_cluster(tmp_path) as cluster,
        cluster.get_client() as client,
    ):
        assert_only_the_poison_failed(convert(poisoned, out, executor=client.get_executor()))


@pytest.mark.external
def test_a_dask_result_that_cannot_be_fetched_is_an_error_and_no_endless_wait(tmp_path):
    class Unreadable:
        def __reduce__(self):
            return int, ("no number",)

    with local_cluster(tmp_path) as cluster, cluster.get_client() as client:
        for executor in (client, client.get_executor()):
            future = Workers(executor, jobs=1, most=1).submit(lambda _: Unreadable(), None)
            assert "no number" in str(future.exception(timeout=30))


@pytest.mark.external
def test_a_script_needs_no_main_guard(data, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import humanoid_retarget as hr\n"
        "print('started')\n"
        f"print(hr.convert_dataset({str(data / 's0')!r}, 'smpl', 'out', jobs=2).converted)\n"
    )
    (tmp_path / "cwd").mkdir()
    if sys.version_info >= (3, 11):  # 3.10 cannot keep the current folder off a worker's path
        (tmp_path / "cwd/pickle.py").write_text("raise SystemExit('the wrong module')")
    environment = os.environ | hook_environment(tmp_path / "hook", "pass")
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path / "cwd", env=environment, capture_output=True
    )
    assert (run.stdout.split(), run.stderr) == ([b"started", b"14"], b"")


@pytest.mark.external
def test_a_daemon_without_streams_can_convert_and_is_left_as_it_was(data, out, monkeypatch):
    """A worker of multiprocessing.Pool is a daemon, and a windowed program has no streams."""
    environment = dict(os.environ)
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with redirect_stdout(None), redirect_stderr(None):
        assert convert(data / "s0/000.bvh", out, executor=None).converted == 1
    assert multiprocessing.current_process().daemon
    assert os.environ == environment
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, ())


def test_an_executor_that_runs_nothing_is_an_error_and_no_list_of_failures(data, out):
    class Useless(Inline):
        def submit(self, *_):
            return super().submit(lambda: 1 / 0)

    with pytest.raises(hr.RetargetError, match=r"No worker has finished.*ZeroDivisionError"):
        convert(data, out, executor=Useless())
