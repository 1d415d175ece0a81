"""Finds the modules of a folder, so that adding a file is all it takes to add a command, page, adapter or wrap."""

import pkgutil
from importlib import import_module
from types import ModuleType


def modules_of(package: str) -> list[ModuleType]:
    """Import the package's modules, in the order of their names."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    return [import_module(f"{package}.{name}") for name in sorted(module.name for module in found)]
