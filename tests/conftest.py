import pytest
from hypothesis import HealthCheck, settings

from humanoid_retarget import _core
from humanoid_retarget.base import backend as backend_module
from support.corpus import need_module

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=list(_core.BACKENDS))
def backend(request, monkeypatch):
    """Runs the test once on every backend that this CPU has."""
    monkeypatch.setattr(backend_module, "active", _core.BACKENDS[request.param])
    return request.param


@pytest.fixture(scope="session")
def torch():
    need_module("torch")
    import torch

    return torch


def pytest_addoption(parser):
    parser.addoption(
        "--only-backend",
        choices=list(_core.BACKENDS),
        help="run only the kernel tests, on this backend",
    )


def pytest_collection_modifyitems(config, items):
    if wanted := config.getoption("--only-backend"):
        items[:] = [
            item
            for item in items
            if hasattr(item, "callspec") and item.callspec.params.get("backend") == wanted
        ]
