"""solve() and memory: layouts, buffers, threads, and bad arrays."""

import multiprocessing
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import humanoid_retarget as hr
from support.rigs import Build, make_rig, random_poses

SOURCE, TARGET = make_rig(Build(1)), make_rig(Build(2, spine=5, connectors=True))
RETARGETER = hr.Retargeter(SOURCE, TARGET)
POSES = random_poses(SOURCE, 24)
LONG = np.tile(POSES, (300, 1, 1))[:-3]  # large enough for threads and streamed writes


def buffer(frames=24, **options):
    return np.empty((frames, len(TARGET.names), 7), **{"dtype": np.float32} | options)


def unaligned(array, by):
    raw = np.empty(array.nbytes + by, np.uint8)[by:].view(array.dtype).reshape(array.shape)
    raw[...] = array
    return raw


@pytest.mark.parametrize("threads", [None, 1, 2, 5])
def test_long_clips_give_the_same_bits_on_any_threads(backend, threads):
    expected = np.tile(RETARGETER.solve(POSES), (300, 1, 1))[:-3]
    out = unaligned(buffer(len(LONG)), 4)
    assert RETARGETER.solve(LONG, out=out, threads=threads) is out
    assert out.tobytes() == expected.tobytes()


def test_every_short_length_fills_its_result_with_a_long_clips_bits(backend):
    walk = hr.load("standard_body")
    retargeter = hr.Retargeter(walk.rig, "smplx")  # whose fingers and face keep still
    long = retargeter.solve(np.tile(walk.poses, (20, 1, 1)))
    for frames in range(1, 50):
        out = np.full_like(long[: frames + 2], np.nan)
        retargeter.solve(walk.poses[:frames], out=out[1:-1])
        np.testing.assert_array_equal(out[1:-1], long[:frames])
        assert np.isnan(out[[0, -1]]).all()


def test_any_leading_shape_and_stride(backend):
    expected = RETARGETER.solve(POSES)
    for view in (
        lambda a: a[5],
        lambda a: a.reshape(2, 12, -1, 7)[:, 1:11],
        lambda a: a.reshape(2, 3, 4, -1, 7).transpose(2, 0, 1, 3, 4),
        lambda a: np.broadcast_to(a[:1], (9, *a.shape[1:])),
        lambda a: a[::2][None],
        lambda a: a.reshape(2, 12, -1, 7)[:, :0],
        lambda a: unaligned(a, 1),
    ):
        np.testing.assert_array_equal(RETARGETER.solve(view(POSES)), view(expected))


def test_a_strided_out_is_filled_and_nothing_beside_it(backend):
    wide = np.full((48, len(TARGET.names), 9), -1, np.float32)
    RETARGETER.solve(POSES, out=wide[::2, :, 1:8])
    np.testing.assert_array_equal(wide[::2, :, 1:8], RETARGETER.solve(POSES))
    wide[::2, :, 1:8] = -1
    assert (wide == -1).all()


def test_one_odd_rotation_changes_no_bit_of_other_frames(backend):
    poses = POSES.copy()
    poses[3, :, 3:] *= 1e-22
    np.testing.assert_array_equal(RETARGETER.solve(poses)[4:], RETARGETER.solve(POSES)[4:])


def test_a_read_only_memory_map_is_read(tmp_path):
    np.save(tmp_path / "poses.npy", POSES)
    mapped = np.load(tmp_path / "poses.npy", mmap_mode="r")
    np.testing.assert_array_equal(RETARGETER.solve(mapped), RETARGETER.solve(POSES))


