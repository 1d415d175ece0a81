from contextlib import ExitStack, contextmanager

import pytest

from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig.hermes import Hermes
from tests.rig.relay import SECRET, Relay, entry, lets_all_in
from tests.rig.resident import Resident
from tests.rig.script import Script
from tests.rig.telegram import PIXEL


@contextmanager
def _resident(install, folder, *, plugin):
    with ScriptedModel(Script()) as model:
        hermes = Hermes(install, folder, model)
        # The wraps go in only if Hermes starts with a custom provider.
        hermes.configure(custom_providers=[entry("first", model)], agent={"api_max_retries": 1})
        (hermes.home / ".env").write_text(f"RELAY_TOKEN={SECRET}\n")
        hermes.environment["OPENROUTER_BASE_URL"] = f"{model.url}/router"  # where Hermes turns when it loses track
        (folder / "pixel.png").write_bytes(PIXEL)
        with Resident(hermes.setup() if plugin else hermes) as running:
            yield running


@pytest.fixture(scope="module")
def without(install, tmp_path_factory):
    """Stock Hermes."""
    with _resident(install, tmp_path_factory.mktemp("stock"), plugin=False) as running:
        yield running


@pytest.fixture(scope="module")
def plugged(install, tmp_path_factory):
    with _resident(install, tmp_path_factory.mktemp("plugged"), plugin=True) as running:
        yield running


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *rule: stack.enter_context(Relay(*rule))


@pytest.fixture
def relay(serve):
    """Answers 403 without the header."""
    return serve()


@pytest.fixture
def other(serve):
    """Answers everyone."""
    return serve(lets_all_in)
