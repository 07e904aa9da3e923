import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.server import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of third-party data, which is not part of this repository."""
    folder = os.environ.get("WORDTRIAL_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("WORDTRIAL_REFERENCE_DATA does not name the folder of third-party data")
    return Path(folder)


@pytest.fixture
def server(monkeypatch):
    """A scripted server that every `openai/` model reaches, in this process and its children."""
    with ScriptedServer() as scripted:
        for name, value in scripted.environment.items():
            monkeypatch.setenv(name, value)
        yield scripted
