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
    with pytest.raises(
        ImportError, match=r'package no_such_plotting_package.*pip install "\.\[viz\]"'
    ):
        import_extra("no_such_plotting_package", "viz", "Plotting")


@pytest.mark.parametrize("kind", [hr.FormatError, MissingFileError])
def test_fields_survive_pickling(kind):
    error = kind("no rate", place="a.bvh", remedy="Pass fps=.", keywords=["fps"])
    error = pickle.loads(pickle.dumps(error))
    assert str(error) == "a.bvh: no rate. Pass fps=."
    assert (error.kind, error.place, error.problem) == ("format", "a.bvh", "no rate")
    assert error.keywords == ("fps",)


def test_a_refused_file_is_the_place_and_the_remedy_a_keyword(tmp_path):
    hr.load("standard").save(path := tmp_path / "walk.glb")
    with pytest.raises(hr.FormatError) as refusal:
        hr.load(path, limits=hr.Limits(max_bones=3))
    assert refusal.value.place.startswith(str(path))
    assert refusal.value.keywords == ("limits", "max_bones")
