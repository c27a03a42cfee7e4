"""The C that turns text into numbers and back, against Python's own."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import humanoid_retarget as hr
from humanoid_retarget import _core
from humanoid_retarget.base import backend as kernels
from humanoid_retarget.formats.bvh.motion import scan_numbers

pytestmark = pytest.mark.usefixtures("backend")
NUMBER = st.from_regex(
    r"[-+]?([0-9]{1,9}\.?[0-9]{0,22}|\.[0-9]{1,15})([eE](-0?[0-9]{1,2}|\+?[0-6]))?", fullmatch=True
)
GAP = st.sampled_from([" ", "  ", "\t", "\n", "\r\n", "\r", " \n\n", " " * 70])


@given(st.lists(st.tuples(NUMBER, GAP), max_size=30))
def test_numbers_and_lines_equal_pythons(pairs):
    text = "".join(number + gap for number, gap in pairs).rstrip(" ")
    values, line_ends, stop = scan_numbers(text.encode(), 0, hr.Limits())
    assert stop == len(text)
    np.testing.assert_array_max_ulp(values, np.array([float(n) for n, _ in pairs], np.float32))
    counts = [len(line.split()) for line in re.split("\r\n|\r|\n", text)]
    assert line_ends.tolist() == np.cumsum(counts).tolist()


@pytest.mark.parametrize(
    "word", ["-", ".", "-.", "1.2.3", "1-2", "--1", "1e", "e5", "nan", "1e39", "1:", "/1", "1\xb5"]
)
def test_a_bad_word_is_found_in_every_place(word):
    for before in range(12):
        start = b"12.5 " * before
        text = start + word.encode("latin-1") + b" 7" * 9
        assert scan_numbers(text, 0, hr.Limits())[2] == len(start)


def test_a_word_of_256_more_bytes_is_not_taken_for_its_tail():
    text = b"1 " * 12 + b"0." + b"0" * 255 + b"25" + b" 1" * 7
    assert scan_numbers(text, 0, hr.Limits())[0][12] == 0


@given(st.lists(st.floats(-1e38, 1e38) | st.floats(-2e4, 2e4) | st.floats(-1, 1), max_size=150))
@pytest.mark.parametrize("exponents", [False, True])
def test_printed_numbers_read_back(exponents, values):
    edges = [0.9999996, -4e-7, 9998.9999999, 9999.0, 999999999.9999999, 0.000001, 100.001]
    row = np.array([[*values, *edges]])
    read = [
        float(word)
        for word in _core.print_rows(rows=row, exponents=exponents, backend=kernels.active).split()
    ]
    tolerance = np.abs(row[0]) * 5.1e-7 + 1e-98
    if not exponents:
        tolerance = np.where(np.abs(row[0]) < 1e9, 5e-7 + np.abs(row[0]) * 4e-16 + 1e-12, tolerance)
    assert (np.abs(read - row[0]) <= tolerance).all()


def test_printing_is_short_and_has_no_negative_zero():
    rows = np.array([[0, -1e-9, 12.5], [-100, 0.00012, 1234.000001]])
    assert (
        _core.print_rows(rows=rows, exponents=False, backend=kernels.active)
        == b"0 0 12.5\n-100 0.00012 1234.000001\n"
    )
