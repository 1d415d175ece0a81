"""The README's try-it command, in a new venv outside the checkout, from each form of the project."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile

import pytest

from tests.rig import installs, managed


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


def test_a_checkout_without_symbolic_links_builds_a_wheel_with_every_revision(tmp_path):
    """As git makes one on Windows, where `migrations` is then a text file."""
    url = managed.publish(tmp_path / "repository")
    subprocess.run(["git", "clone", "--quiet", "--config", "core.symlinks=false", url, tmp_path / "clone"], check=True)
    assert (tmp_path / "clone/migrations").is_file()
    installs.uv("build", "--out-dir", tmp_path, tmp_path / "clone")  # an sdist, and from that a wheel
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = [Path(name).name for name in wheel.namelist() if "migrations/versions/" in name]
    written = sorted(path.name for path in installs.ROOT.glob("migrations/versions/*.py"))
    assert sorted(packed) == written and len(written) >= 7


def test_the_readmes_command_saves_a_fact_and_recalls_it(python, form, tmp_path):
    base, work = tmp_path / "python", tmp_path / "work"
    installs.uv("venv", "--python", python, base)
    work.mkdir()
    [command] = [command for command in commands_in("README.md") if "'.[hermes]'" in command]
    command = command.replace("'.[hermes]'", source_as(form, tmp_path))
    environment = os.environ | {"PATH": f"{base / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, cwd=work, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"its model was given: .*core://family/piano.*Thursdays", done.stdout), done.stdout

    assert not (work / ".venv").exists()  # that one is the tests', and must stay without Hermes

    # The repair that the watch plugin would give installs from the same source.
    source = json.loads((work / ".cache/try/plugins/memory-os-watch/source.json").read_text())["source"]
    assert quote(str(installs.ROOT if form == "git" else tmp_path)) in source
    repair = [work / ".cache/try-venv/bin/pip", "install", "--force-reinstall", "--no-deps", source]
    subprocess.run(repair, check=True, capture_output=True)
    shutil.rmtree(work)  # several hundred megabytes
