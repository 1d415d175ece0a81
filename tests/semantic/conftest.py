import pytest
import yaml

from hermes_memory_os import MemoryOS
from tests.rig.servers import EmbeddingServer
from tests.rig.waiting import be_patient


@pytest.fixture
def server():
    with EmbeddingServer() as running:
        yield running


@pytest.fixture
def plain(plain_home):
    with MemoryOS.open(plain_home) as opened:
        yield opened


@pytest.fixture
def embed_with(plain_home):
    def configure(**settings):
        path = plain_home / "config.yaml"
        config = yaml.safe_load(path.read_text()) if path.exists() else {"memory_os": {}}
        config["memory_os"]["embeddings"] = settings
        path.write_text(yaml.safe_dump(config))

    return configure


@pytest.fixture
def patient(monkeypatch):
    be_patient(monkeypatch)
