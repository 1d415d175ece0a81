import gc
import os
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from hypothesis import HealthCheck, settings

from hermes_memory_os import MemoryOS, Scope
from tests.rig import environment, needs, pooler, postgres, releases, shortcuts

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only what needs no Hermes, browser, PostgreSQL or network")
    parser.addoption(
        "--hermes", help="what to run everything on, oldest first: versions of Hermes, or paths of installs"
    )
    parser.addoption("--core-on", help="more versions, for the tests of the main job, wraps and isolation alone")
    parser.addoption("--pooler", choices=pooler.MODES, help="reach PostgreSQL through a PgBouncer in this pool mode")
    parser.addoption("--pythons", help="try every way to install on each of these, such as 3.11,3.13")


def pytest_configure(config):
    home = TemporaryDirectory(prefix="home-")
    config.add_cleanup(home.cleanup)
    environment.scrub(Path(home.name))
    environment.hide_hermes()
    gc.set_threshold(50_000)  # looks for garbage less often


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """No workers for one file. Otherwise enough to keep two cores busy while some wait, above all for Hermes."""
    first, *others = {Path(argument.partition("::")[0]) for argument in config.args}
    if first.is_file() and not others:
        return 0
    return 3 if config.getoption("quick") else 4


def pytest_ignore_collect(collection_path, config):
    if config.getoption("quick") and collection_path == needs.WITH_HERMES:
        return True
    return None  # False would overrule --ignore


def pytest_collection_modifyitems(config, items):
    for option, is_wanted in (("quick", needs.only_python), ("pooler", needs.postgres_server)):
        if config.getoption(option):
            config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
            items[:] = filter(is_wanted, items)


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests stay to the end, so the collector need not walk them again and again


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A test may not be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _away_from_the_real_profile(monkeypatch, tmp_path):
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


@pytest.fixture(autouse=True)
def _with_shortcuts(request, monkeypatch):
    """The tests of storage, and those with Hermes, make and use every store just as the product does."""
    if request.path.parent.name != "storage" and not request.path.is_relative_to(needs.WITH_HERMES):
        shortcuts.take(monkeypatch)


@pytest.fixture(scope="session")
def internet():
    """A test that reaches a package index or a model hub asks for this, so that --quick leaves it out."""


@pytest.fixture(scope="session")
def chromium():
    """The path of the browser."""
    if not (found := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on PATH; install the chromium package")
    return found


@pytest.fixture(scope="session")
def postgres_binaries(pytestconfig):
    if pytestconfig.getoption("quick"):
        pytest.fail("this test uses PostgreSQL: add `postgres_server` to its arguments, so that --quick leaves it out")
    if postgres.binaries() is None:
        pytest.skip("there is no PostgreSQL server binary (initdb); install the postgresql package")


@pytest.fixture(scope="session")
def direct_server(postgres_binaries):
    with postgres.Server() as server:
        yield server


@pytest.fixture(scope="session")
def start_pooler(direct_server):
    if pooler.binary() is None:
        pytest.skip("there is no PgBouncer binary; install the pgbouncer package")
    return partial(pooler.Pooler, direct_server)


@pytest.fixture(scope="session")
def postgres_server(request, direct_server):
    """The server, or with --pooler a PgBouncer in front of it."""
    if mode := request.config.getoption("pooler"):
        with request.getfixturevalue("start_pooler")(mode, ignore_startup_parameters=pooler.IGNORED) as running:
            yield running
    else:
        yield direct_server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue("postgres_server").url if request.param == "postgres" else ""


@pytest.fixture
def plain_home(tmp_path):
    """An empty Hermes home, which means SQLite."""
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def home(plain_home, database_url):
    """A Hermes home, on each database in turn."""
    (plain_home / "config.yaml").write_text(yaml.safe_dump({"memory_os": {"database_url": database_url}}))
    return plain_home


@pytest.fixture
def system(home):
    with MemoryOS.open(home) as opened:
        yield opened


@pytest.fixture
def plain(plain_home):
    """`system` on SQLite alone, for behaviour that does not depend on the database."""
    with MemoryOS.open(plain_home) as opened:
        yield opened


@pytest.fixture
def configure(plain_home):
    """Replace these sections of ``memory_os``, and all of Hermes' own keys."""

    def write(hermes=(), **sections):
        path = plain_home / "config.yaml"
        ours = yaml.safe_load(path.read_text()).get("memory_os", {}) if path.exists() else {}
        path.write_text(yaml.safe_dump({"memory_os": ours | sections, **dict(hermes)}))

    return write


@pytest.fixture
def tool(system):
    """Call one of the 14 tools, by default as the owner."""
    return lambda name, scope=None, **arguments: system.call_tool(
        f"memory_graph_{name}", arguments, scope or Scope.owner()
    )


@pytest.fixture
def next_release(tmp_path):
    with releases.next_release(tmp_path) as add:
        yield add
