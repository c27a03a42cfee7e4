import pickle
import subprocess
import sys

import pytest

import humanoid_retarget as hr
from humanoid_retarget.base.errors import MissingExtraError, import_extra
from humanoid_retarget.base.files import MissingFileError
from support.corpus import need_module

KINDS = [
    hr.RetargetError,
    hr.FormatError,
    hr.MappingError,
    hr.PoseError,
    MissingFileError,
    MissingExtraError,
]


@pytest.mark.parametrize("kind", KINDS)
def test_errors_survive_pickling(kind):
    error = pickle.loads(pickle.dumps(kind("where, why and how")))
    assert (type(error), str(error)) == (kind, "where, why and how")
    assert isinstance(error, hr.RetargetError)
    assert isinstance(error, ValueError)


@pytest.mark.external
def test_errors_survive_the_pickling_that_dask_installs():
    need_module("tblib")
    script = """
import pickle, sys, tblib.pickling_support
kinds = pickle.load(sys.stdin.buffer)
tblib.pickling_support.install()
print({str(pickle.loads(pickle.dumps(kind("why")))) for kind in kinds})
"""
    output = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(KINDS))
    assert output.strip() == b"{'why'}"


def test_a_missing_extra_names_its_install_line():
    with pytest.raises(ImportError, match=r'pip install "humanoid-retarget\[viz\]"'):
        import_extra("no_such_plotting_package", "viz", "Plotting")
