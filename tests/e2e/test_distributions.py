"""The README's first command, in a new venv outside the checkout, from each form in which the project is handed out."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.rig import installs


def pytest_generate_tests(metafunc):
    """Each takes a minute or two. The sdist is the one to keep, since pip makes a wheel of it."""
    if "python" in metafunc.fixturenames:
        pythons = metafunc.config.getoption("pythons")
        metafunc.parametrize("python", pythons.split(",") if pythons else ["this"], indirect=True)
        metafunc.parametrize("form", ["wheel", "sdist", "git"] if pythons else ["sdist"])


@pytest.fixture
def python(request):
    """uv looks on PATH, where pyenv shows only the version that is selected, and otherwise downloads one."""
    if request.param == "this":
        return Path(sys.executable).resolve()
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    return next(pyenv.glob(f"versions/{request.param}.*/bin/python3"), None) or request.param


def commands_in(readme):
    return re.findall(r"```sh\n(.*?)\n```", (installs.ROOT / readme).read_text(), re.DOTALL)


def source_as(form, folder):
    if form == "git":
        return shlex.quote(f"git+{installs.ROOT.as_uri()}") + " 'hermes-agent<0.20'"
    installs.uv("build", f"--{form}", "--out-dir", folder)
    return shlex.quote(f"{next(folder.glob('hermes_memory_os-*'))}[hermes]")


def test_both_readmes_give_the_same_commands():
    assert len(commands_in("README.md")) >= 3
    assert commands_in("README.zh.md") == commands_in("README.md")


def test_the_readmes_command_saves_a_fact_and_recalls_it(python, form, tmp_path):
    base, work = tmp_path / "python", tmp_path / "work"
    installs.uv("venv", "--python", python, base)
    work.mkdir()
    command = commands_in("README.md")[0]
    assert command.count("'.[hermes]'") == 1
    command = command.replace("'.[hermes]'", source_as(form, tmp_path))
    environment = os.environ | {"PATH": f"{base / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, cwd=work, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"its model was given: .*core://family/piano.*Thursdays", done.stdout), done.stdout

    # The repair that the watch plugin would give installs from the same source.
    source = json.loads((work / ".cache/try/plugins/memory-os-watch/source.json").read_text())["source"]
    assert quote(str(installs.ROOT if form == "git" else tmp_path)) in source
    repair = [work / ".venv/bin/pip", "install", "--force-reinstall", "--no-deps", source]
    subprocess.run(repair, check=True, capture_output=True)
    shutil.rmtree(work)  # several hundred megabytes
