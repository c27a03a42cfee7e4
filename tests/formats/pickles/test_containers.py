"""Files of the real libraries read the same, and no file runs anything or exhausts the machine."""

import collections
import contextlib
import gzip
import io
import pickle
import random
import struct
import subprocess
import sys
import textwrap
import tracemalloc
import zipfile

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.formats.pickles.files import read_pickle
from support.corpus import need_module
from support.ml import joints_of, walk

pytestmark = pytest.mark.filterwarnings("error", "ignore::humanoid_retarget.RetargetWarning")

ROUNDS = 400
GRID = np.random.default_rng(0).normal(size=(4, 5, 6))
ARRAYS = {
    "plain": GRID,
    "half": GRID.astype("f2"),
    "fortran": np.asfortranarray(GRID),
    "permuted": GRID.transpose(1, 0, 2),
    "strided": GRID[1:, ::2, 3],
    "integers": np.arange(-3, 3),
    "flags": GRID > 0,
    "empty": np.zeros((0, 3)),
    "no axes": np.array(2.5),
}
NUMPY_ONLY = {"big-endian": GRID.astype(">f4"), "text": np.array(["männlich", "b"])}
OTHERS = {"number": np.float32(1.5), "word": np.str_("é"), "nested": [(1, None), {7: b"\xff"}]}


def motion():
    return {**hr.as_smpl(walk()[:4]), "fps": 30}


def read(path):
    return read_pickle(path, hr.Limits(), {"plain"})


def assert_same(data, arrays):
    for key, array in arrays.items():
        assert (data[key].dtype, data[key].shape) == (array.dtype.newbyteorder("="), array.shape)
        np.testing.assert_array_equal(data[key], array, err_msg=key)
    others = {"number": 1.5, "word": "é", "nested": [[1, None], {"7": b"\xff"}]}
    assert {key: data[key] for key in OTHERS} == others


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.pkl"


@pytest.fixture(scope="module")
def joblib():
    need_module("joblib")
    import joblib

    return joblib


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_pickle_protocols(path, protocol):
    data = collections.defaultdict(dict, **ARRAYS, **NUMPY_ONLY, **OTHERS, again=GRID)
    path.write_bytes(pickle.dumps(data, protocol))
    assert_same(read(path), {**ARRAYS, **NUMPY_ONLY, "again": GRID})


def test_numpy_save(tmp_path):
    np.save(path := tmp_path / "data.npy", {**ARRAYS, **NUMPY_ONLY, **OTHERS})
    assert_same(read(path), {**ARRAYS, **NUMPY_ONLY})


@pytest.mark.parametrize("compress", [0, 3, "gzip", "bz2", "lzma", "xz"])
def test_joblib(joblib, path, compress):
    unread = {
        "objects": np.array([{}, 1]),
        "table": np.zeros(2, "f4,i2"),
        "when": np.zeros(2, "M8[s]"),
    }
    joblib.dump({**unread, **ARRAYS, **NUMPY_ONLY, **OTHERS, "again": GRID}, path, compress)
    assert_same(read(path), {**ARRAYS, **NUMPY_ONLY, "again": GRID})


@pytest.mark.external
@pytest.mark.parametrize("container", ["zip", "old", "pickle", "joblib"])
def test_torch(torch, joblib, path, container):
    tensors = {key: torch.from_numpy(array) for key, array in ARRAYS.items()}
    grid = tensors["plain"]
    tensors |= {
        "view": grid[2, 1:, ::2],
        "bfloat": grid.bfloat16(),
        "wide": grid[0].expand(2, 5, 6),
    }
    tensors["parameter"] = torch.nn.Parameter(grid)
    data = collections.OrderedDict(**tensors, **OTHERS)
    if container in ("zip", "old"):
        torch.save(data, path, _use_new_zipfile_serialization=container == "zip")
    elif container == "pickle":
        path.write_bytes(pickle.dumps(data))
    else:
        joblib.dump(data, path)
    tensors["bfloat"] = tensors["bfloat"].float()
    assert_same(read(path), {key: tensor.detach().numpy() for key, tensor in tensors.items()})


@pytest.mark.external
def test_neither_library_is_imported(torch, joblib, tmp_path):
    data = {key: torch.as_tensor(value) for key, value in motion().items()}
    torch.save(data, tmp_path / "a.pt")
    joblib.dump(data, tmp_path / "b.pkl", 3)
    script = (
        "import sys, humanoid_retarget as hr;"
        "print(*(len(hr.load(path)) for path in sys.argv[1:]),"
        "{'torch', 'joblib'} & {*sys.modules})"
    )
    command = [sys.executable, "-c", script, tmp_path / "a.pt", tmp_path / "b.pkl"]
    assert subprocess.check_output(command, text=True).split() == ["4", "4", "set()"]


class Tripwire:
    def __reduce__(self):
        return pytest.fail, ("a function was called",), {"state": 1}, iter([1]), iter([(1, 2)])


@pytest.mark.parametrize("protocol", [2, 5])
def test_what_a_file_names_is_neither_run_nor_imported(path, protocol, tmp_path, monkeypatch):
    (tmp_path / "tripwire.py").write_text("raise SystemExit('a module was imported')")
    monkeypatch.syspath_prepend(tmp_path)
    data = pickle.dumps({"a": Tripwire(), "b": textwrap.TextWrapper(), **motion()}, protocol)
    assert b"textwrap" in data
    path.write_bytes(data.replace(b"textwrap", b"tripwire"))
    np.testing.assert_allclose(joints_of(hr.load(path)), joints_of(walk()[:4]), atol=1e-5)


