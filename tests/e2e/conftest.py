from functools import cache
from pathlib import Path

import pytest

from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig import installs, managed
from tests.rig.gateway import Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script

OLDEST, NEWEST = "0.16.0", "0.19.0"  # of the official releases that can be installed
# What --core-on runs: the main job, and the tests that rest on wraps or keep people apart.
CORE = {"people", "providers"} | {
    f"test_{name}.py"
    for name in ("gate", "gateway", "harness", "learning", "recall", "skills", "tool_calls", "without_wraps", "wraps")
}
LONGEST = {"test_changed_targets.py", "test_managed.py"}


@cache
def version_of(choice):
    try:
        return installs.version_of(choice)
    except ValueError as error:
        raise pytest.UsageError(f"--hermes: {error}") from None


def pytest_generate_tests(metafunc):
    if "install" in metafunc.fixturenames:
        place = metafunc.definition.path.relative_to(Path(__file__).parent).parts[0]
        chosen = metafunc.config.getoption("hermes")
        core_on = metafunc.config.getoption("core_on") or ("" if chosen else OLDEST)
        versions = (chosen or NEWEST).split(",")
        if core_on and place in CORE:
            versions = [*core_on.split(","), *versions]
        metafunc.parametrize("install", versions, indirect=True, scope="module", ids=version_of)


def pytest_collection_modifyitems(config, items):
    newest = (config.getoption("hermes") or NEWEST).split(",")[-1]

    def applies(item):
        if item.get_closest_marker("newest_hermes") and item.callspec.params["install"] != newest:
            return False
        if item.path.name == "test_managed.py" and item.callspec.params["install"] != managed.VERSION:
            return False  # it would install that release, unasked
        since = item.get_closest_marker("since_hermes")
        return not since or installs.Install(version_of(item.callspec.params["install"]), None).at_least(since.args[0])

    def place_in_line(item):
        """A module runs in one process, so the long ones start first and the quick ones fill the end."""
        return (item.path.name not in LONGEST, not item.path.is_relative_to(Path(__file__).parent))

    items[:] = sorted(filter(applies, items), key=place_in_line)


@pytest.fixture(scope="module")
def install(request):
    """Each Hermes version in turn. No test may change one of its files."""
    installed = installs.install(request.param)
    yield installed
    assert installed.altered_files()[0] == []


@pytest.fixture
def model():
    with ScriptedModel(Script()) as running:
        yield running


@pytest.fixture
def stock(install, model, tmp_path):
    """Hermes before `setup`."""
    return Hermes(install, tmp_path, model)


@pytest.fixture
def hermes(stock):
    return stock.setup()


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    """One gateway for all tests of a module, since it is slow to start."""
    with ScriptedModel(Script()) as model:
        profile = Hermes(install, tmp_path_factory.mktemp("gateway"), model)
        profile.configure(model={"supports_vision": True}, agent={"image_input_mode": "native"})
        configured = Gateway(profile)
        profile.setup()
        with configured as running:
            yield running
