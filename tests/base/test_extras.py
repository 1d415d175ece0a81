import re
import shlex
import sys

import pytest
import yaml
from packaging.requirements import Requirement

from hermes_memory_os.base import extras, installation, release
from hermes_memory_os.base.language import Language
from hermes_memory_os.research import feature


@pytest.mark.parametrize(
    ("extra", "names"),
    [
        ("audit", ["ast-grep-py"]),
        ("mcp", ["anyio", "mcp"]),
        ("research", ["pydantic-monty", "pypdf", "trafilatura"]),
        ("semantic", ["huggingface-hub", "onnxruntime", "tokenizers"]),
    ],
)
@pytest.mark.parametrize(
    ("has_pip", "installer"),
    [(True, [sys.executable, "-m", "pip", "install"]), (False, ["uv", "pip", "install", "--python", sys.executable])],
)
def test_the_command_installs_the_extras_packages_into_this_python(monkeypatch, extra, names, has_pip, installer):
    monkeypatch.setattr(installation, "find_spec", lambda _: has_pip)
    monkeypatch.setattr(installation.shutil, "which", lambda name: name)
    words = shlex.split(extras.install_command(extra))
    assert words[: len(installer)] == installer
    assert [re.match(r"[\w-]+", word)[0] for word in words[len(installer) :]] == names


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_research"),
    [
        ("linux", "x86_64", "3.14", True),
        ("linux", "aarch64", "3.11", True),
        ("darwin", "arm64", "3.14", True),
        ("win32", "AMD64", "3.14", True),
        ("win32", "ARM64", "3.14", False),
        ("android", "aarch64", "3.14", False),
        ("linux", "riscv64", "3.14", False),
        ("linux", "x86_64", "3.16", False),
    ],
)
def test_the_plugin_asks_for_researchs_packages_only_where_they_have_wheels(system, machine, python, has_research):
    manifest = yaml.safe_load((installation.FOLDER / "plugin.yaml").read_text())
    place = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    declared = map(Requirement, [*manifest["python_dependencies"], *manifest["pip_dependencies"]])
    asked = {needed.name for needed in declared if not needed.marker or needed.marker.evaluate(place)}
    research = {Requirement(line).name for line in release.EXTRAS["research"]}
    assert "alembic" in asked
    assert asked & research == (research if has_research else set())


def test_where_research_has_no_wheels_doctor_says_so_and_suggests_no_command(plain, monkeypatch):
    monkeypatch.setitem(extras.MODULES, "research", ("a_package_that_is_not_installed",))
    monkeypatch.setattr(release, "RESEARCH_PLATFORMS", "sys_platform == 'elsewhere'")
    found = feature.check_health(plain._core, Language.EN)
    assert (found.state, found.fix) == ("off", "")
    assert f"no wheels for {sys.platform}" in found.detail
