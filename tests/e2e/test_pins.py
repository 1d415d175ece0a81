"""Hermes pins its dependencies exactly, and disables a plugin that asks for other versions."""

import tomllib
from importlib.metadata import Distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hermes_memory_os.base.extras import MODULES
from tests.rig.installs import ROOT


def test_our_ranges_admit_every_pin_of_hermes_and_of_its_extras(install):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for name in MODULES for line in project["optional-dependencies"][name]]
    hermes = Distribution.at(next(install.site_packages.glob("hermes_agent*.dist-info")))
    pins = [
        (canonicalize_name(theirs.name), clause.version)
        for theirs in map(Requirement, hermes.requires)
        for clause in theirs.specifier
        if clause.operator == "=="
    ]
    shared = [
        (ours, version)
        for ours in map(Requirement, [*project["dependencies"], *extras])
        for name, version in pins
        if name == canonicalize_name(ours.name)
    ]
    assert "pydantic" in {ours.name for ours, _ in shared}
    assert [(ours, version) for ours, version in shared if version not in ours.specifier] == []
