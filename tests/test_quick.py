"""What `scripts/test` chooses to run, and in how many processes."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.conftest import pytest_xdist_auto_num_workers
from tests.rig.installs import ROOT

PROBE = """
import pytest

@pytest.fixture
def indirect(postgres_server): ...

def test_plain(): ...
def test_both_databases(database_url): ...
def test_through_another_fixture(indirect): ...
def test_own_server(postgres_binaries): ...
def test_browser(chromium): ...
def test_download(internet): ...
def test_undeclared(request): request.getfixturevalue("postgres_server")
"""


def test_quick_deselects_by_fixtures_and_fails_a_test_that_hides_its_need(tmp_path):
    (probe := tmp_path / "test_probe.py").write_text(PROBE)
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "--quick", "--verbose", probe]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "1 failed, 2 passed, 5 deselected" in printed
    assert "test_plain PASSED" in printed and "test_both_databases[sqlite] PASSED" in printed
    assert "add `postgres_server` to its arguments" in printed


@pytest.mark.parametrize(
    ("named", "parallel"),
    [
        (["capture"], True),
        (["test_quick.py", "test_manual.py"], True),
        (["test_quick.py"], False),
        (["test_quick.py::test_one", "test_quick.py::test_another"], False),
    ],
)
def test_only_a_single_file_runs_in_one_process(named, parallel):
    config = SimpleNamespace(args=[f"{ROOT}/tests/{name}" for name in named], getoption=lambda _: False)
    assert bool(pytest_xdist_auto_num_workers(config)) == parallel
