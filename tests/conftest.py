import pytest
from hypothesis import HealthCheck, settings

from humanoid_retarget import _core
from humanoid_retarget import backend as backend_module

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
