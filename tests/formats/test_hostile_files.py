"""Whatever a file holds, it loads to finite poses or gets a FormatError, within the limits."""

import contextlib
import re
import subprocess
import sys
import warnings
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import humanoid_retarget as hr
from support.text_files import AMC, ASF, SIX, bvh_text, some_rows, written

SCALED = bvh_text(np.abs(some_rows(2, 39)), root=f"{SIX} Xscale Yscale Zscale", joints=SIX)
TOKENS = st.sampled_from(
    [
        *(b"", b"{", b"}", b"\n", b"\r", b"#", b",", b"\xff\xfe", b"\0", b"End Site", b"JOINT a {"),
        *(b"0", b"-1", b"3e38", b"-3e38", b"1e-44", b"1e999", b"nan", b"9" * 30, b"MOTION"),
        *(b"CHANNELS 0", b"begin", b"end", b":root", b"root", b"l", b"tx", b"(", b"'O'", b"null"),
    ]
)
EDITS = st.lists(
    st.tuples(st.integers(0, 10**4), st.integers(0, 3), TOKENS | st.binary(max_size=3)),
    min_size=1,
    max_size=4,
)


def mutated(data, edits):
    """Each edit replaces a few words."""
    pieces = re.findall(rb"\s+|\S+", data)
    for place, count, token in edits:
        pieces[place % len(pieces) : place % len(pieces) + count] = [token]
    return b"".join(pieces)


def assert_loads_or_is_refused(path):
    with warnings.catch_warnings(), contextlib.suppress(hr.FormatError):
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", hr.RetargetWarning)
        clip = hr.load(path)
        assert np.isfinite(clip.poses).all()
        clip.save(path.with_name("out.bvh"))


@settings(max_examples=400)
@given(st.sampled_from([bvh_text(), SCALED]), EDITS)
def test_mutated_bvh(tmp_path, text, edits):
    assert_loads_or_is_refused(written(tmp_path, mutated(text.encode(), edits)))


@settings(max_examples=300)
@given(st.booleans(), EDITS)
def test_mutated_asf_and_amc(tmp_path, in_skeleton, edits):
    written(tmp_path, mutated(ASF.encode(), edits * in_skeleton), "a.asf")
    amc = mutated(AMC.encode(), [] if in_skeleton else edits)
    assert_loads_or_is_refused(written(tmp_path, amc, "a.amc"))


@settings(max_examples=150)
@given(st.integers(0, 20), EDITS)
def test_mutated_npz(tmp_path, member, edits):
    """Within a member, where the checksum would hide it, or else in the archive itself."""
    path = tmp_path / "a.npz"
    hr.load(written(tmp_path, bvh_text())).save(path)
    with zipfile.ZipFile(path) as archive:
        members = [(name, archive.read(name)) for name in archive.namelist()]
    if member < len(members):
        with zipfile.ZipFile(path, "w") as archive:
            for number, (name, data) in enumerate(members):
                archive.writestr(name, mutated(data, edits * (number == member)))
    else:
        data = bytearray(path.read_bytes())
        for place, _, token in edits:
            data[place % len(data) : place % len(data) + len(token)] = token
        path.write_bytes(data)
    assert_loads_or_is_refused(path)


def test_truncations(tmp_path):
    written(tmp_path, ASF, "a.asf")
    for name, text in (("a.bvh", bvh_text(some_rows(2))), ("a.amc", AMC)):
        for length in range(0, len(text), 3):
            assert_loads_or_is_refused(written(tmp_path, text[:length], name))


@pytest.mark.parametrize("name", ["a.bvh", "a.amc", "a.npz"])
@pytest.mark.parametrize("limit", [{"max_bones": 3}, {"max_depth": 2}, {"max_bytes": 300}])
def test_each_limit_holds_and_names_itself(tmp_path, name, limit):
    hr.load(written(tmp_path, bvh_text(), "a.bvh")).save(tmp_path / "a.npz")
    written(tmp_path, ASF, "a.asf")
    written(tmp_path, AMC, "a.amc")
    with pytest.raises(hr.FormatError, match=rf"Limits\({next(iter(limit))}="):
        hr.load(tmp_path / name, limits=hr.Limits(**limit))


CAPPED = """
import resource, sys, humanoid_retarget as hr
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        print(len(hr.load(path)))
    except hr.FormatError as error:
        print(error)
"""


@pytest.mark.external
@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_small_files_that_ask_for_much_stay_under_a_cap_on_memory_and_time(tmp_path):
    joint, start = (
        "JOINT a { OFFSET 0 1 0 ",
        "HIERARCHY ROOT r { OFFSET 0 0 0 CHANNELS 1 Xposition ",
    )
    motion = "} MOTION Frames: 100000 Frame Time: 0.1\n" + "0\n" * 100_000
    cases = {
        start + joint * 100_000: "max_depth",
        start + f"{joint}}}" * 100_000: "max_bones",
        start + f"{joint}}}" * 4000 + motion: "max_bytes",
        start + motion.replace("100000", "9" * 12): "^100000$",
        start + "JOINT " + "a{" * 300_000: "line 1",
        start + "JOINT " + " " * 600_000: "line 1",
        start + "}#" * 300_000: "^0$",
        " \n" * 300_000 + "#": "HIERARCHY",
        start + motion + "1 " + "1," * 300_000 + "x": "not a finite number",
    }
    paths = [written(tmp_path, text, f"{number}.bvh") for number, text in enumerate(cases)]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for line, expected in zip(run.stdout.splitlines(), cases.values(), strict=True):
        assert re.search(expected, line)
