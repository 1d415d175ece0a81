"""Nobody needs a compiler to install us. These tests ask the package index, so a new release can fail them."""

import subprocess
import tomllib
from itertools import product
from urllib.parse import unquote

import pytest
import yaml
from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename
from uv import find_uv_bin

from hermes_memory_os.base.extras import MODULES
from tests.rig.installs import ROOT

pytestmark = pytest.mark.usefixtures("internet")

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHONS = [(3, 11), (3, 12), (3, 13), (3, 14)]


def manylinux(machine):
    """Up to glibc 2.28, which Debian 10 and RHEL 8 have."""
    return [f"manylinux{glibc}_{machine}" for glibc in ("1", "2010", "2014", *(f"_2_{n}" for n in range(5, 29)))]


# The tags of the wheels that each takes, by its `sys_platform`, `platform_system` and `platform_machine`.
SYSTEMS = {
    ("linux", "Linux", "x86_64"): manylinux("x86_64"),
    ("linux", "Linux", "aarch64"): manylinux("aarch64"),
    ("darwin", "Darwin", "x86_64"): list(tags.mac_platforms((13, 0), "x86_64")),
    ("darwin", "Darwin", "arm64"): list(tags.mac_platforms((13, 0), "arm64")),
    ("win32", "Windows", "AMD64"): ["win_amd64"],
}


def resolve(requirements, *flags):
    """For all systems at once, as Hermes does. Like pip, it takes the newest release, with a wheel or without."""
    command = [find_uv_bin(), "pip", "compile", "-", "--universal", "--python-version", "3.11", *flags]
    done = subprocess.run(
        [*command, "--format", "pylock.toml"], input="\n".join(requirements), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return [package for package in tomllib.loads(done.stdout)["packages"] if package["name"] != "jieba"]  # pure Python


def without_a_wheel(packages, systems=SYSTEMS, pythons=PYTHONS):
    found = []
    for system, python in product(systems, pythons):
        version = "{}.{}".format(*python)
        variables = dict(zip(("sys_platform", "platform_system", "platform_machine"), system, strict=True))
        variables |= {"python_version": version, "python_full_version": f"{version}.0"}
        usable = {
            *tags.cpython_tags(python, ["cp{}{}".format(*python)], SYSTEMS[system]),
            *tags.compatible_tags(python, platforms=SYSTEMS[system]),
        }
        found += [
            f"{package['name']} {package['version']} on {system[1]} {system[2]}, Python {version}"
            for package in packages
            if ("marker" not in package or Marker(package["marker"]).evaluate(variables))
            and not any(usable & tags_of(wheel) for wheel in package.get("wheels", ()))
        ]
    return found


def tags_of(wheel):
    return parse_wheel_filename(unquote(wheel["url"].rpartition("/")[2]))[3]


def test_every_hard_dependency_resolves_to_a_wheel():
    assert without_a_wheel(resolve(PROJECT["dependencies"])) == []


def test_so_does_all_that_hermes_installs_for_the_plugin_folder():
    """One package that fails to build would make Hermes refuse the plugin, or disable it at an update."""
    manifest = yaml.safe_load((ROOT / "hermes_memory_os/plugin.yaml").read_text())
    packages = resolve([*manifest["python_dependencies"], *manifest["pip_dependencies"]])
    assert "trafilatura" in {package["name"] for package in packages}
    assert without_a_wheel(packages) == []


def test_the_lower_bounds_fit_together_and_have_wheels():
    extras = [line for name in MODULES for line in PROJECT["optional-dependencies"][name]]
    lowest = resolve([*PROJECT["dependencies"], *extras], "--resolution", "lowest-direct")
    assert without_a_wheel(lowest, [("linux", "Linux", "x86_64")], [(3, 11)]) == []


def test_a_release_whose_wheels_need_a_later_macos_is_noticed():
    assert without_a_wheel(resolve(["google-re2==1.1.20261208"]), pythons=[(3, 14)]) == [
        "google-re2 1.1.20261208 on Darwin x86_64, Python 3.14",
        "google-re2 1.1.20261208 on Darwin arm64, Python 3.14",
    ]
