"""The conventions that all bindings share."""

import sys
from contextlib import suppress

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget import _core

FUNCTIONS = [value for value in vars(_core).values() if isinstance(value, type(len))]
ROWS = np.array([[1.5, 2]])


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_binding_refuses_positional_and_unknown_arguments(function):
    with pytest.raises(TypeError, match="keyword arguments only"):
        function(1)
    with pytest.raises((TypeError, ValueError), match=r"is missing|is unknown"):
        function(unheard_of=1)


def test_keywords_may_come_in_any_order_but_none_may_be_left_over():
    assert _core.print_rows(backend=0, exponents=False, rows=ROWS) == b"1.5 2\n"
    with pytest.raises(ValueError, match="is unknown"):
        _core.print_rows(rows=ROWS, exponents=False, backend=0, digits=3)


@pytest.mark.parametrize("value", [1, np.nan])
def test_a_call_keeps_no_reference_whether_or_not_it_fails(value):
    rig = hr.load_rig("standard_body")
    solve = hr.Retargeter(rig, rig, preset="classic").solve
    poses, out = (np.full(rig.rest.shape, value, np.float32) for _ in range(2))
    before = sys.getrefcount(poses), sys.getrefcount(out)
    for _ in range(20):
        with suppress(hr.PoseError):
            solve(poses, out=out)
    assert (sys.getrefcount(poses), sys.getrefcount(out)) == before