def doubled(value, times):
    for _ in range(times):
        value = [value, value]
    return value


def ring():
    items = []
    items.append(items)
    return items


def tensor_file(count, shape, strides):
    def numbers(values):
        return b"(" + b"".join(b"I%d\n" % value for value in values) + b"t"

    storage = b"(Vstorage\nctorch\nFloatStorage\nV0\nVcpu\nI%d\ntQ" % count
    call = b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + b"I0\n"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        data = b"}Vposes\n" + call + numbers(shape) + numbers(strides) + b"tRs."
        archive.writestr("a/data.pkl", data)
        archive.writestr("a/data/0", bytes(4 * 72))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"poses": np.zeros((9, 72))})[:-200], "truncated"),
        (b"\x80\x04\x8e" + struct.pack("<Q", 1 << 40), "max_bytes"),
        (b"\x80\x05\x96" + struct.pack("<Q", 1 << 25) + b"short", "truncated"),
        (b"\x80\x02Nr\xff\xff\xff\x7f.", "no motion"),
        (b"\x80\x02" + b"]" * 2000 + b"a" * 1999 + b".", "max_depth"),
        (b"\x80\x02" + b"]" * 1_000_000, "max_depth"),
        (b"\x80\x02" + b"](" * 1_000_000, "max_depth"),
        (b"\x80\x02})" + b"\x85" * 2000 + b"Ns.", "no motion"),
        (gzip.compress(b"\x80\x02B" + struct.pack("<I", 1 << 30) + bytes(1 << 20)), "max_bytes"),
        (pickle.dumps({"poses": doubled([0.0] * 999, 7), "x": doubled(0, 80)}), "no motion"),
        (pickle.dumps({"poses": [[[[0.0] * 999] * 999] * 999] * 999}), "max_bytes"),
        (pickle.dumps({"poses": [0.0, doubled(0.0, 80)]}), "no motion"),
        (pickle.dumps({"poses": ring()}), "no motion"),
        (tensor_file(1 << 40, [1, 72], [72, 1]), "max_bytes"),
        (tensor_file(144, [1, 72], [72, 1]), "truncated"),
        (tensor_file(72, [2, 72], [72, 1]), "beyond its storage"),
        (tensor_file(72, [1 << 40, 72], [0, 1]), "max_bytes"),
        (tensor_file(72, [2, 72], [-72, 1]), "impossible shape"),
        (b"\x04\x22\x4d\x18 and so on", "LZ4.*compress=3"),
        (b"<!DOCTYPE html>", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_hostile_files_are_refused_with_little_memory(path, content, message):
    path.write_bytes(content)
    with contextlib.suppress(hr.FormatError):  # imports are not counted
        hr.load(path, limits=hr.Limits(max_bytes=1))
    tracemalloc.start()
    try:
        with pytest.raises(hr.FormatError, match=f"data.pkl: .*{message}"):
            hr.load(path, limits=hr.Limits(max_bytes=1 << 26))
        assert tracemalloc.get_traced_memory()[1] < 1 << 23
    finally:
        tracemalloc.stop()


def test_the_time_is_limited(path):
    path.write_bytes(pickle.dumps(motion()))
    with pytest.raises(hr.FormatError, match="max_seconds"):
        hr.load(path, limits=hr.Limits(max_seconds=1e-9))


def mutations(content, count):
    """Arrays are short here, so most changes hit the structure."""
    rng = random.Random(0)
    for _ in range(count):
        changed = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randrange(len(changed)), rng.randrange(len(content))
            pieces = [rng.randbytes(1), b"", content[other : other + rng.randint(1, 12)]]
            changed[at : at + rng.choice([0, 1, 1, 1, 4])] = rng.choice(pieces)
        yield bytes(changed)


def assert_loads_or_is_refused(path):
    try:
        clips = hr.load_clips(path, limits=hr.Limits(max_bytes=1 << 24))
    except hr.RetargetError as error:
        message = str(error)
    else:
        assert all(np.isfinite(clip.poses).all() for clip in clips)
        return
    assert path.name in message


@pytest.mark.parametrize("container", [2, 5, "joblib", "compressed"])
def test_mutated_pickles(joblib, path, container):
    data = {"person": {"poses": np.zeros((2, 66), "f2"), "trans": [[0, 1, 0]], **OTHERS}}
    if isinstance(container, int):
        path.write_bytes(pickle.dumps(data, container))
    else:
        joblib.dump(data, path, 3 * (container == "compressed"))
    for content in mutations(path.read_bytes(), ROUNDS):
        path.write_bytes(content)
        assert_loads_or_is_refused(path)


@pytest.mark.external
@pytest.mark.parametrize("is_zip", [False, True])
def test_mutated_torch_files(torch, path, is_zip):
    data = {"poses": torch.zeros(2, 66).half(), "trans": torch.ones(2, 3)}
    torch.save(data, path, _use_new_zipfile_serialization=is_zip)
    for content in mutations(original := path.read_bytes(), ROUNDS):
        path.write_bytes(content)
        assert_loads_or_is_refused(path)
    if is_zip:  # its checksums hide a changed pickle, so that is packed anew
        with zipfile.ZipFile(io.BytesIO(original)) as archive:
            entries = {name: archive.read(name) for name in archive.namelist()}
        for content in mutations(entries["data/data.pkl"], ROUNDS):
            with zipfile.ZipFile(path, "w") as archive:
                for name, stored in {**entries, "data/data.pkl": content}.items():
                    archive.writestr(name, stored)
            assert_loads_or_is_refused(path)