@pytest.mark.parametrize(
    "poses",
    [LONG, LONG.astype(np.float64), np.asfortranarray(LONG)],
    ids=["float32", "float64", "fortran"],
)
def test_solving_into_a_buffer_copies_no_array(poses):
    out = buffer(len(poses))
    tracemalloc.start()
    RETARGETER.solve(poses, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak resident size")
@pytest.mark.external
def test_the_core_allocates_nothing_that_grows_with_the_frames():
    """tracemalloc cannot see malloc, so this watches the process solve 145 MB."""
    script = """
import numpy as np, humanoid_retarget as hr
def peak_kb():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
rig = hr.load_rig("standard")
solve = hr.Retargeter(rig, rig.with_roles({"spine1": None})).solve
poses = np.broadcast_to(rig.rest, (100_000, *rig.rest.shape))
out = np.ones(poses.shape, np.float32)
before = peak_kb()
solve(poses, out=out)
print(peak_kb() - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 2_000


def test_the_gil_is_released():
    """With forced switches off, this thread can only see a half-filled buffer if solve lets go."""
    poses = np.broadcast_to(POSES[0], (40_000, *POSES.shape[1:]))
    interval, seen = sys.getswitchinterval(), False
    sys.setswitchinterval(1000)
    try:
        for _ in range(50):
            out = np.zeros((len(poses), len(TARGET.names), 7), np.float32)
            worker = threading.Thread(
                target=RETARGETER.solve, args=(poses,), kwargs={"out": out, "threads": 1}
            )
            worker.start()
            seen = not out[-1, 0, 3:].any()
            worker.join()
            if seen:
                break
    finally:
        sys.setswitchinterval(interval)
    assert seen


def test_many_threads_share_one_retargeter():
    clips = [hr.Clip(SOURCE, random_poses(SOURCE, 200, seed), 30) for seed in range(32)]
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(RETARGETER, clips * 3))
    for clip, result in zip(clips * 3, results, strict=True):
        np.testing.assert_array_equal(result.poses, RETARGETER(clip).poses)


def _solve_in_child(expected):
    sys.exit(0 if np.array_equal(RETARGETER.solve(LONG, threads=2), expected) else 1)


@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.skipif(sys.platform == "win32", reason="has no fork")
def test_solving_after_a_fork_does_not_hang():
    child = multiprocessing.get_context("fork").Process(
        target=_solve_in_child, args=(RETARGETER.solve(LONG, threads=2),), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_a_pickled_retargeter_keeps_its_options():
    original = hr.Retargeter(
        SOURCE,
        TARGET,
        preset="classic",
        modes={"head": "delta"},
        hip_scale=(2, None),
        fingers=False,
    )
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(original)).solve(POSES), original.solve(POSES)
    )


def read_only(array):
    array.flags.writeable = False
    return array


def overlapping():
    memory = np.zeros(POSES.size + buffer().size, np.float32)
    return {
        "poses": memory[: POSES.size].reshape(POSES.shape),
        "out": memory[POSES.size - 1 : -1].reshape(buffer().shape),
    }


def padded():
    batch = POSES.reshape(2, 12, -1, 7).copy()
    batch[1, 9:] = 0
    return {"poses": batch}


def far_away():
    poses = POSES.astype(np.float64)
    poses[7, SOURCE.index("hips"), 0] = 1e200
    return {"poses": poses}


BAD_CALLS = {
    "shape .* tx ty tz": lambda: {"poses": POSES[..., :4]},
    r"shape \(7,\)": lambda: {"poses": POSES[0, 0]},
    "has 5 bones .* the rig has": lambda: {"poses": POSES[:, :5]},
    "dtype int64.*float32": lambda: {"poses": POSES.astype(np.int64)},
    "is a Clip.*clip.poses": lambda: {"poses": hr.Clip(SOURCE, POSES, 30)},
    "dtype float16": lambda: {"poses": POSES.astype(np.float16)},
    "dtype >f4": lambda: {"poses": POSES.astype(">f4")},
    "out has shape": lambda: {"poses": POSES, "out": buffer(23)},
    "out has .* dtype float64": lambda: {"poses": POSES, "out": buffer(dtype=np.float64)},
    "out is read-only": lambda: {"poses": POSES, "out": read_only(buffer())},
    "out is a list": lambda: {"poses": POSES, "out": []},
    "out overlaps the input": overlapping,
    "Frame 9 of batch item 1, .* all zeros.* pad .*rig.rest": padded,
    "Frame 7, bone 'hips': the position": far_away,
    "threads must be": lambda: {"poses": POSES, "threads": 0},
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_arrays_are_explained_and_leak_no_reference(message):
    arguments = BAD_CALLS[message]()
    watched = [
        RETARGETER._plan.handle,
        *(value for value in arguments.values() if isinstance(value, np.ndarray)),
    ]
    before = [sys.getrefcount(value) for value in watched]
    for _ in range(20):
        with pytest.raises(hr.RetargetError, match=message):
            RETARGETER.solve(**arguments)
    assert [sys.getrefcount(value) for value in watched] == before


def test_the_first_bad_frame_is_named_whichever_thread_meets_it():
    poses = LONG.copy()
    poses[[3000, 3700, 7000], 4, 5] = np.nan
    with pytest.raises(hr.PoseError, match="Frame 3000,"):
        RETARGETER.solve(poses, threads=4)


def test_a_position_that_the_solver_does_not_read_may_be_anything():
    poses = POSES.copy()
    poses[:, SOURCE.index("head"), :3] = np.nan
    np.testing.assert_array_equal(RETARGETER.solve(poses), RETARGETER.solve(POSES))
