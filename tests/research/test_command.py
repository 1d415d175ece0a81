import os
import subprocess
import sys

import pytest

from hermes_memory_os.cli.main import main
from hermes_memory_os.cli.shell import Shell
from tests.rig.research import ANSWER, QUESTION, searching_plan, stock_pages


@pytest.fixture
def command(core, monkeypatch, capsys):
    monkeypatch.setattr(Shell, "core", core)
    return lambda *arguments: (main(["research", *map(str, arguments)]), *capsys.readouterr())


def test_progress_goes_to_stderr_and_the_evidence_to_stdout(command, site):
    _, warranty = stock_pages(site)
    code, out, err = command(QUESTION, "--mode", "classic", "--claim", "It lasts.")
    assert (code, f"read: {warranty}" in err, "read: " in out) == (0, True, False)
    assert all(text in out for text in (ANSWER, "Partially verified", "not reviewed", "reviewer_model", "Saved in"))


def test_an_empty_search_exits_non_zero_in_the_questions_language(command):
    code, out, err = command("水壶保修多久", "--mode", "classic")
    assert (code, "搜索没有结果" in out, "已搜索" in err) == (1, True, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_plan_file_is_read_as_windows_saves_it(command, site, tmp_path, encoding):
    stock_pages(site)
    (path := tmp_path / "plan.py").write_text(searching_plan("水壶 保修"), encoding, newline="\r\n")
    assert (command(QUESTION, "--mode", "code_plan", "--plan", path)[0], site.queries) == (0, ["水壶 保修"])


def test_a_missing_or_empty_plan_file_is_named(command, site, tmp_path):
    (tmp_path / "empty.py").touch()
    for name in ("missing.py", "empty.py"):
        code, _, err = command(QUESTION, "--plan", tmp_path / name)
        assert (code, name in err, site.queries) == (1, True, [])


def test_without_the_extra_the_command_says_how_to_install_it(plain_home):
    program = (
        "import sys; sys.modules['pydantic_monty'] = None; from hermes_memory_os.cli.main import main;"
        "sys.exit(main(['research', 'How long is the warranty?']))"
    )
    environment = os.environ | {"HERMES_HOME": str(plain_home)}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=environment)
    assert done.returncode != 0
    assert "packages are not installed" in done.stderr and "pydantic-monty" in done.stderr
