import pytest

from tests.support.providers import environment
from wordtrial.providers import guard


@pytest.fixture
def server(server, monkeypatch):
    """The scripted server, behind every provider's real client."""
    for name, value in environment(server).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(guard, "FIRST_WAIT_SECONDS", 0.001)
    return server
