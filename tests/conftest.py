import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from stub_server import Stub

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("INTERGROUP_SLOW"):
        pytest.skip("slow tests need INTERGROUP_SLOW=1")


@pytest.fixture(scope="session")
def data():
    return Path(__file__).with_name("data")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Run `intergroup ...` in this process."""
    from typer.testing import CliRunner

    from intergroup.app.cli import app

    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def stub():
    server = Stub()
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def without_figures(request, monkeypatch):
    if not request.node.get_closest_marker("draws"):
        monkeypatch.setattr("intergroup.scenarios.reporting.pictures.draw", lambda *_: "")


@pytest.fixture
def without_controls(monkeypatch):
    """For tests that script or count a game's own requests."""
    monkeypatch.setattr("intergroup.sim.companions.Companions.of", classmethod(lambda cls, society: cls()))
