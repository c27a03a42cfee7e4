import pytest

from support.datasets import write_walks


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def data(tmp_path):
    return write_walks(tmp_path / "data", "a.bvh", "deep/er/b.npz", "deep/c.glb")
