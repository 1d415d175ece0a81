import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_memory_os.base import installation
from hermes_memory_os.base.installation import Command
from hermes_memory_os.host.install import interpreter
from hermes_memory_os.host.watch import faults


@pytest.mark.parametrize(
    ("is_folder", "on_path", "in_hermes", "program"),
    [
        (True, True, True, "hermes -p work memory-os"),
        (False, True, True, "hermes-memory-os -p work"),
        (False, False, True, "hermes -p work memory-os"),
        (False, False, False, f"{sys.executable} -m hermes_memory_os -p work"),
    ],
)
def test_a_command_is_spelled_for_the_install(monkeypatch, tmp_path, is_folder, on_path, in_hermes, program):
    home = tmp_path / "profiles" / "work"
    monkeypatch.setenv("HERMES_HOME", str(tmp_path if in_hermes else home))
    monkeypatch.setattr(installation, "IS_PLUGIN_FOLDER", is_folder)
    monkeypatch.setattr(installation, "served_home", (lambda: home) if in_hermes else None)
    monkeypatch.setattr(installation.shutil, "which", lambda _: on_path)
    assert f"{Command('doctor')}" == f"{program} doctor"


def test_the_default_profile_is_named_only_when_another_is_the_active_one(tmp_path):
    assert installation.hermes_command(tmp_path, "tools") == "hermes tools"
    (tmp_path / "active_profile").write_text("work")
    assert installation.hermes_command(tmp_path, "tools") == "hermes -p default tools"


def test_on_windows_a_requirement_is_not_taken_for_a_redirection(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        line = installation.join(r"C:\My Python\python.exe", "-m", "pip", "install", "alembic>=1.13")
    assert line == r'"C:\My Python\python.exe" -m pip install "alembic>=1.13"'


@pytest.mark.parametrize("platform", ["linux", "win32"])
@given(words=st.lists(st.text("a豆 \t<>|&;,()^'\"\\$*=#%", max_size=3), max_size=4))
def test_the_watch_which_cannot_import_the_package_quotes_commands_alike(platform, words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        of_watch, of_package = faults._join(*words), installation.join(*words)
    assert of_watch == of_package


@pytest.mark.parametrize(("platform", "between"), [("linux", " && "), ("win32", "\n")])
def test_on_windows_two_commands_get_a_line_each(monkeypatch, platform, between):
    theirs = interpreter.Interpreter("python", "", has_hermes=True, has_plugin=False, has_pip=False)
    monkeypatch.setattr(interpreter, "find_spec", lambda _: None)
    monkeypatch.setattr(interpreter, "requirement", lambda: "ours")
    monkeypatch.setattr("shutil.which", lambda _: None)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        command = interpreter.install_command(theirs)
    assert command.split(between) == ["python -m ensurepip", "python -m pip install ours"]


def test_a_plugin_folder_is_updated_only_where_hermes_has_recorded_its_source(tmp_path):
    folder = tmp_path / "profiles" / "work" / "plugins" / "memory-os"
    folder.mkdir(parents=True)
    again = "hermes -p work plugins install '<git URL>#hermes_memory_os' --enable --force"
    assert installation.upgrade_command(folder) == again
    (folder.parent / ".install-metadata.json").write_text('{"memory-os": {"source": "file:///clone#hermes_memory_os"}}')
    assert installation.upgrade_command(folder) == "hermes -p work plugins update memory-os"
