"""Nobody needs a compiler to install us. These tests ask the package index, so a new release can fail them."""

import os
import subprocess
import tomllib

import pytest
from uv import find_uv_bin

from tests.rig.installs import ROOT

PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ONLY_WHEELS = ["--only-binary", ":all:", "--no-binary", "jieba"]  # jieba has no wheel, and is pure Python


def resolve(requirements, platform, python, *flags):
    command = [find_uv_bin(), "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate", *flags]
    command += ["--python-platform", platform, "--python-version", python]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
    done = subprocess.run(command, input="\n".join(requirements), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines())


def built_from_source(requirements, platform, python, *flags):
    """An installer takes the newest release even if it has no wheel, while an older one has."""
    chosen = resolve(requirements, platform, python, *flags)
    return chosen - resolve(requirements, platform, python, *flags, *ONLY_WHEELS)


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_hard_dependency_resolves_to_a_wheel(platform, python):
    assert built_from_source(PROJECT["dependencies"], platform, python) == set()


def test_the_lower_bounds_fit_together_and_have_wheels():
    extras = [line for name in ("audit", "research", "semantic") for line in PROJECT["optional-dependencies"][name]]
    lowest = ["--resolution", "lowest-direct"]
    assert built_from_source([*PROJECT["dependencies"], *extras], PLATFORMS[0], PYTHONS[0], *lowest) == set()


def test_a_release_without_a_wheel_is_noticed():
    [release] = built_from_source(["google-re2<=1.1.20261208"], "aarch64-apple-darwin", "3.14")
    assert release == "google-re2==1.1.20261208"  # its wheels need macOS 15
