import pytest

from tests.rig.servers import EmbeddingServer
from tests.rig.waiting import be_patient


@pytest.fixture
def server():
    with EmbeddingServer() as running:
        yield running


@pytest.fixture
def embed_with(configure):
    return lambda **settings: configure(embeddings=settings)


@pytest.fixture
def patient(monkeypatch):
    be_patient(monkeypatch)
