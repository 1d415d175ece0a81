import re
from contextlib import ExitStack, contextmanager

import pytest

from hermes_memory_os.host.live.model import ScriptedModel
from hermes_memory_os.host.providers import MARK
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


@pytest.fixture(scope="package")
def residents(tmp_path_factory):
    """All modules share one process for each version, with and without the plugin."""
    with ExitStack() as stack:
        running = {}

        def resident(install, *, plugin):
            if (key := (install.venv, plugin)) not in running:
                folder = tmp_path_factory.mktemp("plugged" if plugin else "stock")
                running[key] = stack.enter_context(_resident(install, folder, plugin=plugin))
            return running[key]

        yield resident


@pytest.fixture
def without(install, residents):
    """Stock Hermes."""
    return residents(install, plugin=False)


@pytest.fixture
def plugged(install, residents):
    """A wrap that fails leaves the call to Hermes, which a test might not notice."""
    resident = residents(install, plugin=True)
    before = len(resident.hermes.whole_log("errors"))
    yield resident
    logged = resident.hermes.whole_log("errors")[before:]
    assert not re.search(r"(wrap `provider_\w+` on \w+|providers) failed", logged), logged


@pytest.fixture
def unshared(install, tmp_path):
    """Stock Hermes, for a test that changes the process for good."""
    with _resident(install, tmp_path, plugin=False) as running:
        yield running


@pytest.fixture
def serve():
    """Starts relays. In no test may one of them see the header that marks a call inside the process."""
    relays = []
    with ExitStack() as stack:

        def start(*rule):
            relays.append(stack.enter_context(Relay(*rule)))
            return relays[-1]

        yield start
    assert not any(MARK in relay.header_names for relay in relays)


@pytest.fixture
def relay(serve):
    """Answers 403 without the header."""
    return serve()


@pytest.fixture
def other(serve):
    """Answers everyone."""
    return serve(lets_all_in)
